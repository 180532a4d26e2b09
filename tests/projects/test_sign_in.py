"""Wrong passwords and links are counted, without letting a stranger lock anyone out."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.test import Client

from annotator.projects.accounts.setup_link import setup_path
from annotator.projects.invitations import invite, reset_path
from annotator.projects.throttling.limits import LINKS_PER_ADDRESS, PER_ADDRESS, PER_NAME, PER_PERSON
from annotator.projects.throttling.models import Failure
from tests.lab import PASSWORD

LEAD = "lab-lead"
SIGNED_IN, WRONG, REFUSED = 302, 200, 429


def sign_in(name=LEAD, password=PASSWORD, address="192.0.2.1", client=None, **options):
    fields = {"username": name, "password": password}
    return (client or Client()).post("/accounts/login/", fields, REMOTE_ADDR=address, **options)


def guess(times, name=LEAD, **options):
    return [sign_in(name, "a guess", **options).status_code for _ in range(times)]


def let_pass(minutes):
    Failure.objects.update(created=F("created") - timedelta(minutes=minutes))


def test_guessing_is_refused_for_a_while_and_knocking_does_not_prolong_it(lab):
    assert guess(PER_PERSON + 1) == [WRONG] * PER_PERSON + [REFUSED]
    let_pass(6)
    refusal = sign_in()
    assert refusal.status_code == REFUSED
    assert 0 < int(refusal["Retry-After"]) <= 240
    assert "Try again in" in refusal.text
    assert guess(PER_PERSON) == [REFUSED] * PER_PERSON
    let_pass(4)
    assert sign_in().status_code == SIGNED_IN
    call_command("prune")
    assert not Failure.objects.exists()


def test_an_unknown_name_is_treated_alike_and_is_not_stored(lab):
    assert guess(PER_PERSON + 1, "nobody") == guess(PER_PERSON + 1)
    assert "nobody" not in str(list(Failure.objects.values_list()))


def test_no_other_spelling_header_or_address_of_one_subscriber_brings_more_guesses(lab):
    guess(PER_PERSON, address="2001:db8::1")
    for name in (f" {LEAD} ", "ｌab-lead"):
        response = sign_in(name, address="2001:db8::2", headers={"X-Forwarded-For": "192.0.2.7"})
        assert response.status_code == REFUSED


def test_one_stranger_does_not_lock_a_curator_out(lab):
    guess(PER_NAME + 1, address="198.51.100.1")
    assert sign_in().status_code == SIGNED_IN


def test_many_strangers_are_stopped_but_not_the_curators_own_browser(lab):
    browser, strangers = Client(), Client()
    sign_in(client=browser)
    browser.post("/accounts/logout/")
    sign_in(lab.person("second").member.name, client=strangers)
    answers = [guess(1, address=f"198.51.100.{n}", client=strangers)[0] for n in range(PER_NAME + 1)]
    assert answers == [WRONG] * PER_NAME + [REFUSED]
    assert sign_in(client=browser).status_code == SIGNED_IN
    assert guess(PER_PERSON + 1, client=browser)[-2:] == [WRONG, REFUSED]


def test_one_address_cannot_try_every_name_even_if_it_signs_in_between(lab):
    for n in range(PER_ADDRESS):
        assert sign_in().status_code == SIGNED_IN
        assert guess(1, f"name-{n}") == [WRONG]
    assert guess(1, "another") == [REFUSED]


def test_signing_in_forgets_the_typing_mistakes_before_it(lab):
    for _ in range(2):
        assert guess(PER_PERSON - 1) == [WRONG] * (PER_PERSON - 1)
        assert sign_in().status_code == SIGNED_IN


def test_guesses_sent_side_by_side_do_not_pass_the_limit(lab):
    def some(_):
        try:
            return guess(4)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        answers = [status for statuses in pool.map(some, range(6)) for status in statuses]
    assert set(answers) == {WRONG, REFUSED}
    assert answers.count(WRONG) <= PER_PERSON


def test_the_old_password_cannot_be_guessed_from_an_open_session(lab):
    def change(old):
        fields = {"old_password": old, "new_password1": "another-plexus", "new_password2": "another-plexus"}
        return lab.lead.client.post("/accounts/me/", fields).status_code

    assert [change("a guess") for _ in range(PER_PERSON)] == [WRONG] * PER_PERSON
    assert change(PASSWORD) == REFUSED
    assert User.objects.get(username=LEAD).check_password(PASSWORD)


def test_wrong_links_of_every_kind_are_counted_together_and_right_ones_not(lab):
    member = lab.person("second").member
    member.user.refresh_from_db()
    links = [setup_path(), invite(lab.project, "curator"), reset_path(lab.lead.member, member)]
    for n in range(LINKS_PER_ADDRESS):
        assert Client().get(links[n % 3], follow=True).status_code == 200
        assert Client().get(f"{links[n % 3][:-1]}x/").status_code == 404
    assert [Client().get(link).status_code for link in links] == [REFUSED] * 3
    assert Client().get(links[0], REMOTE_ADDR="192.0.2.2").status_code == 200
    assert sign_in(address="127.0.0.1").status_code == SIGNED_IN
