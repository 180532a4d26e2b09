"""--focus and --per-focus (Ozyurt et al. 2021): sentences with a focus term, and at most so many for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from annotator.corpus.models import Sentence
from annotator.curation.pool.focus import FocusTerms
from annotator.curation.starting_mentions import load_starting_mentions
from annotator.exchange.formats.document_names import unnumbered
from annotator.exchange.formats.records import Record
from annotator.projects.models import Project
from ml.text.vocabulary import Matcher

# A sentence counts for each of its focus terms, so a candidate may be refused because another term is full.
_CANDIDATES_PER_SENTENCE = 8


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
    def __init__(self, project: Project, matcher: Matcher, per_focus: int | None) -> None:
        self._project = project
        self._per_focus = per_focus or 0
        self._terms = FocusTerms(project, matcher)
        self._concepts = self._terms.concepts_in
        self._candidates = ReservoirSample(self._per_focus * _CANDIDATES_PER_SENTENCE)
        self.chosen: set[float] | None = None

    def why_left_out(self, record: Record) -> str | None:
        if not self._concepts(record.text, record.mentions or ()):
            return "no focus term"
        if self.chosen is not None and self._draw(record.document, record.text) not in self.chosen:
            return "not in the sample for its focus terms"
        return None

    def consider(self, records: Iterable[Record]) -> None:
        """Adds one file's sentences to the candidates, or none of them if reading the file fails."""
        own = ReservoirSample(self._per_focus * _CANDIDATES_PER_SENTENCE)
        for record in records:
            if not record.annotations:
                own.add(self._draw(record.document, record.text), self._concepts(record.text, record.mentions or ()))
        for drawn, concepts in own.all().items():
            self._candidates.add(drawn, concepts)

    def choose(self) -> None:
        """Draws the sample.

        Sentences that the project has already count towards each term's limit, so a repeat adds nothing.
        """
        candidates, taken = self._candidates.all(), Counter[str]()
        self.chosen = set()
        stored = Sentence.objects.of(self._project).values_list("document__name", "text", "start_json")
        for document, text, start in stored.iterator():
            if concepts := self._concepts(text, load_starting_mentions(start).given):
                taken.update(concepts)
                self.chosen.add(self._draw(document, text))
        for drawn in sorted(candidates.keys() - self.chosen):
            if all(taken[concept] < self._per_focus for concept in candidates[drawn]):
                taken.update(candidates[drawn])
                self.chosen.add(drawn)

    def _draw(self, document: str, text: str) -> float:
        # Documents of one name are not told apart yet, so the draw must not depend on a name's number.
        return self._terms.draw(unnumbered(document), text)
