"""How the network's scores and the word model's are added up, and fitting that to a project's held-out sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax, logsumexp

from ml.markup import Example
from ml.relations.classes import UNJUDGED, classes_of, gold_classes, target_mask
from ml.relations.pairs import pair_offsets
from ml.schema import Schema


class PartScores(NamedTuple):
    """What the two parts of a model say. Each array has a row for each pair."""

    logits: np.ndarray
    # The word model's log odds of a target label, and its score for each class.
    word_log_odds: np.ndarray
    word_scores: np.ndarray


class Blend(msgspec.Struct, frozen=True):
    """The defaults are those of the models that were saved without a blend."""

    # In the log odds that a pair has a target label.
    network: float = 0.3
    words: float = 0.55
    shift: float = 0.6
    # In the choice of label and direction.
    label_network: float = 1.0
    label_words: float = 0.0

    def target_log_odds(self, parts: PartScores, targets: np.ndarray) -> np.ndarray:
        by_network = logsumexp(parts.logits[:, targets], axis=1) - logsumexp(parts.logits[:, ~targets], axis=1)
        return self.network * by_network + self.words * parts.word_log_odds + self.shift

    def log_probabilities(
        self, parts: PartScores, targets: np.ndarray, slope: float = 1, shift: float = 0
    ) -> np.ndarray:
        """`targets` marks the target classes. `slope` and `shift` rescale the log odds of a target."""
        scores = self.label_network * parts.logits + self.label_words * parts.word_scores
        if targets.all() or not targets.any():
            return log_softmax(scores, axis=1)
        log_odds = slope * self.target_log_odds(parts, targets)[:, None] + shift
        scores[:, targets] = log_softmax(scores[:, targets], axis=1) + log_expit(log_odds)
        scores[:, ~targets] = log_softmax(scores[:, ~targets], axis=1) + log_expit(-log_odds)
        return scores


# Where a fit starts, and how far each number is expected to be from there. Set between the fits to SPARC and SemEval.
PRIOR = Blend(0.55, 0.4, 0.2, 0.8, 0.4)
PRIOR_SPREAD = Blend(0.2, 0.2, 0.4, 0.3, 0.2)
# Set between the fits to BioRED and BC5CDR.
DOCUMENT_PRIOR = Blend(0.45, 0.55, -0.25, 0.7, 0.5)


def prior_blend(schema: Schema) -> Blend:
    return DOCUMENT_PRIOR if schema.whole_documents else PRIOR


def fit_blend(examples: Sequence[Example], parts: PartScores, schema: Schema) -> Blend:
    """The likeliest blend given these labels and the prior, so that few labels move it little."""
    gold, counts = gold_classes(examples, schema), np.diff(pair_offsets(examples, schema))
    targets = target_mask(classes_of(schema))
    rows = np.flatnonzero(gold != UNJUDGED)
    judged = PartScores(*(each[rows].astype(float) for each in parts))
    # The many pairs of one sentence largely repeat each other.
    shares = np.repeat(counts, counts)[rows] ** -0.5
    prior, spread = (np.array(msgspec.structs.astuple(each)) for each in (prior_blend(schema), PRIOR_SPREAD))

    def loss(numbers: np.ndarray) -> float:
        likelihoods = Blend(*numbers).log_probabilities(judged, targets)[np.arange(len(rows)), gold[rows]]
        return (((numbers - prior) / spread) ** 2).sum() / 2 - shares @ likelihoods

    bounds = [(None if name == "shift" else 0, None) for name in Blend.__struct_fields__]
    return Blend(*minimize(loss, prior, bounds=bounds).x.tolist())
