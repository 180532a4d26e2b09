from django.urls import path

from annotator.exchange.imports import api as routes
from annotator.exchange.imports import views, vocabulary_views

pages = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:import_id>/", views.set_aside, name="set-aside"),
    path("imports/<int:import_id>/undo/", views.undo, name="undo-import"),
    path("imports/previews/<int:upload_id>/", views.preview, name="import-preview"),
    path("imports/pubmed/", views.pubmed, name="import-pubmed"),
    path("vocabulary/upload/", vocabulary_views.upload, name="upload-vocabulary"),
    path("imports/terms/<int:upload_id>/", vocabulary_views.preview, name="vocabulary-preview"),
]

api = [
    path("imports/", routes.imports),
    path("imports/<int:import_id>/", routes.one_import),
    path("imports/<int:import_id>/set-aside/", routes.list_set_aside),
    path("imports/pubmed/", routes.fetch_papers),
    path("vocabulary/", routes.upload_vocabulary),
]

site = [path("demo/", views.open_demo, name="demo")]
