from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.agreement.adjudication.disputes import VerdictSubmission, adjudicate, disputes_of, show_dispute
from annotator.agreement.adjudication.sides import MentionAlignment
from annotator.core.rest import Problem, combine_routes, field_names, route
from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import adjudicable_by
from annotator.curation.editor.responses import AnnotationBase, Ids, SentenceBase
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from ml.markup import Mention, Relation


class Side(AnnotationBase):
    """One curator's annotation. `alignment` has an entry for each of its mentions, by id."""

    name: str
    alignment: dict[str, MentionAlignment]


class CuratorNote(msgspec.Struct):
    name: str
    text: str


class DisputeInfo(SentenceBase):
    """Holds the current verdict, or else all that the curators agree on. Send `revision` and `basis` back.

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
    notes: list[CuratorNote]
    example_obstacle: str


class SavedVerdict(msgspec.Struct):
    id: int
    revision: int


class VerdictConflict(Problem):
    current: DisputeInfo


# Label review serves the same fields, and its doubts.
ECHOED_FIELDS = field_names(DisputeInfo, Side) | {"doubts"}


def _sentence(lead: Member, sentence_id: int) -> Sentence:
    return get_object_or_404(adjudicable_by(lead).select_related("document"), pk=sentence_id)


@route("GET", LEADS, {200: Ids})
def disputes(request: Request, member: Member) -> Ids:
    """The ids of the disputed sentences, those on target labels first."""
    return Ids([dispute.annotated.id for dispute in disputes_of(member)])


@route("GET", LEADS, {200: DisputeInfo})
def read_verdict(request: Request, member: Member, sentence_id: int) -> dict[str, Any]:
    """Every curator's side of a sentence."""
    return show_dispute(member, _sentence(member, sentence_id))


@route("PUT", LEADS, {200: SavedVerdict, 409: VerdictConflict}, body=VerdictSubmission, served=ECHOED_FIELDS)
def settle(request: Request, member: Member, sentence_id: int, body: VerdictSubmission) -> SavedVerdict | Response:
    """Settle a sentence. 409 if it has changed since you read it."""
    sentence = _sentence(member, sentence_id)
    saved = adjudicate(member, sentence, body)
    if saved is None:
        detail = "A curator or another lead changed this sentence meanwhile."
        return Response({"detail": detail, "current": show_dispute(member, sentence)}, status=409)
    return SavedVerdict(sentence.pk, saved.pk)


verdict = combine_routes(read_verdict, settle)
