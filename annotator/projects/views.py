from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from annotator.core.forms import show_errors_on
from annotator.projects import archiving, schemas
from annotator.projects.access import (
    LEADS,
    check_may_create_projects,
    for_roles,
    may_create_projects,
    project_page,
    projects_of,
    user_of,
)
from annotator.projects.accounts.setup_link import setup_path
from annotator.projects.creation import create_project, unused_slug
from annotator.projects.forms import AccountForm, NewProjectForm, SettingsForm
from annotator.projects.members import join
from annotator.projects.models import Member, Project, Role
from annotator.projects.settings_changes import change_settings
from annotator.projects.throttling.limits import one_time_link
from ml.errors import InputError


@login_not_required
@one_time_link
def setup(request: HttpRequest, token: str) -> HttpResponse:
    path = setup_path()
    if path is None:
        return redirect("home")
    if not constant_time_compare(request.path, path):
        raise Http404
    form = AccountForm(request.POST or None)
    if form.is_valid():
        form.instance.is_superuser = True
        with transaction.atomic():
            # Hashing a password is slow enough for two visitors to pass the check above.
            if setup_path():
                login(request, form.save())
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    projects, role_in = projects_of(user)
    listed = [(project, role_in(project)) for project in projects.order_by("name")]
    groups = {
        "projects": [(project, role) for project, role in listed if not project.archived],
        "archived": [(project, role) for project, role in listed if project.archived],
    }
    return render(request, "projects/home.html", {**groups, "may_create": may_create_projects(user)})


def new_project(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    check_may_create_projects(user)
    form = NewProjectForm(request.POST or None, request.FILES or None, user=user)
    if form.is_valid():
        data = form.cleaned_data
        with show_errors_on(form), transaction.atomic():
            if user.memberships.filter(removed=False, project__deleted=False, project__name=data["name"]).exists():
                raise InputError(f"You are in a project called “{data['name']}” already. Choose another name.")
            schema, warning = data["schema"] or schemas.SchemaFile(schemas.template(data["template"], data["unit"]))
            schema = schemas.with_unit(schema, data["unit"])
            project = create_project(
                unused_slug(data["name"]), schema, name=data["name"], encoder=data["encoder"], strategy=data["strategy"]
            )
            join(project, user, Role.LEAD)
            if warning:
                messages.warning(request, warning)
            # A blank project needs its schema before it needs papers.
            return redirect("schema" if data["template"] == "blank" and not data["schema"] else "imports", project.slug)
    return render(request, "projects/new.html", {"form": form})


@for_roles(LEADS)
def project_settings(request: HttpRequest, member: Member) -> HttpResponse:
    project = Project.objects.get(pk=member.project_id)
    form = SettingsForm(request.POST or None, instance=project, user=user_of(request))
    if form.is_valid():
        change_settings(member.project, {name: form.cleaned_data[name] for name in form.changed_data})
        messages.success(request, "The settings are saved.")
        return redirect("settings", project.slug)
    return project_page(request, member, "projects/settings.html", form=form)


@require_POST
@for_roles(LEADS, writes=False)
def archive(request: HttpRequest, member: Member) -> HttpResponse:
    archiving.archive(member.project)
    messages.success(request, "The project is archived.")
    return redirect("settings", member.project.slug)


@require_POST
@for_roles(LEADS, writes=False)
def unarchive(request: HttpRequest, member: Member) -> HttpResponse:
    archiving.unarchive(member.project)
    messages.success(request, "The project is open for work again.")
    return redirect("settings", member.project.slug)
