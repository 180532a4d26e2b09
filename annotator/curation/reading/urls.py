from django.urls import path

from annotator.curation.reading import api as routes
from annotator.curation.reading import views

pages = [
    path("corpus/papers/", views.papers, name="papers"),
    path("corpus/papers/<int:document_id>/", views.paper, name="paper"),
    path("corpus/papers/<int:document_id>/add/", views.label_left_out, name="label-left-out"),
    path("sentences/<int:sentence_id>/paper/", views.sentence_in_paper, name="sentence-in-paper"),
    path("sentences/<int:sentence_id>/paragraph/", views.paragraph),
]

api = [
    path("documents/", routes.list_documents),
    path("documents/<int:document_id>/", routes.read_document),
    path("documents/<int:document_id>/claims/", routes.claims),
    path("documents/<int:document_id>/sentences/", routes.add_sentence),
]
