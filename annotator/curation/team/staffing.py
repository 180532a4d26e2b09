"""Changing who works on a project, so that no sentence is left waiting for someone who has gone."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator.corpus.chunks import chunks, ids_of
from annotator.corpus.models import Sentence, State
from annotator.curation.batches import lock_queue
from annotator.curation.claims import working_curators
from annotator.curation.gold import read_cases, store_states
from annotator.curation.models import Assignment, Claim, Revision, Skip
from annotator.projects.models import Member, Project, Role
from ml.errors import InputError


@transaction.atomic
def change_member(member: Member, *, role: Role | None = None, removed: bool | None = None) -> None:
    """Their annotations stay, under their name, whatever becomes of them."""
    project = member.project
    lock_queue(project)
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
        release(project, member.assignments.all())


def outstanding(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    done = Revision.objects.current().filter(sentence=OuterRef("sentence"), member=OuterRef("member"))
    return assignments.filter(~Exists(done))


@transaction.atomic
def release(project: Project, assignments: QuerySet[Assignment]) -> None:
    """Drops the assignments that are not done, and lowers what each waiting sentence needs to what can still come."""
    lock_queue(project)
    dropped = outstanding(assignments)
    in_sets = set(dropped.values_list("sentence", flat=True))
    Claim.objects.filter(Exists(dropped.filter(sentence=OuterRef("sentence"), member=OuterRef("member")))).delete()
    dropped.delete()
    working = set(working_curators(project).values_list("pk", flat=True))
    for ids in chunks(ids_of(Sentence.objects.of(project).filter(state=State.WAITING))):
        assigned = list(Assignment.objects.filter(sentence__in=ids).values_list("sentence", "member"))
        cases = read_cases(ids)
        for case in cases:
            named = {member for sentence, member in assigned if sentence == case.id}
            possible = (named if named or case.id in in_sets else working) | {a.member_id for a in case.annotations}
            if len(possible) < case.needed or not possible:
                case.needed = max(len(possible), 1)
                state = State.WAITING if possible else State.OPEN
                Sentence.objects.filter(pk=case.id).update(needed=case.needed, state=state)
        store_states(project, cases)


def passed_over(project: Project) -> QuerySet[Sentence]:
    """Overlap sentences that every curator who could still label them has skipped."""
    theirs = {"sentence": OuterRef(OuterRef("pk")), "member": OuterRef("pk")}
    willing = working_curators(project).filter(
        ~Exists(Skip.objects.filter(**theirs)), ~Exists(Revision.objects.filter(**theirs))
    )
    return Sentence.objects.of(project).filter(~Exists(willing), state=State.WAITING, assignments=None)


@transaction.atomic
def accept_passed_over(project: Project) -> None:
    lock_queue(project)
    for ids in chunks(ids_of(passed_over(project))):
        Sentence.objects.filter(pk__in=ids).update(needed=1)
        store_states(project, read_cases(ids))
