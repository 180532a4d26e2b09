"""The filters that a lead sets for the whole project."""

import msgspec
from django.db import transaction

from annotator.corpus.models import DefaultFilters
from annotator.curation.pool.filters import PoolFilters
from annotator.curation.pool.focus import focus_concepts
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue
from annotator.projects.models import Project


def default_filters(project: Project) -> PoolFilters:
    stored = DefaultFilters.objects.filter(project=project).values_list("filters", flat=True).first()
    return msgspec.convert(stored or {}, PoolFilters)


@transaction.atomic
def set_filters(project: Project, filters: PoolFilters) -> Job:
    """They replace those of every import so far, and apply to each later import that names none.

    The job gives them to the imports, since it takes its turn after any import that is running.
    """
    if filters.needs_focus:
        focus_concepts(project)
    stored = msgspec.to_builtins(filters)
    DefaultFilters.objects.update_or_create(project=project, defaults={"filters": stored})
    return enqueue(project, "upkeep", "Filtering the pool", task="filters", filters=stored)
