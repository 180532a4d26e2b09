import msgspec
import pytest
from msgspec.structs import replace

from ml.errors import InputError
from ml.markup import Markup, Mention, Relation, load_markup
from ml.schema import Schema
from ml.validation import validated_markup

SCHEMA = msgspec.convert(
    {
        "mention_types": [{"name": "drug", "former_names": ["chemical"]}, {"name": "effect"}],
        "labels": [
            {"name": "causes", "directed": True, "target": True, "between": [["chemical", "effect"]]},
            {"name": "with", "between": [["drug", "drug"], ["effect", "drug"]]},
            {"name": "old", "retired": True},
            {"name": "no-relation"},
        ],
        "attributes": [
            {
                "name": "certainty",
                "former_names": ["modality"],
                "on": "relation",
                "values": ["asserted", "hedged", "denied"],
                "former_values": {"negated": "denied"},
            },
            {"name": "novel", "on": "relation"},
            {"name": "side", "on": "mention", "values": ["left", "right"]},
        ],
    },
    Schema,
)
TEXT = "a b c d"
DRUG, EFFECT, RASH, AGAIN = MENTIONS = (
    Mention("a", ((0, 1),), "drug", "D1"),
    Mention("b", ((2, 3),), "effect", "-"),
    Mention("c", ((4, 5),), "effect", "-"),
    Mention("d", ((6, 7),), "drug", "D1"),
)


def checked(label="causes", **attributes):
    markup = Markup(MENTIONS, (Relation("a", "b", label, attributes=attributes),))
    return validated_markup(TEXT, markup, SCHEMA).relations[0]


def test_only_pairs_that_a_label_in_use_allows_are_offered_and_never_two_mentions_of_one_concept():
    assert [first.id + second.id for first, second in SCHEMA.pairs(MENTIONS)] == ["ab", "ac", "bd", "cd"]
    assert SCHEMA.allows_pair(DRUG, replace(AGAIN, concept=None))
    assert SCHEMA.allows_pair(replace(DRUG, concept="-"), replace(AGAIN, concept="-"))


def test_the_direction_follows_from_the_types():
    assert SCHEMA.labels_between("effect", "drug") == (("causes", False, True), ("with", True, True))
    backwards = Relation("b", "a", "causes")
    assert SCHEMA.oriented(backwards, "effect", "drug") == Relation("a", "b", "causes")
    relations = (backwards, Relation("a", "d", "with"), Relation("b", "c", "no-relation"), Relation("a", "c", "with"))
    assert SCHEMA.disallowed(Markup(MENTIONS, relations)) == list(relations[:2])


def test_attributes_forgive_letter_case_and_former_names_and_a_no_is_unset():
    assert checked(Modality="NEGATED", novel=False).attributes == {"certainty": "denied"}
    assert checked(novel="Yes", certainty="").attributes == {"novel": True}
    assert "attributes" not in Markup(MENTIONS, (checked(novel=False),)).dumps()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"side": "left"}, "unknown relation attribute 'side'"),
        ({"certainty": "maybe"}, "asserted, hedged, denied"),
        ({"certainty": True}, "asserted, hedged, denied"),
        ({"novel": "very"}, "yes or no"),
        ({"certainty": "hedged", "modality": "asserted"}, "twice"),
        ({"label": "no-relation", "novel": True}, "cannot have an attribute"),
    ],
)
def test_a_bad_attribute_is_an_error(given, message):
    with pytest.raises(InputError, match=message):
        checked(**given)


def test_stored_attributes_are_renamed_on_reading_and_still_negate():
    stored = Relation("a", "b", "causes", attributes={"modality": "negated"})
    [read] = SCHEMA.resolve(load_markup(Markup(MENTIONS, (stored,)).dumps())).relations
    assert read.attributes == {"certainty": "denied"}
    assert SCHEMA.is_negated(stored)
    assert SCHEMA.is_negated(read)
    assert not SCHEMA.is_negated(checked(novel=True))
    assert len({stored, read, replace(read)}) == 2
    assert hash(SCHEMA) == hash(replace(SCHEMA))
