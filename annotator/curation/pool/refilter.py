"""The job that brings sentences into the pool and takes them out, once the vocabulary or a filter has changed.

It runs on the project's import queue, so no import is under way. It never touches a sentence that somebody has opened.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import msgspec

from annotator.core.chunks import chunks, ids_of
from annotator.corpus.models import FILTERED_OUT, DocumentPart, Sentence, State
from annotator.corpus.vocabulary import has_listed_terms, matcher_of
from annotator.curation.pool.filters import PoolFilters, is_too_big
from annotator.curation.pool.focus import FocusTerms
from annotator.curation.pool.left_out import LeftOut, add_rows, left_out_of
from annotator.curation.queue.reranking import request_first_ranking, request_ranking
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import load_starting_mentions, unopened, with_matches
from annotator.curation.suggestions.store import source_names
from annotator.jobs.context import JobContext
from ml.markup import Markup, Mention
from ml.text.vocabulary import Matcher, TermMatch, term_key
from ml.validation import validated_markup

_DOCUMENTS_AT_ONCE = 100


class _Row(NamedTuple):
    id: int
    source_id: int
    document_id: int
    document: str
    text: str
    state: str
    start_json: str
    file_mentions: str
    exempt: bool


class _Candidate(NamedTuple):
    """A sentence that passes its filters, if its focus terms have room for it."""

    # Those in the pool come first, so that a sample changes no more than it must.
    order: tuple[bool, float]
    concepts: frozenset[str]
    limit: int
    sentence: _Row | LeftOut


def apply_filters(run: JobContext) -> int:
    """The job for a lead's new filters."""
    with run.writing():
        run.project.imports.update(filters=run.job.arguments["filters"])
    return refilter(run, matcher_of(run.project))


def refilter(run: JobContext, matcher: Matcher, marked: Collection[int] = ()) -> int:
    """Returns how many sentences came in, went out, or are among those just `marked`. Safe to repeat."""
    pool = _Refiltering(run, matcher)
    ids = ids_of(run.project.documents.filter(source__published=True))
    for number, chunk in enumerate(chunks(ids, _DOCUMENTS_AT_ONCE)):
        run.progress(f"Filtering the {run.project.noun}s", number * _DOCUMENTS_AT_ONCE, len(ids))
        pool.store(list(pool.decisions(chunk)))
    pool.store(list(pool.sample()))
    if changed := pool.changed.union(marked):
        # New pairs need suggestions, and a sentence's place in the queue depends on its pairs.
        (request_ranking if source_names(run.project) else request_first_ranking)(run.project)
    return len(changed)


