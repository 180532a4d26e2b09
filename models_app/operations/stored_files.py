"""Which files in storage the rows refer to. A backup copies them, and deleting a project removes them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from django.core.exceptions import FieldError
from django.core.files.storage import default_storage
from django.db.models import FileField, Model, Q, QuerySet

from annotator.jobs.models import ACTIVE
from annotator.projects.models import Project
from models_app.learning.storage import clear_folder, model_folder

# Besides every FileField: the columns that hold a path, or a list of uploads, with the rows that still need them.
# By table, because a database that has yet to be migrated may know a model by an older name.
PATH_COLUMNS = {
    "corpus_upload": {"files": Q()},
    "jobs_job": {"arguments__files": Q(state__in=ACTIVE)},
    "learning_modelversion": {"file": Q()},
    "knowledge_inquiry": {"files": Q(job__state__in=ACTIVE), "answer": Q()},
    "causal_trainedmodel": {"file": Q()},
    "causal_extraction": {"files": Q(job__state__in=ACTIVE, findings=""), "findings": Q()},
}


def paths_in(rows: QuerySet[Model], *, needed_only: bool = False) -> Iterator[str]:
    meta = rows.model._meta
    columns = {field.name: Q() for field in meta.concrete_fields if isinstance(field, FileField)}
    for column, needed in (columns | PATH_COLUMNS.get(meta.db_table, {})).items():
        # A database that has yet to be migrated may lack the column.
        with suppress(FieldError):
            for value in filter(None, rows.filter(needed if needed_only else Q()).values_list(column, flat=True)):
                yield from [value] if isinstance(value, str) else (path for _, path, *_ in value)


def needed_paths(models: Iterable[type[Model]]) -> set[str]:
    return {path for model in models for path in paths_in(model._base_manager.all(), needed_only=True)}


def folders_of(project: Project) -> list[str]:
    """Where a killed worker may have left a file that no row refers to."""
    return [model_folder(project), *(f"causal/runs/{pk}" for pk in project.extractions.values_list("pk", flat=True))]


def delete_folder(folder: str) -> None:
    clear_folder(folder)
    default_storage.delete(folder)
