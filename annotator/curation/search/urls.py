from django.urls import path

from annotator.curation.search import views

pages = [path("corpus/", views.corpus, name="corpus")]
