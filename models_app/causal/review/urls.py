from django.urls import path

from models_app.causal.review import api as routes
from models_app.causal.review import views

pages = [
    path("causes/<int:run_id>/review/", views.results, name="causal-review"),
    path("causes/<int:run_id>/review/sample/", views.sample, name="causal-sample"),
    path("causes/<int:run_id>/review/unblind/", views.unblind, name="causal-unblind"),
    path("edges/", views.reviews, name="edges"),
    path("edges/<int:run_id>/", views.judge, name="judge-edges"),
]

api = [
    path("causes/reviews/", routes.list_reviews),
    path("causes/<int:run_id>/review/", routes.review),
    path("causes/<int:run_id>/review/unblind/", routes.unblind),
    path("causes/<int:run_id>/review/edges/", routes.list_edges),
    path("causes/<int:run_id>/review/edges/<int:sampled_id>/", routes.judge_edge),
]
