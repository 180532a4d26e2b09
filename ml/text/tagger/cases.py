"""What a tagger learns from and is scored on."""

import msgspec

from ml.markup import Example, Markup, Mention


class Case(msgspec.Struct, frozen=True, gc=False):
    """A sentence with the vocabulary's mentions, and the curators'."""

    text: str
    matches: tuple[Mention, ...]
    gold: tuple[Mention, ...]
    document: str = ""
    id: int = 0

    @property
    def given(self) -> Example:
        """With the vocabulary's mentions, as a tagger gets it."""
        return Example(self.text, Markup(self.matches), self.id, self.document)

    @property
    def curated(self) -> Example:
        """With the curators' mentions."""
        return Example(self.text, Markup(self.gold), self.id, self.document)
