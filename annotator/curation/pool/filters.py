"""The filters that decide which of a document's sentences are in the pool, for an import and for any later change."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations

import msgspec

from annotator.corpus.models import DefaultFilters
from annotator.corpus.splits import seeded_random
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Mention
from ml.schema import Schema
from ml.text.vocabulary import Matcher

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
        self, schema: Schema, text: str, mentions: Sequence[Mention], *, found: bool, has_vocabulary: bool
    ) -> str | None:
        """`found` says that the mentions are the vocabulary's, and not a file's."""
        # With no vocabulary nothing has looked for mentions yet. Curators and models will find them.
        if not self.distinct and (self.keep_all or not schema.labels or (found and not has_vocabulary)):
            return None
        if len(mentions) < 2:
            return "fewer than two mentions"
        if (found or self.distinct) and len({each.concept or each.surface(text).casefold() for each in mentions}) < 2:
            return "its mentions all name one thing"
        if schema.labels and not any(schema.allows_pair(*pair) for pair in combinations(mentions, 2)):
            return "no label can join any two of its mentions"
        return None


def default_filters(project: Project) -> PoolFilters:
    stored = DefaultFilters.objects.filter(project=project).values_list("filters", flat=True).first()
    return msgspec.convert(stored or {}, PoolFilters)


def focus_concepts(project: Project) -> frozenset[str]:
    concepts = frozenset(project.terms.filter(focus=True).values_list("concept", flat=True))
    if not concepts:
        raise InputError("The project has no focus terms. First import a vocabulary with the option --focus.")
    return concepts


class FocusTerms:
    def __init__(self, project: Project, matcher: Matcher) -> None:
        self._project = project
        self._focus = focus_concepts(project)
        self._concepts_named_by = lru_cache(1 << 14)(
            lambda words: [match.entry.concept for match in matcher.matches(words)]
        )

    def concepts_in(self, text: str, mentions: Iterable[Mention]) -> frozenset[str]:
        # A file's own mentions may have no concept, or one from another vocabulary.
        named = (
            [each.concept] if each.concept in self._focus else self._concepts_named_by(each.surface(text))
            for each in mentions
        )
        return self._focus.intersection(concept for concepts in named for concept in concepts)

    def draw(self, document: str, text: str) -> float:
        """A sample takes the sentences with the lowest draws."""
        return seeded_random(self._project, "sample", f"{document}\n{text}")
