"""Held-out sentences for a project that has few or no validation sentences, such as an imported corpus."""

import zlib
from collections.abc import Sequence
from itertools import groupby

from ml.markup import Example
from ml.nn.evaluation import MIN_POSITIVES
from ml.relations.classes import UNJUDGED, classes_of, gold_classes, target_mask
from ml.schema import Schema

MAX_SET_ASIDE, MAX_SET_ASIDE_SHARE = 300, 0.2


def count_positives(examples: Sequence[Example], schema: Schema) -> int:
    gold = gold_classes(examples, schema)
    return int(target_mask(classes_of(schema))[gold[gold != UNJUDGED]].sum())


def set_aside(training: Sequence[Example], validation: Sequence[Example], schema: Schema) -> list[Example]:
    """Whole training documents that make up for too few positives in validation. Empty if none need to, or can."""
    missing = MIN_POSITIVES - count_positives(validation, schema)
    if missing <= 0:
        return []
    room = min(MAX_SET_ASIDE, MAX_SET_ASIDE_SHARE * len(training))
    chosen: list[Example] = []
    for _, sentences in groupby(sorted(training, key=_document_hash), _document_hash):
        if len(chosen) + len(document := list(sentences)) <= room:
            chosen += document
    return chosen if count_positives(chosen, schema) >= missing else []


def _document_hash(example: Example) -> int:
    return zlib.crc32((example.document or example.text).encode())
