"""The installation's causal model, as one zip file in Django's storage."""

from typing import TYPE_CHECKING

from django.core.files.storage import default_storage

from ml.errors import InputError
from models_app.causal.models import TrainedModel
from models_app.causal.training_locks import is_training
from models_app.learning.storage import clear_folder, store_zip, zip_errors

if TYPE_CHECKING:
    from ml.causal.model.causal_model import CausalModel

FOLDER = "causal/models"
# Two, because a run may have chosen the previous model and not opened its file yet.
MODELS_KEPT = 2
_TRAIN = "A site administrator can train one under Causes → The causal model."


class NoModelError(InputError):
    """There is no causal model to use, and none is being trained."""


def newest_model() -> TrainedModel | None:
    return TrainedModel.objects.order_by("pk").last()


def model_in_use() -> TrainedModel:
    trained = newest_model()
    if trained and default_storage.exists(trained.file):
        return trained
    if is_training():
        raise InputError("The causal model is being trained. Try again once it has finished.")
    problem = "The causal model's file is gone." if trained else "There is no causal model yet."
    raise NoModelError(f"{problem} {_TRAIN}")


def store_model(model: "CausalModel") -> str:
    return store_zip(FOLDER, model.save)


def load_model(trained: TrainedModel) -> "CausalModel":
    from ml.causal.model.causal_model import CausalModel

    damaged = f"The causal model's file is damaged. {{}} {_TRAIN}"
    with default_storage.open(trained.file) as packed, zip_errors(damaged.format):
        return CausalModel.load(packed)


def prune_models() -> None:
    """Call this under `saving_lock`, or it could delete another training's new file, which has no row yet."""
    kept = list(TrainedModel.objects.order_by("-pk").values_list("file", flat=True)[:MODELS_KEPT])
    TrainedModel.objects.exclude(file__in=kept).update(file="")
    clear_folder(FOLDER, keep=kept)
