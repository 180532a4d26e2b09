import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotator.corpus.models import State
from annotator.curation.models import Revision
from annotator.projects.members import add_member
from annotator.projects.models import Invitation, Role
from tests.lab import PASSWORD, Lab, line


def link_in(response):
    return re.search(r'id="link" readonly value="http://testserver([^"]+)"', response.text)[1]


def sign_up(path, name):
    client = Client()
    return client, client.post(path, {"username": name, "password1": PASSWORD, "password2": PASSWORD}, follow=True)


def change(lab, member, **data):
    return lab.lead.post(f"settings/team/members/{member.pk}/", **data)


def states(lab):
    return sorted(lab.sentences.values_list("state", flat=True))


def start_set(lab, size, *people, name="Pilot"):
    ids = [person.member.pk for person in people]
    return lab.lead.post("settings/team/", form="calibration", name=name, size=size, participants=ids)


def test_an_invitation_lets_one_person_in_with_its_role(lab):
    path = link_in(lab.lead.post("settings/team/invite/", role="viewer"))
    assert "already" in lab.lead.client.post(path).text
    assert sign_up(path, "invited")[1].redirect_chain == [("/projects/lab/", 302)]
    assert lab.project.members.get(name="invited").role == Role.VIEWER
    assert sign_up(path, "second")[1].status_code == 404
    assert not User.objects.filter(username="second").exists()


def test_an_invitation_lapses(lab):
    path = link_in(lab.lead.post("settings/team/invite/", role="curator"))
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert sign_up(path, "late")[1].status_code == 404


def test_imported_work_goes_only_to_whom_the_lead_invites_for_it(lab):
    lab.load([line("[vagus] and [gut]", (1, 2, "general"))], annotator="earlier")
    earlier = lab.project.members.get(name="earlier")
    sign_up(link_in(lab.lead.post("settings/team/invite/", role="curator")), "earlier")
    sign_up(link_in(change(lab, earlier, action="invite")), "rightful")
    assert Revision.objects.get().member.user.username == "rightful"
    assert lab.project.members.get(user__username="earlier").name == "earlier (2)"


def test_a_reset_link_sets_a_password_once(lab):
    path = link_in(change(lab, lab.person("forgetful").member, action="reset"))
    client = Client()
    client.post(client.get(path).url, {"new_password1": "a-new-plexus", "new_password2": "a-new-plexus"})
    assert Client().login(username="forgetful", password="a-new-plexus")
    assert "no longer works" in Client().get(path, follow=True).text


@pytest.mark.parametrize("reach", ["another project", "administrator"])
def test_a_lead_cannot_reset_an_account_that_reaches_further(lab, reach):
    member = lab.person("busy").member
    if reach == "administrator":
        User.objects.filter(username="busy").update(is_superuser=True)
    else:
        add_member(Lab("other").project, "busy", Role.CURATOR)
    page = change(lab, member, action="reset").text
    assert "an administrator has to reset it" in page
    assert "/accounts/reset/" not in page


def test_a_removed_member_is_shut_out_and_their_work_stays(lab):
    lab.fill(2)
    leaver = lab.person("leaver")
    leaver.label(1)
    held = leaver.next()
    change(lab, leaver.member, action="remove")
    assert leaver.get().status_code == leaver.api("POST", "next/").status_code == 404
    assert lab.lead.next()["id"] == held["id"]
    assert Revision.objects.current().get().member.name == "leaver"
    change(lab, leaver.member, action="restore")
    assert leaver.get().status_code == 200


def test_the_last_lead_cannot_step_down(lab):
    assert "needs a lead" in change(lab, lab.lead.member, role="viewer").text
    assert lab.project.members.get().leads


@pytest.mark.parametrize(
    ("away", "back"), [({"role": "viewer"}, {"role": "curator"}), ({"action": "remove"}, {"action": "restore"})]
)
def test_a_curator_who_leaves_and_returns_is_still_waited_for(lab, away, back):
    lab.fill(4)
    lab.lead.post("settings/team/", form="overlap", percent=100, curators=2)
    stayer, leaver = lab.person("stayer"), lab.person("leaver")
    start_set(lab, 2, stayer, leaver)
    labelled = stayer.label(4)
    for step in (away, back):
        page = change(lab, leaver.member, **step).text
        assert states(lab) == [State.WAITING] * 4
        assert "finished" not in page
    assert sorted(leaver.label(5)) == sorted(labelled)
    assert states(lab) == [State.GOLD] * 4


