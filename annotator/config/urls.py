"""Collects each package's urls.py: `pages` and `api` lie under a project's address, and `site` outside any."""

from importlib import import_module

from django.urls import URLPattern, include, path

from annotator.config.views import api_docs, api_schema, healthz, server_error

PACKAGES = [
    "annotator.curation",
    "annotator.curation.inbox",
    "annotator.curation.reading",
    "annotator.curation.schema",
    "annotator.curation.search",
    "annotator.curation.suggestions",
    "annotator.curation.team",
    "annotator.curation.vocabulary",
    "annotator.projects",
    "annotator.jobs",
    "annotator.agreement",
    "annotator.agreement.adjudication",
    "annotator.exchange.exports",
    "annotator.exchange.imports",
    "models_app.learning",
    "models_app.prediction",
    "models_app.prediction.language_model",
    "models_app.graph",
    "models_app.learning.review",
    "models_app.causal",
    "models_app.causal.review",
    "models_app.operations.deletion",
]


def routes(kind: str) -> list[URLPattern]:
    return [route for package in PACKAGES for route in getattr(import_module(f"{package}.urls"), kind, [])]


handler500 = server_error

urlpatterns = [
    path("api/projects/<slug:slug>/", include(routes("api"))),
    path("projects/<slug:slug>/", include(routes("pages"))),
    *routes("site"),
    path("api/schema/", api_schema, name="api-schema"),
    path("api/docs/", api_docs, name="api-docs"),
    path("healthz", healthz),
]
