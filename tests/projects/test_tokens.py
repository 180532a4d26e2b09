import io
import re
from datetime import timedelta

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db.models import F
from django.test import Client

from annotator.projects.accounts.tokens import issue_token
from annotator.projects.invitations import reset_path
from annotator.projects.models import Token
from ml.errors import InputError
from tests.lab import PASSWORD, Lab, command

NEW = "another-long-password"
TWICE = {"new_password1": NEW, "new_password2": NEW}


def works(secret):
    return Client(headers={"Authorization": f"Token {secret}"}).get("/api/projects/").status_code == 200


def add_with_password(monkeypatch, password, *options):
    monkeypatch.setattr("sys.stdin", io.StringIO(password))
    return command("add_member", "lab", "ann", "--role", "curator", "--password-stdin", *options)["token"]


@pytest.mark.parametrize("way", ["account page", "reset link", "add_member", "changepassword"])
def test_a_new_password_revokes_the_accounts_tokens_and_no_others(lab, monkeypatch, way):
    ann = lab.person("ann")
    old, leads = [issue_token(ann.member.user) for _ in range(2)], issue_token(lab.lead.member.user)
    if way == "account page":
        page = ann.client.post("/accounts/me/", {"old_password": PASSWORD, **TWICE}, follow=True)
        assert "Your API tokens are revoked" in page.text
    elif way == "reset link":
        browser = Client()
        browser.post(browser.get(reset_path(lab.lead.member, ann.member)).url, TWICE)
    elif way == "add_member":
        assert works(add_with_password(monkeypatch, NEW))
    else:
        monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
        call_command("changepassword", "ann", stdout=io.StringIO())
    assert User.objects.get(username="ann").check_password(NEW)
    assert [works(each) for each in (*old, leads)] == [False, False, True]


def test_tokens_outlive_whatever_leaves_the_password_as_it_is(lab, monkeypatch, settings):
    ann = lab.person("ann")
    secret = issue_token(ann.member.user)
    ann.client.post("/accounts/me/", {"old_password": "wrong", **TWICE})
    command("add_member", "lab", "ann", "--role", "viewer")
    add_with_password(monkeypatch, PASSWORD)
    with pytest.raises(CommandError, match="printable"):
        add_with_password(monkeypatch, NEW, "--token-name", "x" * 101)
    # Django hashes a password again at a sign-in, after an upgrade has strengthened its hasher.
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.ScryptPasswordHasher", *settings.PASSWORD_HASHERS]
    assert Client().post("/accounts/login/", {"username": "ann", "password": PASSWORD}).status_code == 302
    assert User.objects.get(username="ann").password.startswith("scrypt")
    assert works(secret)


def test_a_request_that_began_under_the_old_password_gets_no_token(lab):
    signed_in = lab.lead.member.user
    User.objects.update(password=make_password(NEW))
    with pytest.raises(InputError, match="Sign in again"):
        issue_token(signed_in)


def test_a_token_has_a_name_and_a_last_use_that_is_seldom_written(lab):
    page = lab.lead.client.post("/accounts/me/", {"new_token": "", "name": " nightly  <export> "}).text
    secret = re.search(r'id="token" readonly value="(\w+)"', page)[1]
    assert "nightly &lt;export&gt;" in page
    assert "No use recorded" in page
    assert works(secret)
    first = Token.objects.get().last_used
    assert works(secret)
    assert Token.objects.get().last_used == first
    assert f"Last used {first.day} {first:%b %Y, %H:%M} UTC" in lab.lead.client.get("/accounts/me/").text
    Token.objects.update(last_used=F("last_used") - timedelta(hours=1))
    assert works(secret)
    assert Token.objects.get().last_used > first
    assert lab.lead.client.post("/accounts/me/", {"new_token": "", "name": "a\0b"}).status_code == 400


def test_a_lead_revokes_the_tokens_of_members_and_of_nobody_else(lab):
    people = {name: lab.person(name) for name in ("ann", "former", "admin")} | {"outsider": Lab("other").lead}
    secrets = {name: issue_token(each.member.user, f"script of {name}") for name, each in people.items()}
    kept = issue_token(people["ann"].member.user, "kept")
    lab.project.members.filter(name="former").update(removed=True)
    User.objects.filter(username="admin").update(is_superuser=True)
    assert re.findall(r"script of (\w+)", lab.lead.get("settings/team/").text) == ["ann"]
    for token in Token.objects.exclude(name="kept"):
        lab.lead.post(f"settings/team/tokens/{token.pk}/revoke/")
    assert [name for name, secret in secrets.items() if not works(secret)] == ["ann"]
    assert works(kept)
