"""A linear-chain conditional random field (Lafferty et al. 2001), for several sentences at once.

`scores` has a row for each word, sentence after sentence, and a column for each tag. `transitions` scores each
transition from one tag to the next. A sentence starts as if after a word outside any mention.
"""

from collections.abc import Sequence

import numpy as np

from ml.text.tagger.tags import allowed_transitions

# Keeps a sentence that only a forbidden path would suit from dividing by zero.
_EPSILON = 1e-30


def _padded(scores: np.ndarray, lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """By position, sentence and tag; and which positions of each sentence hold a word."""
    has_word = np.arange(max(lengths)) < np.array(lengths)[:, None]
    grid = np.zeros((*has_word.shape, scores.shape[1]))
    grid[has_word] = scores
    return np.ascontiguousarray(grid.swapaxes(0, 1)), has_word


def forward_backward(
    scores: np.ndarray, transitions: np.ndarray, lengths: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each word's tags, and the expected count of each transition."""
    grid, has_word = _padded(scores - scores.max(axis=1, keepdims=True), lengths)
    weights, factors = np.exp(grid) + _EPSILON, np.exp(transitions, dtype=float) * allowed_transitions(len(transitions))
    forward, scale = np.zeros((len(grid) + 1, *grid.shape[1:])), np.empty((*grid.shape[:2], 1))
    forward[0, :, 0] = 1
    for at, weight in enumerate(weights):
        reached = forward[at] @ factors * weight
        scale[at] = reached.sum(axis=1, keepdims=True)
        forward[at + 1] = reached / scale[at]
    weights *= has_word.T[:, :, None] / scale
    backward, ended = np.ones_like(grid), ~has_word.T[:, :, None]
    for at in range(len(grid) - 1, 0, -1):
        backward[at - 1] = (weights[at] * backward[at]) @ factors.T + ended[at]
    counts = forward[:-1].reshape(-1, len(transitions)).T @ (weights * backward).reshape(-1, len(transitions)) * factors
    return (forward[1:] * backward).swapaxes(0, 1)[has_word], counts


def viterbi(scores: np.ndarray, transitions: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
    """Each word's tag on the best path through its sentence."""
    grid, has_word = _padded(scores, lengths)
    masked = np.where(allowed_transitions(len(transitions)), transitions, -np.inf)
    grid[0] += masked[0]
    for at in range(1, len(grid)):
        grid[at] += (grid[at - 1][:, :, None] + masked).max(axis=1)
    tags = grid.argmax(axis=2)
    for at in range(len(grid) - 1, 0, -1):
        tags[at - 1] = np.where(has_word[:, at], (grid[at - 1] + masked.T[tags[at]]).argmax(axis=1), tags[at - 1])
    return tags.T[has_word]
