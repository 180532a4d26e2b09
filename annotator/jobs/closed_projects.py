"""What happens to a project's jobs when it is archived or deleted."""

from django.conf import settings
from django.dispatch import receiver

from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import cancel, enqueue
from annotator.projects.archiving import project_closed
from annotator.projects.models import Project


@receiver(project_closed)
def _stop_jobs(project: Project, **kwargs: object) -> None:
    exempt = [name for name, kind in settings.JOB_KINDS.items() if kind.runs_when_archived]
    for job in project.jobs.filter(state__in=ACTIVE).exclude(kind__in=exempt):
        cancel(job)
    queue_deletions()


def queue_deletions() -> None:
    """Gives each deleted project a job that removes its data. This retries failed ones, which no page shows."""
    under_way = Job.objects.filter(kind="deletion", state__in=ACTIVE).values("project")
    for project in Project.with_deleted.filter(deleted=True).exclude(pk__in=under_way):
        enqueue(project, "deletion", f"Deleting {project.name}")
