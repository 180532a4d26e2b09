from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.core.forms import show_errors_on
from annotator.curation.editor.links import editor_url
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.search.display import display_hit
from annotator.curation.search.filters import MAX_QUERY, SearchFilters, statuses_for, words_of
from annotator.curation.search.hits import show_hits
from annotator.curation.search.query import search
from annotator.projects.access import MEMBERS, for_roles, project_page
from annotator.projects.models import Member

PAGE = 25


def _box(label: str, placeholder: str) -> forms.Field:
    widget = forms.SearchInput({"placeholder": placeholder, "maxlength": MAX_QUERY})
    return forms.CharField(label=label, required=False, widget=widget)


def _menu(label: str, choices: Iterable[tuple[str, str]]) -> forms.Field:
    # Not a ChoiceField: `search` decides what may be asked for, and says why not.
    return forms.CharField(label=label, required=False, widget=forms.Select(choices=[("", "Any"), *choices]))


def _same(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in dict.fromkeys(names)]


class SearchForm(forms.Form):
    text = _box("Text", 'Words, "a phrase", or a document\'s id')
    mention = _box("Mention", "Or a concept")

    def __init__(self, query: Mapping[str, Any], member: Member) -> None:
        schema = member.project.schema
        given = {name: query.get(name, "") for name in SearchFilters.__struct_fields__}
        # A bookmark may hold a name that has changed since.
        for field, names in (("label", schema.label_names), ("type", schema.type_names)):
            given[field] = names.get(given[field], given[field])
        super().__init__(given)
        menus = {
            "type": ("Mention type", _same(schema.type_names.values())),
            "label": ("Label", _same(schema.label_names.values())),
            "status": ("Status", list(statuses_for(member).items())),
            "curator": ("Curator", _same(_curators(member))),
        }
        for name, (label, choices) in menus.items():
            if len(choices) > 1 or given[name]:
                self.fields[name] = _menu(label, choices)
        if member.curates or given["comment"]:
            self.fields["comment"] = _box("Comment", "Words in it")


def _curators(member: Member) -> Iterable[str]:
    return member.project.members.order_by("name").values_list("name", flat=True) if member.leads else []


@for_roles(MEMBERS)
def corpus(request: HttpRequest, member: Member) -> HttpResponse:
    form, filters = SearchForm(request.GET, member), SearchFilters()
    ids: Any = []
    if form.is_valid():
        filters = SearchFilters(**form.cleaned_data)
        with show_errors_on(form):
            ids = search(member, filters)
    page = Paginator(ids, PAGE).get_page(request.GET.get("page"))
    words = words_of(filters.text)
    hits = [display_hit(hit, member.project.schema, words) for hit in show_hits(member, list(page))]
    found = {"form": form, "page": page, "hits": hits, "filtered": filters != SearchFilters()}
    return project_page(request, member, "search/search.html", **found)


@for_roles(MEMBERS)
def sentence(request: HttpRequest, member: Member, sentence_id: int) -> HttpResponse:
    """Every link to a sentence comes here. It redirects to the member's editor, or else shows a read-only page."""
    if url := editor_url(member, sentence_or_404(member, sentence_id), from_inbox=request.GET.get("from") == "inbox"):
        return redirect(url)
    for hit in show_hits(member, [sentence_id]):
        return project_page(request, member, "search/sentence.html", found=display_hit(hit, member.project.schema, []))
    raise Http404("A viewer sees gold only, and this sentence is not gold.")
