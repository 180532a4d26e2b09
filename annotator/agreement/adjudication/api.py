from django.db import transaction
from django.shortcuts import get_object_or_404
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.agreement.adjudication.disputes import Decision, adjudicate, disputes_of, open_to, present
from annotator.curation.api import curator
from annotator.curation.schema.examples import append_example
from annotator.projects.access import LEADS
from annotator.projects.rest import body_of, caller


@api_view(["GET"])
def disputes(request: Request, slug: str) -> Response:
    """The ids of the disputed sentences, those on target labels first."""
    return Response({"results": [dispute.case.id for dispute in disputes_of(caller(request, slug, LEADS))]})


@api_view(["GET", "PUT"])
def verdict(request: Request, slug: str, sentence_id: int) -> Response:
    """Read every curator's side, or settle the sentence. 409 if it has changed since you read it."""
    lead = curator(request, slug, LEADS)
    sentence = get_object_or_404(open_to(lead).select_related("document"), pk=sentence_id)
    if request.method != "PUT":
        return Response(present(lead, sentence))
    decision = body_of(request, Decision)
    with transaction.atomic():
        saved = adjudicate(lead, sentence, decision)
        if saved and decision.example:
            append_example(lead, sentence, saved.markup, saved.comment)
    if saved is None:
        detail = "A curator or another lead changed this sentence meanwhile."
        return Response({"detail": detail, "current": present(lead, sentence)}, status=409)
    return Response({"id": sentence.pk, "revision": saved.pk})
