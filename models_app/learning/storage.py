"""A model version as one zip file in Django's storage."""

import secrets
import tempfile
import zipfile
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.projects.models import Project
from ml.errors import InputError
from ml.relations.model import RelationModel
from models_app.learning.models import ModelVersion


def store_model(project: Project, model: RelationModel) -> str:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as packed:
        model.save(folder)
        with zipfile.ZipFile(packed, "w") as archive:
            for path in sorted(Path(folder).rglob("*")):
                archive.write(path, path.relative_to(folder))
        return default_storage.save(f"models/{project.pk}/{secrets.token_hex(8)}.zip", File(packed))


def load_model(version: ModelVersion) -> RelationModel:
    with tempfile.TemporaryDirectory() as folder:
        try:
            # A zip file's checksums tell a damaged model from a sound one.
            with default_storage.open(version.file) as packed, zipfile.ZipFile(packed) as archive:
                archive.extractall(folder)
        except (FileNotFoundError, zipfile.BadZipFile) as error:
            raise InputError(f"The file of model version {version.number} is missing or damaged ({error}).") from None
        return RelationModel.load(folder)
