from django.urls import path

from annotator.curation.search import api as routes
from annotator.curation.search import views

pages = [path("corpus/", views.corpus, name="corpus")]

api = [
    path("sentences/", routes.list_sentences),
    path("sentences/<int:sentence_id>/", routes.read_sentence),
    path("annotations/", routes.list_annotations),
]
