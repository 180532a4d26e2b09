"""Links that let someone into a project, or back into their account. Labs need no mail server for either."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from annotator.projects.accounts.tokens import secret_digest
from annotator.projects.archiving import check_not_archived
from annotator.projects.members import unused_member_name
from annotator.projects.models import Invitation, Member, Project, Role
from ml.errors import InputError

VALID_FOR = timedelta(days=7)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires__gt=timezone.now()).select_related("project", "member")


def invite(project: Project, role: Role, *, as_member: Member | None = None) -> str:
    """The path of a link that works once."""
    if as_member and as_member.user_id:
        raise InputError(f"{as_member.name} has a login already.")
    secret = secrets.token_urlsafe(24)
    project.invitations.create(
        digest=secret_digest(secret), role=role, member=as_member, expires=timezone.now() + VALID_FOR
    )
    return reverse("invitation", args=[secret])


@transaction.atomic
def accept(invitation: Invitation, user: User) -> Member:
    """Adds the user to the project. They take over imported work only if the invitation names its member."""
    check_not_archived(invitation.project)
    members = invitation.project.members
    member = members.filter(user=user).first()
    if member and not member.removed:
        # Most often the lead, trying the link before sending it.
        raise InputError(f"You are in this project already, as {member.name}. The link still works for someone else.")
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise InputError("This invitation has been used.")
    member = member or members.filter(pk=invitation.member_id or 0, user=None).first()
    member = member or Member(project=invitation.project, name=unused_member_name(invitation.project, user))
    member.user, member.role, member.removed = user, invitation.role, False
    member.save()
    return member


class ResetTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: User, timestamp: int) -> str:
        """A lead could keep a link for later, so it expires when the account's projects, or their leads, change."""
        own = user.memberships.filter(removed=False).values("project")
        leads = Member.objects.filter(project__in=own, role=Role.LEAD, removed=False).order_by("pk")
        access = user.is_superuser, list(own.order_by("project")), list(leads.values_list("pk", flat=True))
        return f"{super()._make_hash_value(user, timestamp)}{access}"


reset_tokens = ResetTokens()


def reset_path(lead: Member, member: Member) -> str:
    """A password reset link. It gives access to all of the account's projects, so the lead must lead each of them."""
    actor, user = lead.user, member.user
    if not actor or not user:
        raise InputError(f"{member.name} has no login.")
    led = actor.memberships.filter(role=Role.LEAD, removed=False).values("project")
    has_other_access = user.is_superuser or user.memberships.filter(removed=False).exclude(project__in=led).exists()
    if has_other_access and not actor.is_superuser:
        raise InputError(f"{member.name}'s account reaches beyond your projects, so an administrator has to reset it.")
    return reverse("reset", args=[urlsafe_base64_encode(str(user.pk).encode()), reset_tokens.make_token(user)])
