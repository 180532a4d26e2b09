"""Taking headings and the copyright line out of an abstract, so that every format gives the same sentences."""

import re
from typing import NamedTuple

ABSTRACT = "Abstract"

_HEADING_WORDS = """
    abstract aims? analysis approach backgrounds? cases? conclusions? context criteria data design diagnosis discussion
    evidence exposures? findings funding goals? hypothesis implications importance interpretation interventions?
    introduction limitations materials? measurements? measures? methodology methods? objectives? observations
    outcomes? participants patients population presentation procedures? purposes? rationale registration relevance
    report results? selection settings? significance sources studies study subjects summary synthesis unlabelled
"""
_WORD = f"(?:{'|'.join(_HEADING_WORDS.split())})"
_JOINER = r"(?:and|of|main|key|principal|clinical|trial|primary|secondary|research|experimental|recent|the|level)"
_CAPITALS = re.compile(r"(?<!\S)[A-Z][A-Z ,/&()'-]{2,70}$")
_HAS_WORD = re.compile(rf"\b{_WORD}\b", re.IGNORECASE)
_IN_SMALL_LETTERS = re.compile(
    rf"(?:^|(?<=[.?!)]\s)|(?<=\n))(?=[A-Z])(?i:(?:(?:{_WORD}|{_JOINER})[ ,/&]{{1,3}}){{0,5}}{_WORD}(?:\(s\))?)$"
)
_COLON = re.compile(r":\s")
_LONGEST_HEADING = 80
_NOTICE = re.compile(
    r"(?:(?<=[.?!)])|(?<=[.?!)]\s))"
    r"(?:(?:Crown )?Copyright:? ?(?:©|\([cC]\)|\d{4})|\(?©|This article is protected by copyright).{0,400}$"
)


class TextPart(NamedTuple):
    section: str
    text: str
    is_sentence: bool = False
    in_body: bool = False


def squeeze(text: str) -> str:
    return " ".join(text.split())


def sections(text: str, section: str = ABSTRACT) -> list[TextPart]:
    """Divides the text at headings such as "METHODS:" and "Results:"."""
    parts: list[TextPart] = []
    start = 0
    for colon in _COLON.finditer(text):
        if heading := _heading(text, start, colon.start(), structured=bool(parts)):
            parts.append(TextPart(section, text[start : colon.start() - len(heading)].strip()))
            section, start = section_name(heading), colon.end()
    return [part for part in (*parts, TextPart(section, text[start:].strip())) if part.text]


def section_name(label: str) -> str:
    return ABSTRACT if label.upper() in ("", "UNLABELLED") else squeeze(label).rstrip(":").capitalize()


def _heading(text: str, start: int, colon: int, *, structured: bool) -> str:
    start = max(start, colon - _LONGEST_HEADING)
    last = text[start:colon].rpartition(" ")[2]
    if not last.isupper() and not _HAS_WORD.search(last):
        return ""
    if found := _CAPITALS.search(text, start, colon):
        opens = found.start() == 0 or text[found.start() - 2 : found.start()].startswith(tuple(".?!)"))
        known = _HAS_WORD.search(found[0])
        # "COPD: a review" has no heading, and nor has "(95% CI: 1 to 2)".
        if opens and (known or (len(found[0]) > 7 and (structured or " " in found[0]))):
            return found[0]
        # The section before it lacks its full stop, and may end in an acronym.
        return found[0][known.start() :] if known and structured else ""
    return found[0] if (found := _IN_SMALL_LETTERS.search(text, start, colon)) else ""


def split_copyright(text: str) -> tuple[str, str]:
    """The abstract, and the copyright line that Scopus and Embase append to it."""
    found = _NOTICE.search(text, max(0, len(text) - 420)) if "©" in text or "opyright" in text else None
    return (text[: found.start()].rstrip(), found[0]) if found else (text, "")
