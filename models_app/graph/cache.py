"""Each web process keeps the GraphIndex of a few projects in memory, and updates one whenever it is read."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

from django.db.models import Count, Sum

from annotator.core.chunks import chunks
from annotator.corpus.concepts import concept_names
from annotator.corpus.models import FILTERED_OUT, Sentence, Split, State, TermList
from annotator.corpus.vocabulary import vocabulary_fingerprint
from annotator.curation.models import Revision, Verdict
from annotator.curation.suggestions.store import COMBINED, suggestions_of
from annotator.projects.models import Project
from models_app.graph.index import GraphIndex
from models_app.graph.triples import TripleExtractor

PROJECTS_CACHED = 8
_OUT_OF_THE_POOL = [state for state in State if state != State.OPEN] + [FILTERED_OUT]


class _IndexUpdater:
    """Keeps a GraphIndex up to date with curators' work and the combined suggestions, a sentence at a time."""

    def __init__(self, project: Project) -> None:
        self.extractor = TripleExtractor(project)
        self.index = GraphIndex(self.extractor.resolver, partial(concept_names, project))
        # By sentence, the id of its combined suggestion. Saving a suggestion again gives it a new id.
        self._predictions: dict[int, int] = {}
        self._combined: object = None
        self._states: dict[int, str] = {}
        # The ids of the last revision and the last verdict that the index includes.
        self._latest = {Revision: 0, Verdict: 0}
        self._fingerprint: object = None

    def update(self, project: Project) -> None:
        # Read before the data, so that work that arrives meanwhile is seen as new the next time.
        fingerprint, worked_on = self._changes(project)
        worked_on |= self._suggestion_changes(project)
        if fingerprint == self._fingerprint and not worked_on:
            return
        left = Sentence.objects.filter(project=project, source__published=True, state__in=_OUT_OF_THE_POOL)
        states = dict(left.values_list("pk", "state"))
        changed = worked_on | {pk for pk, _ in states.items() ^ self._states.items()}
        self.index.remove(changed)
        for ids in chunks(sorted(pk for pk in changed if states.get(pk) == State.GOLD)):
            self.index.add(self.extractor.curated(ids))
        for ids in chunks(sorted(self._predictions[pk] for pk in changed & self._predictions.keys() - states.keys())):
            self.index.add(self.extractor.predicted(ids))
        self._states, self._fingerprint = states, fingerprint

    def _suggestion_changes(self, project: Project) -> set[int]:
        """The ids of the sentences whose predicted relations are new, different or gone."""
        combined = project.sources.filter(name=COMBINED).values_list("pk", "changes").first()
        if combined == self._combined:
            return set()
        # Held-out sentences are left out, because whoever labels one must not have seen a prediction for it.
        shown = {"related": True, "sentence__split": Split.TRAINING, "sentence__source__published": True}
        before, self._combined = self._predictions, combined
        self._predictions = dict(suggestions_of(project, COMBINED).filter(**shown).values_list("sentence", "pk"))
        return {pk for pk, _ in before.items() ^ self._predictions.items()}

    def _changes(self, project: Project) -> tuple[object, set[int]]:
        """A fingerprint of the sentences' states, and the ids of the sentences that have a new revision or verdict.

        Saves hold the queue lock, so a project's ids become visible in rising order and none is missed.
        """
        worked_on: set[int] = set()
        # Imports do not hold that lock, but each one changes the cache key, and so rebuilds the index.
        for saved in [Revision.objects.filter(source=None), Verdict.objects.all()]:
            new = saved.filter(member__project=project, pk__gt=self._latest[saved.model])
            rows = dict(new.values_list("pk", "sentence"))
            self._latest[saved.model] = max(rows, default=self._latest[saved.model])
            worked_on.update(rows.values())
        # States also change with no new work: when a calibration set is made, a curator leaves, or a filter changes.
        annotated = Sentence.objects.filter(project=project, state__in=_OUT_OF_THE_POOL)
        return sorted(annotated.values_list("state").annotate(Count("pk"), Sum("pk"))), worked_on


class _CacheEntry:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.key: object = None
        self.updater: _IndexUpdater | None = None


@lru_cache(maxsize=PROJECTS_CACHED)
def _cache_entry(project_id: int, salt: str) -> _CacheEntry:
    return _CacheEntry()


@contextmanager
def current_index(project: Project) -> Iterator[GraphIndex]:
    """Holds everybody's gold and predictions, under a lock. queries.py removes what a member may not see."""
    entry = _cache_entry(project.pk, project.salt)
    with entry.lock:
        imports = sorted(project.imports.filter(published=True).values_list("pk", "settled"))
        # A list can name concepts without adding a term.
        term_lists = sorted(TermList.objects.filter(project=project).values_list("pk", flat=True))
        # A change to any of these can affect every sentence, so the index is built again.
        key = (project.schema_json, vocabulary_fingerprint(project), term_lists, imports)
        # Taken out of the entry during the update, so that an index whose update failed is never used again.
        updater, entry.updater = entry.updater, None
        if updater is None or key != entry.key:
            updater = _IndexUpdater(project)
        updater.update(project)
        entry.key, entry.updater = key, updater
        yield updater.index
