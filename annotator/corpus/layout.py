"""How a stored text is divided. It knows no database, so that an import can work it out before it stores anything."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import msgspec

from ml.markup import Mention, Span
from ml.text.passages import Passage, unwrapped


class PlacedUnit(NamedTuple):
    start: int
    end: int
    section: str
    # As `Sentence.text` has it.
    text: str


def section_of(passages: Sequence[Passage], span: Span) -> str:
    """Only an abstract, with its title or its headings, spans several sections."""
    first, last = (max(bisect_left(passages, at, key=attrgetter("start")) - 1, 0) for at in (span[0] + 1, span[1]))
    section = passages[last].section
    return section if last - first < 2 or passages[first].section == section else "Abstract"


class Layout(msgspec.Struct, omit_defaults=True, gc=False):
    """All that `DocumentPart.layout_json` holds."""

    passages: list[Passage] = []
    # The sentences that were split out of running text. Their wrapped lines are joined.
    sentences: list[Span] = []
    # The units that keep their text exactly: a file's own sentences, and a document project's abstracts and sections.
    exact: list[Span] = []
    # By the start of a unit that the filters left out, the mentions that its file gave it.
    mentions: dict[int, tuple[Mention, ...]] = {}

    def units(self, text: str) -> Iterator[PlacedUnit]:
        """In reading order."""
        exact = set(self.exact)
        for span in sorted({*self.sentences, *exact}):
            words = text[span[0] : span[1]]
            yield PlacedUnit(*span, section_of(self.passages, span), words if span in exact else unwrapped(words))

    def dumps(self) -> str:
        return msgspec.json.encode(self).decode()


load_layout = msgspec.json.Decoder(Layout).decode
