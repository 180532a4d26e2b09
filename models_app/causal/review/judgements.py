"""A reviewer's side of an edge review (VanSchaik et al. 2023, section 4.3.1)."""

from itertools import pairwise

import msgspec
from django.shortcuts import get_object_or_404

from annotator.corpus.splits import seeded_random, text_digest
from annotator.curation.blinding import show_predictions, withheld_digests
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from ml.causal.findings import Link, Sign
from ml.errors import InputError
from models_app.causal.blinding import may_judge
from models_app.causal.models import EdgeVerdict, Extraction, Judgement, SampledEdge
from models_app.causal.review.sampling import sampled_links


class EdgeToJudge(msgspec.Struct):
    """`sign` is part of the claim to judge. `verdict` is your own."""

    id: int
    cause: str
    effect: str
    sign: Sign
    document: str
    text: str
    cause_span: tuple[int, int]
    effect_span: tuple[int, int]
    verdict: EdgeVerdict | None

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """The text in pieces, each with its part in the edge."""
        parts = {self.cause_span: "cause", self.effect_span: "effect"}
        cuts = sorted({0, len(self.text), *self.cause_span, *self.effect_span})
        return [(self.text[left:right], parts.get((left, right), "")) for left, right in pairwise(cuts)]


def edges_for(member: Member, extraction: Extraction) -> list[EdgeToJudge]:
    """In this reviewer's own random order. An edge waits while they may have to label its sentence blind."""
    judged = Judgement.objects.filter(edge__extraction=extraction, member=member).order_by("pk")
    own, due = dict(judged.values_list("edge", "verdict")), withheld_digests(member)
    edges = [each for each in extraction.sample.all() if each.pk in own or not due or text_digest(each.text) not in due]
    edges.sort(key=lambda each: seeded_random(member.project, f"edge order of {member.pk}", each.pk))
    links = sampled_links(extraction)
    return [_shown(each, links.get(each.edge), own.get(each.pk)) for each in edges]


def _shown(edge: SampledEdge, link: Link | None, verdict: str | None) -> EdgeToJudge:
    cause, effect = (edge.spans[0], edge.spans[1]), (edge.spans[2], edge.spans[3])
    own = EdgeVerdict(verdict) if verdict else None
    sign = link.sign if link else Sign.UNKNOWN
    return EdgeToJudge(edge.pk, edge.cause, edge.effect, sign, edge.document, edge.text, cause, effect, own)


def hand_over(member: Member, edges: list[EdgeToJudge]) -> list[EdgeToJudge]:
    return show_predictions(member, edges, lambda each: each.text)


def judge(member: Member, extraction: Extraction, edge_id: int, verdict: str) -> None:
    with locked_for_save(member):
        edge = get_object_or_404(extraction.sample, pk=edge_id)
        if verdict not in EdgeVerdict.values:
            raise InputError(f"A verdict is one of: {', '.join(EdgeVerdict.values)}.")
        if not may_judge(member, extraction):
            raise InputError("You have seen this review's results, so you can no longer judge its edges blind.")
        edge.judgements.create(member=member, verdict=verdict)


def unblind(lead: Member, extraction: Extraction) -> None:
    with locked_for_save(lead, roles=LEADS):
        if not extraction.sample.exists():
            raise InputError("This run has no review: no sample has been drawn.")
        extraction.unblindings.get_or_create(member=lead)
