"""Two mentions of one concept no longer make a pair, so a no-relation between them no longer makes a dispute."""

from typing import Any

import msgspec
from django.db import migrations
from django.db.models import Q

from ml.agreement.consensus import consensus
from ml.markup import load_markup
from ml.schema import Schema


def end_disputes(apps: Any, schema_editor: Any) -> None:
    for project in apps.get_model("projects", "Project").objects.all():
        schema = msgspec.json.decode(project.schema_json, type=Schema)
        disputed = apps.get_model("corpus", "Sentence").objects.filter(project=project, state="disputed", verdicts=None)
        for sentence in list(disputed.only("pk")):
            current = sentence.revisions.filter(Q(source=None) | Q(source__published=True), current=True)
            markups = [schema.resolve(load_markup(each.markup_json)) for each in current]
            if markups and not any(each.unusable for each in current) and consensus(markups, schema).unanimous:
                sentence.state = "gold"
                sentence.save(update_fields=["state"])


class Migration(migrations.Migration):
    dependencies = [("curation", "0009_document_revisions")]

    operations = [migrations.RunPython(end_disputes, migrations.RunPython.noop)]
