from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotator.corpus.models import Split, State
from annotator.curation.models import Claim, Revision
from annotator.curation.queue import order
from annotator.curation.queue.ranking import publish_ranking, stage_ranking
from tests.lab import pool_lines


def at_once(people, action):
    def act(person):
        try:
            return action(person)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as threads:
        return list(threads.map(act, people))


def lapse():
    Claim.objects.update(touched=timezone.now() - timedelta(minutes=31))


def test_asking_again_gives_back_the_open_claim(lab):
    lab.fill(3)
    assert lab.lead.next()["id"] == lab.lead.next()["id"]


def test_an_empty_queue_answers_204(lab):
    assert lab.lead.api("POST", "next/").status_code == 204


def test_eight_curators_at_once_never_get_the_same_sentence(lab):
    lab.load(pool_lines(100))
    people = [lab.person(f"curator-{n}") for n in range(8)]
    labelled = [pk for ids in at_once(people, lambda person: person.label(100)) for pk in ids]
    assert sorted(labelled) == [sentence.pk for sentence in lab.sentences]


@pytest.mark.parametrize("needed", [2, 3])
def test_an_overlap_sentence_gets_exactly_its_number_of_different_curators(lab, needed):
    lab.fill(24)
    lab.configure(overlap_share=1, overlap_curators=needed)
    people = [lab.person(f"curator-{n}") for n in range(8)]
    # Whoever finds the queue empty may have come just before the last first copies were done.
    for _ in range(needed):
        at_once(people, lambda person: person.label(100))
    assert set(Counter(Revision.objects.values_list("sentence", flat=True)).values()) == {needed}
    assert set(lab.sentences.values_list("state", flat=True)) == {State.GOLD}


def test_no_sentence_waits_for_a_lead_who_has_never_labelled(lab):
    lab.fill(2)
    lab.configure(overlap_share=1)
    lab.person("only").label(2)
    assert set(lab.sentences.values_list("state", flat=True)) == {State.GOLD}


def test_an_abandoned_claim_returns_to_the_queue_and_a_late_submission_is_kept(lab):
    lab.fill(1)
    slow, other = lab.person("slow"), lab.person("other")
    held = slow.next()
    assert other.next() is None
    lapse()
    assert other.label(1) == [held["id"]]
    assert slow.submit(held, (1, 2, "functional")).status_code == 200
    assert Revision.objects.current().count() == 2
    assert lab.sentences.get().state == State.DISPUTED


def test_a_draft_keeps_the_claim_alive(lab):
    lab.fill(1)
    held = lab.lead.next()
    lapse()
    lab.lead.api("PUT", f"sentences/{held['id']}/draft/", held)
    assert lab.person("other").next() is None


def test_the_editor_holds_one_more_and_no_further(lab):
    lab.fill(5)
    first, again = (lab.lead.api("POST", "claims/").json()["sentences"] for _ in range(2))
    assert first == again
    lab.lead.api("POST", f"sentences/{lab.sentences.filter(claims=None).first().pk}/claim/")
    assert Claim.objects.count() == len(first) == 2


def test_a_skipped_sentence_goes_to_others_until_it_is_asked_back(lab):
    lab.fill(1)
    held = lab.lead.next()
    lab.lead.api("POST", f"sentences/{held['id']}/skip/")
    claims = lab.lead.api("POST", "claims/").json()
    assert (claims["sentences"], claims["skipped"]) == ([], 1)
    assert not Claim.objects.exists()
    lab.lead.api("DELETE", "skips/")
    assert lab.lead.next()["id"] == held["id"]


def test_the_queue_follows_a_ranking_once_it_is_published_and_then_the_random_order(lab):
    lab.fill(6)
    at_random = list(lab.sentences.order_by("rank").values_list("pk", flat=True))
    ranking = stage_ranking(lab.project, 1, [at_random[5], at_random[3]])
    assert lab.lead.label(1) == at_random[:1]
    publish_ranking(ranking)
    assert lab.lead.label(9) == [at_random[index] for index in (5, 3, 1, 2, 4)]


@pytest.mark.parametrize(("enough", "expected"), [(300, 10), (7, 7)])
def test_five_held_out_sentences_ride_along_with_each_batch_until_there_are_enough(lab, monkeypatch, enough, expected):
    monkeypatch.setattr(order, "ENOUGH_HELD_OUT", enough)
    lab.load(pool_lines(200))
    sides = dict(lab.sentences.values_list("pk", "split"))
    held_out = [sides[pk] != Split.TRAINING for pk in lab.lead.label(85)]
    assert (sum(held_out[:25]), sum(held_out[25:55]), sum(held_out)) == (0, 5, expected)


def test_edits_and_unusable_sentences_do_not_count_towards_a_batch(lab):
    lab.fill(5)
    [first] = lab.lead.label(1)
    lab.lead.submit(lab.lead.open(first), (1, 2, "general"))
    lab.lead.submit(lab.lead.next(), unusable="bad-split")
    batch = lab.lead.api("POST", "claims/").json()["batch"]
    assert batch == {"number": 1, "done": 1, "size": 25, "model": None, "round": None}


def test_a_sentence_opened_by_choice_is_claimed_only_if_it_needs_that_curator(lab):
    lab.fill(1)
    lab.configure(overlap_share=1)
    first, second, third = (lab.person(name) for name in ("first", "second", "third"))

    def choose(person):
        return person.api("POST", f"sentences/{lab.sentences.get().pk}/claim/").json()

    first.submit(choose(first))
    assert lab.sentences.get().state == State.WAITING
    assert [choose(person)["claimed"] for person in (second, third)] == [True, False]


def test_a_comment_made_before_a_skip_reaches_the_lead(lab):
    lab.fill(2)
    curator = lab.person("curator")
    held = curator.next()
    curator.api("PUT", f"sentences/{held['id']}/draft/", held | {"comment": "Not my field", "unsure": True})
    curator.api("POST", f"sentences/{held['id']}/skip/")
    for query in ({"status": "unsure"}, {"status": "commented"}, {"comment": "field"}):
        page = lab.lead.get("corpus/", **query).text
        assert ("Not my field" in page, page.count("Open in the editor")) == (True, 1)
    assert "Not my field" not in lab.person("other").get("corpus/").text
