from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.agreement.adjudication.disputes import Decision, adjudicate, disputes_of, present
from annotator.corpus.models import Sentence, State
from annotator.curation.blindness import open_to
from annotator.curation.shapes import Ids, SentenceBase, WorkBase
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from annotator.projects.rest import Problem, field_names, route, together
from ml.markup import Mention, Relation


class Side(WorkBase):
    name: str


class Note(msgspec.Struct):
    name: str
    text: str


class Presented(SentenceBase):
    """With the verdict that holds, or else all that the curators agree on. Send `revision` and `basis` back.

    Send `inbox` back too, and the verdict closes the sentence's inbox items. `notes` are their skip notes and replies.
    `example_obstacle` says why the sentence cannot be a guideline example, or is empty."""

    mentions: tuple[Mention, ...]
    relations: tuple[Relation, ...]
    comment: str
    unusable: str
    revision: int
    basis: str
    state: State
    reopened: bool
    sides: list[Side]
    inbox: list[str]
    notes: list[Note]
    example_obstacle: str


class Settled(msgspec.Struct):
    id: int
    revision: int


class Overtaken(Problem):
    current: Presented


# Label review serves the same fields, and its doubts.
SERVED = field_names(Presented, Side) | {"doubts"}


def _sentence(lead: Member, sentence_id: int) -> Sentence:
    return get_object_or_404(open_to(lead).select_related("document"), pk=sentence_id)


@route("GET", LEADS, {200: Ids})
def disputes(request: Request, member: Member) -> Ids:
    """The ids of the disputed sentences, those on target labels first."""
    return Ids([dispute.case.id for dispute in disputes_of(member)])


@route("GET", LEADS, {200: Presented})
def read_verdict(request: Request, member: Member, sentence_id: int) -> dict[str, Any]:
    """Every curator's side of a sentence."""
    return present(member, _sentence(member, sentence_id))


@route("PUT", LEADS, {200: Settled, 409: Overtaken}, body=Decision, served=SERVED)
def settle(request: Request, member: Member, sentence_id: int, body: Decision) -> Settled | Response:
    """Settle a sentence. 409 if it has changed since you read it."""
    sentence = _sentence(member, sentence_id)
    saved = adjudicate(member, sentence, body)
    if saved is None:
        detail = "A curator or another lead changed this sentence meanwhile."
        return Response({"detail": detail, "current": present(member, sentence)}, status=409)
    return Settled(sentence.pk, saved.pk)


verdict = together(read_verdict, settle)
