from django.urls import path

from annotator.exchange import views

pages = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:import_id>/", views.set_aside, name="set-aside"),
    path("vocabulary/upload/", views.upload_vocabulary, name="upload-vocabulary"),
    path("exports/", views.exports, name="exports"),
]

site = [path("demo/", views.open_demo, name="demo")]
