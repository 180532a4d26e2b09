import json

import numpy as np
import pytest

from annotator.projects.schemas import template
from ml.language_model.errors import BadReply
from ml.language_model.examples import ExampleIndex
from ml.language_model.prompt import build_request
from ml.language_model.reply import parse_reply
from ml.markup import Example, Markup
from ml.relations.classes import classes_of
from ml.relations.metrics import evaluate
from ml.relations.scorer import SuggestionScorer
from ml.relations.scores import Scores
from ml.relations.source_metrics import evaluate_sources
from ml.sampling.strategies import rank
from ml.schema import NO_RELATION
from ml.suggestions import align, has_related_pair
from ml.text.excerpts import excerpt
from ml.text.tagger.cases import Case
from ml.text.tagger.training import train
from ml.text.vocabulary import Matcher
from ml.validation import validated_markup
from tests.abstracts_for_models import MARKED, TYPES, abstract, example

SCHEMA = template("abstract-relations")
CAUSES = "Positive_Correlation"


def aligned(theirs, ours):
    return {(each.head, each.tail): each.label for each in align(theirs.markup, example(ours).markup.mentions, SCHEMA)}


def test_a_suggestion_follows_its_concepts_to_other_mentions():
    theirs = example("[A|C:C100] gave [fever|D:D200], and A gave fever.", ("C100", "D200", CAUSES))
    assert aligned(theirs, "A gave fever, and [A|C:C100] gave [fever|D:D200].") == {("C100", "D200"): CAUSES}


def test_a_source_with_other_ids_is_matched_by_its_mentions():
    theirs = example("[A|C:MESH:C100] gave [fever|D] but not [pain|D].", ("MESH:C100", "m2", CAUSES))
    ours = "[A|C:C100] gave [fever|D:D200] but not [pain|D:D201]."
    assert aligned(theirs, ours) == {("C100", "D200"): CAUSES, ("C100", "D201"): NO_RELATION}


def test_an_entity_is_related_if_any_mention_that_the_source_kept_apart_is():
    theirs = example("[A|C] was given. [A|C] gave [fever|D].", ("m2", "m3", CAUSES))
    assert aligned(theirs, "[A|C] was given. [A|C:=m1] gave [fever|D].") == {("m1", "m3"): CAUSES}


def test_the_concepts_of_one_mention_keep_their_own_relations():
    marked = "[A|C:C100] gave [sight and hearing loss|D:D200|D201]."
    theirs = example(marked, ("C100", "D201", CAUSES))
    assert aligned(theirs, marked) == {("C100", "D200"): NO_RELATION, ("C100", "D201"): CAUSES}
    assert aligned(theirs, marked.replace("|D201", "")) == {("C100", "D200"): NO_RELATION}


def test_a_mention_relinked_to_a_new_concept_does_not_take_the_old_ones_relations():
    marked = "[A|C:C100] gave [fever|D:D200] and [chill|D:D200]."
    theirs = example(marked, ("C100", "D200", CAUSES))
    assert aligned(theirs, marked.replace("chill|D:D200", "chill|D:D201")) == {("C100", "D200"): CAUSES}


def test_recall_counts_the_gold_relations_that_no_scorer_is_asked_about():
    marked = "[A|C:C100] gave [fever|D:D200] and [pain|D:D201], and [Q|G:300] dimerised."
    unasked = ("300", "300", "Bind"), ("D200", "D201", "Bind")
    gold = [example(marked, ("C100", "D200", CAUSES), ("C100", "D201", NO_RELATION), *unasked)]
    scores = SuggestionScorer(SCHEMA, {1: example(marked, ("C100", "D200", "Association")).markup}).score(gold)
    figures = evaluate(gold, scores, SCHEMA)
    assert (figures["target"]["precision"], figures["target"]["recall"]) == (1, pytest.approx(1 / 3))
    assert (figures["positives"], figures["exact"]["recall"], figures["labels"]["Bind"]["support"]) == (3, 0, 2)
    assert evaluate_sources(gold, {"tool": scores}, scores, SCHEMA)["sources"]["tool"]["target"] == figures["target"]


def test_an_abstract_with_many_doubtful_pairs_comes_before_one_with_a_single_one():
    pool = [example(), example("[B|C:C101] or [pain|D:D201] or [Q|G:300] were seen.", n=2)]
    classes = classes_of(SCHEMA)
    target = np.array([0.5, 0, 0, 0.4, 0.4, 0.4])[:, None]
    probabilities = np.where([each.target for each in classes], target / (len(classes) - 1), 1 - target)
    assert rank(pool, Scores(pool, SCHEMA, classes, probabilities)) == [1, 0]


def quoted(marked, first, second):
    unit = example(marked)
    entities = SCHEMA.entities_by_id(unit.markup.mentions)
    found = excerpt(
        unit.text, *([span for each in entities[end].mentions for span in each.spans] for end in (first, second))
    )
    return found.text, *([found.text[start:end] for start, end in spans] for spans in found[1:])


def test_an_excerpt_has_the_sentences_that_name_both_entities():
    text = "Zolmarin and renal failure in trial 1. … ZM caused kidney failure."
    assert quoted(MARKED, "C100", "D200") == (text, ["Zolmarin", "ZM"], ["renal failure", "kidney failure"])


