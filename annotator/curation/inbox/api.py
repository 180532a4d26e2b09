from datetime import datetime
from typing import Literal

import msgspec
from django.http import Http404
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.rest import Page, Paging, Problem, combine_routes, paginate, route
from annotator.curation.annotations.submission import Comment
from annotator.curation.editor.payloads import describe_annotation, describe_sentence
from annotator.curation.editor.responses import AnnotationBase, Ids, SentenceBase
from annotator.curation.inbox import actions
from annotator.curation.inbox.items import (
    InboxItem,
    answered_sentences,
    closed_keys,
    open_keys,
    show_answers,
    show_items,
)
from annotator.curation.queue import overlap
from annotator.curation.queue.claims import sentence_or_404
from annotator.projects.access import CURATORS, LEADS
from annotator.projects.models import Member


class InboxQuery(Paging, frozen=True, kw_only=True):
    status: Literal["open", "closed"] = "open"


class MessageInfo(msgspec.Struct):
    """`kind` is answered, settled, closed, reopened or replied. `unread` is true until the curator has seen it."""

    author: str
    kind: str
    text: str
    created: datetime
    unread: bool


class ItemInfo(msgspec.Struct):
    """All that one curator has raised about one sentence. `member` is the curator's id. `withheld` says that their work
    and notes are left out, because you may still have to label the sentence."""

    sentence: SentenceBase
    member: int
    curator: str
    open: bool
    withheld: bool
    version: str
    skipped: bool
    unsure: bool
    skip_comment: str
    annotation: AnnotationBase | None
    messages: list[MessageInfo]


class ItemAction(msgspec.Struct, forbid_unknown_fields=True):
    """`version` is the item's, as you read it."""

    action: actions.Action
    version: str
    text: Comment = ""


class Reply(msgspec.Struct, forbid_unknown_fields=True):
    text: Comment


class ItemChanged(Problem):
    current: ItemInfo


class ClosedSkips(msgspec.Struct):
    closed: int


def _describe(reader: Member, items: list[InboxItem]) -> list[ItemInfo]:
    return [
        ItemInfo(
            sentence=SentenceBase(**describe_sentence(item.sentence)),
            member=item.curator.pk,
            curator=item.curator.name,
            open=item.is_open,
            withheld=item.withheld,
            version=item.version,
            skipped=item.skipped,
            unsure=item.unsure,
            skip_comment=item.skip_comment,
            annotation=AnnotationBase(**describe_annotation(item.annotation, reader.project.schema))
            if item.annotation
            else None,
            messages=[
                MessageInfo(each.author.name, each.kind, each.text, each.created, each.unread) for each in item.messages
            ],
        )
        for item in items
    ]


def _one(lead: Member, sentence_id: int, member_id: int) -> ItemInfo:
    for found in _describe(lead, show_items(lead, [(sentence_or_404(lead, sentence_id).pk, member_id)])):
        return found
    raise Http404("There is no such item.")


@route("GET", LEADS, {200: Page[ItemInfo]}, query=InboxQuery)
def inbox(request: Request, member: Member, query: InboxQuery) -> Page[ItemInfo]:
    """The curators' flags, comments and skips: the open ones by sentence, or the closed ones, latest first."""
    keys = open_keys(member.project) if query.status == "open" else closed_keys(member.project)
    return paginate(request, query, keys, lambda page: _describe(member, show_items(member, page)))


@route("GET", LEADS, {200: ItemInfo})
def read_item(request: Request, member: Member, sentence_id: int, member_id: int) -> ItemInfo:
    """One curator's item on one sentence."""
    return _one(member, sentence_id, member_id)


@route("POST", LEADS, {200: ItemInfo, 409: ItemChanged}, body=ItemAction)
def handle(request: Request, member: Member, sentence_id: int, member_id: int, body: ItemAction) -> ItemInfo | Response:
    """Answer, close or reopen an item. 409 if it has changed since you read it."""
    sentence = sentence_or_404(member, sentence_id)
    saved = actions.handle_item(member, sentence, member_id, body.action, version=body.version, text=body.text)
    current = _one(member, sentence_id, member_id)
    return current if saved else Response(ItemChanged(actions.ITEM_CHANGED, current), status=409)


item = combine_routes(read_item, handle)


@route("POST", LEADS, {204: None})
def recuse(request: Request, member: Member, sentence_id: int) -> None:
    """Leave a sentence to the other curators for good, so that their work and notes on it are no longer withheld."""
    actions.recuse(member, sentence_or_404(member, sentence_id))


@route("POST", LEADS, {200: ClosedSkips})
def close_skips(request: Request, member: Member) -> ClosedSkips:
    """Close every skip that has no note."""
    return ClosedSkips(actions.close_bare_skips(member))


@route("GET", LEADS, {200: Ids})
def list_passed_over(request: Request, member: Member) -> Ids:
    """The ids of the overlap sentences that nobody is left to label."""
    return Ids(list(overlap.passed_over(member.project).order_by("pk").values_list("pk", flat=True)))


@route("POST", LEADS, {204: None})
def accept_passed_over(request: Request, member: Member) -> None:
    """Accept the overlap sentences that nobody is left to label, with the annotations that they have."""
    overlap.accept_passed_over(member.project)


passed_over = combine_routes(list_passed_over, accept_passed_over)


@route("GET", CURATORS, {200: Page[ItemInfo]}, query=Paging)
def answers(request: Request, member: Member, query: Paging) -> Page[ItemInfo]:
    """Your own items that a lead has acted on, latest first. Reading an answer is recorded as help."""
    return paginate(
        request, query, answered_sentences(member), lambda ids: _describe(member, show_answers(member, ids))
    )


@route("POST", CURATORS, {204: None}, body=Reply)
def reply(request: Request, member: Member, sentence_id: int, body: Reply) -> None:
    """Write to the lead about a sentence, which opens or reopens your item on it."""
    actions.reply(member, sentence_or_404(member, sentence_id), body.text)
