"""Whether the causal model is being trained, by a job of any project or by the command."""

import fcntl
from pathlib import Path

from django.conf import settings

from annotator.jobs.models import ACTIVE, Job

KIND = "causal-training"


def training_lock() -> Path:
    """A training holds this file's lock from start to end, and the lock ends with its process."""
    return settings.HOME / "causal" / "lock"


def is_training() -> bool:
    if Job.objects.filter(kind=KIND, state__in=ACTIVE).exists():
        return True
    try:
        with training_lock().open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