def test_an_excerpt_of_entities_that_never_meet_has_the_nearest_two_sentences():
    text = "Kinase Q fell in the cortex. ZM caused kidney failure."
    assert quoted(MARKED, "300", "C100") == (text, ["Kinase Q"], ["ZM"])


def test_an_excerpt_never_cuts_a_mention():
    assert quoted("It was hot. [A|C:C100] gave [St. Vitus. Dance|D:D200] too.", "C100", "D200")[2] == [
        "St. Vitus. Dance"
    ]


def test_the_language_model_is_given_entities_and_answers_on_their_pairs():
    unit = example()
    request = build_request(SCHEMA, "", unit)
    assert json.loads(request.question.split("\n")[-1])["entities"] == [
        {"id": "e1", "names": ["Zolmarin", "zolmarin", "ZM"], "type": TYPES["C"]},
        {"id": "e2", "names": ["renal failure", "kidney failure"], "type": TYPES["D"]},
        {"id": "e3", "names": ["Kinase Q"], "type": TYPES["G"]},
    ]
    assert "You annotate abstracts" in request.instructions
    assert "{noun}" not in request.instructions
    stated = {"head": "e1", "tail": "e2", "label": CAUSES, "confidence": 0.9, "attributes": {"novelty": "Novel"}}
    dimer = {"head": "e3", "tail": "e3", "label": "Bind"}
    answer = parse_reply(SCHEMA, unit, json.dumps({"relations": [stated, dimer]}))
    first, *others = align(answer, unit.markup.mentions, SCHEMA)
    assert (first.head, first.tail, first.label, first.attributes) == ("C100", "D200", CAUSES, {"novelty": "Novel"})
    assert [each.label for each in others] == [NO_RELATION] * 2
    with pytest.raises(BadReply, match="not the id of an entity"):
        parse_reply(SCHEMA, unit, json.dumps({"relations": [stated | {"tail": "m2"}]}))


def found(unit, *entities, relations=()):
    listed = [{"id": f"e{n}", "names": names, "type": TYPES[kind]} for n, (kind, *names) in enumerate(entities, 1)]
    stated = [{"head": head, "tail": tail, "label": CAUSES} for head, tail in relations]
    return parse_reply(SCHEMA, unit, json.dumps({"entities": listed, "relations": stated}))


def test_the_language_model_marks_and_groups_the_mentions_of_an_abstract_that_has_none():
    unit = example("[Nitric oxide|C:C100] (NO) had no effect on pain, or on back pain. Pain rose with NO.")
    assert "entities" in build_request(SCHEMA, "", unit).reply_schema["properties"]
    answer = found(unit, ("C", "nitric oxide", "NO"), ("D", "pain"), ("D", "back pain"), relations=[("e1", "e2")])
    entities = {each.id: [m.surface(unit.text) for m in each.mentions] for each in SCHEMA.entities(answer.mentions)}
    assert entities == {"C100": ["Nitric oxide", "NO", "NO"], "m3": ["pain", "Pain"], "m4": ["back pain"]}
    assert [(each.head, each.tail) for each in answer.relations if each.label == CAUSES] == [("C100", "m3")]
    assert validated_markup(unit.text, Markup(answer.mentions), SCHEMA).mentions == answer.mentions


def test_an_entity_named_only_inside_another_is_kept():
    unit = Example("Q deficiency is rare.", Markup())
    assert has_related_pair(found(unit, ("G", "Q"), ("D", "Q deficiency"), relations=[("e1", "e2")]))


@pytest.mark.parametrize("entities", [[("D", "fever")], [("D", "pain"), ("D", "pain")], [("D",)]])
def test_entities_that_cannot_be_marked_reject_the_reply(entities):
    with pytest.raises(BadReply):
        found(Example("They had pain.", Markup()), *entities)


def test_a_prompt_shows_two_short_abstracts_at_most():
    texts = [
        "[A|C:C100] gave [pain|D:D200] " + words for words in ("in mice", "when it was warm", "to all who took it")
    ]
    long = example(MARKED.replace("[Kinase Q|G:300]", "It") + " More." * 400, ("C100", "D200", CAUSES))
    gold = [example(f"{n * 'Then '}{text}.", ("C100", "D200", CAUSES), n=n) for n, text in enumerate(texts)]
    chosen = ExampleIndex(SCHEMA, [long, *gold]).similar_to(example())
    assert len(chosen) == 2
    assert long not in chosen
    assert '"head": "e1", "tail": "e2"' in build_request(SCHEMA, "", example(), chosen).question


def test_the_tagger_groups_the_mentions_that_it_cannot_link():
    marked = "Drug [zolmarin|C] was given to {n} rats. Later [zolmarin|C:=m1] gave [fever|D:D200]."
    cases = [
        Case(each.text, (), each.markup.mentions, each.document) for each in (example(marked, n=n) for n in range(20))
    ]
    text = abstract(marked, n=99)["text"]
    [tagged] = train(cases, SCHEMA).score([Example(text, Markup())]).marked(Matcher(()))
    mentions = validated_markup(text, tagged.markup, SCHEMA).mentions
    assert [(len(each.mentions), each.concept) for each in SCHEMA.entities(mentions)] == [(2, None), (1, "D200")]
