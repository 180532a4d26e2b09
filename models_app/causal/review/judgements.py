"""A reviewer's side of an edge review (VanSchaik et al. 2023, section 4.3.1)."""

import msgspec
from django.shortcuts import get_object_or_404

from annotator.corpus.splits import seeded_random, text_digest
from annotator.curation.blinding import withheld_digests
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from ml.causal.findings import Link, Sign
from ml.errors import InputError
from models_app.causal.blinding import may_judge
from models_app.causal.models import EdgeVerdict, Extraction, Judgement, SampledEdge
from models_app.causal.review.sampling import sampled_links
from models_app.graph.structs import in_pieces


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
        """The text in pieces, for highlighting the cause and the effect."""
        return in_pieces(self.text, [(self.cause_span, "cause"), (self.effect_span, "effect")])


def edges_for(member: Member, extraction: Extraction) -> list[EdgeToJudge]:
    """The sample in this reviewer's own random order, without the edges whose sentence they may have to label."""
    judged = Judgement.objects.filter(edge__extraction=extraction, member=member).order_by("pk")
    own, withheld = dict(judged.values_list("edge", "verdict")), withheld_digests(member)
    edges = [
        each
        for each in extraction.sample.all()
        if each.pk in own or not withheld or text_digest(each.text) not in withheld
    ]
    edges.sort(key=lambda each: seeded_random(member.project, f"edge order of {member.pk}", each.pk))
    links = sampled_links(extraction)
    return [_edge_to_judge(each, links.get(each.edge), own.get(each.pk)) for each in edges]


def _edge_to_judge(edge: SampledEdge, link: Link | None, verdict: str | None) -> EdgeToJudge:
    cause, effect = (edge.spans[0], edge.spans[1]), (edge.spans[2], edge.spans[3])
    own = EdgeVerdict(verdict) if verdict else None
    sign = link.sign if link else Sign.UNKNOWN
    return EdgeToJudge(edge.pk, edge.cause, edge.effect, sign, edge.document, edge.text, cause, effect, own)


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
