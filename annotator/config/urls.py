"""Each package lists its routes under a project (`pages`, `api`) and outside any (`site`)."""

from django.urls import include, path

from annotator.config.views import healthz
from annotator.curation import urls as curation
from annotator.curation.schema import urls as schema
from annotator.curation.search import urls as search
from annotator.curation.vocabulary import urls as vocabulary
from annotator.exchange import urls as exchange
from annotator.jobs import urls as jobs
from annotator.projects import urls as projects
from models_app.learning import urls as learning

pages = [
    *curation.pages,
    *search.pages,
    *schema.pages,
    *vocabulary.pages,
    *projects.pages,
    *jobs.pages,
    *exchange.pages,
    *learning.pages,
]
api = [*curation.api, *learning.api]

urlpatterns = [
    path("api/projects/<slug:slug>/", include(api)),
    path("projects/<slug:slug>/", include(pages)),
    *projects.site,
    *exchange.site,
    path("healthz", healthz),
]
