"""Overlap: giving a share of the sentences to several curators, so that their agreement can be measured."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from annotator.core.chunks import chunks, ids_of
from annotator.corpus.models import Sentence, State
from annotator.corpus.splits import seeded_random
from annotator.curation.gold import read_annotated, store_states
from annotator.curation.models import Revision, Skip
from annotator.curation.queue_lock import lock_queue
from annotator.projects.models import Member, Project, Role


def drawn_for_overlap(project: Project, sentence_id: int) -> bool:
    return seeded_random(project, "overlap", sentence_id) < project.overlap_share


def overlap_size(project: Project) -> int:
    """How many curators a sentence that is drawn for overlap would need now."""
    return max(1, min(project.overlap_curators, working_curators(project).count()))


def decide_overlap(project: Project, sentence: Sentence) -> None:
    needed = overlap_size(project) if drawn_for_overlap(project, sentence.pk) else 1
    if needed != sentence.needed:
        sentence.needed = needed
        sentence.save(update_fields=["needed"])


def working_curators(project: Project) -> QuerySet[Member]:
    """A lead counts only after labelling something, so that no sentence waits for a lead who does not curate."""
    # Written as an ordered range to force the index. Otherwise PostgreSQL scans everybody's revisions.
    own = Revision.objects.filter(member__gte=OuterRef("pk"), member__lte=OuterRef("pk"))
    # With `source=None`, SQLite would use the index on `source` and read every revision made in the editor.
    own = own.exclude(source__isnull=False).order_by("member", "sentence")
    people = project.members.filter(removed=False, user__isnull=False).alias(labelled=Subquery(own.values("pk")[:1]))
    return people.filter(Q(role=Role.CURATOR) | Q(role=Role.LEAD, labelled__isnull=False))


def passed_over(project: Project) -> QuerySet[Sentence]:
    """Overlap sentences that nobody is left to label: the other curators have skipped them, or have gone."""
    theirs = {"sentence": OuterRef(OuterRef("pk")), "member": OuterRef("pk")}
    willing = working_curators(project).filter(
        ~Exists(Skip.objects.not_withdrawn().filter(**theirs)), ~Exists(Revision.objects.filter(**theirs))
    )
    return Sentence.objects.of(project).filter(~Exists(willing), state=State.WAITING, assignments=None)


@transaction.atomic
def accept_passed_over(project: Project) -> None:
    lock_queue(project)
    for ids in chunks(ids_of(passed_over(project))):
        Sentence.objects.filter(pk__in=ids).update(needed=1)
        store_states(project, read_annotated(ids))
