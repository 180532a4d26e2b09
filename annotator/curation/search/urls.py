from django.urls import path

from annotator.curation.search import api as routes
from annotator.curation.search import views

pages = [
    path("corpus/", views.corpus, name="corpus"),
    path("corpus/front/", views.send_to_front, name="send-to-front"),
    path("corpus/front/clear/", views.clear_front, name="clear-front"),
    path("sentences/<int:sentence_id>/", views.sentence, name="sentence"),
]

api = [
    path("sentences/", routes.list_sentences),
    path("sentences/<int:sentence_id>/", routes.read_sentence),
    path("queue/front/", routes.front),
    path("annotations/", routes.list_annotations),
]
