import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.curation.annotations.drafts import unsubmitted_drafts
from annotator.curation.editor.links import would_start_a_dispute
from annotator.curation.editor.payloads import editor_settings
from annotator.curation.gold import count_states
from annotator.curation.models import Revision
from annotator.curation.queue.batches import batch_progress
from annotator.projects.access import CURATORS, MEMBERS, for_roles, project_page
from annotator.projects.models import Member


@for_roles(MEMBERS)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    states = count_states(member.project)
    total = sum(states.values())
    return project_page(
        request,
        member,
        "curation/overview.html",
        states=states,
        total=total,
        labelled=total - states["open"],
        own=Revision.objects.current().filter(member=member).count(),
        drafts=unsubmitted_drafts(member) if member.curates else [],
        batch=batch_progress(member.project),
    )


@for_roles(CURATORS, writes=True)
def editor(request: HttpRequest, member: Member) -> HttpResponse:
    asked = request.GET.get("sentence", "")
    if re.fullmatch("[0-9]{1,18}", asked) and would_start_a_dispute(member, int(asked)):
        return redirect("sentence", member.project.slug, asked)
    return project_page(request, member, "curation/editor.html", settings=editor_settings(member))
