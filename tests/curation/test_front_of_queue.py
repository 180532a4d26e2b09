"""A lead sends search results to the front of the queue."""

import pytest

from annotator.corpus.models import Split
from annotator.curation.models import Priority
from annotator.curation.queue import priorities
from tests.lab import Lab, line


@pytest.fixture
def wanted(lab):
    """Five sentences about the colon. The last is held out."""
    lab.fill(30)
    lab.load([line(f"In cat {n} the [pelvic nerve] supplies the [colon].", document=f"cat{n}") for n in range(5)])
    lab.sentences.update(split=Split.TRAINING)
    ids = list(lab.sentences.filter(text__contains="colon").values_list("pk", flat=True))
    lab.sentences.filter(pk=ids[-1]).update(split=Split.TEST)
    return ids


def send(lab, **filters):
    return lab.lead.api("POST", "queue/front/", filters)


def test_results_are_served_first_and_held_out_ones_stay_random(lab, wanted):
    assert send(lab, text="colon").json() == {"sent": 4, "held_out": 1}
    ann, bob = lab.person("ann"), lab.person("bob")
    assert [ann.next()["id"], bob.next()["id"]] == wanted[:2]
    assert bob.label(3) == wanted[1:4]
    assert bob.next()["id"] not in wanted


def test_the_latest_search_comes_first_and_nothing_is_listed_twice(lab, wanted):
    send(lab, mention="colon")
    send(lab, text="cat2")
    assert lab.lead.label(4) == [wanted[2], *wanted[:2], wanted[3]]
    assert send(lab, text="colon").json() == {"sent": 0, "held_out": 1}


def test_held_out_sentences_keep_their_turns_among_those_sent(lab, wanted):
    lab.configure(batch_size=5)
    lab.sentences.filter(pk__in=wanted).update(split=Split.TEST)
    send(lab, text="rat")
    assert set(lab.lead.label(15)) >= set(wanted)


def test_the_page_sends_and_takes_back(lab, wanted):
    assert "corpus/front/?text=colon" in lab.lead.get("corpus/", text="colon").text
    assert "corpus/front/" not in lab.person("ann").get("corpus/", text="colon").text
    page = lab.lead.post("corpus/front/?text=colon").text
    assert "Sent 4 sentences" in page
    assert "Left out 1" in page
    assert "At the front of the queue: 4 sentences" in page
    assert "At the front" not in lab.lead.post("corpus/front/clear/").text
    assert not Priority.objects.exists()


def test_other_projects_are_untouched(lab, wanted):
    other = Lab("other")
    other.fill(2)
    send(other, text="rat")
    assert lab.lead.api("DELETE", "queue/front/").status_code == 204
    assert Priority.objects.count() == 2


@pytest.mark.parametrize("filters", [{}, {"text": " "}, {"txet": "colon"}, {"label": "unheard-of"}, {"text": "rat"}])
def test_an_empty_mistyped_or_too_wide_search_sends_nothing(lab, wanted, monkeypatch, filters):
    monkeypatch.setattr(priorities, "MAX_SENT", 10)
    assert send(lab, **filters).status_code == 400
    assert not Priority.objects.exists()
