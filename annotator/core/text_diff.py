"""What changed between two texts, for templates/schema/differences.html."""

import re
from difflib import SequenceMatcher

CONTEXT_LINES = 2
# Comparing is quadratic at worst, so a longer passage is shown as replaced whole.
MAX_WORDS = 2_000

# A stretch of text, and whether it is the "same", "removed", "added", or a "gap" of unchanged lines.
DiffSegment = tuple[str, str]


def text_diff(old: str, new: str) -> list[DiffSegment]:
    """Empty if there are none."""
    before, after = ([f"{line}\n" for line in text.rstrip().splitlines()] for text in (old, new))
    runs: list[DiffSegment] = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT_LINES):
        if runs:
            runs.append(("", "gap"))
        for tag, left, right, start, end in group:
            was, now = "".join(before[left:right]), "".join(after[start:end])
            runs += _by_word(was, now) if tag == "replace" else _runs(was, now)
    return runs


def _by_word(was: str, now: str) -> list[DiffSegment]:
    before, after = (re.findall(r"\w+|\W", text) for text in (was, now))
    if max(len(before), len(after)) > MAX_WORDS or (matcher := SequenceMatcher(None, before, after)).ratio() < 0.6:
        return _runs(was, now)
    changes = matcher.get_opcodes()
    return [run for _, a, b, c, d in changes for run in _runs("".join(before[a:b]), "".join(after[c:d]))]


def _runs(was: str, now: str) -> list[DiffSegment]:
    return [(now, "same")] if was == now else [run for run in ((was, "removed"), (now, "added")) if run[0]]