def test_only_the_lead_accepts_what_waited_for_a_curator_who_has_gone(lab):
    lab.fill(3)
    lab.lead.post("settings/team/", form="overlap", percent=100, curators=2)
    stayer, leaver = lab.person("stayer"), lab.person("leaver")
    start_set(lab, 1, stayer, leaver)
    stayer.label(3)
    assert "Nobody is left to label 2 overlap sentences" in change(lab, leaver.member, action="remove").text
    lab.lead.post(f"settings/team/sets/{lab.project.calibrations.get().pk}/close/")
    assert states(lab) == [State.GOLD, State.WAITING, State.WAITING]
    lab.lead.post("settings/team/", form="passed-over")
    assert states(lab) == [State.GOLD] * 3


def test_a_calibration_set_comes_first_for_each_participant_and_for_nobody_else(lab):
    lab.fill(10)
    people = [lab.person(f"curator-{n}") for n in range(3)]
    start_set(lab, 4, *people)
    assert len({person.next()["id"] for person in people}) == 1
    outside = lab.lead.label(3)
    first, *others = (person.label(4) for person in people)
    assert others == [first, first]
    assert not set(first) & set(outside)
    assert states(lab).count(State.GOLD) == 7
    assert lab.project.calibrations.get().guidelines.version == 1


def test_closing_a_set_keeps_what_is_labelled_and_returns_the_rest_to_the_pool(lab):
    lab.fill(3)
    keen, absent = lab.person("keen"), lab.person("absent")
    start_set(lab, 3, keen, absent)
    keen.label(1)
    lab.lead.post(f"settings/team/sets/{lab.project.calibrations.get().pk}/close/")
    assert states(lab) == [State.GOLD, State.OPEN, State.OPEN]
    assert len(absent.label(5)) == 2


def test_a_set_needs_two_people_and_enough_sentences(lab):
    lab.fill(3)
    other = lab.person("other")
    assert "at least two people" in start_set(lab, 2, other).text
    assert "only 3 unlabelled" in start_set(lab, 4, other, lab.lead).text
    assert states(lab) == [State.OPEN] * 3


def test_a_token_is_shown_once_stored_as_a_digest_and_can_be_revoked(lab):
    secret = re.search(
        r'id="token" readonly value="(\w+)"', lab.lead.client.post("/accounts/me/", {"new_token": ""}).text
    )[1]
    token = lab.lead.member.user.tokens.get()
    script = Client(headers={"Authorization": f"Token {secret}"})
    assert secret not in token.digest + lab.lead.client.get("/accounts/me/").text
    assert script.post("/api/projects/lab/next/").status_code == 204
    lab.lead.client.post(f"/accounts/tokens/{token.pk}/revoke/")
    assert script.post("/api/projects/lab/next/").status_code == 401


def test_an_outsiders_annotation_does_not_take_a_participants_place(lab):
    lab.fill(1)
    first, second = lab.person("first"), lab.person("second")
    start_set(lab, 1, first, second)
    [pk] = first.label(1)
    assert lab.lead.api("GET", f"sentences/{pk}/verdict/").status_code == 404
    lab.lead.submit(lab.lead.open(pk), (1, 2, "anatomical"))
    assert (second.label(1), states(lab)) == ([pk], [State.GOLD])


def test_the_lead_can_accept_an_overlap_sentence_that_all_the_others_skipped(lab):
    lab.fill(2)
    lab.configure(overlap_share=1)
    first, second = lab.person("first"), lab.person("second")
    first.label(2)
    second.api("POST", f"sentences/{second.next()['id']}/skip/")
    assert "Nobody is left to label 1 overlap sentence" in lab.lead.get("settings/team/").text
    lab.lead.post("settings/team/", form="passed-over")
    assert states(lab) == [State.GOLD, State.WAITING]
