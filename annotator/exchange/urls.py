from django.urls import path

from annotator.exchange import api as rest
from annotator.exchange import views
from annotator.projects.rest import together

pages = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:import_id>/", views.set_aside, name="set-aside"),
    path("imports/<int:import_id>/undo/", views.undo, name="undo-import"),
    path("imports/previews/<int:upload_id>/", views.preview, name="import-preview"),
    path("imports/pubmed/", views.pubmed, name="import-pubmed"),
    path("vocabulary/upload/", views.upload_vocabulary, name="upload-vocabulary"),
]

api = [
    path("imports/", together(rest.list_imports, rest.upload_files)),
    path("imports/<int:import_id>/", together(rest.read_import, rest.undo_import)),
    path("imports/<int:import_id>/set-aside/", rest.list_set_aside),
    path("imports/pubmed/", rest.fetch_papers),
    path("vocabulary/", rest.upload_vocabulary),
]

site = [path("demo/", views.open_demo, name="demo")]
