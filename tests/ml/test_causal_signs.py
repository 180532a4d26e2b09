import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.causal.findings import Sign
from ml.causal.wording.cues import words
from ml.causal.wording.sign_cues import CHANGES
from ml.causal.wording.signs import sign_of, without_change
from tests.ml.sign_cases import DECREASES, INCREASES, UNKNOWN


def sign(marked, **options):
    text, spans = "", {"[": [], "{": [], "<": []}
    for piece in re.split(r"(\[.*?\]|\{.*?\}|<.*?>)", marked):
        if piece[:1] in spans:
            spans[piece[0]].append((len(text), len(text) + len(piece) - 2))
            piece = piece[1:-1]
        text += piece
    return sign_of(text, spans["["][0], spans["{"][0], spans["<"], **options)


@pytest.mark.parametrize(
    ("expected", "sentences"),
    [("decreases", DECREASES), ("increases", INCREASES), ("unknown", UNKNOWN)],
    ids=["decreases", "increases", "unknown"],
)
def test_the_wording_decides_the_sign(expected, sentences):
    signs = {line: sign(line) for line in sentences.strip().splitlines()}
    assert {line: found for line, found in signs.items() if found != expected} == {}


def test_what_lowers_never_increases_when_the_other_phrases_were_missed():
    assert [line for line in DECREASES.strip().splitlines() if sign(re.sub("[<>]", "", line)) == "increases"] == []


def test_to_improve_the_disease_is_to_lower_it_under_any_name():
    assert sign("[Exercise] improves {PD}.", of_disease=True) == "decreases"


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("lower risk of stroke", "stroke"),
        ("significant reduction in pain", "pain"),
        ("lower stroke risk", "stroke risk"),
        ("fewer falls", "falls"),
        ("lower limb pain", "lower limb pain"),
    ],
)
def test_a_phrase_leaves_its_stated_change_to_the_sign(phrase, name):
    assert phrase[slice(*without_change(phrase, (0, len(phrase))))] == name


def test_a_verb_that_was_taken_into_a_phrase_is_given_back():
    texts = "Statins reduced mortality", "It led to reduced mortality"
    names = [text[slice(*without_change(text, (text.index("reduced"), len(text))))] for text in texts]
    assert names == ["mortality", "reduced mortality"]


def test_no_rewording_swallows_an_end_of_the_pair():
    wordings = "[x]-lowering {y}", "[x]-free {y}", "{y} of [x] induced", "low [x] dose {y}", "[x]- and {y}-induced z"
    assert all(sign(each) in list(Sign) for each in wordings)


WORDS = st.lists(
    st.sampled_from([*sorted(CHANGES)[::9], *sorted(words("of in by and , - was to that ( ) <x> with")) * 9])
)


@given(WORDS, WORDS, WORDS, st.permutations(["[a]", "{b}"]))
def test_any_wording_has_a_sign(before, between, after, pair):
    assert sign(" ".join([*before, pair[0], *between, pair[1], *after])) in list(Sign)
