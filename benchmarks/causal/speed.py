"""Extraction from the whole Sjögren corpus, beside the same models run plainly."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import pairwise
from unittest import mock

import torch

from benchmarks.causal.inputs import CORPORA, DISEASE, HOME, abstracts, axonote, findings_in, model
from ml.causal.corpora.loader import FACTOR_CORPUS
from ml.causal.findings import Findings
from ml.causal.graph.edges import edges_of, network_of
from ml.nn.backbone import Backbone
from ml.nn.tokens import Tokens

CHAIN = (DISEASE, "tubulointerstitial nephritis", "renal tubular acidosis", "osteomalacia")
READERS = ("ml.causal.model.sentence_network", "ml.relations.network", "ml.text.tagger.network")


@torch.no_grad()
def _plainly(
    reader: Backbone, sentences: Sequence[Tokens], **_: object
) -> Iterator[tuple[list[int], Sequence[torch.Tensor]]]:
    """Through transformers, in padded batches of 16, not sorted by length. The rest of the pipeline stays as it is."""
    reader.eval()
    # Shuffled, since the tagger hands them over sorted.
    order = random.Random(0).sample(range(len(sentences)), len(sentences))
    for at in range(0, len(order), 16):
        yield order[at : at + 16], reader.encode([sentences[index] for index in order[at : at + 16]])


def _timed() -> tuple[Findings, float]:
    sentences, began, cpu = abstracts(), time.monotonic(), time.process_time()
    findings = findings_in(sentences)
    seconds = time.monotonic() - began
    print(f"{len(sentences):,} sentences: {seconds:.0f} s, {time.process_time() - cpu:.0f} CPU s", flush=True)
    return findings, seconds


def _links(findings: Findings) -> set[tuple[str, str, str]]:
    return {(each.text, link.cause.node, link.effect.node) for each in findings.readings for link in each.links}


def speed() -> None:
    model()
    ours, quick = _timed()
    with ExitStack() as stack:
        for module in READERS:
            stack.enter_context(mock.patch(f"{module}.states_by_batch", _plainly))
        plain, slow = _timed()
    same = len(_links(ours) & _links(plain)) / len(_links(plain))
    print(f"{slow / quick:.2f} times as fast, with {same:.1%} of the plain run's links")
    network = network_of(edges_of(ours))
    nodes = {name.lower(): each.id for each in ours.concepts for name in (*each.aliases, each.name)}
    for cause, effect in pairwise(CHAIN):
        found = network.has_edge(nodes.get(cause.lower()), nodes.get(effect.lower()))
        print(f"{cause} → {effect}: {'found' if found else 'missing'}")


def command() -> None:
    table = CORPORA / FACTOR_CORPUS / "pubmed_data_cleaned.csv"
    axonote("causal_extract", str(table), f"--disease={DISEASE}", f"--output={HOME / 'sjogren'}")
