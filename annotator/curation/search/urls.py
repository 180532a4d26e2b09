from django.urls import path

from annotator.curation.search import api as routes
from annotator.curation.search import views

pages = [
    path("corpus/", views.corpus, name="corpus"),
    path("sentences/<int:sentence_id>/", views.sentence, name="sentence"),
]

api = [
    path("sentences/", routes.list_sentences),
    path("sentences/<int:sentence_id>/", routes.read_sentence),
    path("annotations/", routes.list_annotations),
]
