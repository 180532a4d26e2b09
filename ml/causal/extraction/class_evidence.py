"""Checks the factor tagger's class against what else is known of the name.

The tagger must choose one of its classes, and is as confident about a drug that it has never seen as about a test that
it knows. So a class needs support from outside the tagger's scores.
"""

import re
from collections.abc import Mapping

from ml.causal.extraction.entities import CHEMICAL_ENTITY, DISEASE_ENTITY
from ml.causal.findings import ASSOCIATED_CONDITIONS, DIAGNOSTIC_TESTS, SIGNS_AND_SYMPTOMS
from ml.causal.names.phrases import overlap
from ml.markup import Span
from ml.text.tagger.phrase_memory import PhraseMemory, phrase_of
from ml.text.tagger.tags import Words

# Below this, the tagger wavers between a symptom and a condition, which nothing else here can tell apart.
MIN_CONDITION_CONFIDENCE = 0.8
_TEST_NAME = re.compile(
    r"\b(?:tests?|testing|assays?|biops(?:y|ies)|imaging|scans?|scores?|scales?|index|questionnaires?|examinations?"
    r"|ultrasound|\w+(?:graph(?:y|ies)|scop(?:y|ies)|metry)|\w*(?:cardio|encephalo|myo|angio|mammo)grams?"
    r"|(?-i:MRI|CT|PET|ECG|EEG|EMG))$",
    re.IGNORECASE,
)
_DIAGNOSED_BY = re.compile(
    r"\b(?:diagnos(?:ed|is)|confirmed|screen(?:ed|ing)) (?:\w+ ){0,3}(?:by|using|on|based on) (?:an? |the )?$",
    re.IGNORECASE,
)
_DIAGNOSES = re.compile(r" (?:\w+ ){0,5}(?:diagnostic|(?:bio)?markers?\b|(?:for|in|to) (?:the )?diagnos)")
# An antibody may also be a drug, so its name alone is not enough.
_ANTIBODY = re.compile(r"^anti\b|antibod(?:y|ies)$", re.IGNORECASE)
_SEROLOGY = re.compile(r"positiv|negativ|\btit(?:re|er)|serolog|autoantibod|presence of", re.IGNORECASE)
_CONDITION_NAME = re.compile(
    r"(?:itis|pathy|a?emia|penia|algia|uria|omas?|\b(?:disease|syndrome|disorder|failure)s?)$", re.IGNORECASE
)


def supported_class(
    text: str, span: Span, kind: str, confidence: float, entities: Mapping[Span, str], memory: PhraseMemory
) -> str:
    """`kind` if the evidence supports it, or else no class. `memory` holds the names that annotators labelled."""
    name = text[slice(*span)]
    labelled = memory.counts.get(phrase_of(Words.of(name).forms), {})
    if labelled.get(kind) and labelled[kind] == max(count for label, count in labelled.items() if label):
        return kind
    types = {entity_type for entity, entity_type in entities.items() if overlap(entity, span)}
    if kind == DIAGNOSTIC_TESTS:
        is_stated = _DIAGNOSED_BY.search(text, 0, span[0]) or _DIAGNOSES.match(text, span[1])
        is_test = _TEST_NAME.search(name) or (_ANTIBODY.search(name) and _SEROLOGY.search(text))
        return kind if is_test or (is_stated and DISEASE_ENTITY not in types) else ""
    if kind in (SIGNS_AND_SYMPTOMS, ASSOCIATED_CONDITIONS):
        is_condition = (DISEASE_ENTITY in types and CHEMICAL_ENTITY not in types) or _CONDITION_NAME.search(name)
        return kind if is_condition and confidence >= MIN_CONDITION_CONFIDENCE else ""
    # Anything can be a risk factor, so only the wording can tell. factor_classes.py reads it.
    return kind
