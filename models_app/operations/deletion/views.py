from datetime import datetime

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from annotator.core.forms import show_errors_on
from annotator.core.template_filters import counted
from annotator.exchange.exports.all_work import count_saved_since, count_withheld, download_all_work
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.deletion import delete_project
from annotator.projects.models import Member
from ml.errors import InputError


class DeletionForm(forms.Form):
    name = forms.CharField(label="Type the project's name", widget=forms.TextInput({"autocomplete": "off"}))


@require_http_methods(["GET", "HEAD", "POST"])
@for_roles(LEADS, writes=False)
def delete(request: HttpRequest, member: Member) -> HttpResponse:
    form = DeletionForm(request.POST or None)
    form.fields["name"].help_text = member.project.name
    if form.is_valid():
        with show_errors_on(form):
            _check_download_is_current(request, member)
            delete_project(member.project, form.cleaned_data["name"])
            messages.success(request, f"“{member.project.name}” is deleted.")
            return redirect("home")
    return project_page(request, member, "projects/delete.html", form=form, withheld=count_withheld(member))


@require_POST
@for_roles(LEADS, writes=False)
def download(request: HttpRequest, member: Member) -> HttpResponseBase:
    request.session[_download_key(member)] = timezone.now().isoformat()
    return download_all_work(member)


def _download_key(member: Member) -> str:
    return f"downloaded-all-work-{member.project_id}"


def _check_download_is_current(request: HttpRequest, member: Member) -> None:
    """Refuses once if curators have saved work since the lead downloaded it, as the lead believes it is all safe."""
    downloaded = request.session.pop(_download_key(member), None)
    if downloaded and (count := count_saved_since(member.project, datetime.fromisoformat(downloaded))):
        raise InputError(
            f"Nothing was deleted: your download lacks {counted(count, 'save')} made since. "
            "Download all the work again, or confirm again to delete the project anyway."
        )
