from django.urls import path

from models_app.graph import api as routes
from models_app.graph import views

pages = [
    path("knowledge/", views.knowledge, name="knowledge"),
    path("knowledge/predict/", views.predict_pool, name="predict-pool"),
]

api = [
    path("knowledge/", routes.read_graph, name="knowledge-api"),
    path("knowledge/search/", routes.find_nodes),
    path("knowledge/edges/<slug:edge_id>/evidence/", routes.list_evidence),
    path("knowledge/export/", routes.export_knowledge),
    path("knowledge/queue/<int:sentence_id>/", routes.label_next),
]
