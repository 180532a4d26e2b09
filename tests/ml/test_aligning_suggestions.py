from functools import partial

from ml import suggestions
from ml.markup import Markup, Mention, Relation
from ml.suggestions import NOT_JUDGED
from tests.ml.test_relations_support import SCHEMA

align = partial(suggestions.align, schema=SCHEMA)


def mentions(prefix, *starts, type=""):
    return tuple(Mention(f"{prefix}{start}", ((start, start + 1),), type) for start in starts)


def test_mentions_are_matched_by_span_and_a_relation_keeps_its_direction():
    suggested = Markup(mentions("t", 0, 2, 4, type="other"), (Relation("t4", "t0", "causes", confidence=0.8),))
    assert align(suggested, mentions("m", 4, 0, 2)) == (
        Relation("m0", "m2", "no-relation"),
        Relation("m4", "m0", "causes", confidence=0.8),
        Relation("m2", "m4", "no-relation"),
    )


def test_a_pair_that_the_source_never_judged_is_not_suggested_as_no_relation():
    suggested = Markup(mentions("m", 0, 2, 4), (Relation("m0", "m2", NOT_JUDGED),))
    assert align(suggested, mentions("m", 0, 2, 6)) == ()


def test_a_mention_on_nearly_the_same_words_matches_unless_that_is_ambiguous():
    [other], whole = mentions("m", 20), Mention("t", ((0, 10),), "cell")
    suggested = Markup((whole, other), (Relation("t", "m20", "causes"),))
    assert align(suggested, (*mentions("m", 0, type="cell"), other)) == (Relation("m0", "m20", "causes"),)
    assert align(suggested, (*mentions("m", 0, 5, type="cell"), other)) == ()
    assert align(suggested, (*mentions("m", 0, type="gene"), other)) == ()
    assert align(Markup((*mentions("t", 0, 5), other)), (whole, other)) == ()


def test_the_type_decides_between_mentions_on_the_same_words():
    drug, gene, effect = *mentions("d", 0, type="drug"), *mentions("g", 0, type="gene"), *mentions("e", 2)
    suggested = Markup((drug, gene, effect), (Relation("g0", "e2", "causes"),))
    assert [align(suggested, (each, effect))[0].label for each in (drug, gene)] == ["no-relation", "causes"]
