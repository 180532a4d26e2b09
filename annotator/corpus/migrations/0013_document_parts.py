from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_stored_sentences(apps: Any, schema_editor: Any) -> None:
    """Nothing says which filters an earlier import had, so its sentences stay in the pool until a lead sets some."""
    apps.get_model("corpus", "Import").objects.update(filters={"keep_all": True})


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0012_index_stored_terms"),
        ("projects", "0003_token_name_and_last_use"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="filters",
            field=models.JSONField(db_default={}, default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="last_term",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="sentence",
            name="exempt",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.CreateModel(
            name="DefaultFilters",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("filters", models.JSONField()),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DocumentPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("layout_json", models.TextField()),
                ("digest", models.BigIntegerField()),
                ("whole", models.BooleanField()),
                ("has_offsets", models.BooleanField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="corpus.document"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="corpus.import"
                    ),
                ),
            ],
        ),
        migrations.RunPython(keep_stored_sentences, migrations.RunPython.noop),
    ]
