"""Waking the runs that keep ahead of the curators. A worker polls this, so that saving a sentence costs no more."""

from django.db import transaction
from django.db.models import F

from annotator.curation.models import Priority, Queue
from annotator.jobs.models import Job
from annotator.projects.models import Project
from models_app.prediction.language_model.models import Run
from models_app.prediction.language_model.runs import lock_runs, queue_job
from models_app.prediction.language_model.units import due_ids, due_units

# It looks again each time that curators have been served this many sentences.
SERVED_BETWEEN_LOOKS = 10


def wake_runs() -> None:
    waiting = Run.objects.filter(
        keep_ahead=True, stopped=False, job__state=Job.State.DONE, limit__gt=F("answered") + F("failed")
    )
    for run in waiting.filter(project__archived=None, project__deleted=False).select_related("project"):
        project = run.project
        if (seen := _queue_counters(project)) == run.queue_seen:
            continue
        due = next(due_units(project, run.model, due_ids(project, run)), None)
        with transaction.atomic():
            lock_runs(project)
            # Another worker may have woken it meanwhile, or a lead stopped it.
            if Run.objects.filter(pk=run.pk, job=run.job_id, stopped=False).update(queue_seen=seen) and due:
                queue_job(run)


def _queue_counters(project: Project) -> str:
    served, batches, ranking = Queue.objects.filter(project=project).values_list(
        "served", "batches", "ranking"
    ).first() or (0, 0, None)
    newest = Priority.objects.filter(project=project), project.imports.filter(published=True)
    ids = [rows.order_by("pk").values_list("pk", flat=True).last() for rows in newest]
    return repr((served // SERVED_BETWEEN_LOOKS, batches, ranking, *ids))
