from django.urls import path

from annotator.core.rest import combine_routes
from models_app.prediction.language_model import api as routes
from models_app.prediction.language_model import views

pages = [
    path("model/language-model/", views.language_model, name="language-model"),
    path("model/language-model/runs/", views.run_table, name="language-model-runs"),
    path("model/language-model/trial/", views.trial, name="language-model-trial"),
    path("model/language-model/stop/", views.stop, name="language-model-stop"),
]

api = [
    path("language-model/", combine_routes(routes.read_language_model, routes.start_language_model)),
    path("language-model/trial/", routes.try_language_model),
    path("language-model/stop/", routes.stop_language_model),
]
