"""Links, names and keys that must open no more than they should. Sign-in limits and tokens are in tests/projects."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotator.config.secret_key import FILE_NAME, load_secret_key
from annotator.projects import invitations
from annotator.projects.accounts.tokens import issue_token
from annotator.projects.members import add_member
from annotator.projects.models import Role
from tests.lab import Lab


@pytest.mark.parametrize("change", [{"removed": True}, {"role": "viewer"}])
def test_a_lead_who_goes_cannot_come_back_by_a_link_that_they_kept(lab, change):
    leaver, curator = lab.person("leaver", "lead"), lab.person("curator")
    invitation = leaver.api("POST", "invitations/", {"role": "lead"}).json()["url"]
    links = invitation, invitations.reset_path(leaver.member, lab.lead.member)

    def statuses():
        return [Client().get(link, follow=True).status_code for link in links]

    lab.lead.api("PATCH", f"members/{curator.member.pk}/", change)
    assert statuses() == [200, 200]
    lab.lead.api("PATCH", f"members/{leaver.member.pk}/", change)
    assert statuses() == [404, 404]


@pytest.mark.parametrize("reach", ["another project", "administrator"])
def test_a_reset_link_lapses_once_its_account_reaches_further(lab, reach):
    link = invitations.reset_path(lab.lead.member, lab.person("rising").member)
    if reach == "administrator":
        User.objects.filter(username="rising").update(is_superuser=True)
    else:
        add_member(Lab("other").project, "rising", Role.CURATOR)
    assert Client().get(link, follow=True).status_code == 404


def test_a_member_with_the_administrators_name_does_not_keep_them_out(lab, admin_client):
    lab.project.members.update(name="admin")
    assert admin_client.get("/projects/lab/").status_code == 200
    assert sorted(lab.project.members.values_list("name", "user__username")) == [
        ("admin", "lab-lead"),
        ("admin (2)", "admin"),
    ]


def test_the_token_of_an_account_that_is_switched_off_opens_nothing(lab):
    client = Client(headers={"Authorization": f"Token {issue_token(lab.lead.member.user)}"})
    assert client.get("/api/projects/").status_code == 200
    User.objects.update(is_active=False)
    assert client.get("/api/projects/").status_code == 401


def test_each_home_makes_its_own_secret_key_once_and_only_its_owner_can_read_it(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("AXONOTE_SECRET_KEY", raising=False)
    home, another = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("home")
    assert load_secret_key(home) == load_secret_key(home) != load_secret_key(another)
    assert len(load_secret_key(home)) >= 50
    assert (home / FILE_NAME).stat().st_mode & 0o077 == 0
