"""Drawing the edges that reviewers judge."""

import random

from django.db import transaction

from annotator.curation.batches import lock_queue
from ml.causal.graph import CausalEdge, edges_of
from ml.errors import InputError
from models_app.causal.drawing import names_of
from models_app.causal.models import Extraction, SampledEdge
from models_app.causal.runs import findings_of

USUAL = 100
# The paper's has 500.
MOST = 5_000


def draw_sample(extraction: Extraction, size: int) -> None:
    """Up to `size` in all, so a second click adds none. Every edge that a sentence supports has the same chance."""
    if not 0 < size <= MOST:
        raise InputError(f"A sample has from 1 to {MOST:,} edges.")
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
        more = [edge for edge in edges if edge.id not in drawn][: size - len(drawn)]
        SampledEdge.objects.bulk_create((_sampled(extraction, edge, names) for edge in more), batch_size=500)


def _sampled(extraction: Extraction, edge: CausalEdge, names: dict[str, str]) -> SampledEdge:
    # Not the surest sentence, which would flatter the model.
    _, reading, link = random.choice(edge.links)
    return SampledEdge(
        extraction=extraction,
        edge=edge.id,
        cause=names[edge.cause],
        effect=names[edge.effect],
        document=reading.document,
        text=reading.text,
        spans=[link.cause.start, link.cause.end, link.effect.start, link.effect.end],
    )
