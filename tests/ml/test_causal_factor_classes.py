import pytest

from ml.causal.extraction.class_evidence import supported_class
from ml.text.tagger.phrase_memory import PhraseMemory

TEST, SYMPTOM, CONDITION = "diagnostic tests", "signs and symptoms", "associated conditions"
LABELLED = PhraseMemory({"rose bengal": {TEST: 3, SYMPTOM: 1, "": 9}}, {})


@pytest.mark.parametrize(
    ("marked", "kind", "confidence", "entity", "is_kept"),
    [
        ("[Sildenafil] was given.", TEST, 1, "chemical", False),
        ("[Exercise] was advised.", TEST, 1, "", False),
        ("[Echocardiography] was normal.", TEST, 0.5, "", True),
        ("A [glucose tolerance test] was done.", TEST, 1, "chemical", True),
        ("It was diagnosed by [serum troponin].", TEST, 1, "", True),
        ("[Creatinine] is a useful marker.", TEST, 1, "chemical", True),
        ("She was positive for [anti-SSA].", TEST, 1, "", True),
        ("She was given [anti-TNF].", TEST, 1, "", False),
        ("[Rose Bengal] was used.", TEST, 0.5, "chemical", True),
        ("[Rose Bengal] was used.", SYMPTOM, 1, "chemical", False),
        ("[Tacrolimus] was given.", CONDITION, 1, "chemical", False),
        ("The [spleen] was weighed.", SYMPTOM, 1, "", False),
        ("She had [nausea].", SYMPTOM, 0.9, "disease", True),
        ("She had [osteoporosis].", SYMPTOM, 0.4, "disease", False),
        ("She had [uveitis].", CONDITION, 0.9, "", True),
    ],
)
def test_a_class_needs_more_than_the_taggers_word(marked, kind, confidence, entity, is_kept):
    span = marked.index("["), marked.index("]") - 1
    text = marked.replace("[", "").replace("]", "")
    found = supported_class(text, span, kind, confidence, {span: entity} if entity else {}, LABELLED)
    assert found == (kind if is_kept else "")
