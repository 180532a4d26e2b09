from django.urls import path

from annotator.projects.lazy import LazyViews

views = LazyViews("annotator.exchange.deletion.views")
routes = LazyViews("annotator.exchange.deletion.api")

pages = [
    path("settings/delete/", views.delete, name="delete-project"),
    path("settings/delete/download/", views.download, name="download-all-work"),
]

api = [path("export/all-work/", routes.export_all_work)]
