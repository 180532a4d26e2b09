"""Asking for the training worker's time. The web process calls this, so it imports nothing heavy."""

from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotator.curation.models import Claim, Queue
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import cancel, enqueue_once
from annotator.projects.models import Project
from models_app.learning.models import ModelVersion
from models_app.learning.storage import check_file, open_file

IDLE_AFTER = timedelta(minutes=10)


def sentences_since_round(project: Project) -> int:
    """The training sentences that curators have labelled since the last finished round took its data."""
    return Queue.objects.filter(project=project).values_list("fresh", flat=True).first() or 0


class RollBack(NamedTuple):
    ranking: Job
    stopped_training: bool


def roll_back(version: ModelVersion) -> RollBack:
    # Outside the transaction, as it reads the whole file.
    check_file(version)
    return _put_in_use(version)


@transaction.atomic
def _put_in_use(version: ModelVersion) -> RollBack:
    """Stops the round in progress, which would put a model built on the rejected version in this one's place."""
    project = version.project
    running = project.jobs.filter(kind__in=("round", "idle-round", "ranking"), state=Job.State.RUNNING)
    # The job's row and then the queue, in the order in which a round locks them to publish.
    for job in running.none() if version.active else running.all():
        cancel(job)
    version.activate()
    # Under the queue's lock, since a round that has just ended may have pruned it.
    version.refresh_from_db(fields=["file"])
    open_file(version).close()
    stopped = running.filter(cancelling=True).exclude(kind="ranking").exists()
    return RollBack(enqueue_once(project, "ranking", "Ranking the pool"), stopped)


def request_idle_round() -> None:
    """Quick rounds drift from what a full training would give, so one follows them when nobody is at work."""
    since = timezone.now() - IDLE_AFTER
    if (
        Job.objects.filter(queue="training", state__in=ACTIVE).exists()
        or Claim.objects.filter(touched__gt=since).exists()
    ):
        return
    # Once for each version, and never over a lead's choice of an older one.
    tried = Job.objects.filter(project=OuterRef("project"), kind="idle-round", created__gt=OuterRef("created"))
    newer = ModelVersion.objects.filter(project=OuterRef("project"), number__gt=OuterRef("number"))
    quick = ModelVersion.objects.filter(active=True, continued_from__isnull=False, created__lt=since)
    quick = quick.filter(~Exists(tried), ~Exists(newer), project__archived=None)
    if version := quick.select_related("project").defer("data").first():
        enqueue_once(version.project, "idle-round", "Full training, while nobody is labelling")
