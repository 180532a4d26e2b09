from django.apps import AppConfig


class PredictionConfig(AppConfig):
    name = "models_app.prediction"
    # Existing databases and backups name this app's tables and migrations by this label.
    label = "knowledge"
