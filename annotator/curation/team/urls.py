from django.urls import path

from annotator.curation.team import api as routes
from annotator.curation.team import views

pages = [
    path("settings/team/", views.team, name="team"),
    path("settings/team/invite/", views.invite, name="invite"),
    path("settings/team/invitations/<int:invitation_id>/withdraw/", views.withdraw, name="withdraw"),
    path("settings/team/members/<int:member_id>/", views.change, name="change-member"),
    path("settings/team/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-member-token"),
    path("settings/team/sets/<int:calibration_id>/close/", views.close_set, name="close-set"),
]

api = [
    path("tokens/", routes.list_tokens),
    path("tokens/<int:token_id>/", routes.revoke_token),
]
