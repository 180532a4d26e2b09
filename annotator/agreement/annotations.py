"""Reads the annotations that agreement is measured on. Nothing is cached, so saves have nothing to update."""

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

# How an annotation was made, from least help to most. A GOLD_ONLY entry is there only to hold a sentence's gold.
BLIND, ASSISTED, UNBLINDED, GOLD_ONLY = range(4)


class SavedRow(msgspec.Struct, gc=False):
    """A revision or a verdict. Not a tuple, as tens of thousands of those keep triggering the garbage collector."""

    sentence: int
    member: int
    markup_json: str
    unusable: str = ""
    help: str = ""
    seconds: float | None = None
    source: int | None = None
    created: str = "NaT"


class RevisionHistory(msgspec.Struct, gc=False):
    """The revisions by one curator of one sentence that the figures use."""

    first: SavedRow
    last: SavedRow
    # The latest revision among those made with the least help.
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
    # The dates of the first revision and of the counted one. NaT for imported work, whose real date is unknown.
    begun: np.ndarray
    day: np.ndarray
    seconds: np.ndarray
    gold: np.ndarray
    # True if at least two people had a say in the sentence's gold.
    checked: np.ndarray
    disputed: np.ndarray
    # True for a gold entry that is a verdict.
    adjudicated: np.ndarray
    # How many annotated sentences are left out because the reader may still have to label them.
    withheld: int

    def made(self, kind: int) -> np.ndarray:
        return (self.kind == kind) & self.usable


def read_annotations(project: Project, reader: Member | None) -> ProjectAnnotations:
    members = sorted(project.members.values_list("name", "pk"))
    histories = _histories(project)
    # Queried after the revisions, so that a revision saved between the two queries is still withheld.
    withheld_sentences = withheld_ids(reader)
    visible_histories = [history for history in histories if history.first.sentence not in withheld_sentences]
    counted, kinds = [history.counted for history in visible_histories], [history.kind for history in visible_histories]
    gold, checked, adjudicated = _gold(project, (history.last for history in visible_histories))
    is_gold = [gold.get(saved.sentence) is saved for saved in counted]
    found = {saved.sentence for saved, flag in zip(counted, is_gold, strict=True) if flag}
    gold_only = [saved for sentence, saved in gold.items() if sentence not in found]
    counted += gold_only
    firsts = [history.first for history in visible_histories] + gold_only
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
        kind=np.array(kinds + [GOLD_ONLY] * len(gold_only), int),
        usable=np.array([not saved.unusable for saved in counted], bool),
        begun=_days(firsts),
        day=_days(counted),
        seconds=np.array([saved.seconds for saved in firsts], float),
        gold=np.array(is_gold + [True] * len(gold_only), bool),
        checked=np.isin(table.sentence, checked),
        disputed=np.isin(table.sentence, list(_in_state(project, State.DISPUTED))),
        adjudicated=np.array([False] * len(kinds) + [saved.sentence in adjudicated for saved in gold_only], bool),
        withheld=len(withheld_sentences & {history.first.sentence for history in histories}),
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

    Relies on the stored state: a gold sentence's gold is its last verdict, or else any of its identical annotations.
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
            first_gold = gold.setdefault(saved.sentence, last.get(saved.sentence, saved))
            if first_gold.member != saved.member:
                checked.append(saved.sentence)
    return gold, checked, set(last)
