from django.urls import path

from annotator.jobs import views

pages = [
    path("jobs/<int:job_id>/", views.progress, name="job"),
    path("jobs/<int:job_id>/cancel/", views.cancel_job, name="cancel-job"),
]
