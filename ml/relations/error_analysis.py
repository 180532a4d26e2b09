"""Where a model goes wrong on the target labels, by distance and by length, as Ozyurt et al. (2021) analyse it."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from ml.markup import Example, Mention
from ml.relations.outcomes import Outcomes
from ml.relations.pairs import example_pairs
from ml.schema import Schema

# Where each band starts, in words.
DISTANCE_BANDS = (0, 3, 6, 11, 21)
LENGTH_BANDS = (0, 21, 31, 41)
ABSTRACT_LENGTH_BANDS = (0, 151, 226, 301)


def errors_by_band(examples: Sequence[Example], outcomes: Outcomes, schema: Schema) -> dict[str, list[dict[str, Any]]]:
    distances = [
        _words_between(example.text, first, second)
        for example in examples
        for first, second in example_pairs(example, schema)
    ]
    lengths = [len(example.text.split()) for example in examples]
    length_bands = ABSTRACT_LENGTH_BANDS if schema.whole_documents else LENGTH_BANDS
    return {
        "distance": _bands(outcomes, np.array(distances)[outcomes.row], DISTANCE_BANDS),
        "length": _bands(outcomes, np.array(lengths)[outcomes.sentence], length_bands),
    }


def _words_between(text: str, first: Mention, second: Mention) -> int:
    """Between the two entities' nearest mentions."""
    gaps = ((min(a.end, b.end), max(a.start, b.start)) for a, b in product(first.mentions, second.mentions))
    start, end = min(gaps, key=lambda gap: gap[1] - gap[0])
    return len(text[start:end].split())


def _bands(outcomes: Outcomes, words: np.ndarray, starts: Sequence[int]) -> list[dict[str, Any]]:
    band_of = np.searchsorted(starts, words, side="right") - 1
    ends = [f"–{start - 1}" for start in starts[1:]] + ["+"]
    return [
        {"words": f"{start}{end}", **_counts(outcomes.select(band_of == band))}
        for band, (start, end) in enumerate(zip(starts, ends, strict=True))
    ]


def _counts(outcomes: Outcomes) -> dict[str, Any]:
    return {
        "pairs": len(outcomes.row),
        "positives": int(outcomes.positive.sum()),
        "false_positives": int((outcomes.predicted & ~outcomes.found).sum()),
        "false_negatives": int((outcomes.positive & ~outcomes.found).sum()),
        "f1": outcomes.precision_recall_f1()["f1"],
    }
