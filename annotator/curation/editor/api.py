from typing import Any

import msgspec
from django.db.models import Min
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.rest import Problem, combine_routes, field_names, route
from annotator.curation.annotations.drafts import discard_drafts, save_draft
from annotator.curation.annotations.submission import Submission
from annotator.curation.annotations.submit import submit_annotation
from annotator.curation.blinding import withheld_suggestions
from annotator.curation.editor.payloads import claims_payload, describe_annotation, editor_payload
from annotator.curation.editor.responses import (
    ChosenSentence,
    ClaimedSentences,
    Ids,
    RevisionConflict,
    ServedSentence,
    SubmittedAnnotation,
)
from annotator.curation.inbox.items import is_answered
from annotator.curation.models import Revision
from annotator.curation.queue import claims
from annotator.curation.queue.skips import SkipNote, skip_sentence, withdraw_skips
from annotator.curation.search.api import AnnotationInfo, SentenceInfo
from annotator.curation.team import membership
from annotator.projects.access import CURATORS, LEADS
from annotator.projects.api import MemberInfo, show_member
from annotator.projects.models import Member, Role

RECENT_LIMIT = 200
# A script may edit one of these responses and send it back, so their other fields are accepted and ignored.
ECHOED_FIELDS = field_names(ChosenSentence, SentenceInfo, AnnotationInfo)


class MemberChange(msgspec.Struct, forbid_unknown_fields=True):
    role: Role | None = None
    removed: bool | None = None


@route("POST", CURATORS, {200: ServedSentence, 204: None})
def next_sentence(request: Request, member: Member) -> Any:
    """Claim a sentence, or get back your open claim. 204 when there is none."""
    held = claims.claim_next(member)
    return editor_payload(member, held[0]) if held else Response(status=204)


@route("POST", CURATORS, {200: ClaimedSentences})
def look_ahead(request: Request, member: Member) -> dict[str, Any]:
    """Claim up to two sentences: one to label, and one to show the moment that it is done."""
    return claims_payload(member, claims.claim_next(member, count=2))


@route("GET", CURATORS, {200: ServedSentence})
def read_annotation(request: Request, member: Member, sentence_id: int) -> dict[str, Any]:
    """Your own annotation of a sentence."""
    sentence = claims.sentence_or_404(member, sentence_id)
    # It may not have been served yet, and so not yet be marked as overlap.
    return editor_payload(member, sentence, helped=not withheld_suggestions(member, [sentence.pk]))


@route("PUT", CURATORS, {200: SubmittedAnnotation, 409: RevisionConflict}, body=Submission, served=ECHOED_FIELDS)
def submit(request: Request, member: Member, sentence_id: int, body: Submission) -> Any:
    """Submit your annotation. A stale `revision` gets 409, and what you sent stays in the history."""
    sentence = claims.sentence_or_404(member, sentence_id)
    revision = submit_annotation(member, sentence, body)
    if revision.number is None:
        noun = member.project.noun
        detail = f"You have saved this {noun} since, perhaps in another tab. Both versions are in its history."
        return Response({"detail": detail, "current": editor_payload(member, sentence)}, status=409)
    return {"id": sentence.pk, "revision": revision.number, **describe_annotation(revision, member.project.schema)}


annotation = combine_routes(read_annotation, submit)


@route("PUT", CURATORS, {204: None, 409: Problem}, body=Submission, served=ECHOED_FIELDS)
def put_draft(request: Request, member: Member, sentence_id: int, body: Submission) -> Response | None:
    """Keep unfinished work, and your claim."""
    if save_draft(member, claims.sentence_or_404(member, sentence_id), body):
        return None
    return Response(
        Problem(f"You have submitted this {member.project.noun} since. The draft is in its history."), status=409
    )


@route("DELETE", CURATORS, {204: None})
def discard_draft(request: Request, member: Member, sentence_id: int) -> Response:
    """Delete your drafts of a sentence. What you have submitted stays."""
    discard_drafts(member, claims.sentence_or_404(member, sentence_id))
    return Response(status=204, headers={"HX-Refresh": "true"})


draft = combine_routes(put_draft, discard_draft)


@route("POST", CURATORS, {200: ChosenSentence})
def claim(request: Request, member: Member, sentence_id: int) -> dict[str, Any]:
    """Open a sentence of your choice, and claim it if it is unlabelled and free."""
    sentence = claims.sentence_or_404(member, sentence_id)
    claimed = claims.claim_chosen(member, sentence)
    return editor_payload(member, sentence) | {"claimed": claimed, "answered": is_answered(member, sentence)}


@route("POST", CURATORS, {204: None}, body=SkipNote | None)
def skip(request: Request, member: Member, sentence_id: int, body: SkipNote | None) -> None:
    """Leave a sentence to other curators, with a note for the lead if you like."""
    skip_sentence(member, claims.sentence_or_404(member, sentence_id), body)


@route("DELETE", CURATORS, {204: None})
def skips(request: Request, member: Member) -> None:
    """Put the sentences that you skipped back in your queue."""
    withdraw_skips(member)


@route("GET", CURATORS, {200: Ids})
def recently_labelled(request: Request, member: Member) -> Ids:
    """The ids of the sentences that you labelled last, newest first. Correcting one does not move it."""
    firsts = Revision.objects.published().filter(member=member).values("sentence").annotate(first=Min("pk"))
    return Ids(list(firsts.order_by("-first").values_list("sentence", flat=True)[:RECENT_LIMIT]))


@route("PATCH", LEADS, {200: MemberInfo}, body=MemberChange)
def change_member(request: Request, member: Member, member_id: int, body: MemberChange) -> MemberInfo:
    """Change a member's role, remove them or bring them back. Their work stays."""
    other = get_object_or_404(member.project.members, pk=member_id)
    membership.change_member(other, role=body.role, removed=body.removed)
    return show_member(other)
