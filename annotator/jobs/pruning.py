"""Deleting the rows of jobs and workers that nothing needs any more."""

from datetime import timedelta

from django.db.models import CASCADE, Exists, ForeignObjectRel, Max, OuterRef
from django.utils import timezone

from annotator.core.chunks import delete_in_chunks
from annotator.jobs.models import ACTIVE, Fanout, Job, Worker

JOB_RETENTION = timedelta(days=30)
WORKER_RETENTION = timedelta(days=1)


def prune_jobs() -> None:
    """Deletes old jobs, except those that another row refers to and each project's last of a kind, which pages show."""
    # Shards that were left behind when a job's process died.
    Fanout.objects.exclude(job__state__in=ACTIVE).only("pk").delete()
    last = Job.objects.values("project", "kind").annotate(last=Max("pk")).values("last")
    old = Job.objects.exclude(state__in=ACTIVE).filter(finished__lt=timezone.now() - JOB_RETENTION).exclude(pk__in=last)
    for relation in Job._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is not CASCADE:
            holders = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            old = old.exclude(Exists(holders))
    delete_in_chunks(old)


def prune_workers() -> None:
    Worker.objects.filter(seen__lt=timezone.now() - WORKER_RETENTION).delete()
