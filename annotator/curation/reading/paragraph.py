"""The text around a sentence, for the editor. It holds nobody's work."""

from typing import NamedTuple

from annotator.corpus.models import Sentence
from annotator.corpus.texts import DocumentText

NEIGHBOURS = 2
# Characters on each side. A text file with no blank line is one paragraph, however long.
REACH = 5000


class Surroundings(NamedTuple):
    section: str
    earlier: list[str]
    # The rest of the sentence's own paragraph.
    before: str
    after: str
    later: list[str]


def surroundings(sentence: Sentence, document: DocumentText) -> Surroundings:
    unit = document.unit_of(sentence.pk)
    if unit is None or (not document.whole and (sentence.before or sentence.after)):
        # Its true neighbours, which the document's other stored sentences may not be.
        return Surroundings(sentence.section, [], f"{sentence.before} ", f" {sentence.after}", [])
    first, last = unit.start - REACH, unit.end + REACH

    def excerpt(start: int, end: int) -> str:
        return "… " * (start < first) + document.text[max(start, first) : min(end, last)] + " …" * (end > last)

    near = [each for each in document.passages if each.end > first and each.start < last]
    earlier = [excerpt(each.start, each.end) for each in near if each.end <= unit.start]
    later = [excerpt(each.start, each.end) for each in near if each.start >= unit.end]
    own = [each for each in near if each.end > unit.start and each.start < unit.end]
    before, after = (excerpt(own[0].start, unit.start), excerpt(unit.end, own[-1].end)) if own else ("", "")
    return Surroundings(unit.section, earlier[-NEIGHBOURS:], before, after, later[:NEIGHBOURS])
