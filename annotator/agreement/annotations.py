"""Reads the annotations that agreement is measured on. Nothing is kept between visits, so saving does no extra work."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap

import msgspec
import numpy as np
from django.db.models import CharField, QuerySet
from django.db.models.functions import Cast

from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import withheld_ids
from annotator.curation.models import Help, Revision, Verdict
from annotator.projects.models import Member, Project
from ml.agreement.table import AnnotationTable, tabulate
from ml.markup import load_markup

# How an annotation was made, from least help to most. An extra is there only as a sentence's gold.
BLIND, ASSISTED, UNBLINDED, GOLD_ONLY = range(4)


class SavedRow(msgspec.Struct, gc=False):
    """A revision or a verdict. Tens of thousands of tuples would set off the garbage collector again and again."""

    sentence: int
    member: int
    markup_json: str
    unusable: str = ""
    help: str = ""
    seconds: float | None = None
    source: int | None = None
    created: str = "NaT"


class RevisionHistory(msgspec.Struct, gc=False):
    """What matters of one curator's revisions of one sentence."""

    first: SavedRow
    last: SavedRow
    # The latest made with no help or, failing that, with no sight of others' work.
    counted: SavedRow
    kind: int


@dataclass(frozen=True)
class ProjectAnnotations:
    """The arrays and `counted` have an entry for each annotation of `table`."""

    names: list[str]
    table: AnnotationTable
    counted: list[SavedRow]
    kind: np.ndarray
    usable: np.ndarray
    # The days of its first revision and of the counted one. An import has none: it was made at some other time.
    begun: np.ndarray
    day: np.ndarray
    seconds: np.ndarray
    gold: np.ndarray
    # On a sentence whose gold is more than one person's word.
    checked: np.ndarray
    disputed: np.ndarray
    # The gold that is a verdict.
    adjudicated: np.ndarray
    # Sentences with others' work that the reader may still have to label.
    withheld: int

    def made(self, kind: int) -> np.ndarray:
        return (self.kind == kind) & self.usable


def read_annotations(project: Project, reader: Member | None) -> ProjectAnnotations:
    members = sorted(project.members.values_list("name", "pk"))
    histories = _histories(project)
    # Asked after the revisions are read, so that one saved in between cannot slip through.
    closed = withheld_ids(reader)
    open_histories = [history for history in histories if history.first.sentence not in closed]
    counted, kinds = [history.counted for history in open_histories], [history.kind for history in open_histories]
    gold, checked, adjudicated = _gold(project, (history.last for history in open_histories))
    is_gold = [gold.get(saved.sentence) is saved for saved in counted]
    found = {saved.sentence for saved, flag in zip(counted, is_gold, strict=True) if flag}
    extras = [saved for sentence, saved in gold.items() if sentence not in found]
    counted += extras
    firsts = [history.first for history in open_histories] + extras
    number = {pk: at for at, (_, pk) in enumerate(members)}
    table = tabulate(
        [saved.sentence for saved in counted],
        [number[saved.member] for saved in counted],
        (load_markup(saved.markup_json) for saved in counted),
        project.schema,
    )
    return ProjectAnnotations(
        names=[name for name, _ in members],
        table=table,
        counted=counted,
        kind=np.array(kinds + [GOLD_ONLY] * len(extras), int),
        usable=np.array([not saved.unusable for saved in counted], bool),
        begun=_days(firsts),
        day=_days(counted),
        seconds=np.array([saved.seconds for saved in firsts], float),
        gold=np.array(is_gold + [True] * len(extras), bool),
        checked=np.isin(table.sentence, checked),
        disputed=np.isin(table.sentence, list(_in_state(project, State.DISPUTED))),
        adjudicated=np.array([False] * len(kinds) + [saved.sentence in adjudicated for saved in extras], bool),
        withheld=len(closed & {history.first.sentence for history in histories}),
    )


def _histories(project: Project) -> list[RevisionHistory]:
    revisions = Revision.objects.published().filter(member__in=project.members.values("pk"), number__isnull=False)
    # The date comes as text, because making a datetime of each would take as long as reading all the rest.
    rows = revisions.values_list(*SavedRow.__struct_fields__[:-1], Cast("created", CharField()))
    by_member: dict[int, dict[int, RevisionHistory]] = {}
    for saved in starmap(SavedRow, rows.order_by("member", "pk").iterator()):
        kind = BLIND if not saved.help else UNBLINDED if Help.OTHERS in saved.help.split(",") else ASSISTED
        history = by_member.setdefault(saved.member, {}).setdefault(
            saved.sentence, RevisionHistory(saved, saved, saved, kind)
        )
        history.last = saved
        if kind <= history.kind:
            history.counted, history.kind = saved, kind
    return [history for histories in by_member.values() for history in histories.values()]


def _days(revisions: list[SavedRow]) -> np.ndarray:
    return np.array(["NaT" if saved.source else saved.created[:10] for saved in revisions], "datetime64[D]")


def _in_state(project: Project, state: State) -> QuerySet[Sentence, int]:
    return Sentence.objects.filter(project=project, state=state).values_list("pk", flat=True)


def _gold(project: Project, current: Iterable[SavedRow]) -> tuple[dict[int, SavedRow], list[int], set[int]]:
    """Each gold sentence's markup, the sentences on which two people had a say, and those with a verdict.

    It goes by the stored state, by which a gold sentence has its last verdict, or else annotations that are all alike.
    """
    sentences = set(_in_state(project, State.GOLD))
    verdicts = (
        Verdict.objects.filter(member__project=project).order_by("pk").values_list(*SavedRow.__struct_fields__[:3])
    )
    last = {row[0]: SavedRow(*row) for row in verdicts.iterator()}
    gold: dict[int, SavedRow] = {}
    checked = []
    for saved in current:
        if saved.sentence in sentences:
            standing = gold.setdefault(saved.sentence, last.get(saved.sentence, saved))
            if standing.member != saved.member:
                checked.append(saved.sentence)
    return gold, checked, set(last)
