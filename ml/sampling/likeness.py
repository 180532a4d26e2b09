"""Ranking with no labels: how like the target labels' definitions and examples a sentence is."""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import normalize

from ml.markup import Example
from ml.nn.backbone import Backbone, best_device
from ml.nn.encoders import Encoder
from ml.nn.inference import states_by_batch
from ml.nn.progress import Progress
from ml.nn.tokens import Tokens, inner_tokens
from ml.sampling.descriptions import target_descriptions
from ml.schema import Schema

# The encoder reads no more of a sentence than this, which bounds the cost of a table that was taken for a sentence.
MAX_TOKENS = 128
# More mentions make more pairs, and so more chances. It counts half as much as the wording.
MENTIONS_WEIGHT = 0.5
# A longer list of names is no likelier to state a relation, and is slow to label.
MAX_MENTIONS = 8


def likeness(
    examples: Sequence[Example], schema: Schema, encoder: Encoder, progress: Progress | None = None
) -> np.ndarray:
    """A score for each example, which means something only beside the others'.

    It takes the mean cosine over the labels. The highest would let one label's wording fill the whole batch.
    """
    descriptions = target_descriptions(schema)
    if not examples or not descriptions:
        return np.zeros(len(examples))
    vectors = _embed([*descriptions, *(example.text for example in examples)], encoder, progress)
    cosines = vectors[len(descriptions) :] @ vectors[: len(descriptions)].mean(axis=0)
    mentions = np.clip([len(schema.entities(example.markup.mentions)) for example in examples], 1, MAX_MENTIONS)
    return _standardise(cosines) + MENTIONS_WEIGHT * _standardise(np.log(mentions))


def _standardise(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / max(values.std(), 1e-6)


def _embed(texts: Sequence[str], encoder: Encoder, progress: Progress | None) -> np.ndarray:
    """Each text's mean token state, of length 1."""
    backbone = Backbone(encoder, type_count=0)
    backbone.to(best_device())
    sentences = [_unmarked(inner_tokens(encoder.tokenizer.encode(text))[0][:MAX_TOKENS]) for text in texts]
    vectors, done = np.zeros((len(texts), backbone.width)), 0
    for indexes, states in states_by_batch(backbone, sentences):
        vectors[indexes] = [rows.mean(dim=0).cpu().numpy() for rows in states]
        done += len(indexes)
        if progress:
            progress(done, len(texts))
    return normalize(vectors)


def _unmarked(ids: np.ndarray) -> Tokens:
    return Tokens(ids, covers=np.zeros((1, len(ids)), dtype=bool), types=np.zeros(1, dtype=int))
