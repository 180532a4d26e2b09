"""Quick rounds drift from what a full training would give, so a full training follows when nobody is labelling."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotator.curation.models import Claim
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue_once
from models_app.learning.models import ModelVersion

IDLE_AFTER = timedelta(minutes=10)


def request_idle_round() -> None:
    """Queues a full training for a project that needs one, if all is quiet. The training worker polls this."""
    since = timezone.now() - IDLE_AFTER
    if (
        Job.objects.filter(queue="training", state__in=ACTIVE).exists()
        or Claim.objects.filter(touched__gt=since).exists()
    ):
        return
    # Try once for each version, and never if a lead has rolled back to this version from a newer one.
    tried = Job.objects.filter(project=OuterRef("project"), kind="idle-round", created__gt=OuterRef("created"))
    newer = ModelVersion.objects.filter(project=OuterRef("project"), number__gt=OuterRef("number"))
    quick = ModelVersion.objects.filter(active=True, continued_from__isnull=False, created__lt=since)
    quick = quick.filter(~Exists(tried), ~Exists(newer), project__archived=None)
    if version := quick.select_related("project").defer("data").first():
        enqueue_once(version.project, "idle-round", "Full training, while nobody is labelling")
