"""The random sample, which measures models and estimates what is unfound: held-out sentences, served in turn.

Their turn is the order of `Sentence.rank`, a random number. One that a ranking or a person picks sooner is no random
draw, so it joins the sample only when its turn has come.
"""

from django.db.models import Exists, OuterRef, QuerySet

from annotator.core.prepared_queries import prepared
from annotator.corpus.models import Sentence, State
from annotator.curation.models import Claim, Skip
from annotator.curation.queue.order import HELD_OUT
from annotator.projects.models import Project


@prepared
def _next_in_turn(project: int, split: str) -> QuerySet[Sentence, float]:
    unserved = (~Exists(table.objects.filter(sentence=OuterRef("pk"))) for table in (Claim, Skip))
    waiting = Sentence.objects.of(project).filter(*unserved, state=State.OPEN, split=split)
    return waiting.order_by("rank").values_list("rank", flat=True)[:1]


def _rank_reached(project: Project) -> float:
    return min((rank for split in HELD_OUT for rank in _next_in_turn(project.pk, split)), default=float("inf"))


def drawn_at_random(project: Project) -> QuerySet[Sentence]:
    """A sample of the pool as it is now. After an import it shrinks, until it covers the new sentences too."""
    return Sentence.objects.of(project).filter(split__in=HELD_OUT, rank__lt=_rank_reached(project))


def record_turn(project: Project, sentence: Sentence) -> None:
    """Call it, under the queue lock, once a sentence of the pool has been claimed."""
    if sentence.split not in HELD_OUT:
        return
    reached = _rank_reached(project)
    if sentence.rank > reached:
        Sentence.objects.filter(pk=sentence.pk).update(out_of_turn=True)
    else:
        Sentence.objects.filter(project=project, out_of_turn=True, rank__lt=reached).update(out_of_turn=False)
