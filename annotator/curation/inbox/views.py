from collections.abc import Sequence
from typing import Any, get_args

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.core.forms import show_errors_on
from annotator.core.template_filters import counted
from annotator.curation.annotations.submission import MAX_COMMENT
from annotator.curation.blinding import adjudicable_by
from annotator.curation.display import display_markup
from annotator.curation.gold import read_annotated
from annotator.curation.inbox import actions
from annotator.curation.inbox.items import (
    InboxItem,
    answered_sentences,
    closed_keys,
    open_keys,
    show_answers,
    show_items,
)
from annotator.curation.models import Message
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.queue.overlap import accept_passed_over, passed_over
from annotator.projects.access import CURATORS, LEADS, for_roles, project_page
from annotator.projects.models import Member
from ml.errors import InputError

PAGE = 25
PASSED_OVER_SHOWN = 5
DONE = {"answer": "Your answer is saved.", "close": "The item is closed.", "reopen": "The item is open again."}


class ReplyForm(forms.Form):
    text = forms.CharField(required=False, max_length=MAX_COMMENT)


class HandleForm(ReplyForm):
    action = forms.ChoiceField(choices=[(each, each) for each in get_args(actions.Action)])
    version = forms.CharField()


def _cards(member: Member, items: Sequence[InboxItem], *, as_lead: bool) -> list[dict[str, Any]]:
    schema, ids = member.project.schema, [item.sentence.pk for item in items]
    outcomes = {annotated.id: annotated.outcome(schema) for annotated in read_annotated(ids)}
    correctable = set(adjudicable_by(member).filter(pk__in=ids).values_list("pk", flat=True)) if as_lead else set()
    assigned = set(member.assignments.filter(sentence__in=ids).values_list("sentence", flat=True))
    cards = []
    for item in items:
        sentence, outcome = item.sentence, outcomes.get(item.sentence.pk)
        markup = item.annotation.markup if item.annotation else sentence.start
        card = {
            "item": item,
            "shown": display_markup(sentence.text, markup, schema),
            "assigned": sentence.pk in assigned,
        }
        settled = any(each.kind == Message.Kind.SETTLED for each in item.messages)
        if outcome and outcome.verdict and settled and (as_lead or item.annotation):
            card |= {"verdict": outcome.verdict, "gold": display_markup(sentence.text, outcome.markup, schema)}
        cards.append(card | {"correctable": sentence.pk in correctable, "state": outcome and outcome.state})
    return cards


@for_roles(LEADS)
def inbox(request: HttpRequest, member: Member) -> HttpResponse:
    project, closed = member.project, "closed" in request.GET
    keys = closed_keys(project) if closed else open_keys(project)
    page = Paginator(keys, PAGE).get_page(request.GET.get("page"))
    abandoned = passed_over(project).order_by("pk")
    return project_page(
        request,
        member,
        "inbox/inbox.html",
        closed=closed,
        page=page,
        cards=_cards(member, show_items(member, list(page)), as_lead=True),
        bare_skips=actions.bare_skips(project).count(),
        passed_over=abandoned.count(),
        passed_over_sample=abandoned[:PASSED_OVER_SHOWN],
    )


def _back(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    """Redirects to the page of the list that the form was on."""
    page = request.POST.get("page", "")
    return redirect(reverse(name, args=[member.project.slug], query={"page": page} if page not in ("", "1") else None))


@for_roles(LEADS)
def item(request: HttpRequest, member: Member, sentence_id: int, member_id: int) -> HttpResponse:
    """Handles an item's form. If that is refused, shows the item as it is now, with the lead's text kept."""
    sentence = sentence_or_404(member, sentence_id)
    form = HandleForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with show_errors_on(form):
            if not actions.handle_item(member, sentence, member_id, **form.cleaned_data):
                raise InputError(actions.ITEM_CHANGED)
            messages.success(request, DONE[form.cleaned_data["action"]])
            return _back(request, member, "inbox")
    if not (items := show_items(member, [(sentence.pk, member_id)])):
        raise Http404("There is no such item. The curator may have taken their note back.")
    return project_page(request, member, "inbox/item.html", cards=_cards(member, items, as_lead=True), form=form)


@require_POST
@for_roles(LEADS)
def recuse(request: HttpRequest, member: Member, sentence_id: int) -> HttpResponse:
    actions.recuse(member, sentence_or_404(member, sentence_id))
    if request.POST.get("back") == "sentence":
        return redirect("sentence", member.project.slug, sentence_id)
    return _back(request, member, "inbox")


@require_POST
@for_roles(LEADS)
def close_skips(request: HttpRequest, member: Member) -> HttpResponse:
    messages.success(request, f"Closed {counted(actions.close_bare_skips(member), 'skip')}.")
    return _back(request, member, "inbox")


@require_POST
@for_roles(LEADS)
def accept(request: HttpRequest, member: Member) -> HttpResponse:
    accept_passed_over(member.project)
    return _back(request, member, "inbox")


@for_roles(CURATORS)
def answers(request: HttpRequest, member: Member) -> HttpResponse:
    page = Paginator(answered_sentences(member), PAGE).get_page(request.GET.get("page"))
    cards = _cards(member, show_answers(member, list(page)), as_lead=False)
    return project_page(request, member, "inbox/answers.html", page=page, cards=cards)


@require_POST
@for_roles(CURATORS)
def reply(request: HttpRequest, member: Member, sentence_id: int) -> HttpResponse:
    sentence, form = sentence_or_404(member, sentence_id), ReplyForm(request.POST)
    if form.is_valid():
        with show_errors_on(form):
            actions.reply(member, sentence, form.cleaned_data["text"])
            messages.success(request, "Your reply is in the lead's inbox.")
            return _back(request, member, "answers")
    cards = _cards(member, show_answers(member, [sentence.pk]), as_lead=False)
    return project_page(request, member, "inbox/answers.html", cards=cards, form=form)
