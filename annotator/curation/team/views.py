from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.core.forms import show_errors_on
from annotator.curation.models import Assignment, Revision
from annotator.curation.queue.overlap import accept_passed_over, passed_over, working_curators
from annotator.curation.team.calibration import close_calibration, outstanding, start_calibration
from annotator.curation.team.forms import CalibrationForm, ExistingAccountForm, OverlapForm, RoleForm
from annotator.curation.team.membership import change_member
from annotator.projects import invitations
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.accounts.tokens import team_tokens
from annotator.projects.members import add_account, addable_accounts
from annotator.projects.models import Member, Project, Role
from ml.errors import InputError


@for_roles(LEADS)
def team(request: HttpRequest, member: Member) -> HttpResponse:
    project, asked = member.project, request.POST.get("form")
    if asked == "passed-over":
        accept_passed_over(project)
        return redirect("team", project.slug)
    # Ids of its own, as the calibration form has a `name` too.
    account = ExistingAccountForm(request.POST if asked == "account" else None, auto_id="account_%s")
    if account.is_valid():
        with show_errors_on(account):
            added = add_account(member, **account.cleaned_data)
            messages.success(request, f"{added.name} is now a {added.role} in this project.")
            return redirect("team", project.slug)
    current = project.members.filter(removed=False, user__isnull=False).values("user")
    initial = {"percent": round(project.overlap_share * 100, 2), "curators": project.overlap_curators}
    overlap = OverlapForm(request.POST if asked == "overlap" else None, initial=initial, project=project)
    if overlap.is_valid():
        share, curators = overlap.cleaned_data["percent"] / 100, overlap.cleaned_data["curators"]
        Project.objects.filter(pk=project.pk).update(overlap_share=share, overlap_curators=curators)
        messages.success(request, f"The overlap is saved. It applies to {member.project.noun}s served from now on.")
        return redirect("team", project.slug)
    calibration = CalibrationForm(request.POST if asked == "calibration" else None, project=project)
    if calibration.is_valid():
        with show_errors_on(calibration):
            data = calibration.cleaned_data
            start_calibration(project, data["name"], data["size"], project.members.filter(pk__in=data["participants"]))
            return redirect("team", project.slug)
    done = dict(Revision.objects.current().filter(member__project=project).values_list("member").annotate(Count("pk")))
    return project_page(
        request,
        member,
        "team/team.html",
        people=[(each, done.get(each.pk, 0)) for each in project.members.order_by("removed", "name")],
        roles=Role.values,
        account=account,
        addable=addable_accounts(member).exclude(pk__in=current).values_list("username", flat=True),
        invitations=invitations.open_invitations().filter(project=project).order_by("pk"),
        tokens=team_tokens(member),
        link=request.session.pop("link", None),
        overlap=overlap,
        alone=working_curators(project).count() < 2,
        passed_over=passed_over(project).count(),
        calibration=calibration,
        sets=_sets(project),
    )


def _sets(project: Project) -> list[dict[str, Any]]:
    assignments = Assignment.objects.filter(calibration__project=project)
    left = list(outstanding(assignments).values_list("calibration", "member").annotate(Count("pk")).order_by("member"))
    people = project.members.in_bulk()
    sets = project.calibrations.select_related("guidelines").annotate(
        size=Count("assignments__sentence", distinct=True),
        participants=Count("assignments__member", distinct=True),
        assigned=Count("assignments"),
    )
    return [
        {
            "calibration": each,
            # Version 0.1.0 stored no closing date, so such a set is recognised by its missing assignments.
            "closed": each.closed or each.participants == 1 or each.assigned < each.size * each.participants,
            "left": [(people[who], count) for pk, who, count in left if pk == each.pk],
        }
        for each in sets.order_by("pk")
    ]


def _show_link(request: HttpRequest, lead: Member, purpose: str, path: str) -> HttpResponse:
    url = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    local = "//127.0.0.1" in url or "//localhost" in url
    request.session["link"] = {"purpose": purpose, "url": url, "local": local}
    return redirect("team", lead.project.slug)


def _role(request: HttpRequest) -> Role:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise InputError(f"A role is one of: {', '.join(Role.values)}.")
    return form.cleaned_data["role"]


@require_POST
@for_roles(LEADS)
def invite(request: HttpRequest, member: Member) -> HttpResponse:
    role = _role(request)
    purpose = f"Send this to the new {role}. It works once, for 7 days."
    return _show_link(request, member, purpose, invitations.invite(member.project, role))


@require_POST
@for_roles(LEADS)
def withdraw(request: HttpRequest, member: Member, invitation_id: int) -> HttpResponse:
    member.project.invitations.filter(pk=invitation_id).delete()
    return redirect("team", member.project.slug)


@require_POST
@for_roles(LEADS)
def change(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    other = get_object_or_404(member.project.members, pk=member_id)
    match request.POST.get("action"):
        case "reset":
            purpose = f"Send this to {other.name}, to choose a new password. It works once, for 3 days."
            return _show_link(request, member, purpose, invitations.reset_path(member, other))
        case "invite":
            purpose = f"Whoever opens this takes over the work of {other.name}. It works once, for 7 days."
            path = invitations.invite(member.project, Role(other.role), as_member=other)
            return _show_link(request, member, purpose, path)
        case "remove" | "restore" as action:
            change_member(other, removed=action == "remove")
        case _:
            change_member(other, role=_role(request))
    return redirect("home") if other == member else redirect("team", member.project.slug)


@require_POST
@for_roles(LEADS, writes=False)
def revoke_token(request: HttpRequest, member: Member, token_id: int) -> HttpResponse:
    """Allowed in an archived project too, which the token could still read."""
    token = get_object_or_404(team_tokens(member), pk=token_id)
    token.delete()
    messages.success(request, f"{token.user.username}'s token is revoked.")
    return redirect("team", member.project.slug)


@require_POST
@for_roles(LEADS)
def close_set(request: HttpRequest, member: Member, calibration_id: int) -> HttpResponse:
    close_calibration(get_object_or_404(member.project.calibrations, pk=calibration_id))
    return redirect("team", member.project.slug)
