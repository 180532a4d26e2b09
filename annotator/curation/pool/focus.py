"""The focus terms that a sentence names, for the filters that ask for one."""

from collections.abc import Iterable
from functools import lru_cache

from annotator.corpus.splits import seeded_random
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Mention
from ml.text.vocabulary import Matcher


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
