"""Changing a project's settings."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.dispatch import Signal

from annotator.projects.models import Project
from ml.sampling.strategy_names import check_strategy

# Sent with `project`, so that the pool is ranked again. This package may not import the queue.
strategy_changed = Signal()


@transaction.atomic
def change_settings(project: Project, changes: Mapping[str, Any]) -> None:
    """Writes only these fields, so that two leads' changes to different settings both stand."""
    strategy = changes.get("strategy", project.strategy)
    check_strategy(strategy)
    reordered = strategy != project.strategy
    Project.objects.filter(pk=project.pk).update(**changes)
    project.refresh_from_db()
    if reordered:
        strategy_changed.send(Project, project=project)
