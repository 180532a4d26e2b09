from datetime import datetime
from typing import Annotated, Any

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from msgspec import UNSET, Meta, UnsetType
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, paginate, route
from annotator.projects import archiving, creation, deletion, invitations, schemas
from annotator.projects.access import (
    LEADS,
    MEMBERS,
    check_may_create_projects,
    projects_of,
    user_of,
)
from annotator.projects.forms import encoder_field
from annotator.projects.members import add_account, join
from annotator.projects.models import Member, Project, Role
from annotator.projects.settings_changes import change_settings
from ml.errors import InputError
from ml.sampling.strategy_names import DEFAULT_STRATEGY, STRATEGIES
from ml.schema import Schema, Unit

Name = Annotated[str, Meta(max_length=100, pattern=r"^[^\x00]*$")]
Encoder = Annotated[str, Meta(max_length=500, description="Only an administrator may give any but the offered ones.")]
Strategy = Annotated[str, Meta(max_length=20, description=f"Which sentences come next: {', '.join(STRATEGIES)}.")]
Share = Annotated[float, Meta(ge=0, le=1)]


class ProjectInfo(msgspec.Struct):
    """`role` is the caller's."""

    slug: str
    name: str
    role: Role
    schema: Schema
    encoder: str
    strategy: str
    suggestions: bool
    test_share: float
    overlap_share: float
    overlap_curators: int
    created: datetime
    archived: datetime | None


class ProjectQuery(Paging, frozen=True, kw_only=True):
    archived: Annotated[bool | None, Meta(description="Only the archived projects, or only the others.")] = None


class Confirmation(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(description="The project's name, to confirm.")]


class NewProject(msgspec.Struct, forbid_unknown_fields=True):
    """Give a `template` or a `schema`. With neither, the template is connectivity."""

    slug: Annotated[str, Meta(pattern=r"^[a-zA-Z0-9][a-zA-Z0-9_-]{0,49}$")]
    name: Name = ""
    template: schemas.TemplateName | None = None
    schema: Schema | None = None
    unit: Annotated[Unit | None, Meta(description="In place of the template's or the schema's own.")] = None
    encoder: Encoder = ""
    strategy: Strategy = DEFAULT_STRATEGY
    test_share: Annotated[float, Meta(ge=0, le=creation.MAX_TEST_SHARE)] = 0.2
    overlap_share: Share = 0.1


class ProjectChange(msgspec.Struct, forbid_unknown_fields=True):
    """What is left out stays as it is."""

    name: Name | UnsetType = UNSET
    encoder: Encoder | UnsetType = UNSET
    strategy: Strategy | UnsetType = UNSET
    suggestions: bool | UnsetType = UNSET
    overlap_share: Share | UnsetType = UNSET
    overlap_curators: Annotated[int, Meta(ge=2, le=20)] | UnsetType = UNSET


class MemberInfo(msgspec.Struct):
    id: int
    name: str
    role: Role
    removed: bool
    has_login: bool


class NewMember(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=150, pattern=r"^[^\x00]*$", description="The account's user name.")]
    role: Role


class NewInvitation(msgspec.Struct, forbid_unknown_fields=True):
    role: Role


class InvitationInfo(msgspec.Struct):
    url: str


def _show(project: Project, role: str) -> ProjectInfo:
    fields = {name: getattr(project, name) for name in ProjectInfo.__struct_fields__ if name != "role"}
    return ProjectInfo(role=Role(role), **fields)


def show_member(member: Member) -> MemberInfo:
    return MemberInfo(member.pk, member.name, Role(member.role), member.removed, member.user_id is not None)


def _encoder(request: Request, name: str, current: str = "") -> str:
    try:
        return encoder_field(user_of(request), current).clean(name)
    except ValidationError as error:
        raise InputError(f"The encoder was refused: {' '.join(error.messages)}") from None


@route("GET", None, {200: Page[ProjectInfo]}, query=ProjectQuery)
def list_projects(request: Request, query: ProjectQuery) -> Page[ProjectInfo]:
    """Your projects. An administrator gets all."""
    projects, role_in = projects_of(user_of(request))
    projects = projects.order_by("slug")
    if query.archived is not None:
        projects = projects.filter(archived__isnull=not query.archived)
    return paginate(request, query, projects, lambda page: [_show(each, role_in(each)) for each in page])


@route("POST", None, {201: ProjectInfo}, body=NewProject)
def create_project(request: Request, body: NewProject) -> ProjectInfo:
    """Start a project, and lead it. For an administrator, or the lead of any project."""
    check_may_create_projects(user_of(request))
    if body.template and body.schema:
        raise InputError("Give a template or a schema, not both.")
    schema = body.schema or schemas.template(body.template or schemas.TEMPLATES[0], body.unit)
    schema = schemas.with_unit(schema, body.unit)
    shares: dict[str, Any] = {"test_share": body.test_share, "overlap_share": body.overlap_share}
    with transaction.atomic():
        encoder = _encoder(request, body.encoder)
        project = creation.create_project(
            body.slug, schema, name=body.name.strip(), encoder=encoder, strategy=body.strategy, **shares
        )
        return _show(project, join(project, user_of(request), Role.LEAD).role)


@route("GET", MEMBERS, {200: ProjectInfo})
def read_project(request: Request, member: Member) -> ProjectInfo:
    """A project's schema and settings."""
    return _show(member.project, member.role)


@route("PATCH", LEADS, {200: ProjectInfo}, body=ProjectChange)
def change_project(request: Request, member: Member, body: ProjectChange) -> ProjectInfo:
    """Change a project's settings."""
    project, changes = member.project, msgspec.to_builtins(body)
    if body.name is not UNSET and not body.name.strip():
        raise InputError("A project needs a name.")
    if body.encoder is not UNSET:
        changes["encoder"] = _encoder(request, body.encoder, project.encoder)
    change_settings(project, changes)
    return _show(project, member.role)


@route("POST", LEADS, {200: ProjectInfo}, writes=False)
def archive(request: Request, member: Member) -> ProjectInfo:
    """Make the project read-only, and cancel its jobs. From then on, any change to it gets 400."""
    archiving.archive(member.project)
    return _show(member.project, member.role)


@route("POST", LEADS, {200: ProjectInfo}, writes=False)
def unarchive(request: Request, member: Member) -> ProjectInfo:
    """Open an archived project for work again."""
    archiving.unarchive(member.project)
    return _show(member.project, member.role)


@route("DELETE", LEADS, {204: None}, query=Confirmation, writes=False)
def delete_project(request: Request, member: Member, query: Confirmation) -> None:
    """Delete the project, with its annotations, releases and models. `export/all-work/` gives the work to keep."""
    deletion.delete_project(member.project, query.name)


@route("GET", LEADS, {200: Page[MemberInfo]}, query=Paging)
def list_members(request: Request, member: Member, query: Paging) -> Page[MemberInfo]:
    """The members, with those who were removed and those whose work was imported."""
    return paginate(request, query, member.project.members.order_by("pk"), lambda page: list(map(show_member, page)))


@route("POST", LEADS, {201: MemberInfo}, body=NewMember)
def add_member(request: Request, member: Member, body: NewMember) -> MemberInfo:
    """Add an account from another project that you lead. An administrator can add any. Others need an invitation."""
    return show_member(add_account(member, body.name, body.role))


@route("POST", LEADS, {201: InvitationInfo}, body=NewInvitation)
def invite(request: Request, member: Member, body: NewInvitation) -> InvitationInfo:
    """Get a link that lets one person join. It works once, for 7 days."""
    path = invitations.invite(member.project, body.role)
    return InvitationInfo(settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path))
