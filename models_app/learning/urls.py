from django.urls import path

from models_app.learning import api as routes
from models_app.learning import views

pages = [
    path("model/", views.model, name="model"),
    path("model/train/", views.train_now, name="train"),
]

api = [path("models/", routes.versions)]
