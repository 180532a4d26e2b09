import msgspec
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.core.forms import show_errors_on
from annotator.corpus.models import Sentence
from annotator.curation.pool.filters import MAX_PER_FOCUS, PoolFilters
from annotator.curation.pool.settings import default_filters, set_filters
from annotator.jobs.models import ACTIVE
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member


class FiltersForm(forms.Form):
    keep = forms.ChoiceField(
        label="Serve",
        widget=forms.RadioSelect,
        required=False,
        choices={
            "": "Those with a pair of mentions",
            "distinct": "Only those naming two distinct things",
            "all": "All, even with no mention",
        },
    )
    focus = forms.BooleanField(label="Only those with a focus term", required=False)
    per_focus = forms.IntegerField(
        label="At most this many for each focus term",
        required=False,
        min_value=1,
        max_value=MAX_PER_FOCUS,
        help_text="A random sample. Those that curators have opened count towards it. Leave it empty for no limit.",
    )

    def filters(self) -> PoolFilters:
        data = self.cleaned_data
        return PoolFilters(data["keep"] == "all", data["keep"] == "distinct", data["focus"], data["per_focus"])


@for_roles(LEADS)
def filters_page(request: HttpRequest, member: Member) -> HttpResponse:
    project, current = member.project, default_filters(member.project)
    keep = "all" if current.keep_all else "distinct" if current.distinct else ""
    initial = {"keep": keep, "focus": current.focus, "per_focus": current.per_focus}
    form = FiltersForm(request.POST if request.method == "POST" else None, initial=initial)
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
