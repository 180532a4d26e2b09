import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.core.forms import show_errors_on
from annotator.corpus.models import Sentence
from annotator.curation.pool.filters import PoolFilters
from annotator.curation.pool.forms import FiltersForm, initial_filters
from annotator.curation.pool.settings import default_filters, set_filters
from annotator.jobs.models import ACTIVE
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member


@for_roles(LEADS)
def filters_page(request: HttpRequest, member: Member) -> HttpResponse:
    project, current = member.project, default_filters(member.project)
    form = FiltersForm(request.POST if request.method == "POST" else None, initial=initial_filters(current))
    if form.is_valid():
        with show_errors_on(form):
            set_filters(project, form.filters())
            messages.success(request, "The filters are saved.")
            return redirect("filters", project.slug)
    imports = project.imports.filter(published=True).order_by("pk").values_list("name", "filters")
    jobs = project.jobs.filter(kind="upkeep", arguments__task="filters").order_by("pk")
    return project_page(
        request,
        member,
        "curation/filters.html",
        form=form,
        size=Sentence.objects.of(project).count(),
        others=[name for name, own in imports if msgspec.convert(own, PoolFilters) != current],
        jobs=jobs.filter(state__in=ACTIVE),
        last=jobs.last(),
    )
