from django.urls import path

from models_app.learning.review import api as routes
from models_app.learning.review import views

pages = [
    path("review/", views.queue, name="review"),
    path("review/labels/", views.editor, name="review-labels"),
]

api = [
    path("review/", routes.queue),
    path("sentences/<int:sentence_id>/review/", routes.review),
]
