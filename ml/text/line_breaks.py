"""Where layout alone ends a sentence: blank lines, headings, list items and one sentence a line."""

import re
from itertools import pairwise
from statistics import median

_LINE = re.compile(r"([^\r\n\f\v\x85\u2028\u2029]*)(?:\r\n|.|$)", re.DOTALL)
_FINISHED = re.compile(r"[.!?][\"'”’)\]]*$")
_DANGLING = re.compile(r"[,(\[=<>±/‐-]$|\b(?:an?|and|as|at|between|by|for|from|in|of|on|or|than|the|to|with)$")
_BULLET = re.compile(r"[•·▪◦*]\s|-\s+[^\W\d]")
# Not "pSS" or "p53", which keep their small letter at the start of a sentence.
_PLAIN_WORD = re.compile(r"[(\[\"“]?[a-zà-ÿ]+(?!\w|-[A-Z\d])")
_USUAL_WIDTHS = range(60, 101)

# With a capital, these words all but prove that a sentence starts.
SENTENCE_STARTERS = frozenset(
    re.findall(
        r"\w+",
        """additionally after all also although among both but during finally furthermore here however if in it its
        moreover most our patients results since such the their there therefore these they this those thus to together
        using we when whereas while""",
    )
)


def block_starts(text: str) -> list[int]:
    """The offsets that no sentence runs across, from 0 upwards."""
    matches = list(_LINE.finditer(text))
    lines = [match[1].strip() for match in matches]
    width = _wrap_width(lines)
    breaks = zip(matches[1:], pairwise(lines), strict=True)
    return [0, *(match.start() for match, (line, below) in breaks if below and _ends_block(line, below, width))]


def _wrap_width(lines: list[str]) -> float | None:
    """The usual length of a hard-wrapped line, or None if the text is not wrapped."""
    wrapped = [len(line) for line, below in pairwise(lines) if _PLAIN_WORD.match(below) and _unfinished(line)]
    if wrapped:
        return median(wrapped)
    # Two lines have one break, which may fall before a name by chance.
    filled = [line for line in lines if line]
    if len(filled) == 2 and _unfinished(filled[0]) and (longest := max(map(len, filled))) in _USUAL_WIDTHS:
        return longest
    return None


def _unfinished(line: str) -> bool:
    return bool(line) and not _FINISHED.search(line[-10:])


def _ends_block(line: str, below: str, width: float | None) -> bool:
    if not line or _BULLET.match(below):
        return True
    if _PLAIN_WORD.match(below) or _DANGLING.search(line[-10:]):
        return False
    word = below.split(maxsplit=1)[0]
    if line.endswith(".") and not word[0].isalpha():
        return False  # "Fig.\n2": the abbreviations decide.
    # After "METHODS:" a capital is expected, wrapped or not.
    if word.istitle() and word.rstrip(",").lower() in SENTENCE_STARTERS and not line.endswith(":"):
        return True
    return width is None or not _is_full(line, word, width)


def _is_full(line: str, next_word: str, width: float) -> bool:
    """Whether wrapping explains the break. The margins allow for proportional type."""
    return len(line) + 1 + len(next_word) >= 0.85 * width and len(line) <= 1.3 * width