class _Refiltering:
    def __init__(self, run: JobContext, matcher: Matcher) -> None:
        self.changed: set[int] = set()
        self._run, self._matcher, project = run, matcher, run.project
        project.refresh_from_db()
        self._schema = project.schema
        self._has_vocabulary = has_listed_terms(project)
        # A project that began with no vocabulary must not lose its pool to the first term that its lead accepts.
        self._has_term_list = project.term_lists.filter(imported=None).exists()
        has_focus = project.terms.filter(focus=True).exists()
        self._focus = FocusTerms(project, matcher) if has_focus else None
        imports = project.imports.filter(published=True).only("filters", "last_term")
        self._last_term = {each.pk: each.last_term for each in imports}
        filters = {each.pk: msgspec.convert(each.filters, PoolFilters) for each in imports}
        # While the project has no focus terms, an import that needs them stays as it is.
        self._filters = {pk: each for pk, each in filters.items() if has_focus or not each.needs_focus}
        self._is_sampled = any(each.per_focus for each in self._filters.values())
        self._taken = Counter[str]()
        self._candidates: list[_Candidate] = []
        self._key_of = cache(term_key)

    def decisions(self, documents: list[int]) -> Iterator[tuple[_Row | LeftOut, bool]]:
        """Whether each sentence is to be in the pool. Those that wait for the sample are left to `sample`."""
        stored = Sentence.objects.filter(document__in=documents, source__published=True).order_by("pk")
        rows = [
            _Row(*each) for each in stored.values_list("pk", "source", "document", "document__name", *_Row._fields[4:])
        ]
        free = {pk for chunk in chunks(row.id for row in rows) for pk in ids_of(unopened(chunk))}
        texts = defaultdict(set)
        for row in rows:
            texts[row.document_id].add(row.text)
            start = load_starting_mentions(row.start_json)
            if row.id in free and row.source_id in self._filters:
                # A tagger's or a source's mentions may give it a pair that the vocabulary's do not.
                has_pair = any(self._row_has_pair(row, each) for each in {start.given, start.mentions})
                yield from self._decided(row, row.document, row.text, start.given, has_pair)
            elif self._is_sampled and self._focus and row.state != FILTERED_OUT:
                self._taken.update(self._focus.concepts_in(row.text, start.given))
        parts = DocumentPart.objects.filter(document__in=documents, source__in=self._filters)
        for part in parts.select_related("document").order_by("pk"):
            add_matches = partial(self._with_later_terms, self._last_term[part.source_id])
            for each in left_out_of(part, texts[part.document_id], self._matcher, add_matches):
                if self._has_pair(each):
                    yield from self._decided(each, part.document.name, each.unit.text, each.mentions, has_pair=True)

    def _row_has_pair(self, row: _Row, mentions: Sequence[Mention]) -> bool:
        has_vocabulary = self._has_vocabulary if row.state == FILTERED_OUT else self._has_term_list
        return not self._filters[row.source_id].why_no_pair(
            self._schema,
            row.text,
            mentions,
            exempt=row.exempt,
            found=not row.file_mentions,
            has_vocabulary=has_vocabulary,
        )

    def _has_pair(self, sentence: LeftOut) -> bool:
        text, mentions, found = sentence.unit.text, sentence.mentions, sentence.from_file is None
        why = self._filters[sentence.source_id].why_no_pair(
            self._schema, text, mentions, exempt=False, found=found, has_vocabulary=self._has_vocabulary
        )
        return not (why or is_too_big(text, mentions, self._schema))

    def _with_later_terms(
        self, last_term: int, given: tuple[Mention, ...], matches: Sequence[TermMatch]
    ) -> tuple[Mention, ...]:
        """As in the pool, a file's own mentions gain only the terms that were added since its import."""
        later = [each for each in matches if self._term_ids.get(self._key_of(each.entry.text), 0) > last_term]
        return with_matches(given, later, self._schema, fixed={each.id for each in given})

    @cached_property
    def _term_ids(self) -> dict[str, int]:
        return dict(self._run.project.terms.filter(source__imported=None).values_list("key", "pk"))

    def _decided(
        self, sentence: _Row | LeftOut, document: str, text: str, mentions: Sequence[Mention], has_pair: bool
    ) -> Iterator[tuple[_Row | LeftOut, bool]]:
        filters = self._filters[sentence.source_id]
        if not (has_pair and self._focus and (filters.needs_focus or self._is_sampled)):
            yield sentence, has_pair
            return
        concepts = self._focus.concepts_in(text, mentions)
        if concepts and filters.per_focus:
            is_in = isinstance(sentence, _Row) and sentence.state == State.OPEN
            order = not is_in, self._focus.draw(document, text)
            self._candidates.append(_Candidate(order, concepts, filters.per_focus, sentence))
        else:
            self._taken.update(concepts)
            yield sentence, bool(concepts) or not filters.needs_focus

    def sample(self) -> Iterator[tuple[_Row | LeftOut, bool]]:
        for each in sorted(self._candidates, key=lambda each: (each.order[0], each.limit, each.order[1])):
            if has_room := all(self._taken[concept] < each.limit for concept in each.concepts):
                self._taken.update(each.concepts)
            yield each.sentence, has_room

    def store(self, decisions: Sequence[tuple[_Row | LeftOut, bool]]) -> None:
        rows = [(each, is_wanted) for each, is_wanted in decisions if isinstance(each, _Row)]
        for state, wanted in ((State.OPEN.value, True), (FILTERED_OUT, False)):
            for chunk in chunks(row.id for row, is_wanted in rows if is_wanted == wanted and row.state != state):
                with self._run.writing():
                    # Claims take this lock too, so nobody opens a sentence between the check and the write.
                    lock_queue(self._run.project)
                    free = ids_of(unopened(chunk))
                    Sentence.objects.filter(pk__in=free).update(state=state)
                self.changed.update(free)
        for new in chunks(self._checked(each) for each, wanted in decisions if wanted and isinstance(each, LeftOut)):
            with self._run.writing():
                lock_queue(self._run.project)
                self.changed.update(add_rows(self._run.project, new))

    def _checked(self, sentence: LeftOut) -> LeftOut:
        markup = validated_markup(sentence.unit.text, Markup(sentence.mentions), self._schema)
        return sentence._replace(mentions=markup.mentions)
