from django.contrib.auth import views as auth
from django.urls import include, path

from annotator.config import views as config
from annotator.curation import api as curation_api
from annotator.curation import views as curation
from annotator.exchange import views as exchange
from annotator.jobs import views as jobs
from annotator.projects import views as projects
from models_app.learning import api as learning_api
from models_app.learning import views as learning

project_pages = [
    path("", curation.overview, name="overview"),
    path("curate/", curation.editor, name="curate"),
    path("model/", learning.model, name="model"),
    path("model/train/", learning.train_now, name="train"),
    path("imports/", exchange.imports, name="imports"),
    path("imports/<int:import_id>/", exchange.set_aside, name="set-aside"),
    path("vocabulary/upload/", exchange.upload_vocabulary, name="upload-vocabulary"),
    path("exports/", exchange.exports, name="exports"),
    path("jobs/<int:job_id>/", jobs.progress, name="job"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel_job, name="cancel-job"),
    path("settings/", projects.project_settings, name="settings"),
]

project_api = [
    path("next/", curation_api.next_sentence),
    path("claims/", curation_api.look_ahead),
    path("skips/", curation_api.skips),
    path("sentences/<int:sentence_id>/annotation/", curation_api.annotation),
    path("sentences/<int:sentence_id>/claim/", curation_api.claim),
    path("sentences/<int:sentence_id>/draft/", curation_api.draft),
    path("sentences/<int:sentence_id>/skip/", curation_api.skip),
    path("models/", learning_api.versions),
]

urlpatterns = [
    path("api/projects/<slug:slug>/", include(project_api)),
    path("projects/<slug:slug>/", include(project_pages)),
    path("", projects.home, name="home"),
    path("new/", projects.new_project, name="new-project"),
    path("demo/", exchange.open_demo, name="demo"),
    path("setup/<slug:token>/", projects.setup, name="setup"),
    path("accounts/login/", projects.sign_in, name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("healthz", config.healthz),
]
