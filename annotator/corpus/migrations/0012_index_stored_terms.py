"""Makes the stored vocabularies searchable. Their files were not kept, so they have no definitions or parents."""

from collections import defaultdict

import msgspec
from django.apps.registry import Apps
from django.db import migrations

from annotator.corpus.concept_index import add_concepts
from ml.normalize.concepts import concepts_of
from ml.text.vocabulary import VocabularyEntry


def index_terms(apps: Apps, schema_editor: object) -> None:
    for project in apps.get_model("projects", "Project")._base_manager.all():
        entries: dict[int | None, list[VocabularyEntry]] = defaultdict(list)
        for source, text, concept in project.terms.order_by("pk").values_list("source", "text", "concept"):
            entries[source].append(VocabularyEntry(text, concept))
        add_concepts(project, None, concepts_of(entries[None]), apps)
        for each in project.term_lists.order_by("pk"):
            repeats = msgspec.convert(each.repeats, list[VocabularyEntry])
            add_concepts(project, each, concepts_of([*entries[each.pk], *repeats]), apps)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0011_concepts")]
    operations = [migrations.RunPython(index_terms, migrations.RunPython.noop)]
