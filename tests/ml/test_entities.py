"""From mentions to entities, and comparing two curators' entities."""

import gzip
import random
from itertools import combinations_with_replacement

import pytest

from annotator.projects.schemas import template
from benchmarks.support.data import SHARED
from ml.agreement.consensus import consensus
from ml.entities import entities_of, named_concepts
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation
from ml.schema import NO_RELATION, Label, Schema, SchemaTerm
from ml.validation import MAX_ENTITIES, validated_markup, within_limits
from tests.shared import needs_corpora

SCHEMA = Schema(
    (SchemaTerm("gene"),), (Label("binds"), Label("raises", directed=True), Label(NO_RELATION)), unit="document"
)
TEXT = "word " * 300


def word(at, concept=None, **fields):
    return Mention(fields.pop("id", f"m{at}"), ((5 * at, 5 * at + 4),), "gene", concept, **fields)


def saved(mentions, *relations):
    return validated_markup(TEXT, Markup(tuple(mentions), tuple(Relation(*each) for each in relations)), SCHEMA)


@pytest.mark.parametrize(
    ("concept", "ids"),
    [
        ("11,12", ("11", "12")),
        ("D000001|-1|D000001", ("D000001",)),
        (" CVCL_0001", ("CVCL_0001",)),
        ("c|DEL|-10_+20|30", ("c|DEL|-10_+20|30",)),
        ("p|SUB|V|600|E,rs100", ("p|SUB|V|600|E", "rs100")),
        ("tmVar:p|SUB|V|600|E;RS#:1", ("tmVar:p|SUB|V|600|E;RS#:1",)),
        ("nerve, vagus", ("nerve, vagus",)),
        ("-", ()),
        ("-1", ()),
        (None, ()),
    ],
)
def test_the_concepts_that_a_mention_names(concept, ids):
    assert named_concepts(word(0, concept)) == ids


def test_a_mention_whose_id_is_also_a_concept_stays_apart_from_it():
    mentions = [word(0, id="7"), word(1, "7")]
    assert [(each.id, len(each.mentions)) for each in entities_of(mentions)] == [("#7", 1), ("7", 1)]
    assert saved(mentions, ("#7", "7", "binds")).relations == (Relation("#7", "7", "binds"),)


def test_relations_between_mentions_become_relations_between_their_entities():
    mentions = [word(0, "11,12"), word(1), word(2, group="m1"), word(3, "11")]
    markup = saved(mentions, ("m0", "m2", "binds"), ("m1", "m3", "binds"), ("m1", "m2", NO_RELATION))
    assert markup.relations == (Relation("11", "m1", "binds"), Relation("12", "m1", "binds"))
    with pytest.raises(InputError, match="second label"):
        saved(mentions, ("m0", "m2", "binds"), ("m1", "m3", "raises"))


@pytest.mark.parametrize("head", [word(0, "11"), word(0, group="m1"), word(5)])
def test_a_group_needs_a_head_with_no_concept_or_group(head):
    with pytest.raises(InputError, match="is grouped with"):
        saved([head, word(1, group="m0")])


def test_too_many_entities_are_refused_and_never_marked_in_advance():
    apart = [word(at) for at in range(MAX_ENTITIES + 1)]
    with pytest.raises(InputError, match="201 entities"):
        saved(apart)
    assert not within_limits(apart, SCHEMA)
    assert within_limits([word(at, "11") for at in range(MAX_ENTITIES + 1)], SCHEMA)


def some_work(dice):
    mentions = []
    for at in sorted(dice.sample(range(4), dice.randint(2, 4))):
        heads = [each.id for each in mentions if not (each.concept or each.group)]
        concept = dice.choice([None, None, "11", "12", "11,12"])
        mentions.append(word(at, concept, id=f"m{at}-{dice.randint(0, 1)}", group=dice.choice([None, *heads])))
    ids = [each.id for each in entities_of(mentions)]
    pairs = (dice.sample(pair, 2) for pair in combinations_with_replacement(ids, 2) if dice.random() < 0.7)
    return saved(mentions, *((*pair, dice.choice(["binds", "binds", "raises"])) for pair in pairs))


def test_what_curators_agree_on_can_always_be_saved_and_equals_their_work_if_unanimous():
    dice = random.Random(0)
    for _ in range(1500):
        works = [some_work(dice) for _ in range(dice.choice([2, 2, 3]))]
        assert consensus([works[0], works[0]], SCHEMA) == (works[0], True)
        common, unanimous = consensus(works, SCHEMA)
        assert validated_markup(TEXT, common, SCHEMA) == common
        assert unanimous == consensus(works[::-1], SCHEMA).unanimous
        assert not unanimous or all(consensus([common, each], SCHEMA).unanimous for each in works)


@needs_corpora
def test_the_template_holds_every_relation_of_biored_unchanged():
    schema, folder = template("abstract-relations"), SHARED / "corpora" / "biored"
    files = gzip.decompress((folder / "Train.PubTator.gz").read_bytes()), (folder / "Dev.PubTator").read_bytes()
    kept = 0
    for block in (each for data in files for each in data.decode().replace("\r", "").strip().split("\n\n")):
        title, abstract, *lines = block.split("\n")
        rows = [each.split("\t")[1:] for each in lines]
        marked = (row for row in rows if row[0].isdigit())
        mentions = (Mention(f"m{n}", ((int(a), int(b)),), kind, ids) for n, (a, b, _, kind, ids) in enumerate(marked))
        stated = (row for row in rows if not row[0].isdigit())
        relations = tuple(Relation(head, tail, label, attributes={"novelty": new}) for label, head, tail, new in stated)
        text = " ".join(each.split("|", 2)[2] for each in (title, abstract))
        markup = validated_markup(text, Markup(tuple(mentions), relations), schema)
        assert (markup.relations, schema.disallowed(markup)) == (relations, [])
        kept += len(relations)
    assert kept == 4178 + 1162
