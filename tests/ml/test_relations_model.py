import json
import shutil
from collections import Counter
from copy import deepcopy

import numpy as np
import pytest
from msgspec.structs import replace
from safetensors.numpy import save_file
from scipy.special import expit, logsumexp, softmax

from benchmarks.support.tiny_encoders import build_tiny, build_tiny_electra
from ml.errors import InputError
from ml.markup import Example, Markup, Mention, Relation
from ml.nn.encoders import load_encoder
from ml.nn.inference import INT8_MIN_SENTENCES, job_size
from ml.nn.int8 import int8_encoder
from ml.nn.settings import TrainingSettings
from ml.relations.blend import PRIOR
from ml.relations.calibration import FIXED_THRESHOLD
from ml.relations.classes import target_mask
from ml.relations.held_out import set_aside
from ml.relations.metrics import evaluate
from ml.relations.model import RelationModel
from ml.relations.training import train
from ml.schema import NO_RELATION, Label, SchemaTerm
from tests.ml.test_relations_support import CLASSES, SCHEMA, corpus, sentence

BRIEF = TrainingSettings(epochs=1)
# Random weights need larger steps than pretrained ones.
BOLD = TrainingSettings(learning_rate=2e-3, head_learning_rate=3e-3, batch_size=4, epochs=10)
UNSEEN = corpus(40, seed=9)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return load_encoder(str(build_tiny_electra(tmp_path_factory.mktemp("electra"))))


@pytest.fixture(scope="module")
def model(encoder):
    return train(corpus(100), [], SCHEMA, start=encoder, settings=BOLD)


def probabilities(model, examples=UNSEEN):
    return model.score(examples).probabilities


def long_sentence():
    text = "liver supplies colon, and 12345 we was in the xyz " * 100
    mentions = tuple(Mention(f"m{n}", ((50 * n, 50 * n + 5),), "organ") for n in range(100))
    return Example(text, Markup(mentions, (Relation("m0", "m99", NO_RELATION), Relation("m4", "m3", "causes"))))


def test_the_model_learns_labels_and_directions(model):
    metrics = evaluate(UNSEEN, model.score(UNSEEN), SCHEMA)
    assert min(each["f1"] for each in metrics["labels"].values()) > 0.9
    scores = model.score([sentence("we was in [heart] follows [lung], the [colon].")])
    assert replace(scores.relations(0)[0], confidence=None) == Relation("b", "a", "causes")


def test_a_saved_model_scores_the_same_without_its_encoder(tmp_path):
    source = build_tiny_electra(tmp_path / "electra")
    model = train(corpus(25), corpus(60, seed=1), SCHEMA, start=load_encoder(str(source)), settings=BRIEF)
    model.save(tmp_path / "model")
    shutil.rmtree(source)
    loaded = RelationModel.load(tmp_path / "model")
    assert np.array_equal(probabilities(loaded), probabilities(model))
    assert (loaded.encoder_name, loaded.threshold) == (str(source), model.threshold)
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".json", ".safetensors"}


def test_a_model_saved_without_a_blend_or_class_weights_scores_by_the_fixed_blend(model, tmp_path):
    model.save(tmp_path)
    card = json.loads((tmp_path / "model.json").read_text()) | {"calibration": {"slope": 2, "shift": -1}}
    del card["blend"]
    (tmp_path / "model.json").write_text(json.dumps(card))
    save_file({"weights": model.words.weights}, tmp_path / "words.safetensors")
    parts, targets = model.part_scores(UNSEEN), target_mask(CLASSES)
    by_network = logsumexp(parts.logits[:, targets], axis=1) - logsumexp(parts.logits[:, ~targets], axis=1)
    target = expit(2 * (0.3 * by_network + 0.55 * parts.word_log_odds + 0.6) - 1)
    expected = target[:, None] * softmax(parts.logits[:, targets], axis=1)
    assert np.allclose(probabilities(RelationModel.load(tmp_path))[:, targets], expected, atol=1e-5)


