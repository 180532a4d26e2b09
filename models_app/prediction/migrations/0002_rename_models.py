from django.db import migrations, models


class Migration(migrations.Migration):
    """Only Python's names change. Every table and column keeps its name."""

    dependencies = [("knowledge", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Survey", "knowledge_survey"),
                migrations.AlterModelTable("Inquiry", "knowledge_inquiry"),
                migrations.RenameModel("Survey", "PredictionRun"),
                migrations.RenameModel("Inquiry", "PredictionRequest"),
                migrations.RenameField("Prediction", "survey", "run"),
                migrations.AlterField(
                    "Prediction",
                    "run",
                    models.ForeignKey(
                        "knowledge.predictionrun", models.CASCADE, related_name="predictions", db_column="survey_id"
                    ),
                ),
                migrations.AlterField(
                    "PredictionRun",
                    "project",
                    models.ForeignKey("projects.project", models.CASCADE, related_name="prediction_runs"),
                ),
                migrations.AlterField(
                    "PredictionRequest",
                    "member",
                    models.ForeignKey("projects.member", models.CASCADE, related_name="prediction_requests"),
                ),
            ]
        )
    ]
