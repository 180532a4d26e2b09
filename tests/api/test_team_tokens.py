import pytest
from django.contrib.auth.models import User

from annotator.projects.accounts.tokens import issue_token
from tests.lab import Lab

pytestmark = pytest.mark.django_db


def test_a_lead_revokes_a_members_token_but_not_a_strangers_or_an_administrators(client):
    lab = Lab()
    ann, boss, stranger = lab.person("ann").member.user, lab.person("boss").member.user, Lab("other").lead.member.user
    User.objects.filter(pk=boss.pk).update(is_superuser=True)
    headers = {"Authorization": f"Token {issue_token(ann, 'laptop')}"}
    for user in (boss, stranger):
        issue_token(user)
        assert lab.lead.api("DELETE", f"tokens/{user.tokens.get().pk}/").status_code == 404
    assert client.get("/api/projects/", headers=headers).status_code == 200

    (listed,) = lab.lead.api("GET", "tokens/").json()["results"]
    assert (listed["account"], listed["name"], bool(listed["last_used"])) == ("ann", "laptop", True)
    assert lab.lead.api("DELETE", f"tokens/{listed['id']}/").status_code == 204
    assert client.get("/api/projects/", headers=headers).status_code == 401
