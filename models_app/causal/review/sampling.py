"""Drawing the edges that reviewers judge."""

import random

from django.db import transaction

from annotator.curation.queue_lock import lock_queue
from ml.causal.findings import Certainty, Link
from ml.causal.graph.edges import CausalEdge, edge_id_of, edges_of
from ml.errors import InputError
from models_app.causal.explorer import names_of
from models_app.causal.models import Extraction, SampledEdge
from models_app.causal.runs import findings_of

DEFAULT_SIZE = 100
# VanSchaik et al. (2023) judged 500.
MAX_SIZE = 5_000


def draw_sample(extraction: Extraction, size: int) -> None:
    """Enlarges the sample to `size` in all, so a repeated request adds none. Supported edges are equally likely."""
    if not 0 < size <= MAX_SIZE:
        raise InputError(f"A sample has from 1 to {MAX_SIZE:,} edges.")
    findings = findings_of(extraction)
    edges, names = [edge for edge in edges_of(findings) if edge.links], names_of(findings)
    if not edges:
        raise InputError("This run has no edge to review.")
    random.shuffle(edges)
    with transaction.atomic():
        lock_queue(extraction.project)
        drawn = set(extraction.sample.values_list("edge", flat=True))
        if size < len(drawn):
            raise InputError(f"The sample has {len(drawn):,} edges already, and can only grow.")
        taken = drawn | {edge_id_of(link) for link in sampled_links(extraction).values()}
        more = [edge for edge in edges if edge.id not in taken][: size - len(drawn)]
        SampledEdge.objects.bulk_create((_sampled(extraction, edge, names) for edge in more), batch_size=500)


def sampled_links(extraction: Extraction) -> dict[str, Link]:
    """The link behind each sampled sentence, by the id that it was drawn under.

    In a sample from before there were signs, the id names only the two nodes. The link says which edge was judged.
    """
    rows = extraction.sample.values_list("edge", "document", "text", "spans")
    drawn = {(document, text, *spans): edge for edge, document, text, spans in rows}
    if not drawn:
        return {}
    return {
        edge: link
        for reading in findings_of(extraction).readings
        for link in reading.links
        if link.certainty != Certainty.NEGATED
        and (edge := drawn.get((reading.document, reading.text, *link.cause.span, *link.effect.span)))
    }


def _sampled(extraction: Extraction, edge: CausalEdge, names: dict[str, str]) -> SampledEdge:
    # A random sentence, since the most confident one would flatter the model.
    _, reading, link = random.choice(edge.links)
    return SampledEdge(
        extraction=extraction,
        edge=edge.id,
        cause=names[edge.cause],
        effect=names[edge.effect],
        document=reading.document,
        text=reading.text,
        spans=[*link.cause.span, *link.effect.span],
    )