def test_casing_is_stored_with_the_model(model, tmp_path):
    (build_tiny_electra(tmp_path) / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    uncased = train(corpus(5), [], SCHEMA, start=load_encoder(str(tmp_path)), settings=BRIEF)
    for each, is_cased in ((uncased, False), (model, True)):
        each.save(tmp_path / "model")
        loaded = RelationModel.load(tmp_path / "model")
        upper, lower = (probabilities(loaded, [sentence(f"{the} [heart] near [lung]")]) for the in ("The", "the"))
        assert np.array_equal(upper, lower) != is_cased


@pytest.mark.parametrize(
    "name", ["model.json", "config.json", "tokenizer.json", "weights.safetensors", "words.safetensors"]
)
def test_a_damaged_model_is_refused(model, tmp_path, name):
    model.save(tmp_path)
    (tmp_path / name).write_text("junk")
    with pytest.raises(InputError, match="does not hold a whole model"):
        RelationModel.load(tmp_path)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta"])
def test_other_architectures_train_and_reload(kind, tmp_path):
    examples = [*corpus(8), sentence("[heart] " + "𝛼 x " * 60 + "[lung]", "a>b near")]
    model = train(examples, [], SCHEMA, start=load_encoder(str(build_tiny(kind, tmp_path))), settings=BRIEF)
    model.save(tmp_path / "model")
    assert 0 < np.abs(model.score(examples, quantised=True).probabilities - probabilities(model, examples)).max() < 0.1
    assert np.array_equal(
        probabilities(RelationModel.load(tmp_path / "model"), examples), probabilities(model, examples)
    )


def test_a_sentence_scores_the_same_in_any_company(model):
    others = [sentence("no mention"), sentence("[heart] " + "in the " * 30 + "[lung]"), sentence("[one] only")]
    assert np.allclose(probabilities(model, [*others, UNSEEN[0]])[1:], probabilities(model, UNSEEN[:1]), atol=1e-4)


def test_sentences_without_pairs_have_no_relations(model):
    scores = model.score([sentence("no mention"), sentence("[one] only")])
    assert (scores.relations(0), scores.relations(1), len(model.score([]))) == ((), (), 0)


def test_awkward_mentions_train_and_score(encoder):
    spans = [((2, 9), (23, 30)), ((14, 30),), ((23, 30),), ((14, 20),), ((1, 2),), ((0, 1),), ((3, 5),)]
    mentions = [Mention(f"m{n}", each, "organ") for n, each in enumerate(spans)]
    mentions += [Mention("twin", spans[1], "nerve"), Mention("odd", spans[2], "unknown")]
    awkward = Example("𝛼 coeliac and cervical ganglia", Markup(tuple(mentions), (Relation("m1", "m0", "causes"),)))
    invisible = sentence("[\u200b][\u200b]", "a>b near")
    scores = train([awkward, invisible], [], SCHEMA, start=encoder, settings=BRIEF).score([awkward, invisible])
    assert [len(scores.relations(index)) for index in (0, 1)] == [36, 1]
    assert np.allclose(scores.probabilities.sum(axis=1), 1, atol=1e-5)


def test_astral_characters_do_not_shift_mentions(model):
    (tokens,) = model.tokenize([sentence("😀😀😀 😀😀 [heart] near [lung]")])
    assert [model.tokenizer.decode(tokens.ids[cover].tolist()) for cover in tokens.covers] == ["heart", "lung"]


def test_a_sentence_far_longer_than_the_window_gets_every_pair_scored(encoder):
    scores = train([long_sentence()], [], SCHEMA, start=encoder, settings=BRIEF).score([long_sentence()])
    assert len(scores.relations(0)) == 4950
    assert np.allclose(scores.probabilities.sum(axis=1), 1, atol=1e-5)


def test_unjudged_pairs_are_not_learnt_as_no_relation(encoder):
    judged = [sentence("[heart] supplies [lung] , [colon]", "a>b supplies")] * 8
    unjudged = [sentence("[heart] supplies [lung] , [colon]", f"b>c {NO_RELATION}")] * 24
    model = train(judged + unjudged, [], SCHEMA, start=encoder)
    assert model.score(unjudged[:1]).relations(0)[0].label == "supplies"


def test_a_first_batch_with_no_positive_predicts_none(encoder):
    model = train(corpus(25, verbs=("and",)), corpus(5, verbs=("and",)), SCHEMA, start=encoder)
    assert evaluate(UNSEEN, model.score(UNSEEN), SCHEMA)["target"]["precision"] is None


def test_nothing_judged_is_a_clear_error(encoder):
    with pytest.raises(InputError, match="nothing to train on"):
        train([sentence("[heart] and [lung]")], [], SCHEMA, start=encoder)


def test_the_threshold_is_fitted_only_on_thirty_positives(encoder):
    def threshold(positives):
        validation = corpus(positives, seed=1, verbs=("supplies",)) + corpus(10, seed=2, verbs=("and",))
        return train(corpus(25), validation, SCHEMA, start=encoder, settings=BRIEF).threshold

    assert threshold(29) == FIXED_THRESHOLD != threshold(30)


def test_without_validation_the_blend_and_threshold_are_fitted_on_training_documents_and_outlive_a_quick_round(encoder):
    training = corpus(300)
    full = train(training, [], SCHEMA, start=encoder, settings=TrainingSettings(epochs=2, batch_size=32))
    assert full.threshold != FIXED_THRESHOLD
    assert full.card.blend != PRIOR
    assert train(training, [], SCHEMA, start=full, new={0}, settings=TrainingSettings(replay=8)).card == full.card


def test_whole_documents_are_set_aside_and_only_when_validation_is_short():
    training = [replace(each, document=str(each.id // 10)) for each in corpus(400)]
    aside = set_aside(training, corpus(5, seed=1), SCHEMA)
    assert list(Counter(each.document for each in aside).values()) == [10] * 8
    assert set_aside(training, corpus(60, seed=1), SCHEMA) == set_aside(training[:50], [], SCHEMA) == []


def test_the_seed_decides_the_model(encoder):
    first, again, other = (
        probabilities(train(corpus(16), [], SCHEMA, start=encoder, settings=TrainingSettings(epochs=1, seed=seed)))
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_quick_round_learns_the_new_keeps_the_old_and_leaves_its_start_alone(encoder):
    old, new = corpus(80, verbs=("supplies", "and")), corpus(25, seed=1, verbs=("causes",))
    first = train(old, [], SCHEMA, start=encoder, settings=BOLD)
    before = probabilities(first)
    second = train(
        old + new,
        [],
        SCHEMA,
        start=first,
        new={example.id for example in new},
        settings=BOLD,
    )
    unseen = corpus(30, seed=9, verbs=("supplies", "and", "causes"))
    labels = evaluate(unseen, second.score(unseen), SCHEMA)["labels"]
    assert min(labels["causes"]["f1"], labels["supplies"]["f1"]) > 0.9
    assert np.array_equal(probabilities(first), before)


def test_progress_runs_to_its_total_and_can_cancel(encoder):
    calls = []
    train(corpus(25), corpus(5), SCHEMA, start=encoder, settings=BRIEF, progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert calls[0][0] < calls[-1][0] == calls[-1][1]

    def cancel(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        train(corpus(25), [], SCHEMA, start=encoder, progress=cancel)


def test_a_model_fits_a_schema_until_its_labels_or_types_change(model):
    assert model.fits(replace(SCHEMA, labels=SCHEMA.labels[::-1], guidelines="New words"))
    assert not model.fits(replace(SCHEMA, mention_types=(*SCHEMA.mention_types, SchemaTerm("cell"))))
    wider = replace(SCHEMA, labels=(*SCHEMA.labels, Label("inhibits")))
    assert not model.fits(wider)
    with pytest.raises(InputError, match="train in full"):
        train(corpus(5), [], wider, start=model)


def test_int8_scores_are_close_to_exact_ones_and_the_same_in_any_company(model):
    quantised = model.score(UNSEEN, quantised=True).probabilities
    assert 0 < np.abs(quantised - probabilities(model)).max() < 0.1
    assert np.allclose(model.score(UNSEEN[:1], quantised=True).probabilities, quantised[:3], atol=1e-5)


def test_an_int8_session_is_kept_until_the_weights_change(model):
    model = deepcopy(model)
    first = model.score(UNSEEN, quantised=True).probabilities
    session = int8_encoder(model.network)
    with job_size(INT8_MIN_SENTENCES):
        assert np.array_equal(model.score(UNSEEN).probabilities, first)
    assert int8_encoder(model.network) is session
    list(model.network.transformer.encoder.parameters())[-1].data += 1
    changed = model.score(UNSEEN, quantised=True).probabilities
    assert not np.array_equal(changed, first)
    assert np.array_equal(changed, deepcopy(model).score(UNSEEN, quantised=True).probabilities)


def test_an_encoder_that_cannot_be_exported_is_scored_exactly(model, monkeypatch, caplog):
    def refuse(*arguments, **options):
        raise RuntimeError("no such operator")

    monkeypatch.setattr("torch.onnx.export", refuse)
    # A copy has no session, whatever the model has prepared.
    assert np.array_equal(deepcopy(model).score(UNSEEN, quantised=True).probabilities, probabilities(model))
    assert "no such operator" in caplog.text
