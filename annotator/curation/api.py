from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.curation import claims
from annotator.curation.batches import batch_progress
from annotator.curation.serving import describe, serve
from annotator.curation.submitting import Submission, save_draft, submit_annotation
from annotator.projects.access import CURATORS
from annotator.projects.rest import body_of, caller


@api_view(["POST"])
def next_sentence(request: Request, slug: str) -> Response:
    """Claim a sentence, or get back your open claim. 204 when there is none."""
    member = caller(request, slug, CURATORS)
    held = claims.claim_next(member)
    return Response(serve(member, held[0])) if held else Response(status=204)


@api_view(["POST"])
def look_ahead(request: Request, slug: str) -> Response:
    """Claim up to two sentences: one to label, and one to show the moment that it is done."""
    member = caller(request, slug, CURATORS)
    held = claims.claim_next(member, count=2)
    return Response(
        {
            "sentences": [serve(member, sentence) for sentence in held],
            "batch": batch_progress(member.project),
            "skipped": 0 if len(held) == 2 else claims.skipped(member).count(),
        }
    )


@api_view(["GET", "PUT"])
def annotation(request: Request, slug: str, sentence_id: int) -> Response:
    """Read or submit your own annotation. A stale `revision` gets 409, and what you sent stays in the history."""
    member = caller(request, slug, CURATORS)
    sentence = claims.sentence_or_404(member, sentence_id)
    if request.method != "PUT":
        return Response(serve(member, sentence))
    revision = submit_annotation(member, sentence, body_of(request, Submission))
    if revision.number is None:
        detail = "You have saved this sentence since, perhaps in another tab. Both versions are in its history."
        return Response({"detail": detail, "current": serve(member, sentence)}, status=409)
    return Response({"id": sentence.pk, "revision": revision.number, **describe(revision, member.project.schema)})


@api_view(["PUT"])
def draft(request: Request, slug: str, sentence_id: int) -> Response:
    """Keep unfinished work, and your claim."""
    member = caller(request, slug, CURATORS)
    save_draft(member, claims.sentence_or_404(member, sentence_id), body_of(request, Submission))
    return Response(status=204)


@api_view(["POST"])
def claim(request: Request, slug: str, sentence_id: int) -> Response:
    """Open a sentence of your choice, and claim it if it is unlabelled and free."""
    member = caller(request, slug, CURATORS)
    sentence = claims.sentence_or_404(member, sentence_id)
    claims.claim_chosen(member, sentence)
    return Response(serve(member, sentence))


@api_view(["POST"])
def skip(request: Request, slug: str, sentence_id: int) -> Response:
    """Leave a sentence to other curators."""
    member = caller(request, slug, CURATORS)
    claims.skip(member, claims.sentence_or_404(member, sentence_id))
    return Response(status=204)


@api_view(["DELETE"])
def skips(request: Request, slug: str) -> Response:
    """Put the sentences that you skipped back in your queue."""
    caller(request, slug, CURATORS).skips.all().delete()
    return Response(status=204)
