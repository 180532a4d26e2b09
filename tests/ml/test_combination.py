"""Weighing sources on gold, with made-up sources of known quality."""

import random

import msgspec
import pytest
from msgspec.structs import replace

from benchmarks.support.sources import noisy_source, random_source
from ml.markup import Markup, Relation
from ml.relations.combination import MODEL, Combination, CombinedScorer
from ml.relations.combination_fitting import fit_combination
from ml.relations.outcomes import exact_metrics, outcomes_of
from ml.relations.scorer import SuggestionScorer
from ml.relations.set_aside_scores import SetAsideScores
from ml.schema import NO_RELATION, Label, Schema
from tests.ml.test_relations_support import SCHEMA, corpus, sentence

TRAINING, VALIDATION, TEST = corpus(200, seed=1), corpus(60, seed=2), corpus(400, seed=3)
ALL = TRAINING + VALIDATION + TEST
UNLABELLED = [replace(each, markup=Markup(each.markup.mentions)) for each in TRAINING]
GOOD, USELESS = noisy_source(ALL, SCHEMA, 0.75), random_source(ALL, SCHEMA)


def combined(scorers, training=TRAINING, validation=VALIDATION, schema=SCHEMA):
    fitted = fit_combination(schema, scorers, training, validation)
    return CombinedScorer(schema, scorers, msgspec.json.decode(msgspec.json.encode(fitted), type=Combination))


def f1(scorer, examples=TEST, schema=SCHEMA):
    return exact_metrics(outcomes_of(examples, scorer.score(examples), schema))["f1"]


def test_before_any_gold_a_lone_source_is_taken_at_its_word():
    assert (combined({"good": GOOD}, UNLABELLED, []).score(TEST).decided == GOOD.score(TEST).decided).all()


def test_independent_sources_together_beat_each_alone():
    sources = {f"file {seed}": noisy_source(ALL, SCHEMA, 0.65, seed=seed) for seed in (2, 3, 4)}
    best = max(map(f1, sources.values()))
    assert f1(combined(sources)) > best + 0.1
    assert f1(combined(sources, UNLABELLED, [])) > best + 0.1


@pytest.mark.parametrize("gold", [(TRAINING, VALIDATION), (TRAINING[:30] + UNLABELLED[30:], []), (UNLABELLED, [])])
def test_a_random_source_gets_no_say_with_or_without_gold(gold):
    together = combined({"good": GOOD, "random": USELESS}, *gold)
    assert not together.combination.counts("random")
    assert f1(together) > f1(GOOD) - 0.01


def test_the_model_beside_a_useless_source_is_exactly_the_model():
    together, alone = combined({MODEL: GOOD, "random": USELESS}).score(TEST), GOOD.score(TEST)
    assert together.probabilities == pytest.approx(alone.probabilities)
    assert (together.decided == alone.decided).all()


def test_a_random_source_that_has_read_no_gold_is_told_from_a_good_one():
    pool = [replace(each, markup=Markup(each.markup.mentions)) for each in TEST]
    for accuracy, counts in ((0, False), (0.7, True)):
        scorers = {MODEL: GOOD, "file": noisy_source(TEST, SCHEMA, accuracy)}
        assert combined(scorers, TRAINING + pool).combination.counts("file") == counts


def test_a_source_that_is_confidently_wrong_is_ignored():
    opposite = {"causes": NO_RELATION, "supplies": NO_RELATION, "near": "causes", NO_RELATION: "supplies"}
    wrong = {
        each.id: Markup(
            each.markup.mentions,
            tuple(replace(r, label=opposite[r.label], confidence=1) for r in each.markup.relations),
        )
        for each in ALL
    }
    together = combined({"good": GOOD, "wrong": SuggestionScorer(SCHEMA, wrong)})
    assert not together.combination.counts("wrong")
    assert f1(together) > f1(GOOD) - 0.01


def test_low_confidences_that_are_mostly_wrong_are_cut_off():
    def with_guesses(relation):
        guess = relation.label == NO_RELATION
        return replace(relation, label="supplies" if guess else relation.label, confidence=0.1 if guess else 0.6)

    lines = {each.id: Markup(each.markup.mentions, tuple(map(with_guesses, each.markup.relations))) for each in ALL}
    source = SuggestionScorer(SCHEMA, lines)
    assert f1(source) < 0.5 < 0.95 < f1(combined({"file": source}))


def test_a_source_counts_only_where_it_has_read():
    read, unread = TEST[:200], TEST[200:]
    model = noisy_source(ALL, SCHEMA, 0.5, seed=5)
    together = combined({MODEL: model, "file": noisy_source(TRAINING + VALIDATION + read, SCHEMA, 1)})
    assert f1(together, read) > 0.95
    assert (together.score(unread).decided == model.score(unread).decided).all()


def test_a_model_that_knows_its_training_sentences_by_heart_earns_nothing_by_it():
    by_heart = noisy_source(TRAINING, SCHEMA, 1).suggestions | random_source(VALIDATION + TEST, SCHEMA).suggestions
    assert f1(combined({MODEL: SuggestionScorer(SCHEMA, by_heart), "good": GOOD})) > f1(GOOD) - 0.05


def test_with_no_validation_the_model_is_weighed_on_the_sentences_that_it_set_aside():
    model, scorers = noisy_source(ALL, SCHEMA, 0.9, confidence=0.3), {"file": noisy_source(ALL, SCHEMA, 0.5, seed=3)}
    fitted = fit_combination(SCHEMA, scorers | {MODEL: model}, TRAINING, [], SetAsideScores.of(model.score(TRAINING)))
    weighed = f1(CombinedScorer(SCHEMA, scorers | {MODEL: model}, fitted))
    assert weighed > f1(model) - 0.01
    assert weighed > f1(combined(scorers | {MODEL: model}, TRAINING, []))


def test_gold_that_lists_only_relations_leaves_the_default():
    related = [replace(e, markup=replace(e.markup, relations=e.markup.relations[:1])) for e in TRAINING[::5]]
    assert (combined({"good": GOOD}, related, []).score(TEST).decided == GOOD.score(TEST).decided).all()


def test_label_and_direction_are_combined_when_most_pairs_are_targets():
    names = [f"label {number}" for number in range(13)]
    schema = Schema(SCHEMA.mention_types, (*(Label(n, directed=True, target=True) for n in names), Label(NO_RELATION)))
    draw, mentions = random.Random(0), sentence("[a] and [b]").markup.mentions
    relations = [Relation(*draw.sample("ab", 2), draw.choice([*names, NO_RELATION])) for _ in range(900)]
    examples = [replace(sentence("a and b"), id=n, markup=Markup(mentions, (r,))) for n, r in enumerate(relations)]
    sources = {
        str(seed): noisy_source(examples, schema, share, seed=seed) for seed, share in enumerate((0.7, 0.5, 0.5, 0))
    }
    together = combined(sources, examples[:300], [], schema)
    assert f1(together, examples[300:], schema) > f1(sources["0"], examples[300:], schema) + 0.03


def test_no_sources_have_read_nothing():
    assert not CombinedScorer(SCHEMA, {}, Combination()).score(TEST).read.any()
