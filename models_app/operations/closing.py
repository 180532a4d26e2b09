"""What archiving or deleting a project means for its jobs, and for the commands that come by no route."""

from django.utils import timezone

from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import cancel, enqueue
from annotator.projects.archiving import check_not_archived
from annotator.projects.models import Project

DELETION = "deletion"


def stop_jobs(project: Project, **kwargs: object) -> None:
    for job in project.jobs.filter(state__in=ACTIVE).exclude(kind=DELETION):
        cancel(job)
    start_deletions()


def start_deletions() -> None:
    """With any earlier one that failed, since no page shows its project any more."""
    under_way = Job.objects.filter(kind=DELETION, state__in=ACTIVE).values("project")
    for doomed in Project.with_deleted.filter(deleted=True).exclude(pk__in=under_way):
        enqueue(doomed, DELETION, f"Deleting {doomed.name}")


def guard_job(instance: Job, **kwargs: object) -> None:
    if instance.pk or instance.kind == DELETION:
        return
    # Read afresh: a job that asks for another may have loaded its project hours ago.
    project = Project.with_deleted.only("name", "archived").get(pk=instance.project_id)
    if project.archived and instance.kind == "idle-round":
        # Nobody asked for it, so there is nobody to refuse. Its row keeps the worker from trying again.
        instance.state, instance.finished = Job.State.CANCELLED, timezone.now()
    else:
        check_not_archived(project)
