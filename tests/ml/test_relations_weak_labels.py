"""The learner also trains on suggestions, where there is no gold."""

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.markup import Markup
from ml.nn.encoders import load_encoder
from ml.nn.settings import TrainingSettings
from ml.relations.classes import classes_of
from ml.relations.metrics import evaluate
from ml.relations.supervision import WEAK_WEIGHT, from_suggestions
from ml.relations.training import train
from ml.schema import NO_RELATION
from tests.ml.test_relations_support import SCHEMA, corpus, sentence

BOLD = TrainingSettings(learning_rate=2e-3, head_learning_rate=3e-3, batch_size=4, epochs=10)
BRIEF = TrainingSettings(epochs=1)
UNSEEN = corpus(40, seed=9)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return load_encoder(str(build_tiny_electra(tmp_path_factory.mktemp("electra"))))


def suggested(examples, confidence=0.9, **changes):
    """As a source gives them: only the related pairs."""

    def markup(gold):
        related = (each for each in gold.relations if each.label != NO_RELATION)
        return Markup(gold.mentions, tuple(replace(each, confidence=confidence, **changes) for each in related))

    return [replace(each, markup=markup(each.markup)) for each in examples]


def test_suggestions_alone_train_a_model_and_a_quick_round(encoder):
    weak = suggested(corpus(100))
    first = train([], [], SCHEMA, start=encoder, weak=weak, settings=BOLD)
    second = train([], [], SCHEMA, start=first, weak=weak, settings=BOLD)
    for model in (first, second):
        assert evaluate(UNSEEN, model.score(UNSEEN), SCHEMA)["target"]["f1"] > 0.9


def test_suggestions_for_gold_and_validation_sentences_are_ignored(encoder):
    gold, validation = corpus(10), corpus(5, seed=1)
    plain, helped = (
        train(gold, validation, SCHEMA, start=encoder, weak=weak, settings=BRIEF).score(UNSEEN).probabilities
        for weak in ([], suggested(gold + validation, label="near"))
    )
    assert np.array_equal(plain, helped)


def test_a_label_gets_its_confidence_an_unlisted_pair_is_unrelated_and_an_unknown_label_is_unjudged():
    classes = classes_of(SCHEMA)
    example = sentence("[heart] near [lung] , [colon]", "a>b near", "b>c unheard-of")
    [(_, labels)] = from_suggestions(suggested([example], 0.75), SCHEMA)
    named = [
        {each.label: share for each, share in zip(classes, row, strict=True) if share} for row in labels / WEAK_WEIGHT
    ]
    assert named == [{"near": 0.75, NO_RELATION: 0.25}, {NO_RELATION: 1}, {}]
