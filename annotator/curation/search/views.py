from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.core.forms import show_errors_on
from annotator.core.template_filters import counted
from annotator.curation.editor.links import editor_url
from annotator.curation.queue import priorities
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.search.attribute_filters import attribute_menus, read_filters
from annotator.curation.search.display import display_hit
from annotator.curation.search.filters import MAX_QUERY, SearchFilters, statuses_for, words_of
from annotator.curation.search.hits import show_hits
from annotator.curation.search.query import search, send_results_to_front
from annotator.projects.access import LEADS, MEMBERS, for_roles, project_page
from annotator.projects.models import Member
from ml.errors import InputError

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

    def __init__(self, query: QueryDict, member: Member) -> None:
        schema = member.project.schema
        given = {name: query.get(name, "") for name in SearchFilters().words}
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
        self.attribute_texts = tuple(filter(None, query.getlist("attribute")))
        self.attribute_menus, self.chosen = attribute_menus(schema), []
        # `search` says what is wrong with them.
        with suppress(InputError):
            self.chosen = read_filters(self.attribute_texts, schema)

    def filters(self) -> SearchFilters:
        return SearchFilters(**self.cleaned_data, attribute=self.attribute_texts)


def _curators(member: Member) -> Iterable[str]:
    return member.project.members.order_by("name").values_list("name", flat=True) if member.leads else []


@for_roles(MEMBERS)
def corpus(request: HttpRequest, member: Member) -> HttpResponse:
    form, filters = SearchForm(request.GET, member), SearchFilters()
    ids: Any = []
    if form.is_valid():
        filters = form.filters()
        with show_errors_on(form):
            ids = search(member, filters)
    page = Paginator(ids, PAGE).get_page(request.GET.get("page"))
    words = words_of(filters.text)
    hits = [display_hit(hit, member.project.schema, words) for hit in show_hits(member, list(page))]
    found = {"form": form, "page": page, "hits": hits, "filtered": filters != SearchFilters()}
    at_front = priorities.at_the_front(member.project).count() if member.leads else 0
    return project_page(request, member, "search/search.html", **found, at_front=at_front)


@require_POST
@for_roles(LEADS)
def send_to_front(request: HttpRequest, member: Member) -> HttpResponse:
    """The search's filters are in the address, as they are on the page that it returns to."""
    form = SearchForm(request.GET, member)
    try:
        if form.is_valid():
            messages.success(request, _describe(send_results_to_front(member, form.filters()), member))
    except InputError as error:
        messages.error(request, str(error))
    return redirect(f"{reverse('corpus', args=[member.project.slug])}?{request.GET.urlencode()}")


def _describe(outcome: priorities.SentToFront, member: Member) -> str:
    if not outcome.sent and not outcome.held_out:
        return f"None of these {member.project.noun}s is waiting in the pool, so the queue is unchanged."
    sent = f"Sent {counted(outcome.sent, member.project.noun)} to the front of the queue."
    left = f" Left out {outcome.held_out:,} that the queue serves at random, to keep the model's test fair."
    return sent + left if outcome.held_out else sent


@require_POST
@for_roles(LEADS)
def clear_front(request: HttpRequest, member: Member) -> HttpResponse:
    priorities.clear_front(member)
    messages.success(request, "The queue is back in its own order.")
    return redirect("corpus", member.project.slug)


@for_roles(MEMBERS)
def sentence(request: HttpRequest, member: Member, sentence_id: int) -> HttpResponse:
    """Every link to a sentence comes here. It redirects to the member's editor, or else shows a read-only page."""
    if url := editor_url(member, sentence_or_404(member, sentence_id), from_inbox=request.GET.get("from") == "inbox"):
        return redirect(url)
    for hit in show_hits(member, [sentence_id]):
        return project_page(request, member, "search/sentence.html", found=display_hit(hit, member.project.schema, []))
    raise Http404(f"A viewer sees gold only, and this {member.project.noun} is not gold.")
