"""Resamples of the judged pairs, a document at a time: pairs from one document are far from independent."""

from collections.abc import Iterator, Sequence

import numpy as np

from ml.markup import Example
from ml.nn.evaluation import DRAWS
from ml.relations.outcomes import Outcomes


def resamples(examples: Sequence[Example], outcomes: Outcomes) -> Iterator[np.ndarray]:
    """Indexes into `outcomes`, the same on every call. A sentence with no document counts as its own document."""
    names = np.array([example.document or example.text for example in examples], dtype=object)
    documents, document_of = np.unique(names[outcomes.sentence], return_inverse=True)
    if len(documents) < 2:
        return
    rng = np.random.default_rng(0)
    for _ in range(DRAWS):
        times = np.bincount(rng.integers(len(documents), size=len(documents)), minlength=len(documents))
        yield np.repeat(np.arange(len(document_of)), times[document_of])
