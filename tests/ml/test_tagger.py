import itertools
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.support.keystrokes import correct_mentions
from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.errors import InputError
from ml.markup import Example, Markup, Mention
from ml.nn.encoders import load_encoder
from ml.nn.settings import TrainingSettings
from ml.sampling import tagger_shortlist
from ml.sampling.strategies import rank
from ml.sampling.strategy_names import STRATEGIES
from ml.schema import Schema, SchemaTerm
from ml.text.tagger import metrics, training
from ml.text.tagger.cases import Case
from ml.text.tagger.crf import forward_backward, viterbi
from ml.text.tagger.model import Tagger
from ml.text.tagger.phrase_memory import PhraseMemory
from ml.text.tagger.tags import Words, WordSpan, allowed_transitions, tags_of, word_spans_of
from ml.text.tagger.training import train
from ml.text.vocabulary import Matcher, VocabularyEntry
from ml.validation import MAX_MENTIONS, validated_markup

SCHEMA = Schema((SchemaTerm("nerve"), SchemaTerm("organ")))
NERVES, ORGANS = ["vagus", "phrenic", "sciatic", "ulnar", "facial"], ["stomach", "heart", "liver", "colon", "lung"]
MATCHER = Matcher(
    [*(VocabularyEntry(f"{name} nerve", name, "nerve") for name in NERVES), VocabularyEntry("rat", "rat", "organ")]
)


def mention(text, words, kind="nerve", **fields):
    return Mention(words, ((text.index(words), text.index(words) + len(words)),), kind, **fields)


def case(nerve, organ, number=0):
    """The vocabulary marks a rat, cuts the nerve short and misses the organ."""
    text = f"In rat {number} the left {nerve} nerve supplies the {organ}."
    gold = mention(text, f"left {nerve} nerve"), mention(text, organ, "organ", concept=f"O:{organ}")
    return Case(text, MATCHER.find(text), gold, f"doc{number}", number)


CASES = [case(*names, number) for number, names in enumerate(itertools.product(NERVES, ORGANS))]


def marked(tagger, text, mentions=None):
    example = Example(text, Markup(MATCHER.find(text) if mentions is None else mentions))
    return tagger.score([example]).marked(MATCHER)[0].markup.mentions


def read(tagger, text, mentions=None):
    return [(each.surface(text), each.type, each.concept) for each in marked(tagger, text, mentions)]


@pytest.fixture(scope="module")
def tagger():
    return train(CASES, SCHEMA)


def test_25_sentences_teach_it_to_delete_resize_and_add_with_concepts(tagger):
    assert read(tagger, "In rat 99 the left ulnar nerve supplies the liver.") == [
        ("left ulnar nerve", "nerve", "ulnar"),
        ("liver", "organ", "O:liver"),
    ]
    assert read(tagger, "In rat 99 the left ulnar nerve supplies the spleen.")[1] == ("spleen", "organ", None)


def test_a_mention_that_stays_keeps_its_id_and_a_new_one_takes_none_that_was_given(tagger):
    text = "In rat 9 the left ulnar nerve supplies the liver."
    liver = mention(text, "liver", "organ", concept="mine")
    nerve, organ = marked(tagger, text, (replace(mention(text, "ulnar nerve"), id="t13-29"), liver))
    assert (nerve.id, nerve.spans, organ) == ("t13-29+", ((13, 29),), liver)


def test_it_yields_to_a_persons_mention_and_to_one_with_a_gap(tagger):
    text = "In rat 9 the left ulnar nerve supplies the liver."
    kept = Mention("gap", ((13, 17), (24, 29)), "nerve"), mention(text, "the liver", "organ", edited=True)
    assert marked(tagger, text, kept) == kept


def test_a_tagger_that_never_saw_a_match_only_adds_to_the_given_mentions():
    blind = train([replace(each, matches=()) for each in CASES], SCHEMA)
    found = read(blind, "In rat 9 the left ulnar nerve supplies the liver.")
    assert [words for words, *_ in found] == ["rat", "ulnar nerve", "liver"]


