"""The finished parts of a long training, kept so that it can go on after a stop."""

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
    """`train` is given a path for its checkpoints."""
    if file.exists():
        try:
            with reading_model_zip(file) as folder:
                return load(folder)
        except InputError as error:
            logger.warning("Training the part %s again. %s", file.name, error)
    checkpoint, draft = file.with_suffix(".checkpoint"), file.with_suffix(".draft")
    part = train(checkpoint)
    with writing_model_zip(draft) as folder:
        part.save(folder)
    draft.replace(file)
    checkpoint.unlink(missing_ok=True)
    return part
