"""Each curator's accuracy against the gold."""

import numpy as np

from ml.agreement.bootstrap import Estimate, Resamples, estimate
from ml.agreement.coefficients import ratio
from ml.agreement.ratings import categories_of
from ml.agreement.table import AnnotationTable


def accuracy_against_gold(table: AnnotationTable, gold: np.ndarray, judged: np.ndarray) -> dict[int, Estimate]:
    """By curator: of the pairs that they or the gold have, the share that both have with one label.

    `gold` and `judged` are masks of annotations, and each judged one has a gold one on its sentence. A project without
    labels is judged on its mentions.
    """
    if not judged.any():
        return {}
    table, gold, judged = table.only(gold | judged), gold[gold | judged], judged[gold | judged]
    owner, item, answer = _answers(table)
    sentences, sentence = np.unique(table.sentence, return_inverse=True)
    items, item = np.unique(item, return_inverse=True)
    right = np.full(len(items), -1)
    right[item[gold[owner]]] = answer[gold[owner]]
    in_gold = np.bincount(sentence[owner[gold[owner]]], minlength=len(sentences))
    correct = np.bincount(owner, right[item] == answer, len(sentence))
    either = in_gold[sentence] + np.bincount(owner, right[item] < 0, len(sentence))
    resamples, estimates = Resamples(len(sentences)), {}
    for curator in np.unique(table.curator[judged]).tolist():
        own = judged & (table.curator == curator) & (either > 0)
        totals = resamples.totals({"correct": correct[own], "either": either[own]}, sentence[own])
        estimates[curator] = estimate(ratio(totals["correct"], totals["either"]), int(own.sum()), share=True)
    return estimates


def _answers(table: AnnotationTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not table.schema.labels:
        owner, place = table.mentions
        return owner, place, np.zeros_like(place)
    owner, head, tail, label = table.relations
    _, codes = categories_of(table.schema, {})
    pair = np.minimum(head, tail) * len(table.entities.sentence) + np.maximum(head, tail)
    return owner, pair, codes[label, (tail < head).astype(int)]
