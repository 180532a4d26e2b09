"""The filters that decide which of a document's sentences are in the pool, for an import and for any later change."""

from collections.abc import Sequence
from itertools import combinations

import msgspec

from ml.errors import InputError
from ml.markup import Mention
from ml.schema import Schema
from ml.validation import max_characters, within_limits

MAX_PER_FOCUS = 1_000_000


class PoolFilters(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """With none set, a sentence needs two mentions that a label can join. The last three follow Ozyurt et al. 2021."""

    keep_all: bool = False
    distinct: bool = False
    focus: bool = False
    per_focus: int | None = None

    def __post_init__(self) -> None:
        if self.per_focus is not None and not 0 < self.per_focus <= MAX_PER_FOCUS:
            raise InputError(f"The number of sentences for each focus term is from 1 to {MAX_PER_FOCUS:,}.")
        if self.keep_all and self.distinct:
            raise InputError("Keep all sentences, or only those that name two distinct things, but not both.")

    @property
    def needs_focus(self) -> bool:
        return bool(self.focus or self.per_focus)

    def why_no_pair(
        self, schema: Schema, text: str, mentions: Sequence[Mention], *, exempt: bool, found: bool, has_vocabulary: bool
    ) -> str | None:
        """`exempt` is as in `Sentence`. `found` says that the mentions are the vocabulary's, and not a file's."""
        # With no vocabulary nothing has looked for mentions yet. Curators and models will find them.
        if not self.distinct and (exempt or self.keep_all or not schema.labels or (found and not has_vocabulary)):
            return None
        if len(mentions) < 2:
            return "fewer than two mentions"
        if (found or self.distinct) and len({each.concept or each.surface(text).casefold() for each in mentions}) < 2:
            return "its mentions all name one thing"
        entities = schema.entities(mentions) if schema.whole_documents else mentions
        if schema.labels and not any(schema.allows_pair(*pair) for pair in combinations(entities, 2)):
            return "no label can join any two of its mentions"
        return None


def is_too_big(text: str, mentions: Sequence[Mention], schema: Schema) -> bool:
    """No filter lets such a unit in. It stays in its document's text."""
    return len(text) > max_characters(schema) or not within_limits(mentions, schema)
