from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotator.agreement.adjudication.api import Presented
from annotator.agreement.adjudication.disputes import open_to, present
from annotator.curation.exposure import record_predictions_seen
from annotator.curation.shapes import Ids
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from annotator.projects.rest import route, together
from models_app.learning.review.queue import keep, queue_of, reviewable


class DoubtedLabel(msgspec.Struct):
    head: str
    tail: str
    label: str
    strength: float


class Doubted(Presented):
    """The sentence's gold. To correct it, send a verdict; either way, then say that it is reviewed."""

    doubts: list[DoubtedLabel]


@route("GET", LEADS, {200: Ids})
def queue(request: Request, member: Member) -> Ids:
    """The ids of the sentences with a doubted label, the most doubted first."""
    return Ids(list(dict.fromkeys(item.sentence_id for item in queue_of(member))))


@route("GET", LEADS, {200: Doubted})
def read_review(request: Request, member: Member, sentence_id: int) -> dict[str, Any]:
    """A sentence with its doubted labels."""
    sentence = get_object_or_404(reviewable(member).select_related("document"), pk=sentence_id)
    record_predictions_seen(member, [sentence.text])
    items = queue_of(member, sentence_id=sentence.pk)
    doubts = [
        DoubtedLabel(each.relation.head, each.relation.tail, each.relation.label, each.strength) for each in items
    ]
    return present(member, sentence) | {"doubts": doubts}


@route("POST", LEADS, {204: None})
def finish_review(request: Request, member: Member, sentence_id: int) -> None:
    """Say that the sentence's doubted pairs are right as they stand now, so that they do not return."""
    keep(member, get_object_or_404(open_to(member), pk=sentence_id))


review = together(read_review, finish_review)
