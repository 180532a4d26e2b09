import pytest

from annotator.corpus.models import Split
from annotator.curation.models import Revision, Verdict
from tests.lab import line, relations


def load_with_slips(lab):
    """In each of 30 papers "supplies" is anatomical and "ignores" is not, but for three slips."""
    slips = {3: "anatomical", 7: "anatomical", 11: "anatomical"}
    lines = [
        line(f"In rat {n} the [vagus] supplies the [gut].", (1, 2, "anatomical"), document=f"{n}") for n in range(30)
    ]
    lines += [
        line(f"In rat {n} the [vagus] ignores the [gut].", (1, 2, slips.get(n, "no-relation")), document=f"{n}")
        for n in range(30)
    ]
    lab.load(lines, annotator="earlier")
    lab.sentences.update(split=Split.TRAINING)
    lab.sentences.filter(document__name="11").update(split=Split.TEST)
    return {lab.sentences.get(text__contains=f"rat {n} the vagus ignores").pk for n in (3, 7)}


def search(lab):
    lab.lead.post("review/")
    lab.work()
    return queue(lab)


def queue(lab):
    return set(lab.lead.api("GET", "review/").json()["results"])


@pytest.fixture
def slips(lab):
    return load_with_slips(lab)


def test_the_queue_holds_the_slips_but_no_test_sentence(lab, slips):
    assert search(lab) == slips
    assert lab.lead.get("review/").text.count("<mark>vagus</mark> ignores") == 2


def test_a_kept_label_does_not_return_and_makes_no_verdict(lab, slips):
    kept, other = sorted(search(lab))
    assert lab.lead.api("POST", f"sentences/{kept}/review/").status_code == 204
    assert queue(lab) == search(lab) == {other}
    assert not Verdict.objects.exists()


def test_a_correction_is_gold_and_leaves_the_curators_annotation_alone(lab, slips):
    wrong, other = sorted(search(lab))
    shown = lab.lead.api("GET", f"sentences/{wrong}/review/").json()
    assert [(each["label"], each["strength"] > 0.5) for each in shown["doubts"]] == [("anatomical", True)]
    lab.lead.api("PUT", f"sentences/{wrong}/verdict/", shown | {"relations": relations((1, 2, "no-relation"))})
    assert queue(lab) == {other}
    assert Revision.objects.get(sentence=wrong).markup.relations[0].label == "anatomical"


def test_too_few_labels_are_said_to_be_so(lab):
    search(lab)
    assert "at least 5 documents" in lab.lead.get("review/").text
