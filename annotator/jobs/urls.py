from django.urls import path

from annotator.jobs import api as routes
from annotator.jobs import views

pages = [
    path("jobs/<int:job_id>/", views.progress, name="job"),
    path("jobs/<int:job_id>/cancel/", views.cancel_job, name="cancel-job"),
]

site = [
    path("jobs/", views.all_jobs, name="jobs"),
    path("jobs/<int:job_id>/cancel/", views.cancel_any_job, name="cancel-any-job"),
]

api = [
    path("jobs/", routes.list_jobs),
    path("jobs/<int:job_id>/", routes.read_job),
    path("jobs/<int:job_id>/cancel/", routes.cancel_job),
]
