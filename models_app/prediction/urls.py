from django.urls import path

from models_app.prediction import api as routes
from models_app.prediction import views

pages = [
    path("knowledge/", views.knowledge, name="knowledge"),
    path("knowledge/predict/", views.start_survey, name="predict-pool"),
    path("model/try/", views.try_box, name="try"),
    path("model/try/<int:request_id>/", views.answer, name="answer"),
]

api = [
    path("predictions/", routes.predict_text),
    path("predictions/files/", routes.predict_files),
    path("predictions/<int:request_id>/", routes.read_prediction),
    path("predictions/<int:request_id>/file/", routes.download_prediction, name="download-prediction"),
    path("knowledge/", routes.read_graph, name="knowledge-api"),
    path("knowledge/search/", routes.find_nodes),
    path("knowledge/edges/<slug:edge_id>/evidence/", routes.list_evidence),
    path("knowledge/export/", routes.export_knowledge),
    path("knowledge/predict/", routes.predict_pool),
    path("knowledge/queue/<int:sentence_id>/", routes.label_next),
]
