from django.urls import path

from annotator.agreement.adjudication import api as routes
from annotator.agreement.adjudication import views

pages = [
    path("disputes/", views.queue, name="disputes"),
    path("disputes/adjudicate/", views.editor, name="adjudicate"),
    path("disputes/settled/", views.settled, name="settled"),
]

api = [
    path("disputes/", routes.disputes),
    path("sentences/<int:sentence_id>/verdict/", routes.verdict),
]
