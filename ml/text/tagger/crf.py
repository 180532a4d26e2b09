"""A linear chain of tags (Lafferty et al. 2001), for several sentences at once.

`scores` has a row for each word, sentence after sentence, and a column for each tag. `steps` scores each tag after
each other one. A sentence starts as if after a word outside any mention.
"""

from collections.abc import Sequence

import numpy as np

from ml.text.tagger.tags import allowed_transitions

# Keeps a sentence that only a forbidden path would suit from dividing by zero.
_LEAST = 1e-30


def _padded(scores: np.ndarray, lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """By position, sentence and tag; and which positions of each sentence hold a word."""
    real = np.arange(max(lengths)) < np.array(lengths)[:, None]
    grid = np.zeros((*real.shape, scores.shape[1]))
    grid[real] = scores
    return np.ascontiguousarray(grid.swapaxes(0, 1)), real


def forward_backward(scores: np.ndarray, steps: np.ndarray, lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each word's tags, and the expected count of each step, by forward and backward passes."""
    grid, real = _padded(scores - scores.max(axis=1, keepdims=True), lengths)
    weights, moves = np.exp(grid) + _LEAST, np.exp(steps, dtype=float) * allowed_transitions(len(steps))
    forward, scale = np.zeros((len(grid) + 1, *grid.shape[1:])), np.empty((*grid.shape[:2], 1))
    forward[0, :, 0] = 1
    for at, weight in enumerate(weights):
        reached = forward[at] @ moves * weight
        scale[at] = reached.sum(axis=1, keepdims=True)
        forward[at + 1] = reached / scale[at]
    weights *= real.T[:, :, None] / scale
    backward, ended = np.ones_like(grid), ~real.T[:, :, None]
    for at in range(len(grid) - 1, 0, -1):
        backward[at - 1] = (weights[at] * backward[at]) @ moves.T + ended[at]
    counts = forward[:-1].reshape(-1, len(steps)).T @ (weights * backward).reshape(-1, len(steps)) * moves
    return (forward[1:] * backward).swapaxes(0, 1)[real], counts


def viterbi(scores: np.ndarray, steps: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
    """Each word's tag on the best path through its sentence (Viterbi)."""
    grid, real = _padded(scores, lengths)
    moves = np.where(allowed_transitions(len(steps)), steps, -np.inf)
    grid[0] += moves[0]
    for at in range(1, len(grid)):
        grid[at] += (grid[at - 1][:, :, None] + moves).max(axis=1)
    tags = grid.argmax(axis=2)
    for at in range(len(grid) - 1, 0, -1):
        tags[at - 1] = np.where(real[:, at], (grid[at - 1] + moves.T[tags[at]]).argmax(axis=1), tags[at - 1])
    return tags.T[real]
