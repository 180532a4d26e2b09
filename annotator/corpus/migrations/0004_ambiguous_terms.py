"""Marks the ambiguous terms of stored ontologies, and gives terms with a minus sign keys of their own."""

from collections import defaultdict

from django.apps.registry import Apps
from django.db import migrations, models

from ml.normalize.synonyms import is_short_symbol
from ml.text.vocabulary import term_key

# It was not recorded where a term came from. So many identifiers with one prefix are an ontology, and no lab's list.
ONTOLOGY_SIZE = 500


def mark_ambiguous(apps: Apps, editor: object) -> None:
    terms = apps.get_model("corpus", "Term").objects
    concepts: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
    synonyms = []
    for pk, project, text, concept in terms.order_by("pk").values_list("pk", "project", "text", "concept").iterator():
        prefix, colon, _ = concept.partition(":")
        if colon:
            # A concept's first term is its name.
            if concept in concepts[project, prefix] and is_short_symbol(text):
                synonyms.append((pk, project, prefix))
            concepts[project, prefix].add(concept)
    for pk, project, prefix in synonyms:
        if len(concepts[project, prefix]) >= ONTOLOGY_SIZE:
            terms.filter(pk=pk).update(ambiguous=True)


def renew_keys(apps: Apps, editor: object) -> None:
    for name in ("Term", "Dismissal"):
        rows = apps.get_model("corpus", name).objects
        stored = rows.values_list("pk", "project", "text", "key").iterator()
        for pk, project, key in [
            (pk, project, term_key(text)) for pk, project, text, key in stored if term_key(text) != key
        ]:
            # Two spellings that now share a key both stay.
            if not rows.filter(project=project, key=key).exists():
                rows.filter(pk=pk).update(key=key)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0003_import_order")]

    operations = [
        migrations.AddField("term", "ambiguous", models.BooleanField(default=False)),
        migrations.RunPython(mark_ambiguous, migrations.RunPython.noop),
        migrations.RunPython(renew_keys, migrations.RunPython.noop),
    ]
