"""Saves each finished stage of a long training, so that a stopped training can resume."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar

from ml.errors import InputError
from ml.nn.model_files import reading_model_zip, writing_model_zip

logger = logging.getLogger(__name__)


class Saveable(Protocol):
    def save(self, folder: Path) -> None: ...


T = TypeVar("T", bound=Saveable)


def load_or_train(file: Path, load: Callable[[Path], T], train: Callable[[Path], T]) -> T:
    """Loads the stage from `file`, or else trains and saves it. `train` is given a path for its checkpoints."""
    if file.exists():
        try:
            with reading_model_zip(file) as folder:
                return load(folder)
        except InputError as error:
            logger.warning("Training the part %s again. %s", file.name, error)
    checkpoint, partial_file = file.with_suffix(".checkpoint"), file.with_suffix(".draft")
    part = train(checkpoint)
    with writing_model_zip(partial_file) as folder:
        part.save(folder)
    partial_file.replace(file)
    checkpoint.unlink(missing_ok=True)
    return part
