"""When a run should give up its worker. It can last for hours, and a worker does one job at a time."""

import os
import socket
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotator.jobs.models import Job, Worker
from models_app.prediction.language_model.models import JOB_KIND

# Long enough for an idle worker to have taken the job.
GRACE = timedelta(seconds=2)
# Runs take turns with each other, and with the rankings that their own answers ask for.
TURN_SECONDS = 30
_TAKING_TURNS = (JOB_KIND, "ranking")


def holds_up_another_job(job: Job, seconds_run: float) -> bool:
    held_up = Q(project=job.project_id, queue=job.queue)
    if worker := Worker.objects.filter(name__endswith=f".{os.getpid()}@{socket.gethostname()}").first():
        running = Job.objects.filter(state=Job.State.RUNNING, project=OuterRef("project"), queue=OuterRef("queue"))
        held_up |= Q(~Exists(running), queue__in=worker.queues)
    waiting = Job.objects.filter(held_up, state=Job.State.QUEUED, created__lt=timezone.now() - GRACE)
    # A job that was already waiting when this one started may have no worker at all, so this one gets a whole turn.
    if seconds_run < TURN_SECONDS:
        waiting = waiting.filter(pk__gt=job.pk).exclude(kind__in=_TAKING_TURNS)
    return waiting.exists()
