from django.urls import path

from models_app.operations.deletion import api as routes
from models_app.operations.deletion import views

pages = [
    path("settings/delete/", views.delete, name="delete-project"),
    path("settings/delete/download/", views.download, name="download-all-work"),
]

api = [path("export/all-work/", routes.export_all_work)]
