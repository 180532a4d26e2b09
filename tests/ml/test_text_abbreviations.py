import subprocess
import sys
from pathlib import Path

import pytest

from ml.text.abbreviations import defined_abbreviations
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


def test_heavy_libraries_stay_unloaded_until_needed():
    script = """
import sys
from ml.text import abbreviations, sentences, vocabulary
matcher = vocabulary.Matcher([vocabulary.Entry("heart")])
abbreviations.defined_abbreviations("The heart (Fig. 2) and blood pressure (BP).", matcher)
print({"spacy", "nupunkt"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert output.strip() == "set()"
