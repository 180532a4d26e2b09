from django.urls import path

from annotator.curation.suggestions import api as routes
from annotator.curation.suggestions import views

pages = [path("sources/<int:source_id>/delete/", views.delete_source, name="delete-source")]

api = [
    path("sources/", routes.sources),
    path("sources/<int:source_id>/", routes.delete_source),
    path("sentences/<int:sentence_id>/suggestions/", routes.sentence_suggestions),
]
