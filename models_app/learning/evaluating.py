from typing import Any

from annotator.corpus.models import Split
from annotator.projects.models import Project
from ml.errors import InputError
from ml.relations.metrics import evaluate
from ml.relations.model import RelationModel
from ml.relations.progress import Progress
from models_app.learning.datasets import Labelled, labelled
from models_app.learning.models import ModelVersion
from models_app.learning.storage import load_pipeline


def active_model(project: Project) -> tuple[ModelVersion, RelationModel]:
    version = project.versions.filter(active=True).first()
    if version is None:
        raise InputError(
            f"{project.slug} has no model yet. Label some sentences, or run `axonote train {project.slug}`."
        )
    model = load_pipeline(version).relations
    if not model.fits(project.schema):
        raise InputError(f"The schema has changed since version {version.number}. Run `axonote train {project.slug}`.")
    return version, model


def score(
    project: Project, model: RelationModel, data: Labelled | None = None, progress: Progress | None = None
) -> dict[str, Any]:
    """The model's figures on `data`, or else on the project's test sentences."""
    examples, left_out = data or labelled(project, Split.TEST)
    return evaluate(examples, model.score(examples, progress), project.schema) | {"left_out": left_out}
