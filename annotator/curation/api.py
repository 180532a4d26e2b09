from collections.abc import Collection

from django.db.models import Min
from rest_framework.decorators import api_view
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.concepts import concept_of, search_terms
from annotator.curation import claims
from annotator.curation.batches import batch_progress
from annotator.curation.models import Revision
from annotator.curation.serving import describe, serve
from annotator.curation.submitting import Submission, save_draft, submit_annotation
from annotator.projects.access import CURATORS
from annotator.projects.models import Member, Role
from annotator.projects.rest import body_of, caller

TRAIL = 200


def curator(request: Request, slug: str, roles: Collection[Role] = CURATORS) -> Member:
    """The editor says whose work it is sending, as someone else may have signed in since its page loaded."""
    member = caller(request, slug, roles)
    if request.headers.get("X-Axonote-Member", str(member.pk)) != str(member.pk):
        raise PermissionDenied("This page was opened by another member. Sign in as them to save its work.")
    return member


@api_view(["POST"])
def next_sentence(request: Request, slug: str) -> Response:
    """Claim a sentence, or get back your open claim. 204 when there is none."""
    member = curator(request, slug)
    held = claims.claim_next(member)
    return Response(serve(member, held[0])) if held else Response(status=204)


@api_view(["POST"])
def look_ahead(request: Request, slug: str) -> Response:
    """Claim up to two sentences: one to label, and one to show the moment that it is done."""
    member = curator(request, slug)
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
    member = curator(request, slug)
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
    member = curator(request, slug)
    if save_draft(member, claims.sentence_or_404(member, sentence_id), body_of(request, Submission)):
        return Response(status=204)
    return Response({"detail": "You have submitted this sentence since. The draft is in its history."}, status=409)


@api_view(["POST"])
def claim(request: Request, slug: str, sentence_id: int) -> Response:
    """Open a sentence of your choice, and claim it if it is unlabelled and free."""
    member = curator(request, slug)
    sentence = claims.sentence_or_404(member, sentence_id)
    claims.claim_chosen(member, sentence)
    return Response(serve(member, sentence))


@api_view(["POST"])
def skip(request: Request, slug: str, sentence_id: int) -> Response:
    """Leave a sentence to other curators."""
    member = curator(request, slug)
    claims.skip(member, claims.sentence_or_404(member, sentence_id))
    return Response(status=204)


@api_view(["DELETE"])
def skips(request: Request, slug: str) -> Response:
    """Put the sentences that you skipped back in your queue."""
    curator(request, slug).skips.all().delete()
    return Response(status=204)


@api_view(["GET"])
def trail(request: Request, slug: str) -> Response:
    """The ids of the sentences that you labelled last, newest first. Correcting one does not move it."""
    revisions = Revision.objects.published().filter(member=curator(request, slug))
    firsts = revisions.values("sentence").annotate(first=Min("pk"))
    return Response({"results": list(firsts.order_by("-first").values_list("sentence", flat=True)[:TRAIL])})


@api_view(["GET"])
def concepts(request: Request, slug: str) -> Response:
    """Search the vocabulary for `q`. `exact` is the concept of those very words, if it has one."""
    project = curator(request, slug).project
    query = request.query_params.get("q", "").replace("\0", "")[:200]
    return Response({"exact": concept_of(project, query), "results": search_terms(project, query)})
