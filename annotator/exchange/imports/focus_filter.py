"""The corpus recipe of Ozyurt et al. 2021: sentences with a focus term, and at most so many for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from annotator.corpus.models import Sentence
from annotator.corpus.splits import seeded_random
from annotator.curation.starting_mentions import load_starting_mentions
from annotator.exchange.formats.document_names import unnumbered
from annotator.exchange.formats.records import Record
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Mention
from ml.text.vocabulary import Matcher

# A sentence counts for each of its focus terms, so some of a term's first choices find another term full.
_CHOICES_A_PLACE = 8


def focus_concepts(project: Project) -> frozenset[str]:
    concepts = frozenset(project.terms.filter(focus=True).values_list("concept", flat=True))
    if not concepts:
        raise InputError("The project has no focus terms. First import a vocabulary with the option --focus.")
    return concepts


class ReservoirSample:
    """For each concept, the sentences with the lowest draws: a fair sample of a stream, in bounded memory."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._lists: defaultdict[str, dict[float, frozenset[str]]] = defaultdict(dict)

    def add(self, drawn: float, concepts: frozenset[str]) -> None:
        for concept in concepts:
            listed = self._lists[concept]
            listed[drawn] = concepts
            if len(listed) > 2 * self._length:
                self._lists[concept] = self._best(listed)

    def all(self) -> dict[float, frozenset[str]]:
        return {drawn: concepts for each in self._lists.values() for drawn, concepts in self._best(each).items()}

    def _best(self, listed: dict[float, frozenset[str]]) -> dict[float, frozenset[str]]:
        return {drawn: listed[drawn] for drawn in sorted(listed)[: self._length]}


class FocusFilter:
    def __init__(self, project: Project, matcher: Matcher, most: int | None) -> None:
        self._project = project
        self._most = most or 0
        self.focus = focus_concepts(project)
        self._named = lru_cache(1 << 14)(lambda words: [match.entry.concept for match in matcher.matches(words)])
        self._shortlist = ReservoirSample(self._most * _CHOICES_A_PLACE)
        self.chosen: set[float] | None = None

    def refusal(self, record: Record) -> str | None:
        if not self._concepts(record.text, record.mentions or ()):
            return "no focus term"
        if self.chosen is not None and self._draw(record.document, record.text) not in self.chosen:
            return "not in the sample for its focus terms"
        return None

    def consider(self, records: Iterable[Record]) -> None:
        """One file's sentences. If reading them fails, none of them takes a place."""
        own = ReservoirSample(self._most * _CHOICES_A_PLACE)
        for record in records:
            if not record.works:
                own.add(self._draw(record.document, record.text), self._concepts(record.text, record.mentions or ()))
        for drawn, concepts in own.all().items():
            self._shortlist.add(drawn, concepts)

    def choose(self) -> None:
        """What the project has already counts towards each term's number, so that a repeat adds nothing."""
        candidates, taken = self._shortlist.all(), Counter[str]()
        self.chosen = set()
        stored = Sentence.objects.of(self._project).values_list("document__name", "text", "start_json")
        for document, text, start in stored.iterator():
            if concepts := self._concepts(text, load_starting_mentions(start).given):
                taken.update(concepts)
                self.chosen.add(self._draw(document, text))
        for drawn in sorted(candidates.keys() - self.chosen):
            if all(taken[concept] < self._most for concept in candidates[drawn]):
                taken.update(candidates[drawn])
                self.chosen.add(drawn)

    def _draw(self, document: str, text: str) -> float:
        # A sentence is drawn before its document is told from others of the same name.
        return seeded_random(self._project, "sample", f"{unnumbered(document)}\n{text}")

    def _concepts(self, text: str, mentions: Iterable[Mention]) -> frozenset[str]:
        # A file's own mentions may have no concept, or one from another vocabulary.
        named = ([each.concept] if each.concept in self.focus else self._named(each.surface(text)) for each in mentions)
        return self.focus.intersection(concept for concepts in named for concept in concepts)
