"""Deleting the rows of jobs and workers that nothing needs any more."""

from datetime import timedelta
from itertools import islice

from django.db.models import CASCADE, Exists, ForeignObjectRel, Max, OuterRef
from django.utils import timezone

from annotator.jobs.models import ACTIVE, Fanout, Job, Worker

JOB_RETENTION = timedelta(days=30)
WORKER_RETENTION = timedelta(days=1)
CHUNK_SIZE = 500


def prune_jobs() -> None:
    """Keeps a job that an import, a model or a run points at, and each project's last of each kind: pages show them."""
    # What a job left of its shards when its process died.
    Fanout.objects.exclude(job__state__in=ACTIVE).only("pk").delete()
    last = Job.objects.values("project", "kind").annotate(last=Max("pk")).values("last")
    old = Job.objects.exclude(state__in=ACTIVE).filter(finished__lt=timezone.now() - JOB_RETENTION).exclude(pk__in=last)
    for relation in Job._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is not CASCADE:
            holders = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            old = old.exclude(Exists(holders))
    ids = iter(list(old.values_list("pk", flat=True)))
    # In short transactions, so that curators are not locked out of SQLite.
    while some := list(islice(ids, CHUNK_SIZE)):
        Job.objects.filter(pk__in=some).only("pk").delete()


def prune_workers() -> None:
    Worker.objects.filter(seen__lt=timezone.now() - WORKER_RETENTION).delete()
