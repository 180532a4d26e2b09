"""What changed between two texts, for templates/schema/differences.html."""

import re
from difflib import SequenceMatcher

CONTEXT_LINES = 2
# Comparing is quadratic at worst, so a longer passage is shown as replaced whole.
MAX_WORDS = 2_000

# A stretch of text, and whether it is the "same", "removed", "added", or a "gap" of unchanged lines.
DiffSegment = tuple[str, str]


def text_diff(old: str, new: str) -> list[DiffSegment]:
    """The changed lines with their context, or an empty list if the texts are the same."""
    before, after = ([f"{line}\n" for line in text.rstrip().splitlines()] for text in (old, new))
    segments: list[DiffSegment] = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT_LINES):
        if segments:
            segments.append(("", "gap"))
        for tag, left, right, start, end in group:
            was, now = "".join(before[left:right]), "".join(after[start:end])
            segments += _by_word(was, now) if tag == "replace" else _segments(was, now)
    return segments


def _by_word(was: str, now: str) -> list[DiffSegment]:
    before, after = (re.findall(r"\w+|\W", text) for text in (was, now))
    if max(len(before), len(after)) > MAX_WORDS or (matcher := SequenceMatcher(None, before, after)).ratio() < 0.6:
        return _segments(was, now)
    changes = matcher.get_opcodes()
    return [segment for _, a, b, c, d in changes for segment in _segments("".join(before[a:b]), "".join(after[c:d]))]


def _segments(was: str, now: str) -> list[DiffSegment]:
    return [(now, "same")] if was == now else [segment for segment in ((was, "removed"), (now, "added")) if segment[0]]
