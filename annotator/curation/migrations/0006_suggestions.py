import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0008_set_aside_row"),
        ("curation", "0005_inbox"),
        ("projects", "0003_token_name_and_last_use"),
    ]

    operations = [
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("model", "Model"),
                            ("language-model", "Language Model"),
                            ("file", "File"),
                            ("combined", "Combined"),
                        ],
                        max_length=20,
                    ),
                ),
                ("changes", models.PositiveBigIntegerField(default=0)),
                ("weights_json", models.TextField(blank=True, default="")),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("markup_json", models.TextField()),
                ("related", models.BooleanField()),
                ("model_version", models.PositiveIntegerField(null=True)),
                (
                    "imported",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="corpus.import",
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="corpus.sentence",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="curation.source",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_source_a_name"),
        ),
        migrations.AddIndex(
            model_name="suggestion",
            index=models.Index(fields=["sentence", "source"], name="sentence_suggestions"),
        ),
        migrations.AddIndex(
            model_name="suggestion",
            index=models.Index(fields=["source", "sentence"], name="source_suggestions"),
        ),
        migrations.AddConstraint(
            model_name="suggestion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("imported", None)), fields=("sentence", "source"), name="one_suggestion_each"
            ),
        ),
    ]
