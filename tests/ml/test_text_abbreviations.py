import subprocess
import sys
from pathlib import Path

import pytest

from ml.markup import Mention
from ml.text.abbreviations import defined_abbreviations, definitions, mention_definitions
from ml.text.schwartz_hearst import is_short_form, long_form_length
from ml.text.vocabulary import Matcher, VocabularyEntry

TERMS = ["superior cervical ganglion", "stellate ganglion", "spiral ganglion", "vagus nerve", "left vagus nerve"]
MATCHER = Matcher(VocabularyEntry(term, term, "structure") for term in [*TERMS, "Sjogren's syndrome", "heart"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The superior cervical ganglion (SCG) was cut.", {"SCG": "superior cervical ganglion"}),
        ("Both superior\ncervical ganglia\n(SCGs; Fig. 1).", {"SCGs": "superior cervical ganglion"}),
        ("(via the vagus nerve [VN])", {"VN": "vagus nerve"}),
        ("Sjogren's syndrome (SS) is common.", {"SS": "Sjogren's syndrome"}),
        ("Sjögren’s syndrome (SS) is common.", {"SS": "Sjogren's syndrome"}),
        ("The left vagus nerve (VN) or left vagus nerve (LVN).", {"VN": "vagus nerve", "LVN": "left vagus nerve"}),
        ("The stellate ganglion (SG) and spiral ganglion (SG).", {"SG": "stellate ganglion"}),
        ("Heart rate (HR) and stimulation of the vagus nerve (SVN).", {}),
        ("The heart (Fig. 2), the heart (Harvey, 1628) and the heart (ht).", {}),
        ("", {}),
    ],
)
def test_short_forms_are_kept_only_for_vocabulary_terms(text, expected):
    assert {short: entry.text for short, entry in defined_abbreviations(text, MATCHER).items()} == expected


def test_a_definition_deep_in_a_long_document_marks_other_sentences():
    document = "The heart (n = 5) was weighed. " * 40_000 + "We cut the stellate ganglion (SG)."
    (mention,) = MATCHER.find("The SG shrank.", defined_abbreviations(document, MATCHER))
    assert (mention.spans, mention.concept, mention.type) == (((4, 6),), "stellate ganglion", "structure")


@pytest.mark.parametrize(
    ("text", "short", "long_form"),
    [
        ("In systemic sclerosis patients (SS).", "SS", "systemic sclerosis"),
        ("In diffuse systemic sclerosis (SS; n = 4).", "SS", "systemic sclerosis"),
        ("Serum interleukin-6 (IL-6) rose.", "IL-6", "interleukin-6"),
        ("RTA (renal tubular acidosis) followed.", "RTA", "renal tubular acidosis"),
        ("In type II diabetes (T2D).", "T2D", "type II diabetes"),
    ],
)
def test_imports_knowledge_and_causes_find_the_same_long_form(text, short, long_form):
    matcher = Matcher([VocabularyEntry(long_form, "C1"), VocabularyEntry("sclerosis", "C2")])
    assert list(definitions(text)) == [(short, long_form)]
    assert list(mention_definitions(text, [])) == [(short, long_form)]
    assert list(mention_definitions(text, matcher.find(text))) == [(short, "C1")]
    assert defined_abbreviations(text, matcher) == {short: VocabularyEntry(long_form, "C1")}


def test_a_short_form_does_not_take_the_concept_of_part_of_its_long_form():
    text, matcher = "In systemic sclerosis (SS).", Matcher([VocabularyEntry("sclerosis", "C2")])
    assert defined_abbreviations(text, matcher) == {}
    assert list(mention_definitions(text, matcher.find(text))) == [("SS", "systemic sclerosis")]


def test_a_known_name_may_have_a_short_form_that_starts_with_a_digit():
    text, matcher = "After 5-fluorouracil (5-FU).", Matcher([VocabularyEntry("5-fluorouracil", "C1")])
    assert defined_abbreviations(text, matcher)["5-FU"].concept == "C1"
    assert list(mention_definitions(text, [Mention("m1", ((6, 20),))])) == [("5-FU", "5-fluorouracil")]


def test_scispacy_answers_the_same_without_spacy_as_with_it():
    from scispacy.abbreviation import find_abbreviation, short_form_filter
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    vocab = Vocab()
    for short in ["SCG", "VN", "SS", "LVN", "G", "5FU", "C1234", "Hrt", "XYZ"]:
        letters = Doc(vocab, words=[short])[:]
        assert is_short_form(short) == short_form_filter(letters)
        for words in map(str.split, [*TERMS, "Sjogren's syndrome", "the heart", "5 fluorouracil"]):
            _, found = find_abbreviation(Doc(vocab, words=words)[:], letters)
            assert long_form_length(short, words) == len(found or ())


def test_finding_abbreviations_loads_no_heavy_library():
    script = """
import sys
from ml.text import abbreviations, sentences, vocabulary
matcher = vocabulary.Matcher([vocabulary.VocabularyEntry("heart")])
assert abbreviations.defined_abbreviations("The heart (HRT) and blood pressure (BP).", matcher)
print({"spacy", "thinc", "torch", "numpy", "nupunkt"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert output.strip() == "set()"
