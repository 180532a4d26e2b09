import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.causal.findings import Certainty
from ml.causal.wording.certainty import certainty_of
from ml.causal.wording.cues import has_cue
from tests.ml.certainty_cases import ASSERTED, ASSOCIATIVE, HEDGED, NEGATED


def judge(marked):
    text, spans = "", {"[": [], "{": [], "<": []}
    for piece in re.split(r"(\[.*?\]|\{.*?\}|<.*?>)", marked):
        if piece[:1] in spans:
            spans[piece[0]].append((len(text), len(text) + len(piece) - 2))
            piece = piece[1:-1]
        text += piece
    return certainty_of(text, spans["["][0], spans["{"][0], spans["<"])


def cases(**sentences):
    return [(line, Certainty(name)) for name, lines in sentences.items() for line in lines.strip().splitlines()]


CASES = cases(negated=NEGATED, asserted=ASSERTED, hedged=HEDGED, associative=ASSOCIATIVE)


@pytest.mark.parametrize(("sentence", "expected"), CASES)
def test_wording_in_scope_decides_the_certainty(sentence, expected):
    assert judge(sentence) == expected


def test_a_denial_holds_when_the_other_phrases_were_missed():
    assert [line for line in NEGATED.strip().splitlines() if judge(re.sub("[<>]", "", line)) != "negated"] == []


def test_no_setting_turns_a_denial_into_a_claim():
    openings = ["", "RESULTS: ", "In rats, ", "We found that ", "Although <codeine> causes <rash>, ", "<Tea> is safe; "]
    subjects = ["[aspirin]", "[aspirin] (81 mg)", "[aspirin], which causes <ulcers>,", "[aspirin] and <tea>"]
    denials = ["does not", "didn't significantly", "failed to", "is unlikely to", "was never shown to", "cannot"]
    verbs = ["cause", "lead to", "increase the risk of", "result in <rash> or", "affect <sleep>, <mood> and"]
    endings = [".", ", but it causes <ulcers>."]
    sentences = [
        f"{opening}{subject} {denial} {verb} {{asthma}}{ending}"
        for opening, subject, denial, verb, ending in product(openings, subjects, denials, verbs, endings)
    ]
    assert [each for each in sentences if judge(each) != Certainty.NEGATED] == []


@given(st.lists(st.sampled_from(re.findall(r"\w+|\W", NEGATED + "A B O V F ß İ ((")), max_size=30), st.data())
def test_any_text_and_spans_get_an_answer(words, data):
    text = " ".join(words)
    span = st.tuples(st.integers(0, len(text)), st.integers(0, len(text))).map(lambda ends: tuple(sorted(ends)))
    assert certainty_of(text, data.draw(span), data.draw(span), data.draw(st.lists(span, max_size=3))) in set(Certainty)


@pytest.mark.parametrize("sentence", ["No [smoking] history in {gout}.", "Give as much [tea] as possible for {gout}."])
def test_a_phrase_inside_an_idiom_is_kept(sentence):
    assert judge(sentence) != Certainty.ASSERTED


def test_the_pair_may_be_among_the_others():
    assert certainty_of("Tea causes gout.", (0, 3), (11, 15), [(0, 3), (11, 15)]) == Certainty.ASSERTED


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Smoking CAUSES cancer.", True),
        ("Drug-induced hepatitis.", True),
        ("The rash was not due to aspirin.", True),
        ("Gout is linked to diet.", True),
        ("Sepsis led to her death.", True),
        ("Blood was drawn after breakfast.", False),
        ("RESULTS: We enrolled 40 women.", False),
        ("", False),
    ],
)
def test_sentences_with_causal_or_associative_wording_are_told_apart(sentence, expected):
    assert has_cue(sentence) is expected
