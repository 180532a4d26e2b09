from django.urls import path

from annotator.curation.inbox import api as routes
from annotator.curation.inbox import views

pages = [
    path("inbox/", views.inbox, name="inbox"),
    path("inbox/close-skips/", views.close_skips, name="inbox-close-skips"),
    path("inbox/passed-over/", views.accept, name="inbox-passed-over"),
    path("inbox/<int:sentence_id>/<int:member_id>/", views.item, name="inbox-item"),
    path("sentences/<int:sentence_id>/recusal/", views.recuse, name="recuse"),
    path("answers/", views.answers, name="answers"),
    path("answers/<int:sentence_id>/", views.reply, name="reply"),
]

api = [
    path("inbox/", routes.inbox),
    path("inbox/close-skips/", routes.close_skips),
    path("inbox/passed-over/", routes.passed_over),
    path("inbox/<int:sentence_id>/<int:member_id>/", routes.item),
    path("sentences/<int:sentence_id>/recusal/", routes.recuse),
    path("answers/", routes.answers),
    path("answers/<int:sentence_id>/", routes.reply),
]
