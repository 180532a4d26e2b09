from django.urls import path

from models_app.learning import api as routes
from models_app.learning import unfound, views

pages = [
    path("model/", views.model, name="model"),
    path("model/unfound/", unfound.unfound_card, name="unfound"),
    path("model/train/", views.train_now, name="train"),
    path("model/versions/<int:number>/", views.model, name="version"),
    path("model/versions/<int:number>/use/", views.use_version, name="use-version"),
    path("model/versions/<int:number>/download/", views.download, name="download-version"),
]

api = [
    path("unfound/", unfound.read_unfound),
    path("models/", routes.versions),
    path("models/sources/", routes.score_sources),
    path("models/<int:number>/use/", routes.use_version),
]
