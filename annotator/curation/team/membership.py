"""Changing who works on a project, and the lead's ways to stop waiting for someone who will not label."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.core.chunks import chunks, ids_of
from annotator.corpus.models import Sentence, State
from annotator.curation.gold import read_annotated, store_states
from annotator.curation.models import Assignment, Calibration, Claim, Revision, Skip
from annotator.curation.queue.batches import lock_queue
from annotator.curation.queue.claims import working_curators
from annotator.projects.models import Member, Project, Role
from ml.errors import InputError


@transaction.atomic
def change_member(member: Member, *, role: Role | None = None, removed: bool | None = None) -> None:
    """Their annotations stay, and so does all that waits for them, so that changing back restores everything."""
    project = member.project
    lock_queue(project)
    member.refresh_from_db(fields=["role", "removed"])
    was_lead, could_invite = member.leads, member.leads and not member.removed
    member.role = role or member.role
    member.removed = member.removed if removed is None else removed
    member.save(update_fields=["role", "removed"])
    if was_lead and not project.members.filter(role=Role.LEAD, removed=False, user__isnull=False).exists():
        raise InputError("A project needs a lead. Make someone else one first.")
    if could_invite and (member.removed or not member.leads):
        # They may have kept a link, which would let them back in.
        project.invitations.all().delete()
    if member.removed or not member.curates:
        member.claims.all().delete()


def outstanding(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    done = Revision.objects.current().filter(sentence=OuterRef("sentence"), member=OuterRef("member"))
    return assignments.filter(~Exists(done))


@transaction.atomic
def close_calibration(calibration: Calibration) -> None:
    """Asks nobody for the rest. What has been labelled makes do with that, and the others go back to the pool."""
    project = calibration.project
    lock_queue(project)
    dropped = outstanding(calibration.assignments.all())
    unfinished = Sentence.objects.filter(pk__in=dropped.values("sentence"), state=State.WAITING)
    cases = read_annotated(list(ids_of(unfinished)))
    Claim.objects.filter(Exists(dropped.filter(sentence=OuterRef("sentence"), member=OuterRef("member")))).delete()
    if dropped.delete()[0]:
        Calibration.objects.filter(pk=calibration.pk).update(closed=timezone.now())
    for case in cases:
        case.needed = len(case.annotations) or 1
        state = State.WAITING if case.annotations else State.OPEN
        Sentence.objects.filter(pk=case.id).update(needed=case.needed, state=state)
    store_states(project, cases)


def passed_over(project: Project) -> QuerySet[Sentence]:
    """Overlap sentences that nobody is left to label: the other curators have skipped them, or have gone."""
    theirs = {"sentence": OuterRef(OuterRef("pk")), "member": OuterRef("pk")}
    willing = working_curators(project).filter(
        ~Exists(Skip.objects.standing().filter(**theirs)), ~Exists(Revision.objects.filter(**theirs))
    )
    return Sentence.objects.of(project).filter(~Exists(willing), state=State.WAITING, assignments=None)


@transaction.atomic
def accept_passed_over(project: Project) -> None:
    lock_queue(project)
    for ids in chunks(ids_of(passed_over(project))):
        Sentence.objects.filter(pk__in=ids).update(needed=1)
        store_states(project, read_annotated(ids))
