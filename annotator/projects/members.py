"""Putting people in a project."""

from itertools import count

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from annotator.projects.models import Member, Project, Role
from ml.errors import InputError


def free_name(project: Project, user: User) -> str:
    """Theirs, with a number if a member has it already."""
    names = (user.username if number == 1 else f"{user.username[:140]} ({number})" for number in count(1))
    return next(name for name in names if not project.members.filter(name__iexact=name).exists())


@transaction.atomic
def join(project: Project, user: User, role: Role) -> Member:
    """Makes a user a member. Work that was imported under their name becomes theirs."""
    members = project.members
    member = members.filter(user=user).first() or members.filter(name__iexact=user.username, user=None).first()
    member = member or Member(project=project, name=free_name(project, user))
    member.user, member.role, member.removed = user, role, False
    member.save()
    return member


@transaction.atomic
def add_member(project: Project, name: str, role: Role, *, password: str | None = None) -> Member:
    """Makes the account too, if there is none. Without a password, a new account has its API token alone."""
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


def annotator_named(project: Project, name: str) -> Member:
    """The member whom imported work belongs to, made with no login if there is none."""
    name = " ".join(name.split())
    if not 0 < len(name) <= 150 or not name.isprintable():
        raise InputError(f"An annotator's name has 1 to 150 printable characters, unlike {name[:40]!r}.")
    known = project.members.filter(name__iexact=name).first()
    return known or project.members.create(name=name, role=Role.CURATOR)
