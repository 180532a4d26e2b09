"""Extends a span that a tagger cut short, where the lost part changes the meaning: "type 2", "anti-", "+"."""

import re

from ml.markup import Span
from ml.text.minus_signs import MINUS, with_signs

_GREEK = r"(?:[α-ω]|alpha|beta|gamma|delta|epsilon|kappa)"
# Journals set "non–small cell" with an en dash.
_DASH = "(?:[-‐‑]|(?<=[a-z]{3})–)"
_ROMAN = r"(?:[IVX]{1,5}[A-Ca-c]?\d?)"
_SIGN = rf"(?:[+{MINUS}](?:/[+{MINUS}])?|\((?:[-−+{MINUS}]/)?[+{MINUS}]\))"
_SERIES = r"(?i:type|subtype|class|stage|grade|group|serotype|genotype)"
_SUBTYPE = rf"{_SERIES}[ -](?:\d{{1,2}}[A-Za-z]{{0,2}}|{_ROMAN}|[A-Z]\d?)"
# Modifiers that tell diseases apart, and that cannot be recognised by their ending or are also common words.
_MODIFIERS = """
    acquired active acute adult adult-onset advanced alcoholic allergic amyotrophic aplastic atopic atypical autoimmune
    autosomal benign bilateral central childhood chronic classic classical combined congenital congestive deep diffuse
    dilated disseminated dominant dry early-onset end-stage essential familial focal fulminant generalised generalized
    gestational hereditary high-grade idiopathic infantile inherited insulin-dependent intracranial invasive isolated
    juvenile late-onset latent left localised localized low-grade major malignant metastatic mild minor mixed moderate
    morbid multiple neonatal nonalcoholic ocular overt paroxysmal peripheral persistent portal postpartum primary
    profound progressive pulmonary recessive recurrent refractory relapsing-remitting resistant secondary severe
    sporadic stable subacute subclinical sudden systemic transient triple-negative unilateral unstable variable x-linked
    y-linked
"""
_BEFORE = re.compile(
    rf"(?<![\w-])(?:(?i:{'|'.join(_MODIFIERS.split())}|non|non{_DASH}\w+"
    rf"|(?:non(?: |{_DASH}))?(?:small|large)(?: |{_DASH})cell) "
    rf"|{_SUBTYPE} |{_GREEK}[ -]"
    rf"|(?:[A-Z]|\d+(?:,\d+)*['′α-ω]?|(?i:anti|non|pre|post|pro|pseudo|hyper|hypo)){_DASH}|(?:[A-Z][\w-]*{_SIGN})+ ?"
    rf"|[A-Z][\w-]*-(?:positive|negative|deficient) )$"
)
# After these nouns, a number or a capital is part of the name: "interleukin 6", "hepatitis B", "factor VIII".
_NUMBERED = re.compile(
    r"(?i)(?:hepatitis|vitamin|factor|interleukin|interferon|chromosome|trisomy|monosomy|complex|protein|receptor|kinase"
    r"|influenza|ha?emophilia|virus|globulin|cyclin|caspase|collagen|angiotensin|troponin|cathepsin|nerve|ase"
    r"|toxin|coenzyme|prostaglandin|cytochrome|endothelin|type|ataxia)s?$"
)
_UNIT = r"(?:%|[mµμnk]?[gl]|h|hours?|days?|weeks?|months?|years?|times|patients|cases|of)"
_ENDS = rf"(?![\w%]|[.,/]\d|-(?:fold|year|month|week|day)| {_UNIT}(?!\w))"
_NUMBER = re.compile(rf" (?:\d{{1,2}}[A-Za-zα-ω]?\d?|{_ROMAN}|[A-Z]\d{{0,2}}){_ENDS}")
_AFTER = re.compile(
    rf"[^\W_]+(?<![a-z]{{2}})|(?<=[\dA-Z])[^\W_]+|\*\d+(?::\d+)*[A-Z]?|{_SIGN}(?![a-z\d])| \([A-Z]+\)(?=-\d)"
    # Not over "-induced": "pilocarpine-induced" is a name followed by a causal cue.
    r"|[-‐‑](?![a-z]+(?:ed|ing|ent|like|free|specific)\b)\w+"
    rf"|,? {_SERIES}(?<!group)[ -](?:\d{{1,2}}[A-Za-z]{{0,2}}|{_ROMAN}|[A-Z]\d?){_ENDS}(?! [a-z]+(?:es|is|ia|ers?)\b)"
    rf"| {_GREEK}\d?\b(?![ -](?:cell|block))"
    r"| (?:mellitus|insipidus|nervosa|pectoris|vulgaris|gravis|imperfecta|pigmentosa)\b"
)
_REST_OF_SYMBOL = re.compile(r"[^\W_]+$")
# How many characters before the span are searched for a modifier.
_MAX_MODIFIER_LENGTH = 40


def whole_name(text: str, span: Span, earliest: int = 0) -> Span:
    """Extends "diabetes" to "type 2 diabetes", and "ADORA2" to "ADORA2A". It starts no sooner than `earliest`."""
    text, (start, end) = with_signs(text), span
    if text[start : start + 1].isalnum() and (
        rest := _REST_OF_SYMBOL.search(text, max(earliest, start - _MAX_MODIFIER_LENGTH), start)
    ):
        start = rest.start()
    while before := _BEFORE.search(text, max(earliest, start - _MAX_MODIFIER_LENGTH), start):
        start = before.start()
    while after := _AFTER.match(text, end) or (_NUMBERED.search(text, start, end) and _NUMBER.match(text, end)):
        end = after.end()
    return start, end
