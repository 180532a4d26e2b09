"""The lead's inbox of flags, comments and skips, and the curator's side of it."""

import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotator.curation.models import Message, Revision
from annotator.curation.team.calibration import start_calibration
from annotator.projects.archiving import archive
from tests.agreement.team import give, settle
from tests.curation.test_racing_saves import in_thread
from tests.lab import command, line, relations


@pytest.fixture
def ann(lab):
    lab.fill(4)
    return lab.person("ann")


def items(person, query="inbox/"):
    response = person.api("GET", query)
    assert response.status_code == 200, response.content
    return response.json()["results"]


def act(lead, item, action, text=""):
    path = f"inbox/{item['sentence']['id']}/{item['member']}/"
    return lead.api("POST", path, {"action": action, "version": item["version"], "text": text})


def count(person, tab="Inbox"):
    found = re.search(rf'>{tab}(?: <span class="tag warn">(\d+)</span>)?</a>', person.get().text)
    return int(found[1] or 0)


def ask(person, **note):
    sentence = person.next()
    assert person.submit(sentence, (1, 2, "anatomical"), **note).status_code == 200
    return sentence["id"]


def skip(person, **note):
    pk = person.next()["id"]
    assert person.api("POST", f"sentences/{pk}/skip/", note).status_code == 204
    return pk


def test_flags_comments_and_skips_are_one_list_that_shrinks(lab, ann):
    ask(ann, unsure=True), ask(ann, comment="Which nerve?"), ask(ann), skip(ann)
    lab.load([line("The [vagus] meets the [gut].", (1, 2, "general")) | {"comment": "Old"}], annotator="imported")
    assert count(lab.lead) == 4
    for left, item in zip((3, 2, 1, 0), items(lab.lead), strict=True):
        assert act(lab.lead, item, "close").json()["open"] is False
        assert count(lab.lead) == len(items(lab.lead)) == left
    closed = items(lab.lead, "inbox/?status=closed")
    assert len(closed) == 4
    assert count(ann, "Answers") == 0
    act(lab.lead, closed[0], "reopen")
    assert count(lab.lead) == 1


def test_an_answer_reaches_its_curator_alone_and_is_recorded_as_help_once_read(lab, ann):
    bob, pk = lab.person("bob"), ask(ann, comment="Which nerve?")
    [item] = items(lab.lead)
    assert item["annotation"]["comment"] == "Which nerve?"
    assert act(lab.lead, item, "answer", " ").status_code == 400
    act(lab.lead, item, "answer", "The left one.")
    give(ann, pk, "general", comment="Which nerve?")
    assert (Revision.objects.current().get().help, count(lab.lead), count(ann, "Answers")) == ("", 0, 1)
    assert items(bob, "answers/") == []
    assert "The left one." not in bob.get(f"sentences/{pk}/history/").text
    assert "The left one." in ann.get(f"sentences/{pk}/history/").text
    give(ann, pk, "functional")
    assert (Revision.objects.current().get().help, count(lab.lead), count(ann, "Answers")) == ("others", 0, 0)


@pytest.mark.parametrize("again", ["comment", "flag", "reply", "skip"])
def test_an_item_reopens_when_its_curator_writes_again(lab, ann, again):
    pk = ask(ann, comment="Which nerve?")
    act(lab.lead, items(lab.lead)[0], "answer", "The left one.")
    match again:
        case "comment":
            give(ann, pk, "anatomical", comment="Which")
        case "flag":
            give(ann, pk, "anatomical", comment="Which nerve?", unsure=True)
        case "reply":
            ann.api("POST", f"answers/{pk}/", {"text": "Why?"})
        case "skip":
            ann.api("POST", f"sentences/{pk}/skip/", {"comment": "I give up"})
    [item] = items(lab.lead)
    assert item["messages"][0]["text"] == "The left one."
    act(lab.lead, item, "close")
    assert items(lab.lead) == []


def test_labelling_an_answered_skip_does_not_reopen_it(lab, ann):
    pk = skip(ann, comment="Which nerve?")
    act(lab.lead, items(lab.lead)[0], "answer", "The left one.")
    give(ann, pk, "anatomical", comment="Which nerve?")
    assert items(lab.lead) == []
    give(ann, pk, "anatomical")
    assert items(lab.lead) == []


