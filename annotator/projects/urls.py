from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.core.rest import combine_routes
from annotator.projects import api as routes
from annotator.projects import guidelines_views, views
from annotator.projects.accounts import account_views

pages = [
    path("settings/", views.project_settings, name="settings"),
    path("settings/archive/", views.archive, name="archive"),
    path("settings/archive/undo/", views.unarchive, name="unarchive"),
    path("settings/guidelines/", guidelines_views.edit, name="edit-guidelines"),
    path("settings/guidelines/preview/", guidelines_views.preview, name="preview-guidelines"),
    path("settings/guidelines/<int:number>/", guidelines_views.version, name="guidelines-version"),
]

api = [
    path("", combine_routes(routes.read_project, routes.change_project, routes.delete_project)),
    path("archive/", routes.archive),
    path("archive/undo/", routes.unarchive),
    path("members/", combine_routes(routes.list_members, routes.add_member)),
    path("invitations/", routes.invite),
]

site = [
    path("api/projects/", combine_routes(routes.list_projects, routes.create_project)),
    path("", views.home, name="home"),
    path("new/", views.new_project, name="new-project"),
    path("setup/<slug:token>/", views.setup, name="setup"),
    path("accounts/login/", account_views.sign_in, name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/me/", account_views.account, name="account"),
    path("accounts/tokens/<int:token_id>/revoke/", account_views.revoke_token, name="revoke-token"),
    path("accounts/reset/<uidb64>/<token>/", account_views.reset_password, name="reset"),
    path("invitation/<slug:secret>/", account_views.invitation, name="invitation"),
]
