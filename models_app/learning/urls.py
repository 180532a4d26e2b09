from django.urls import path

from annotator.projects.lazy import LazyViews

views = LazyViews("models_app.learning.views")
routes = LazyViews("models_app.learning.api")

pages = [
    path("model/", views.model, name="model"),
    path("model/train/", views.train_now, name="train"),
    path("model/versions/<int:number>/", views.model, name="version"),
    path("model/versions/<int:number>/use/", views.use_version, name="use-version"),
    path("model/versions/<int:number>/download/", views.download, name="download-version"),
]

api = [
    path("models/", routes.versions),
    path("models/<int:number>/use/", routes.use_version),
]
