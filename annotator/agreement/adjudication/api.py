from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.agreement.adjudication.disputes import VerdictSubmission, adjudicate, disputes_of, show_dispute
from annotator.agreement.adjudication.papers import (
    PAPER_CHANGED,
    PaperDispute,
    PaperVerdict,
    paper_disputes,
    settle_paper,
)
from annotator.agreement.adjudication.sides import MentionAlignment
from annotator.core.chunks import chunks
from annotator.core.rest import Problem, combine_routes, field_names, route
from annotator.corpus.models import Document, Sentence, State
from annotator.curation.blinding import adjudicable_by
from annotator.curation.editor.responses import AnnotationBase, Ids, LaidOutSentence
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from ml.markup import Attributes, Mention, Relation


class Side(AnnotationBase):
    """One curator's annotation. `alignment` has an entry for each of its mentions, by id."""

    name: str
    alignment: dict[str, MentionAlignment]
    # The values that this curator gave the paper's attributes.
    attributes: Attributes


class CuratorNote(msgspec.Struct):
    name: str
    text: str


class DisputeInfo(LaidOutSentence):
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
    # The paper's gold. Any that you change from `attributes_seen` are your verdict on the paper.
    attributes: Attributes
    attributes_seen: Attributes
    disputed_attributes: list[str]
    sides: list[Side]
    inbox: list[str]
    notes: list[CuratorNote]
    example_obstacle: str


class SavedVerdict(msgspec.Struct):
    id: int
    revision: int


class VerdictConflict(Problem):
    current: DisputeInfo


class DocumentDispute(msgspec.Struct):
    """A paper's `attributes` are its gold, which lacks the `disputed` ones. `sides` has each curator's, by name."""

    id: int
    document: str
    revision: int
    attributes: Attributes
    disputed: tuple[str, ...]
    decided: tuple[str, ...]
    sides: dict[str, Attributes]


class DocumentDisputes(msgspec.Struct):
    results: list[DocumentDispute]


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
        detail = f"A curator or another lead changed this {member.project.noun} meanwhile."
        return Response({"detail": detail, "current": show_dispute(member, sentence)}, status=409)
    return SavedVerdict(sentence.pk, saved.pk)


verdict = combine_routes(read_verdict, settle)


def _described(lead: Member, papers: list[PaperDispute]) -> list[DocumentDispute]:
    curators, names = dict(lead.project.members.values_list("pk", "name")), dict[int, str]()
    for ids in chunks(pk for pk, _ in papers):
        names.update(Document.objects.filter(pk__in=ids).values_list("pk", "name"))
    return [
        DocumentDispute(
            id=pk,
            document=names[pk],
            revision=outcome.revision,
            attributes=outcome.gold,
            disputed=outcome.disputed,
            decided=outcome.decided,
            sides={curators[member]: values for member, values in outcome.by_member.items()},
        )
        for pk, outcome in papers
        if pk in names
    ]


@route("GET", LEADS, {200: DocumentDisputes})
def document_disputes(request: Request, member: Member) -> DocumentDisputes:
    """The papers whose curators differ on an attribute, and then those that a lead has settled."""
    return DocumentDisputes(_described(member, paper_disputes(member)))


@route("PUT", LEADS, {200: DocumentDispute, 409: Problem}, body=PaperVerdict)
def settle_document(request: Request, member: Member, document_id: int, body: PaperVerdict) -> Any:
    """Decide a paper's attributes. 409 if they have changed since you read them."""
    if outcome := settle_paper(member, document_id, body):
        return _described(member, [PaperDispute(document_id, outcome)])[0]
    return Response(Problem(PAPER_CHANGED), status=409)
