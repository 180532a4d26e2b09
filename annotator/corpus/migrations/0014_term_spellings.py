from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from annotator.core.chunks import chunks, ids_of
from annotator.corpus.spellings import stored_spelling


def store_spellings(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    terms = apps.get_model("corpus", "Term")._base_manager
    with schema_editor.connection.cursor() as cursor:
        for ids in chunks(ids_of(terms.exclude(concept=models.F("text")))):
            rows = terms.filter(pk__in=ids).values_list("pk", "text", "concept")
            values = [(stored_spelling(text, concept), pk) for pk, text, concept in rows]
            cursor.executemany("UPDATE corpus_term SET spelling = %s WHERE id = %s", values)


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0013_document_parts"),
    ]

    operations = [
        migrations.AddField(
            model_name="term",
            name="spelling",
            field=models.CharField(blank=True, db_default="", default="", max_length=400),
        ),
        migrations.AddIndex(
            model_name="term",
            index=models.Index(fields=["spelling", "project"], name="terms_by_spelling"),
        ),
        migrations.AddIndex(
            model_name="term",
            index=models.Index(fields=["concept", "project"], name="terms_of_concept"),
        ),
        migrations.RunPython(store_spellings, migrations.RunPython.noop),
    ]
