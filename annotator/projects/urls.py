from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.projects import views

pages = [
    path("settings/", views.project_settings, name="settings"),
]

site = [
    path("", views.home, name="home"),
    path("new/", views.new_project, name="new-project"),
    path("setup/<slug:token>/", views.setup, name="setup"),
    path("accounts/login/", views.sign_in, name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
]