def test_a_retired_type_is_never_marked():
    schema = Schema((SchemaTerm("nerve"), SchemaTerm("organ", retired=True)))
    assert [kind for _, kind, _ in read(train(CASES, schema), CASES[0].text)] == ["nerve"]


def test_of_nested_and_gapped_mentions_the_outer_and_the_whole_are_learnt():
    text = "the left and right vagus nerve, or upper and lower lips"
    gapped = Mention("a", ((4, 8), (19, 30)), "nerve"), Mention("b", ((35, 40), (51, 55)), "organ")
    mentions = (*gapped, mention(text, "vagus"), mention(text, "right vagus nerve"))
    assert Words.of(text).word_spans(mentions) == [WordSpan(3, 6, "nerve"), WordSpan(8, 9, "organ")]
    tagger = train([*CASES, Case(text, (), mentions), Case(" ", (), ())], SCHEMA)
    assert len(read(tagger, CASES[0].text)) == 2


def test_a_citation_or_an_accent_does_not_move_a_words_edge():
    assert Words.of("Sjo\u0308gren's nerve12,¹³").forms == ["Sjo\u0308gren", "'", "s", "nerve", "12", ",", "¹", "³"]


@given(st.text(max_size=60))
def test_any_text_gets_valid_mentions(tagger, text):
    markup = Markup(marked(tagger, text))
    assert validated_markup(text, markup, SCHEMA) == markup


def test_a_long_sentence_gets_no_more_mentions_than_can_be_saved(tagger):
    assert len(marked(tagger, "the left vagus nerve supplies the lung. " * 120)) == MAX_MENTIONS


def test_with_no_mention_to_learn_it_marks_none_and_with_no_sentence_it_says_so():
    assert read(train([replace(each, gold=()) for each in CASES], SCHEMA), CASES[0].text) == []
    with pytest.raises(InputError, match="nothing to train on"):
        train([], SCHEMA)


def test_the_memory_of_a_training_sentence_leaves_its_own_document_out():
    cases = [case("vagus", organ, number) for number, organ in enumerate(ORGANS)]
    sentences = [Words.of(each.text) for each in cases]
    memory, shares = PhraseMemory.of([each.curated for each in cases], sentences)
    assert list(memory.find(sentences[0], shares[0])) == [(WordSpan(4, 7, "nerve"), 4, 0)]
    assert len(list(memory.find(sentences[0], {}))) == 2


def test_the_chain_agrees_with_trying_every_path():
    rng, lengths = np.random.default_rng(0), [3, 1, 4]
    scores, steps = 2 * rng.normal(size=(8, 5)), rng.normal(size=(5, 5))
    marginals, counts, best = [], np.zeros((5, 5)), []
    for rows in np.split(scores, [3, 4]):
        paths = np.array(list(itertools.product(range(5), repeat=len(rows))))
        before = np.pad(paths[:, :-1], ((0, 0), (1, 0)))
        weights = np.exp((rows[np.arange(len(rows)), paths] + steps[before, paths]).sum(axis=1))
        weights *= allowed_transitions(5)[before, paths].all(axis=1)
        weights /= weights.sum()
        marginals += [np.bincount(column, weights) for column in paths.T]
        np.add.at(counts, (before, paths), weights[:, None])
        best += paths[weights.argmax()].tolist()
    by_word, by_step = forward_backward(scores, steps, lengths)
    assert by_word == pytest.approx(np.array(marginals))
    assert by_step == pytest.approx(counts)
    assert viterbi(scores, steps, lengths).tolist() == best


def test_mentions_that_touch_stay_apart_as_tags():
    runs = [WordSpan(0, 2, "a"), WordSpan(2, 3, "a"), WordSpan(4, 6, "b")]
    assert word_spans_of(tags_of(runs, 6, "ab"), "ab") == runs


