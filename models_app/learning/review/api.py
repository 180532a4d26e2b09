from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotator.agreement.adjudication.api import DisputeInfo
from annotator.agreement.adjudication.disputes import show_dispute
from annotator.core.rest import combine_routes, route
from annotator.curation.blinding import adjudicable_by, show_predictions
from annotator.curation.editor.responses import Ids
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from models_app.learning.review.queue import mark_reviewed, review_queue, reviewable


class DoubtedLabel(msgspec.Struct):
    head: str
    tail: str
    label: str
    strength: float


class SentenceToReview(DisputeInfo):
    """The sentence's gold. To correct it, send a verdict; either way, then say that it is reviewed."""

    doubts: list[DoubtedLabel]


@route("GET", LEADS, {200: Ids})
def queue(request: Request, member: Member) -> Ids:
    """The ids of the sentences with a doubted label, the most doubted first."""
    return Ids(list(dict.fromkeys(item.sentence_id for item in review_queue(member))))


@route("GET", LEADS, {200: SentenceToReview})
def read_review(request: Request, member: Member, sentence_id: int) -> dict[str, Any]:
    """A sentence with its doubted labels."""
    sentence = get_object_or_404(reviewable(member).select_related("document"), pk=sentence_id)
    show_predictions(member, [sentence.text], str)
    items = review_queue(member, sentence_id=sentence.pk)
    doubts = [
        DoubtedLabel(each.relation.head, each.relation.tail, each.relation.label, each.strength) for each in items
    ]
    return show_dispute(member, sentence) | {"doubts": doubts}


@route("POST", LEADS, {204: None})
def finish_review(request: Request, member: Member, sentence_id: int) -> None:
    """Say that the sentence's doubted pairs are right as they stand now, so that they do not return."""
    mark_reviewed(member, get_object_or_404(adjudicable_by(member), pk=sentence_id))


review = combine_routes(read_review, finish_review)
