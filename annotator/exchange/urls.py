from django.urls import path

from annotator.projects.lazy import LazyViews

views = LazyViews("annotator.exchange.imports.views")
vocabulary_views = LazyViews("annotator.exchange.imports.vocabulary_views")
routes = LazyViews("annotator.exchange.imports.api")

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
