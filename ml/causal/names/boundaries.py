"""Taggers stop short. This restores the parts of a name that make it another thing if they are lost."""

import re

from ml.markup import Span
from ml.text.minus_signs import MINUS, with_signs

_GREEK = r"(?:[α-ω]|alpha|beta|gamma|delta|epsilon|kappa)"
# Journals set "non–small cell" with an en dash.
_DASH = "(?:[-‐‑]|(?<=[a-z]{3})–)"
_ROMAN = r"(?:[IVX]{1,5}[A-Ca-c]?\d?)"
_SIGN = rf"(?:[+{MINUS}](?:/[+{MINUS}])?|\([+{MINUS}]\))"
_SERIES = r"(?i:type|subtype|class|stage|grade|group|serotype|genotype)"
_PLACE = rf"{_SERIES}[ -](?:\d{{1,2}}[A-Za-z]{{0,2}}|{_ROMAN}|[A-Z]\d?)"
# The modifiers with which diseases are told apart, and that no ending gives away or that can be general words too.
_KINDS = """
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
    rf"(?<![\w-])(?:(?i:{'|'.join(_KINDS.split())}|non|non{_DASH}\w+"
    rf"|(?:non(?: |{_DASH}))?(?:small|large)(?: |{_DASH})cell) "
    rf"|{_PLACE} |{_GREEK}[ -]"
    rf"|(?:[A-Z]|\d+(?:,\d+)*['′α-ω]?|(?i:anti|non|pre|post|pro|pseudo|hyper|hypo)){_DASH}|(?:[A-Z][\w-]*{_SIGN})+ ?"
    rf"|[A-Z][\w-]*-(?:positive|negative|deficient) )$"
)
# Before these, a number or a capital says which one is meant: "interleukin 6", "hepatitis B", "factor VIII".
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
    # "Pilocarpine-induced" holds a thing and a cue.
    r"|[-‐‑](?![a-z]+(?:ed|ing|ent|like|free|specific)\b)\w+"
    rf"|,? {_SERIES}(?<!group)[ -](?:\d{{1,2}}[A-Za-z]{{0,2}}|{_ROMAN}|[A-Z]\d?){_ENDS}(?! [a-z]+(?:es|is|ia|ers?)\b)"
    rf"| {_GREEK}\d?\b(?![ -](?:cell|block))"
    r"| (?:mellitus|insipidus|nervosa|pectoris|vulgaris|gravis|imperfecta|pigmentosa)\b"
)
_REST_OF_SYMBOL = re.compile(r"[^\W_]+$")
# No modifier is longer than this.
_REACH = 40


def whole_name(text: str, span: Span, earliest: int = 0) -> Span:
    """For "diabetes" in "type 2 diabetes", or "ADORA2" in "ADORA2A". It starts no sooner than `earliest`."""
    text, (start, end) = with_signs(text), span
    if text[start : start + 1].isalnum() and (
        rest := _REST_OF_SYMBOL.search(text, max(earliest, start - _REACH), start)
    ):
        start = rest.start()
    while before := _BEFORE.search(text, max(earliest, start - _REACH), start):
        start = before.start()
    while after := _AFTER.match(text, end) or (_NUMBERED.search(text, start, end) and _NUMBER.match(text, end)):
        end = after.end()
    return start, end
