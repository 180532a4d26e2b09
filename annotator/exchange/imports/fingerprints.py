"""Whether two texts are one document, judged by their sentences."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from annotator.exchange.formats.document_names import letters_of, titles_differ

# Tools split sentences in different ways, so every text is cut again at each full stop.
_STOP = re.compile(r"[.!?]\s")
# The share of the shorter text. Different papers share headings and copyright lines, and a paper may be corrected.
_MIN_OVERLAP = 2 / 3
_MIN_OVERLAP_IF_DETAILS_DIFFER = 0.9
_MIN_SENTENCE_LETTERS = 20


@lru_cache(maxsize=1 << 13)
def _pieces(text: str) -> Mapping[int, int]:
    """Cached, since a stored sentence also comes as its neighbours' context, and again in a repeated file."""
    return {hash(piece): len(piece) for piece in map(letters_of, _STOP.split(text)) if piece}


@dataclass(slots=True)
class Fingerprint:
    title: str = ""
    year: int | None = None
    # The length of each piece of the text, by its hash. The title is not among them.
    pieces: dict[int, int] = field(default_factory=dict)

    def add(self, sentence: str) -> None:
        if sentence and sentence != self.title:
            self.pieces.update(_pieces(sentence))

    def merge(self, other: "Fingerprint") -> None:
        self.title, self.year = self.title or other.title, self.year or other.year
        self.pieces |= other.pieces

    def hashes(self) -> set[int]:
        """Fingerprints with no hash in common are never one document."""
        return {*self.pieces, *_pieces(self.title)}

    def has_title_of(self, other: "Fingerprint") -> bool:
        return bool(self.title and other.title) and not self.conflicts(other)

    def overlap(self, other: "Fingerprint") -> float:
        """The share of the shorter text that is in the other, or 0 if that is too little for one document."""
        if not (shared := sum(self._shared(other))):
            return 0
        share = shared / min(sum(self.pieces.values()), sum(other.pieces.values()))
        return share if share >= (_MIN_OVERLAP_IF_DETAILS_DIFFER if self.conflicts(other) else _MIN_OVERLAP) else 0

    def shares_a_sentence(self, other: "Fingerprint") -> bool:
        """The other fingerprint's title counts as a sentence."""
        titled = [length for piece, length in _pieces(other.title).items() if piece in self.pieces]
        return max([0, *titled, *self._shared(other)]) >= _MIN_SENTENCE_LETTERS

    def _shared(self, other: "Fingerprint") -> list[int]:
        return [self.pieces[piece] for piece in self.pieces.keys() & other.pieces.keys()]

    def conflicts(self, other: "Fingerprint") -> bool:
        return bool(self.year and other.year and self.year != other.year) or titles_differ(self.title, other.title)