def test_nobody_closes_what_they_have_not_read_and_a_repeat_is_saved_once(lab, ann):
    other, pk = lab.person("other", "lead"), ask(ann, comment="Which nerve?")
    [stale] = items(lab.lead)
    give(ann, pk, "anatomical", comment="And which side?")
    refused = act(lab.lead, stale, "close")
    assert (refused.status_code, refused.json()["current"]["annotation"]["comment"]) == (409, "And which side?")
    [item] = items(lab.lead)
    assert [act(other, item, "answer", "Left.").status_code for _ in range(2)] == [200, 200]
    page = lab.lead.post(f"inbox/{pk}/{item['member']}/", action="answer", version=item["version"], text="Right.").text
    assert "Not saved" in page
    assert "Left." in page
    assert "Right.</textarea>" in page
    assert list(Message.objects.values_list("text", flat=True)) == ["Left."]


def test_of_leads_who_answer_at_once_one_is_saved(lab, ann):
    leads = [lab.person(f"lead-{n}", "lead") for n in range(3)]
    ask(ann, comment="Which nerve?")
    [item] = items(lab.lead)
    with ThreadPoolExecutor(3) as pool:
        answers = pool.map(lambda lead: in_thread(lambda: act(lead, item, "answer", lead.member.name)), leads)
    assert sorted(each.status_code for each in answers) == [200, 409, 409]
    assert Message.objects.count() == 1


def test_answers_are_kept_by_a_backup_the_last_download_and_a_refused_undo(lab, ann, tmp_path):
    skip(ann), skip(ann)
    act(lab.lead, items(lab.lead)[0], "answer", "Try again.")
    refused = lab.lead.api("DELETE", f"imports/{lab.project.imports.get().pk}/")
    assert "in the inbox" in refused.json()["detail"]
    with zipfile.ZipFile(io.BytesIO(b"".join(lab.lead.api("POST", "export/all-work/")))) as files:
        assert json.loads(files.read("messages.jsonl"))["text"] == "Try again."
    before = items(lab.lead), items(lab.lead, "inbox/?status=closed")
    command("backup", tmp_path / "lab.zip")
    lab.lead.api("POST", "inbox/close-skips/")
    command("restore", tmp_path / "lab.zip", "--overwrite")
    lab.lead.client.force_login(lab.lead.member.user)
    assert (items(lab.lead), items(lab.lead, "inbox/?status=closed")) == before


def test_skips_stay_when_the_lead_is_served_their_sentences(lab, ann):
    bare, read = skip(ann), skip(ann, comment="Read before")
    items(lab.lead)
    unread = skip(ann, comment="Not yet read")
    for _ in range(2):
        lab.lead.api("POST", "claims/")
    assert {(each["sentence"]["id"], each["withheld"]) for each in items(lab.lead)} >= {(bare, False), (read, False)}
    assert lab.lead.api("GET", "sentences/?status=skipped").json()["count"] == 3
    assert unread in [each["sentence"]["id"] for each in items(lab.lead)]


def test_a_note_on_a_sentence_that_the_lead_holds_is_withheld_until_they_give_it_up(lab, ann):
    pk = skip(ann, comment="Secret")
    assert lab.lead.next()["id"] == pk
    [item] = items(lab.lead)
    assert item["withheld"]
    assert "Secret" not in str(item) + lab.lead.get("inbox/").text
    assert act(lab.lead, item, "close").status_code == 400
    assert not lab.lead.member.exposures.exists()
    assert "Secret" in lab.lead.post(f"sentences/{pk}/recusal/").text
    lab.lead.api("DELETE", "skips/")
    assert pk not in lab.lead.label(4)
    assert count(lab.lead) == 1


def test_work_in_the_leads_calibration_set_is_withheld_until_they_have_labelled_it(lab, ann):
    start_calibration(lab.project, "First", 1, [lab.lead.member, ann.member])
    pk = ask(ann, comment="Secret", unsure=True)
    [item] = items(lab.lead)
    assert (item["withheld"], item["annotation"], item["unsure"], count(lab.lead)) == (True, None, False, 1)
    for path in ("inbox/", f"inbox/{pk}/{ann.member.pk}/"):
        assert not re.search("Secret|anatomical|unsure", lab.lead.get(path).text)
    assert lab.lead.api("POST", f"sentences/{pk}/recusal/").status_code == 400
    assert lab.lead.label(1) == [pk]
    assert lab.lead.member.revisions.get().help == ""
    assert items(lab.lead)[0]["annotation"]["comment"] == "Secret"


