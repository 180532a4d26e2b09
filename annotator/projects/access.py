"""Who may do what. Every project page and API route gets its member from here."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from annotator.core.prepared_queries import first, prepared
from annotator.core.views import View, would_write
from annotator.projects.archived_pages import disable_write_controls
from annotator.projects.archiving import check_not_archived
from annotator.projects.members import join
from annotator.projects.models import Member, Project, Role


class Roles(tuple[Role, ...]):
    """The roles that may use a page (`for_roles`) or an API route (`core.rest.route`)."""

    def authorise(self, request: HttpRequest, slug: str, *, writes: bool) -> Member:
        """The caller's membership, if they have one of these roles and the request suits the project's state."""
        member = member_or_404(user_of(request), slug, self)
        if writes:
            check_not_archived(member.project)
        # The editor says whose work it is sending, as someone else may have signed in since its page loaded.
        if request.headers.get("X-Axonote-Member", str(member.pk)) != str(member.pk):
            raise PermissionDenied("This page was opened by another member. Sign in as them to save its work.")
        return member


LEADS = Roles([Role.LEAD])
CURATORS = Roles([Role.LEAD, Role.CURATOR])
# Not curators: gold and agreement are made of other curators' work.
OVERSEERS = Roles([Role.LEAD, Role.VIEWER])
MEMBERS = Roles(Role)


def user_of(request: HttpRequest) -> User:
    """The signed-in user. LoginRequiredMiddleware has already turned everyone else away."""
    return cast(User, request.user)


@prepared
def _memberships(user: int, slug: str) -> QuerySet[Member]:
    return Member.objects.select_related("project").filter(project__slug=slug, user=user, removed=False)


def member_or_404(user: User, slug: str, roles: Collection[Role]) -> Member:
    """A non-member gets 404, and so cannot tell whether the project exists. An administrator joins as a lead."""
    member = first(_memberships(user.pk, slug))
    if member is None:
        if not user.is_superuser:
            raise Http404("There is no such project, or you are not a member of it.")
        member = join(get_object_or_404(Project, slug=slug), user, Role.LEAD)
    check_role(member, roles)
    return member


def check_role(member: Member, roles: Collection[Role]) -> None:
    if member.role not in roles:
        raise PermissionDenied(f"This is for a {' or a '.join(roles)}, and you are a {member.role} in this project.")


def for_roles(roles: Roles, *, writes: bool | None = None) -> Callable[[View], View]:
    """Restricts a page to `roles`, and passes it the `Member` in place of the slug. For `writes`, see `would_write`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            member = roles.authorise(request, slug, writes=would_write(request.method or "", writes))
            return view(request, member, **kwargs)

        guarded.writes = writes  # type: ignore[attr-defined]
        return guarded

    return decorate


def may_create_projects(user: User) -> bool:
    return user.is_superuser or user.memberships.filter(role=Role.LEAD, removed=False).exists()


def check_may_create_projects(user: User) -> None:
    if not may_create_projects(user):
        raise PermissionDenied("Projects are started by a lead or an administrator.")


def projects_of(user: User) -> tuple[QuerySet[Project], Callable[[Project], str]]:
    """The projects that the user can open, and a function that gives their role in each."""
    roles = dict(user.memberships.filter(removed=False).values_list("project", "role"))
    projects = Project.objects.all() if user.is_superuser else Project.objects.filter(pk__in=roles)
    return projects, lambda project: roles.get(project.pk, Role.LEAD)


def project_page(request: HttpRequest, member: Member, template: str, /, **context: Any) -> HttpResponse:
    """Renders a page of a project. In an archived project, the controls that would change it are disabled."""
    response = render(request, template, {"member": member, "project": member.project, **context})
    if member.project.archived:
        response.content = disable_write_controls(response.text, request.path, member.project.slug)
    return response
