"""Telling a minus sign, as in "CD4- T cells" or "Cl-", from the hyphens that are written with the same character."""

import re

MINUS = "⁻"

_DASH = "[-‐‑‒–−﹣－]"
# A dash that no word follows, one between two markers ("CD4-CD8-"), or a true minus sign before a capital.
_CANDIDATE = re.compile(
    rf"{_DASH}(?:(?!\w|{_DASH})|(?<=\d.)(?=[A-Z]\w*(?:\+|{_DASH}(?:\W|$|[A-Z]+\d)))|(?<=\d−)(?=[A-Z]))"
)
_WORD_BEFORE = re.compile(r"[^\W_]+$")
_PREFIX = re.compile("Age|Co|Ex|In|Low|Mid|Non|One|Pre|Pro|Re|Sex|Sub|Two|Up")
# "IL-6- and TNF-induced", a suspended hyphen, and "IL- 6" or "TNF- α", where a line broke.
_UNFINISHED = re.compile(
    rf"(?:, \S+{_DASH})*,? (?:and|or|and/or|to|but not) \S+{_DASH}[a-z]{{3}}"
    r"|\s+(?:\d|[α-ω]|(?:alpha|beta|gamma|induced|mediated|positive|negative|dependent)\b)"
)


def with_signs(text: str) -> str:
    """The text, at the same length, with each minus sign as `MINUS` and each plus sign as "+"."""
    # Most sentences have no dash, and the matcher asks this of every one.
    if text.isascii() and "-" not in text:
        return text
    return _CANDIDATE.sub(_sign_or_hyphen, text).replace("⁺", "+")


def _sign_or_hyphen(dash: re.Match[str]) -> str:
    text, start, end = dash.string, *dash.span()
    # "CD4(-)", "p53-/-" and "p53+/-".
    if text[start - 1 : end + 1] in (f"({dash[0]})", f"[{dash[0]}]") or text.endswith(("+/", f"{dash[0]}/"), 0, start):
        return MINUS
    if not (before := _WORD_BEFORE.search(text, max(start - 20, 0), start)):
        return dash[0]
    if end == len(text) or text.startswith(("/+", f"/{dash[0]}"), end):
        return MINUS
    certain = dash[0] == "−"
    return MINUS if (certain or _is_symbol(before[0])) and not _UNFINISHED.match(text, end) else dash[0]


def _is_symbol(word: str) -> bool:
    """As "CD4", "ER" and "Lin" are. "T- cells" and "2- to 3 days" are typing errors."""
    if len(word) < 2 or (word.islower() and word.isalpha()) or word.isdecimal() or _PREFIX.fullmatch(word):
        return False
    return len(word) <= 3 or not (word.isalpha() and word.istitle())