def test_a_verdict_closes_only_the_items_that_were_read_with_it(lab, ann):
    pk = ask(ann, comment="Which nerve?")
    path = f"sentences/{pk}/verdict/"
    shown = lab.lead.api("GET", path).json()
    ann.api("POST", f"answers/{pk}/", {"text": "One more thing"})
    assert lab.lead.api("PUT", path, shown).status_code == 200
    shown = lab.lead.api("GET", path).json()
    assert shown["notes"] == [{"name": "ann", "text": "One more thing"}]
    lab.lead.api("PUT", path, shown | {"relations": relations((1, 2, "general")), "comment": "It is general."})
    assert (count(lab.lead), count(ann, "Answers")) == (0, 1)
    assert re.search("(?s)It is general.*Settled as.*general", ann.get("answers/").text)


def test_skips_with_no_note_close_together(lab, ann):
    skip(ann), skip(ann), skip(ann, unsure=True)
    assert lab.lead.api("POST", "inbox/close-skips/").json() == {"closed": 2}
    assert [each["unsure"] for each in items(lab.lead)] == [True]


def test_overlap_that_nobody_is_left_to_label_is_in_the_inbox(lab, ann):
    lab.configure(overlap_share=1)
    bob, pk = lab.person("bob"), ask(ann)
    lab.lead.api("PATCH", f"members/{bob.member.pk}/", {"removed": True})
    assert (count(lab.lead), items(lab.lead, "inbox/passed-over/")) == (1, [pk])
    assert "Nobody is left to label 1 overlap sentence" in lab.lead.get("inbox/").text
    lab.lead.post("inbox/passed-over/")
    assert (count(lab.lead), lab.sentences.get(pk=pk).state) == (0, "gold")


def test_an_archived_inbox_can_be_read_and_not_changed(lab, ann):
    pk = ask(ann, comment="Which nerve?")
    archive(lab.project)
    page = lab.lead.get("inbox/").text
    assert "Which nerve?" in page
    assert "<textarea" not in page
    assert act(lab.lead, items(lab.lead)[0], "close").status_code == 400
    assert ann.api("POST", f"answers/{pk}/", {"text": "Hello"}).status_code == 400
    assert "anatomical" in lab.lead.get(f"sentences/{pk}/").text


def opens(person, pk):
    response = person.get(f"sentences/{pk}/")
    return response["Location"].split("/")[-2] if response.status_code == 302 else response.status_code


def test_each_member_opens_a_sentence_where_their_change_belongs(lab, ann):
    bob, viewer = lab.person("bob"), lab.person("viewer", "viewer")
    start_calibration(lab.project, "First", 1, [bob.member, ann.member])
    waiting, gold, [own] = ask(ann), ask(ann), lab.lead.label(1)
    unlabelled = lab.sentences.get(state="open").pk
    sentences = (unlabelled, own, gold, waiting)
    assert [opens(lab.lead, pk) for pk in sentences] == ["curate", "curate", "adjudicate", 200]
    assert [opens(ann, pk) for pk in sentences] == ["curate", 200, "curate", "curate"]
    assert [opens(viewer, pk) for pk in sentences] == [404, 200, 200, 404]
    assert lab.lead.get("curate/", sentence=gold)["Location"].endswith(f"/sentences/{gold}/")
    settle(lab.lead, own, "general")
    assert opens(lab.lead, own) == "adjudicate"


def test_sentences_reserved_for_calibration_count_as_unlabelled(lab, ann):
    start_calibration(lab.project, "First", 3, [lab.lead.member, ann.member])
    for labelled in (0, 1):
        overview, exports = lab.lead.get().context, lab.lead.get("exports/").context
        assert (overview["labelled"], overview["states"]["waiting"], exports["hidden"]) == (labelled,) * 3
        for status, expected in (("open", 4 - labelled), ("waiting", labelled)):
            assert [each["state"] for each in items(lab.lead, f"sentences/?status={status}")] == [status] * expected
        ann.label(1)
