"""The learner on whole abstracts: pairs of entities, in one sentence or across several."""

import random
import re

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks import abstracts
from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.errors import InputError
from ml.markup import Example, Markup, Mention, Relation
from ml.nn.batches import MAX_PAIRS
from ml.nn.encoders import load_encoder
from ml.nn.settings import TrainingSettings
from ml.relations.classes import classes_of, gold_classes, target_mask
from ml.relations.model import RelationModel
from ml.relations.outcomes import exact_metrics, outcomes_of
from ml.relations.training import train
from ml.relations.word_model import WordModel, vectorise
from ml.schema import NO_RELATION, Attribute, Label, Schema, SchemaTerm
from tests.shared import needs_corpora

SCHEMA = Schema(
    (SchemaTerm("drug"), SchemaTerm("effect")),
    (
        Label("causes", directed=True, target=True, between=(("drug", "effect"),)),
        Label("blocks", directed=True, target=True, between=(("drug", "drug"),)),
        Label(NO_RELATION),
    ),
    attributes=(Attribute("novelty", on="relation", values=("Novel", "No")),),
    unit="document",
)
QUICK = TrainingSettings(epochs=3)


def abstract(marked, *relations, id=0):
    """[D1] is a drug with that concept, and [E1] an effect. A lower-case name has no concept. The rest is unrelated."""
    mentions = []
    for n, match in enumerate(re.finditer(r"\[(.*?)\]", marked)):
        spans, name = ((match.start() - 2 * n, match.end() - 2 * n - 2),), match[1]
        mentions.append(
            Mention(f"m{n}", spans, "drug" if name[0] in "Dd" else "effect", name if name.isupper() else None)
        )
    listed = [{each.head, each.tail} for each in relations]
    rest = [Relation(a.id, b.id, NO_RELATION) for a, b in SCHEMA.pairs(mentions) if {a.id, b.id} not in listed]
    return Example(re.sub(r"[\[\]]", "", marked), Markup(tuple(mentions), (*relations, *rest)), id, str(id))


def corpus(size, seed):
    """The title's drug causes an effect that it never meets. One drug blocks another, as background or as a finding."""
    rng, examples = random.Random(seed), []
    for number in range(size):
        main, one, other = (f"D{n}" for n in rng.sample(range(1000, 9999), 3))
        effect, absent = (f"E{n}" for n in rng.sample(range(1000, 9999), 2))
        blocking = rng.choice([f"Then [{one}] blocks [{other}].", f"Then [{other}] is stopped by [{one}]."])
        body = [f"We gave [{main}] to rats.", f"They developed [{effect}].", f"None had [{absent}]."]
        rng.shuffle(body)
        novel = rng.random() < 0.5
        named = f"Rats also took {' and '.join(f'[{each}]' for each in rng.sample([one, other], 2))}."
        text = " ".join([f"A study of [{main}].", named, *([*body, blocking] if novel else [blocking, *body])])
        causes = Relation(main, effect, "causes", attributes={"novelty": "Novel"})
        blocks = Relation(one, other, "blocks", attributes={"novelty": "Novel" if novel else "No"})
        examples.append(abstract(text, causes, blocks, id=1000 * seed + number))
    return examples


TRAINING, UNSEEN = corpus(80, seed=1), corpus(20, seed=2)


def related(relations):
    return {
        (each.head, each.tail, each.label, *each.attributes.values()) for each in relations if each.label != NO_RELATION
    }


