from django.urls import path

from annotator.curation.pool.api import filters
from annotator.curation.pool.views import filters_page
from annotator.curation.vocabulary import api as routes
from annotator.curation.vocabulary import views

pages = [
    path("settings/vocabulary/", views.proposals, name="vocabulary"),
    path("settings/vocabulary/accept/", views.accept, name="accept-term"),
    path("settings/vocabulary/dismiss/", views.dismiss, name="dismiss-term"),
    path("settings/vocabulary/dismissed/<int:dismissal_id>/undo/", views.undismiss, name="undismiss-term"),
    path("settings/vocabulary/terms/", views.terms, name="terms"),
    path("settings/vocabulary/terms/<int:term_id>/mark/", views.mark, name="mark-term"),
    path("settings/vocabulary/terms/<int:term_id>/remove/", views.remove, name="remove-term"),
    path("settings/vocabulary/lists/<int:list_id>/undo/", views.undo_list, name="undo-term-list"),
    path("settings/vocabulary/retry/", views.retry, name="retry-marking"),
    path("settings/filters/", filters_page, name="filters"),
]

api = [
    path("filters/", filters),
    path("concepts/", routes.concepts),
    path("concepts/names/", routes.names),
    path("sentences/<int:sentence_id>/mention-defaults/", routes.defaults),
    path("sentences/<int:sentence_id>/paper-concept/", routes.paper_concept),
]
