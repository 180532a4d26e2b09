"""Putting people in a project."""

from itertools import count

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.projects.archiving import check_not_archived
from annotator.projects.models import Member, Project, Role
from ml.errors import InputError


def unused_member_name(project: Project, user: User) -> str:
    """The user's name, with a number added if a member has that name already."""
    names = (user.username if number == 1 else f"{user.username[:140]} ({number})" for number in count(1))
    return next(name for name in names if not project.members.filter(name__iexact=name).exists())


@transaction.atomic
def join(project: Project, user: User, role: Role) -> Member:
    """Makes a user a member. Work that was imported under their name becomes theirs.

    A current member keeps their role. Only `curation.team.membership.change_member` changes a role, under the queue's
    lock.
    """
    # An administrator joins by opening the project, which must also work when it is archived.
    if not user.is_superuser:
        check_not_archived(project)
    members = project.members
    member = members.filter(user=user).first() or members.filter(name__iexact=user.username, user=None).first()
    if member and member.user_id and not member.removed:
        return member
    member = member or Member(project=project, name=unused_member_name(project, user))
    member.user, member.role, member.removed = user, role, False
    member.save()
    return member


@transaction.atomic
def add_member(project: Project, name: str, role: Role, *, password: str | None = None) -> Member:
    """Adds a member, and makes their account if there is none. An account with no password can only use API tokens."""
    check_not_archived(project)
    user = User.objects.filter(username__iexact=name).first() or User(username=name)
    try:
        if password is not None:
            validate_password(password, user)
        # A script may give the same password for each of someone's projects. That must not revoke their tokens.
        if user.pk is None or (password is not None and not user.check_password(password)):
            user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise InputError(f"{name!r} was not added: {' '.join(error.messages)}") from None
    user.save()
    return join(project, user, role)


def addable_accounts(lead: Member) -> QuerySet[User]:
    """The accounts that a lead may add without an invitation: those in the projects that they lead.

    Adding a stranger's account would reveal that it exists, and could let the lead reset its password or revoke its
    tokens. An administrator can do all of that anyway, and so may add any account.
    """
    assert lead.user
    accounts = User.objects.filter(is_active=True).order_by("username")
    if lead.user.is_superuser:
        return accounts
    led = lead.user.memberships.filter(role=Role.LEAD, removed=False, project__deleted=False).values("project")
    # This includes members who were removed from this project, whom the lead can bring back anyway.
    known = Member.objects.filter(Q(project__in=led, removed=False) | Q(project=lead.project_id))
    return accounts.filter(pk__in=known.values("user"))


@transaction.atomic
def add_account(lead: Member, name: str, role: Role) -> Member:
    """Adds an existing account. The error is the same whether the account is missing or the lead may not add it."""
    # Locks the project, in case two leads add the same person at once.
    Project.objects.select_for_update(no_key=True).only("pk").get(pk=lead.project_id)
    accounts, name = addable_accounts(lead), User.normalize_username(name.strip())
    user = accounts.filter(username=name).first() or accounts.filter(username__iexact=name).first()
    if user is None:
        raise InputError(
            f"Nobody in the projects that you lead has the user name “{name}”. Send them an invitation link: "
            "they can open it with the account that they have."
        )
    if known := lead.project.members.filter(user=user, removed=False).first():
        raise InputError(f"{known.name} is in this project already, as a {known.role}.")
    return join(lead.project, user, role)


def annotator_named(project: Project, name: str) -> Member:
    """The member whom imported work belongs to, made with no login if there is none."""
    name = " ".join(name.split())
    if not 0 < len(name) <= 150 or not name.isprintable():
        raise InputError(f"An annotator's name has 1 to 150 printable characters, unlike {name[:40]!r}.")
    known = project.members.filter(name__iexact=name).first()
    return known or project.members.create(name=name, role=Role.CURATOR)
