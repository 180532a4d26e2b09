"""Asking for a round. The web process calls this, so it imports nothing heavy."""

from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue_once
from annotator.projects.models import Project


def request_round(project: Project, *, full: bool = False) -> Job:
    return enqueue_once(project, "round", "Full training" if full else "Round", full=full)


def on_batch_finished(project: Project, **kwargs: object) -> None:
    if project.schema.labels:
        request_round(project)
