"""A project's tally, held in the web process and brought up to date on every reading."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from django.db.models import Count, Sum

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, State
from annotator.corpus.vocabulary import vocabulary_fingerprint
from annotator.curation.models import Revision, Verdict
from annotator.projects.models import Project
from models_app.graph.index import GraphIndex
from models_app.graph.triples import TripleExtractor
from models_app.prediction.models import Prediction
from models_app.prediction.pool_runs import published_run

PROJECTS_CACHED = 8
_OUT_OF_THE_POOL = [state for state in State if state != State.OPEN]


class _Index:
    """For one basis. It follows people's work sentence by sentence."""

    def __init__(self, project: Project, survey_id: int | None) -> None:
        self.stater = TripleExtractor(project)
        self.tally = GraphIndex(self.stater.namer)
        predictions = Prediction.objects.filter(survey=survey_id, sentence__source__published=True)
        self._predictions = dict(predictions.values_list("sentence", "pk")) if survey_id else {}
        self._states: dict[int, str] = {}
        # The ids of the last revision and the last verdict that it has seen.
        self._latest = [0, 0]
        self._stamp: object = None

    def update(self, project: Project) -> None:
        # Read before the data, so that work that arrives meanwhile is seen as new the next time.
        first, (stamp, worked_on) = self._stamp is None, self._changes(project)
        if stamp == self._stamp and not worked_on:
            return
        annotated = Sentence.objects.of(project).filter(state__in=_OUT_OF_THE_POOL)
        states = dict(annotated.values_list("pk", "state"))
        changed = worked_on | {pk for pk, _ in states.items() ^ self._states.items()}
        changed |= self._predictions.keys() if first else set()
        self.tally.remove(changed)
        for ids in chunks(sorted(pk for pk in changed if states.get(pk) == State.GOLD)):
            self.tally.add(self.stater.curated(ids))
        for ids in chunks(sorted(self._predictions[pk] for pk in changed & self._predictions.keys() - states.keys())):
            self.tally.add(self.stater.predicted(ids))
        self._states, self._stamp = states, stamp

    def _changes(self, project: Project) -> tuple[object, set[int]]:
        """A project's submissions take turns, so their ids rise in the order in which they become visible."""
        worked_on: set[int] = set()
        # Imports take no turn, but each one changes the basis.
        for at, saved in enumerate([Revision.objects.filter(source=None), Verdict.objects.all()]):
            rows = dict(saved.filter(member__project=project, pk__gt=self._latest[at]).values_list("pk", "sentence"))
            self._latest[at] = max(rows, default=self._latest[at])
            worked_on.update(rows.values())
        # States also change with no new work: when a calibration set is made, or a curator leaves.
        annotated = Sentence.objects.filter(project=project, state__in=_OUT_OF_THE_POOL)
        return sorted(annotated.values_list("state").annotate(Count("pk"), Sum("pk"))), worked_on


class _Shelf:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.basis: object = None
        self.index: _Index | None = None


@lru_cache(maxsize=PROJECTS_CACHED)
def _shelf(project_id: int, salt: str) -> _Shelf:
    return _Shelf()


@contextmanager
def current_index(project: Project) -> Iterator[GraphIndex]:
    """With everybody's gold and predictions: `gathering` decides what a member may see of it."""
    shelf = _shelf(project.pk, project.salt)
    with shelf.lock:
        survey = published_run(project)
        imports = sorted(project.imports.filter(published=True).values_list("pk", "settled"))
        basis = (project.schema_json, vocabulary_fingerprint(project), imports, survey)
        # Off the shelf meanwhile, so that an update that fails half way is never used.
        index, shelf.index = shelf.index, None
        if index is None or basis != shelf.basis:
            index = _Index(project, survey.pk if survey else None)
        index.update(project)
        shelf.basis, shelf.index = basis, index
        yield index.tally
