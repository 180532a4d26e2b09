from django.urls import path

from models_app.prediction import api as routes
from models_app.prediction import views

pages = [
    path("model/try/", views.try_it, name="try"),
    path("model/try/<int:request_id>/", views.answer, name="answer"),
]

api = [
    path("predictions/", routes.predict_text),
    path("predictions/files/", routes.predict_files),
    path("predictions/<int:request_id>/", routes.read_prediction),
    path("predictions/<int:request_id>/file/", routes.download_prediction, name="download-prediction"),
    path("knowledge/predict/", routes.predict_pool),
]
