"""The contract that every scorer keeps, and how stored suggestions become scores."""

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.support.sources import noisy_source
from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.markup import Markup, Relation
from ml.nn.encoders import load_encoder
from ml.relations.combination import MODEL, Combination, CombinedScorer
from ml.relations.model import RelationModel
from ml.relations.scorer import SuggestionScorer, pairs_read, suggestions_in
from ml.schema import NO_RELATION
from tests.ml.test_relations_support import CLASSES, SCHEMA, corpus, sentence

EXAMPLES = [*corpus(10, seed=1), sentence("The [heart] alone.", id=1), sentence("Nothing.", id=2)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return RelationModel.untrained(load_encoder(str(build_tiny_electra(tmp_path_factory.mktemp("electra")))), SCHEMA)


@pytest.fixture(params=["model", "stored model", "language model", "file", "combined", "combined without a model"])
def scorer(request, model):
    file, language_model = noisy_source(EXAMPLES[:6], SCHEMA, 0.7), noisy_source(EXAMPLES, SCHEMA, 0.7, confidence=0.3)
    return {
        "model": model,
        "stored model": SuggestionScorer(SCHEMA, suggestions_in(model.score(EXAMPLES)), calibrated=True),
        "language model": language_model,
        "file": file,
        "combined": CombinedScorer(SCHEMA, {MODEL: model, "file": file, "other": language_model}, Combination()),
        "combined without a model": CombinedScorer(SCHEMA, {"file": file}, Combination()),
    }[request.param]


def test_each_pair_gets_a_distribution_over_the_schemas_classes(scorer):
    scores = scorer.score(EXAMPLES)
    assert scores.classes == CLASSES
    assert scores.probabilities.shape == (30, len(CLASSES))
    assert scores.probabilities.min() >= 0
    assert scores.probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_no_examples_and_no_pairs_give_no_rows(scorer):
    for examples in ([], EXAMPLES[-2:]):
        scores = scorer.score(examples)
        assert (len(scores), len(scores.target), len(scores.decided)) == (len(examples), 0, 0)
        assert suggestions_in(scores) == {}


def test_scores_depend_neither_on_the_gold_nor_on_the_other_examples(scorer):
    alone = replace(EXAMPLES[3], markup=Markup(EXAMPLES[3].markup.mentions))
    assert scorer.score([alone]).probabilities == pytest.approx(scorer.score(EXAMPLES).probabilities[9:12], abs=1e-4)


def test_stored_scores_give_the_same_decisions_back(scorer):
    scores = scorer.score(EXAMPLES)
    again = SuggestionScorer(SCHEMA, suggestions_in(scores)).score(EXAMPLES)
    assert (again.decided == scores.decided).all()
    assert (again.read == pairs_read(scores)).all()


def test_a_pair_on_a_mention_that_the_source_lacked_is_unread_and_stays_so():
    example = sentence("[a] causes [b] near [c]", id=1)
    theirs = tuple(replace(each, id=each.id.upper()) for each in example.markup.mentions[:2])
    scores = SuggestionScorer(SCHEMA, {1: Markup(theirs, (Relation("B", "A", "causes"),))}).score([example])
    assert scores.read.tolist() == [True, False, False]
    assert [(each.head, each.tail, each.label) for each in scores.relations(0)] == [("b", "a", "causes")]
    assert SuggestionScorer(SCHEMA, suggestions_in(scores)).score([example]).read.tolist() == [True, False, False]


def test_a_listed_relation_stands_however_low_its_confidence_and_outranks_an_unlisted_one():
    example = sentence("[a] causes [b] near [c]", id=1)
    listed = (Relation("a", "b", "supplies", confidence=0), Relation("a", "c", "supplies", confidence=0.9))
    scores = SuggestionScorer(SCHEMA, {1: Markup(example.markup.mentions, listed)}).score([example])
    assert [each.label for each in scores.relations(0)] == ["supplies", "supplies", NO_RELATION]
    assert np.argsort(scores.target).tolist() == [2, 0, 1]
