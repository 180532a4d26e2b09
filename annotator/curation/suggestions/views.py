from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.curation.suggestions.sources import request_source_deletion
from annotator.projects.access import LEADS, for_roles
from annotator.projects.models import Member


@require_POST
@for_roles(LEADS)
def delete_source(request: HttpRequest, member: Member, source_id: int) -> HttpResponse:
    source = get_object_or_404(member.project.sources, pk=source_id)
    request_source_deletion(source)
    messages.success(request, f"The suggestions of “{source.name}” will be deleted in a moment.")
    return redirect("model", member.project.slug)
