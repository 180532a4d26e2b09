"""Changing a member's role, removing them and bringing them back."""

from django.db import transaction

from annotator.curation.queue_lock import lock_queue
from annotator.projects.models import Member, Role
from ml.errors import InputError


@transaction.atomic
def change_member(member: Member, *, role: Role | None = None, removed: bool | None = None) -> None:
    """The member's annotations and assignments are kept, so that changing back restores everything."""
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
        # A former lead may have kept an invitation link, which would let them back in.
        project.invitations.all().delete()
    if member.removed or not member.curates:
        member.claims.all().delete()
