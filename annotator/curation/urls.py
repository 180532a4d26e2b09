from django.urls import path

from annotator.curation import views
from annotator.curation.editor import api as routes
from annotator.curation.editor import panels

pages = [
    path("", views.overview, name="overview"),
    path("curate/", views.editor, name="curate"),
    path("guidelines/", panels.guidelines, name="guidelines"),
    path("sentences/<int:sentence_id>/history/", panels.history),
    path("sentences/<int:sentence_id>/precedents/", panels.precedents),
]

api = [
    path("next/", routes.next_sentence),
    path("claims/", routes.look_ahead),
    path("sentences/<int:sentence_id>/annotation/", routes.annotation),
    path("sentences/<int:sentence_id>/claim/", routes.claim),
    path("sentences/<int:sentence_id>/draft/", routes.draft),
    path("sentences/<int:sentence_id>/skip/", routes.skip),
    path("skips/", routes.skips),
    path("trail/", routes.recently_labelled),
    path("members/<int:member_id>/", routes.change_member),
]