def exact_f1(model):
    return exact_metrics(outcomes_of(UNSEEN, model.score(UNSEEN), SCHEMA))["f1"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return load_encoder(str(build_tiny_electra(tmp_path_factory.mktemp("electra"))))


@pytest.fixture(scope="module")
def model(encoder):
    return train(TRAINING, [], SCHEMA, start=encoder, settings=QUICK)


def test_it_learns_relations_across_sentences_with_their_direction_and_novelty(model):
    scores = model.score(UNSEEN)
    gold = set().union(*(related(each.markup.relations) for each in UNSEEN))
    found = set().union(*(related(scores.relations(at)) for at in range(len(UNSEEN))))
    assert len(gold & found) >= 38
    assert len(found - gold) <= 8


def test_a_saved_model_scores_as_before(model, tmp_path):
    model.save(tmp_path)
    before, after = model.score(UNSEEN[:3]), RelationModel.load(tmp_path).score(UNSEEN[:3])
    np.testing.assert_allclose(after.probabilities, before.probabilities, atol=1e-6)
    assert after.attributes == before.attributes


def test_a_quick_round_takes_one_abstract_a_step_and_a_few_old_ones(model):
    steps = []
    new = [each.id for each in TRAINING[:5]]
    later = train(TRAINING, [], SCHEMA, start=model, new=new, progress=lambda done, total: steps.append(done))
    assert 2 * 5 + 15 <= len(steps) < 40
    assert exact_f1(later) > 0.9


def test_suggestions_alone_teach_it(encoder):
    weak = [replace(each, markup=Markup(each.markup.mentions, each.markup.relations[:2])) for each in TRAINING]
    assert exact_f1(train([], [], SCHEMA, start=encoder, weak=weak, settings=TrainingSettings(epochs=1))) > 0.7


ODD = [
    abstract("Nothing is marked."),
    abstract("Only [D100], and [D100] again."),
    abstract("[D100|D200]"),
    abstract("A [drug] and an [effect] with no concept. Also [D100] and [E100|E200]."),
    abstract(f"[{'|'.join(f'D{n}' for n in range(100, 125))}] gave [E100]."),
    abstract("[D100] came first. " + "We waited a while. " * 150 + "At last came [E100]."),
    abstract("Two [D100] bind, unlike [D200].", Relation("D100", "D100", "blocks", attributes={"novelty": "No"})),
]


def test_every_allowed_pair_has_a_row_whatever_is_scored_beside_it(model):
    together = model.score(ODD)
    assert np.diff(together.offsets).tolist() == [0, 0, 1, 7, 325, 1, 1]
    assert np.diff(together.offsets).max() > MAX_PAIRS
    alone = np.concatenate([model.score([each]).probabilities for each in ODD])
    np.testing.assert_allclose(together.probabilities, alone, atol=1e-4)
    np.testing.assert_allclose(alone.sum(axis=1), 1, atol=1e-5)


def test_composite_unlinked_and_distant_mentions_can_be_trained_on(encoder):
    trained = train(ODD, [], SCHEMA, start=encoder, settings=TrainingSettings(epochs=1))
    assert np.isfinite(trained.score(UNSEEN[:1]).probabilities).all()


def test_renaming_a_type_changes_no_score(model):
    labels = (
        replace(each, between=tuple(tuple(end.replace("drug", "medicine") for end in ends) for ends in each.between))
        for each in SCHEMA.labels
    )
    types = SchemaTerm("medicine", former_names=("drug",)), SchemaTerm("effect")
    schema = replace(SCHEMA, mention_types=types, labels=tuple(labels))
    renamed = [replace(each, markup=schema.resolve(each.markup)) for each in UNSEEN[:3]]
    after = model.under(schema).score(renamed).probabilities
    np.testing.assert_allclose(after, model.score(UNSEEN[:3]).probabilities, atol=1e-5)


def test_a_model_of_abstracts_does_not_go_on_with_sentences(model):
    assert not model.fits(replace(SCHEMA, unit="sentence"))
    with pytest.raises(InputError, match="no training abstract"):
        train(ODD[:2], [], SCHEMA, start=model)


@needs_corpora
def test_the_word_model_finds_most_of_biored():
    schema, examples = abstracts.BIORED, abstracts.read(abstracts.CORPORA["biored"].training, abstracts.BIORED)
    found = WordModel.fit(examples[:100], schema).log_odds(vectorise(examples[100:150], schema)) > -0.5
    gold = target_mask(classes_of(schema))[gold_classes(examples[100:150], schema)]
    assert 2 * (found & gold).sum() / (found.sum() + gold.sum()) > 0.62
