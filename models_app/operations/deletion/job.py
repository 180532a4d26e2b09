"""The job that removes a deleted project's files and rows. Each step can be repeated."""

import time
from collections import deque
from graphlib import TopologicalSorter

from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import CASCADE, ManyToOneRel, Model, QuerySet

from annotator.core.chunks import chunks, ids_of
from annotator.jobs.context import JobContext
from annotator.jobs.models import Job
from annotator.projects.models import Project
from models_app.operations.stored_files import delete_folder, folders_of, paths_in

# How long to wait for cancelled jobs to stop. One that takes longer will find its row gone, and stop then.
STOP_TIMEOUT_SECONDS = 30
CHUNK_SIZE = 1000


def run_deletion(context: JobContext) -> None:
    project = context.project
    _wait_for_other_jobs(context)
    owned = {model: model._base_manager.filter(**{lookup: project.pk}) for model, lookup in _project_lookups().items()}
    # Files first, while the rows still say which files are the project's.
    context.progress("Removing the files")
    for rows in owned.values():
        for path in paths_in(rows):
            default_storage.delete(path)
    for folder in folders_of(project):
        delete_folder(folder)
    owned[Job] = owned[Job].exclude(pk=context.job.pk)
    for rows in owned.values():
        _delete(context, rows)
    Project.with_deleted.filter(pk=project.pk).delete()


def _wait_for_other_jobs(context: JobContext) -> None:
    running = context.project.jobs.filter(state=Job.State.RUNNING).exclude(pk=context.job.pk)
    deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
    while running.exists() and time.monotonic() < deadline:
        context.progress("Waiting for the project's jobs to stop")
        time.sleep(0.2)


def _project_lookups() -> dict[type[Model], str]:
    """For each model that is deleted with a project, its shortest lookup of the project. Children come first."""
    lookups: dict[type[Model], str] = {Project: "pk"}
    order: TopologicalSorter[type[Model]] = TopologicalSorter()
    waiting: deque[type[Model]] = deque([Project])
    while waiting:
        parent = waiting.popleft()
        for relation in _relations_to(parent):
            if relation.on_delete is not CASCADE:
                continue
            key = relation.field
            order.add(parent, key.model)
            # A key that may be null would miss rows.
            if key.model not in lookups and not key.null:
                lookups[key.model] = f"{key.name}__{lookups[parent]}"
                waiting.append(key.model)
    return {model: lookups[model] for model in order.static_order() if model in lookups and model is not Project}


def _delete(context: JobContext, rows: QuerySet[Model]) -> None:
    ids = ids_of(rows)
    for number, chunk in enumerate(chunks(ids, CHUNK_SIZE)):
        context.progress(f"Removing the {rows.model._meta.verbose_name_plural}", number * CHUNK_SIZE, len(ids))
        began = time.monotonic()
        _delete_childless(rows.model, chunk)
        if connection.vendor == "sqlite":
            # Pause, since SQLite's waiting writers poll for the lock and would seldom find it free between two chunks.
            time.sleep(time.monotonic() - began)


def _delete_childless(model: type[Model], ids: list[int]) -> None:
    if any(relation.on_delete is not CASCADE for relation in _relations_to(model)):
        model._base_manager.filter(pk__in=ids).only("pk").delete()
        return
    # Django would look for the children again, in a dozen tables for each sentence.
    table, key = (connection.ops.quote_name(str(name)) for name in (model._meta.db_table, model._meta.pk.column))
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE {key} IN ({', '.join(map(str, ids))})")


def _relations_to(model: type[Model]) -> list[ManyToOneRel]:
    return [each for each in model._meta.get_fields(include_hidden=True) if isinstance(each, ManyToOneRel)]
