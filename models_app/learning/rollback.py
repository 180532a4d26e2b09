"""Putting another model version in use."""

from typing import NamedTuple

from django.db import transaction

from annotator.curation.suggestions.store import withdraw_other_versions
from annotator.jobs.models import Job
from annotator.jobs.queue import cancel, enqueue_once
from models_app.learning.models import ModelVersion
from models_app.learning.storage import check_file, open_file


class RollBack(NamedTuple):
    ranking: Job
    stopped_training: bool


def roll_back(version: ModelVersion) -> RollBack:
    # Outside the transaction, as it reads the whole file.
    check_file(version)
    return _put_in_use(version)


@transaction.atomic
def _put_in_use(version: ModelVersion) -> RollBack:
    """Cancels any round in progress, which would otherwise replace this version with one built on the rejected one."""
    project = version.project
    running = project.jobs.filter(kind__in=("round", "idle-round", "ranking"), state=Job.State.RUNNING)
    # Lock the job's row before the queue, as a round does when it publishes, so that the two cannot deadlock.
    for job in running.none() if version.active else running.all():
        cancel(job)
    replaces_another = not version.active
    version.activate()
    # Checked again under the queue lock, since a round that has just ended may have pruned the file.
    version.refresh_from_db(fields=["file"])
    open_file(version).close()
    if replaces_another:
        # The ranking job combines the other sources again, for the sentences that the rejected version had read.
        withdraw_other_versions(project, version.number)
    stopped = running.filter(cancelling=True).exclude(kind="ranking").exists()
    return RollBack(enqueue_once(project, "ranking", "Ranking the pool"), stopped)
