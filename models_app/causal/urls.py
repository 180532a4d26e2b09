from django.urls import path

from models_app.causal import api as routes
from models_app.causal import views

pages = [
    path("causes/", views.causes, name="causes"),
    path("causes/start/", views.start, name="causal-start"),
    path("causes/model/", views.model, name="causal-model"),
    path("causes/model/training/", views.training_ended, name="causal-training"),
    path("causes/<int:run_id>/", views.run_page, name="causal-run"),
    path("causes/<int:run_id>/about/", views.about, name="causal-about"),
    path("causes/<int:run_id>/corrections/", views.correct, name="causal-correct"),
    path("causes/<int:run_id>/delete/", views.delete, name="causal-delete"),
]

api = [
    path("causes/", routes.all_runs),
    path("causes/files/", routes.read_files),
    path("causes/model/", routes.model),
    path("causes/<int:run_id>/", routes.one_run),
    path("causes/<int:run_id>/graph/", routes.read_graph, name="causal-graph"),
    path("causes/<int:run_id>/evidence/", routes.list_evidence, name="causal-evidence"),
    path("causes/<int:run_id>/search/", routes.find_concepts, name="causal-search"),
    path("causes/<int:run_id>/export/", routes.export_run, name="causal-export"),
    path("causes/<int:run_id>/files/<str:file>/", routes.download, name="causal-file"),
    path("causes/<int:run_id>/corrections/", routes.send_uncertain),
]
