"""The estimate of how many relations are still unfound."""

import numpy as np
import pytest

from annotator.corpus.models import Split
from ml.sampling.unfound import SampledSentence, estimate_unfound
from models_app.learning.datasets import relation_dataset
from tests.lab import line


def unfound(lab):
    return lab.lead.api("GET", "unfound/").json()


@pytest.fixture
def sampled(lab):
    """Of 200 sentences, the queue has served 60 held-out ones, and every second of those held a relation."""
    lab.fill(200)
    lab.sentences.update(split=Split.TEST)
    for _ in range(30):
        lab.lead.label(1)
        lab.lead.label(1, "no-relation")
    return lab


def test_the_estimate_follows_the_random_sample_and_nothing_else(sampled):
    lab, before = sampled, unfound(sampled)
    assert (before["found"], before["sampled"], before["unlabelled"], before["estimate"]) == (30, 60, 140, 70)
    assert before["interval"][0] < 70 < before["interval"][1]
    assert "model/unfound/" in lab.lead.get("model/").text
    assert "About 70." in lab.lead.get("model/unfound/").text

    lab.load([line("The [a] meets the [b].", (1, 2, "anatomical"), document="done")], annotator="other")
    assert unfound(lab) == before

    # Picked by hand, so found, but not part of the sample.
    for sentence in lab.sentences.filter(state="open").order_by("-rank")[:10]:
        lab.lead.api("POST", f"sentences/{sentence.pk}/claim/")
        assert lab.lead.submit(lab.lead.open(sentence.pk), (1, 2, "functional")).status_code == 200
    after = unfound(lab)
    assert (after["found"], after["sampled"], after["estimate"]) == (40, 60, 60)

    # The sample says nothing of sentences that came later.
    lab.fill(200)
    lab.sentences.update(split=Split.TEST)
    assert unfound(lab)["estimate"] is None


def test_nothing_is_said_from_a_small_sample(lab):
    lab.fill(40)
    lab.sentences.update(split=Split.TEST)
    lab.lead.label(10)
    assert (unfound(lab)["estimate"], unfound(lab)["interval"]) == (None, None)
    assert not lab.lead.get("model/unfound/").text.strip()


@pytest.mark.parametrize("size", [60, 300])
def test_the_interval_covers_the_truth_when_relations_cluster(size):
    random, documents, covered = np.random.default_rng(0), np.arange(3000) // 15, []
    for _ in range(200):
        relations = random.poisson(random.gamma(0.5, 1, 200)[documents] * random.gamma(0.5, 2, 3000))
        drawn = random.choice(np.flatnonzero((random.random(200) < 0.3)[documents]), size, replace=False)
        sample = [SampledSentence(str(documents[each]), relations[each]) for each in drawn]
        if estimate := estimate_unfound(sample, others=3000 - size, found=100):
            covered.append(estimate.low <= relations.sum() - relations[drawn].sum() - 100 <= estimate.high)
    assert len(covered) > 150
    assert 0.92 < np.mean(covered) < 1


def test_a_picked_sentence_measures_the_model_only_once_its_random_turn_has_come(lab):
    lab.fill(4)
    lab.sentences.update(split=Split.TEST)
    first, second, picked, _ = lab.sentences.order_by("rank").values_list("pk", flat=True)

    def tested():
        return {each.id for each in relation_dataset(lab.project, Split.TEST).examples}

    lab.lead.api("POST", f"sentences/{picked}/claim/")
    assert lab.lead.label(2) == [picked, first]
    assert tested() == {first}
    lab.lead.label(1)
    assert tested() == {first, second, picked}
    lab.fill(20)
    lab.sentences.update(split=Split.TEST)
    assert tested() == {first, second, picked}
