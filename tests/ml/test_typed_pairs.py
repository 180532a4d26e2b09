"""Labels that know their types, and attributes, in every scorer."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.language_model.errors import BadReply
from ml.language_model.prompt import build_request
from ml.language_model.reply import parse_reply
from ml.markup import Markup, Relation
from ml.nn.encoders import load_encoder
from ml.nn.settings import TrainingSettings
from ml.pipeline import Pipeline
from ml.relations.attribute_model import AttributeModel
from ml.relations.combination import MODEL, Combination, CombinedScorer
from ml.relations.combination_fitting import fit_combination
from ml.relations.metrics import evaluate
from ml.relations.model import RelationModel
from ml.relations.scorer import SuggestionScorer, suggestions_in
from ml.relations.training import train
from ml.sampling.label_errors import suspect_labels
from ml.sampling.learners import word_learners
from ml.sampling.strategies import EarlierOrder, rank
from ml.schema import NO_RELATION, Attribute, Label
from ml.suggestions import align
from tests.ml.test_relations_support import SCHEMA, corpus, sentence

CERTAINTY = Attribute("certainty", on="relation", values=("asserted", "hedged", "negated"))
UNTYPED = replace(SCHEMA, attributes=(CERTAINTY, Attribute("plural", on="mention")))
TYPED = replace(
    UNTYPED,
    labels=(
        Label("causes", directed=True, target=True, between=(("nerve", "organ"),)),
        Label("supplies", target=True, between=(("nerve", "nerve"),)),
        Label("near", between=(("nerve", "nerve"),)),
        Label(NO_RELATION),
    ),
)
NEGATED = {"certainty": "negated"}


def with_mentions(example, **changes):
    mentions = tuple(replace(each, **changes.get(each.id, {})) for each in example.markup.mentions)
    return replace(example, markup=replace(example.markup, mentions=mentions))


def saying(example, *relations):
    return replace(example, markup=Markup(example.markup.mentions, relations))


def said(scores, index=0):
    return [(each.head, each.tail, each.label, each.attributes) for each in scores.relations(index)]


# Only the middle mention is a nerve, so the first and the last make no pair.
EXAMPLES = [with_mentions(each, b={"type": "nerve"}) for each in corpus(60)]
ONE = with_mentions(sentence("The [spleen], the [vagus] and the [gut].", id=1), b={"type": "nerve"})
DENIALS = [
    saying(
        sentence(f"The [{first}] {words} [{second}]."),
        Relation("a", "b", "supplies", attributes=NEGATED if "not" in words else {}),
    )
    for first in ("liver", "heart", "colon")
    for second in ("lung", "kidney")
    for words in ("does not supply the", "does supply the", "supplies the", "supplies much of the")
]


def source(*relations, example=ONE, schema=TYPED):
    return SuggestionScorer(schema, {example.id: Markup(example.markup.mentions, relations)})


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return load_encoder(str(build_tiny_electra(tmp_path_factory.mktemp("electra"))))


@pytest.fixture(scope="module")
def untyped_model(encoder):
    return train(EXAMPLES + DENIALS, [], UNTYPED, start=encoder, settings=TrainingSettings(epochs=1, min_steps=0))


@pytest.fixture(scope="module", params=["earlier model", "quick round", "file", "combined"])
def scorer(request, untyped_model):
    file = SuggestionScorer(TYPED, {each.id: each.markup for each in EXAMPLES})
    if request.param == "quick round":
        return train(EXAMPLES, EXAMPLES[:30], TYPED, start=untyped_model, new={0, 1})
    scorers = {MODEL: untyped_model.under(TYPED), "file": file}
    if request.param == "combined":
        return CombinedScorer(TYPED, scorers, fit_combination(TYPED, scorers, EXAMPLES, EXAMPLES))
    return file if request.param == "file" else scorers[MODEL]


def test_no_scorer_gives_any_probability_to_what_the_types_forbid(scorer):
    scores = scorer.score(EXAMPLES)
    assert len(scores.probabilities) == 2 * len(EXAMPLES)
    assert scores.probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    for rows, direction in ((scores.probabilities[::2], -1), (scores.probabilities[1::2], 1)):
        possible = {(each.label, each.direction) for each, top in zip(scores.classes, rows.max(0), strict=True) if top}
        assert possible == {("causes", direction), (NO_RELATION, 0)}
    for index, example in enumerate(EXAMPLES):
        assert not TYPED.disallowed(Markup(example.markup.mentions, scores.relations(index)))


def test_only_allowed_labels_are_counted_or_doubted(untyped_model):
    # Each sentence has its second pair, and two in five have an allowed label on their first.
    assert evaluate(EXAMPLES, untyped_model.under(TYPED).score(EXAMPLES), TYPED)["pairs"] == 60 + 24
    assert len(suspect_labels(EXAMPLES, TYPED, word_learners(TYPED))) == 60 + 24


def test_two_mentions_of_one_concept_make_no_pair_and_their_sentence_ranks_last(untyped_model):
    same = with_mentions(sentence("The [gut] causes [bowel].", id=99), a={"concept": "U:1"}, b={"concept": "U:1"})
    pool = [same, *EXAMPLES[:5]]
    scores = untyped_model.score(pool)
    assert scores.relations(0) == ()
    assert rank(pool, scores, earlier=EarlierOrder([each.id for each in pool], 0.9))[-1] == 0


def test_a_reversed_suggestion_is_turned_and_a_forbidden_one_is_not_judged():
    scores = source(Relation("a", "b", "causes"), Relation("b", "c", "near"), Relation("a", "c", "causes")).score([ONE])
    assert said(scores) == [("b", "a", "causes", {})]


def test_a_pair_that_becomes_allowed_was_never_judged(untyped_model):
    stored = suggestions_in(untyped_model.under(TYPED).score([ONE]))[ONE.id]
    assert [{each.head, each.tail} for each in align(stored, ONE.markup.mentions, UNTYPED)] == [{"a", "b"}, {"b", "c"}]


@pytest.mark.parametrize("names", [("a", "b", "c"), ("c", "b", "a"), ("a", MODEL, "b")])
def test_one_sources_negation_survives_the_combination(names):
    stated = (NEGATED, {"certainty": "asserted"}, {})
    plural = with_mentions(ONE, c={"attributes": {"plural": True}})
    sources = {
        name: source(Relation("b", "a", "causes", attributes=each), example=plural if each else ONE)
        for name, each in zip(names, stated, strict=True)
    }
    scores = CombinedScorer(TYPED, sources, Combination()).score([ONE])
    assert said(scores) == [("b", "a", "causes", NEGATED), ("b", "c", NO_RELATION, {})]
    assert suggestions_in(scores)[ONE.id].mentions == plural.markup.mentions


def test_a_saved_model_predicts_attributes_under_todays_names(untyped_model, tmp_path):
    Pipeline(UNTYPED, [], untyped_model).save(tmp_path / "model.zip")
    renamed = Attribute(
        "polarity", on="relation", values=("yes", "no"), former_names=("certainty",), former_values={"negated": "no"}
    )
    model = Pipeline.load(tmp_path / "model.zip").under(replace(UNTYPED, attributes=(renamed,))).relations
    scores = model.score(
        [sentence("The [gut] does not supply the [skin]."), sentence("The [gut] supplies the [skin].")]
    )
    assert np.all(scores.related)
    assert [said(scores, index)[0][3] for index in (0, 1)] == [{"polarity": "no"}, {}]


def test_a_model_that_is_loaded_alone_keeps_its_types(untyped_model, tmp_path):
    untyped_model.under(TYPED).save(tmp_path)
    assert len(RelationModel.load(tmp_path).score([ONE]).relations(0)) == 2
    (tmp_path / "schema.json").unlink()
    assert len(RelationModel.load(tmp_path).score([ONE]).relations(0)) == 3


def test_too_little_gold_teaches_no_attribute():
    assert AttributeModel.fit(EXAMPLES, UNTYPED) == AttributeModel.fit(DENIALS[:4], UNTYPED) == AttributeModel()


def test_the_prompt_states_the_types_and_asks_for_attributes():
    request = build_request(TYPED, "", ONE, DENIALS[:1])
    assert '"causes" (directed; only from "nerve" to "organ")' in request.instructions
    assert '"certainty" (one of ["asserted", "hedged", "negated"])' in request.instructions
    assert 'set {"certainty": "negated"}' in request.instructions
    assert '"attributes": {"certainty": "negated"}' in request.question
    lists = request.reply_schema["properties"]
    assert lists["mentions"]["items"]["properties"]["attributes"]["required"] == ["plural"]


def reply(*relations, **more):
    keys = ("head", "tail", "label", "attributes")
    return json.dumps({"relations": [dict(zip(keys, each, strict=False)) for each in relations], **more})


def test_a_reply_is_held_to_the_types_and_keeps_its_attributes():
    stated = ("m1", "m2", "causes", {"Certainty": "Negated"}), ("m2", "m3", "near"), ("m1", "m3", "causes")
    markup = parse_reply(TYPED, ONE, reply(*stated, mentions=[{"id": "m3", "attributes": {"plural": True}}]))
    assert align(markup, markup.mentions, UNTYPED) == (Relation("b", "a", "causes", False, 0.7, NEGATED),)
    assert [each.attributes for each in markup.mentions] == [{}, {}, {"plural": True}]
    unset = parse_reply(TYPED, ONE, reply(("m2", "m1", "causes", {"certainty": None})))
    assert unset.relations[0].attributes == {}


@pytest.mark.parametrize("attributes", [{"certainty": "denied"}, {"negated": True}, {"certainty": ["negated"]}])
def test_a_reply_with_an_unknown_attribute_or_value_is_rejected(attributes):
    with pytest.raises(BadReply):
        parse_reply(TYPED, ONE, reply(("m2", "m1", "causes", attributes)))
