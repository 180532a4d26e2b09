"""Slow results are kept between runs. Delete the folder, or its `ours` part, after changing the learner."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from benchmarks.learner.corpus import ROOT, SCHEMA, Fold
from ml.nn.encoders import FALLBACK_ENCODER, load_encoder
from ml.relations.model import RelationModel
from ml.relations.training import train

CACHE = ROOT / ".cache" / "learner"


def arrays(name: str, compute: Callable[[], Mapping[str, Any]]) -> Mapping[str, np.ndarray]:
    path = CACHE / f"{name}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **compute())
    return dict(np.load(path))


def trained(name: str, parts: Fold) -> RelationModel:
    """A full training with the default settings."""
    folder = CACHE / "ours" / name
    if not (folder / "model.json").exists():
        train(parts.training, parts.validation, SCHEMA, start=load_encoder(FALLBACK_ENCODER)).save(folder)
    return RelationModel.load(folder)