def test_a_quick_round_of_a_large_project_learns_the_new_and_leaves_its_start_alone(tagger, monkeypatch):
    monkeypatch.setattr(training, "MAX_REFIT_SENTENCES", 10)
    texts = [f"Pain came from the cornea in case {number}." for number in range(5)]
    new = [Case(text, (), (mention(text, "cornea", "organ"),), text, 100 + at) for at, text in enumerate(texts)]
    weights = tagger.words.weights.copy()
    later = train(CASES + new, SCHEMA, start=tagger, new=[each.id for each in new])
    assert read(later, texts[0]) == [("cornea", "organ", None)]
    assert read(later, CASES[0].text) == read(tagger, CASES[0].text)
    assert np.array_equal(tagger.words.weights, weights)
    with pytest.raises(InputError, match="types have changed"):
        train(CASES, Schema((SchemaTerm("nerve"),)), start=tagger)


def test_with_an_encoder_it_learns_reads_past_its_window_and_is_saved_whole(tmp_path):
    encoder = load_encoder(str(build_tiny_electra(tmp_path / "electra", do_lower_case=True)))
    tagger = train(CASES, SCHEMA, start=encoder, settings=TrainingSettings(learning_rate=3e-3, head_learning_rate=2e-2))
    words = Words.of(CASES[0].text)
    pieces = tagger.subwords(CASES[0].text, words, words.word_spans(CASES[0].matches))
    [alone] = tagger.network.log_probabilities([pieces], lambda done, total: None)
    assert word_spans_of(alone.argmax(axis=1), tagger.card.types) == words.word_spans(CASES[0].gold)
    examples = [CASES[0].given, Example("lung. " * 400, Markup()), Example("\u200b", Markup()), Example("", Markup())]
    tagger.save(tmp_path / "saved")
    assert Tagger.load(tmp_path / "saved").score(examples).probabilities == pytest.approx(
        tagger.score(examples).probabilities
    )
    (tmp_path / "saved" / "weights.safetensors").write_bytes(b"damage")
    with pytest.raises(InputError, match="whole tagger"):
        Tagger.load(tmp_path / "saved")


@pytest.mark.parametrize("strategy", sorted(set(STRATEGIES) - {"random", "likeliest"}))
def test_each_strategy_puts_the_strange_sentence_first(tagger, strategy):
    pool = [*(each.given for each in CASES), Example("Some left optic nerve reaches a retina", Markup())]
    assert rank(pool, tagger.score(pool), strategy=strategy, batch_size=2)[0] == 25
    assert pool[25] in tagger_shortlist.shortlist(pool, tagger, size=5)


spans = st.lists(st.integers(0, 12), unique=True, max_size=8).map(sorted)


@given(spans, spans)
def test_corrections_are_counted_as_the_keys_that_make_them_are(ours, theirs):
    start, gold = ([(2 * a, 2 * b - 1) for a, b in zip(at[::2], at[1::2], strict=False)] for at in (ours, theirs))
    mentions = ([Mention("m", (span,)) for span in each] for each in (start, gold))
    assert metrics.corrections(*mentions) == correct_mentions("a " * 12, start, gold)[2]


def test_a_wrong_type_is_one_correction_and_no_hit():
    marks = [(replace(CASES[0].gold[0], type="organ"), CASES[0].gold[1])]
    figures = metrics.evaluate(CASES[:1], marks)
    assert [figures["tagger"][name] for name in ("precision", "recall", "corrections")] == [0.5, 0.5, 1]
    assert (figures["vocabulary"]["f1"], figures["vocabulary"]["corrections"]) == (0, 3)


def test_it_beats_the_vocabulary_only_on_enough_mentions_and_not_by_marking_nothing():
    def beats(cases, marks):
        return metrics.beats_vocabulary(metrics.evaluate(cases, marks))

    gold = [each.gold for each in CASES]
    assert (beats(CASES[:5], gold[:5]), beats(CASES[:4], gold[:4])) == (True, False)
    assert not beats(CASES, [()] * 25)
    assert not beats([replace(each, matches=each.gold) for each in CASES], gold)
    assert metrics.clearly_worse(CASES, [each[:1] for each in gold], gold)
    assert not metrics.clearly_worse(CASES, [gold[0][:0], *gold[1:]], gold)


def test_the_word_model_needs_no_torch():
    script = "import sys, ml.text.tagger.training, ml.text.tagger.metrics; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
