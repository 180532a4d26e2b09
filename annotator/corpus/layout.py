"""How a stored text is divided. It knows no database, so that an import can work it out before it stores anything."""

from collections.abc import Iterator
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
        """In reading order. A title with its abstract has the abstract's section."""
        exact, at = set(self.exact), 0
        for start, end in sorted([*self.sentences, *exact]):
            while at + 1 < len(self.passages) and self.passages[at + 1].start < end:
                at += 1
            words = text[start:end]
            yield PlacedUnit(
                start, end, self.passages[at].section, words if (start, end) in exact else unwrapped(words)
            )

    def dumps(self) -> str:
        return msgspec.json.encode(self).decode()


load_layout = msgspec.json.Decoder(Layout).decode
