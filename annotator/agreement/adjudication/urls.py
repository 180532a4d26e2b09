from django.urls import path

from annotator.agreement.adjudication import api as routes
from annotator.agreement.adjudication import paper_views, views

pages = [
    path("disputes/", views.queue, name="disputes"),
    path("disputes/adjudicate/", views.editor, name="adjudicate"),
    path("disputes/papers/", paper_views.papers, name="disputed-papers"),
    path("disputes/settled/", views.settled, name="settled"),
]

api = [
    path("disputes/", routes.disputes),
    path("disputes/documents/", routes.document_disputes),
    path("disputes/documents/<int:document_id>/", routes.settle_document),
    path("sentences/<int:sentence_id>/verdict/", routes.verdict),
]
