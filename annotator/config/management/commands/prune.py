from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from annotator.core.commands import BaseCommand
from annotator.exchange.imports.uploads import discard_spent_uploads
from annotator.jobs.closed_projects import queue_deletions
from annotator.jobs.pruning import prune_jobs, prune_workers
from annotator.projects.models import Invitation, Project
from annotator.projects.throttling.attempts import prune_failures
from models_app.prediction.text_requests import delete_old_requests


class Command(BaseCommand):
    help = "Delete old jobs, uploads, answers and sessions. The worker of the queue `short` does this by itself."

    def handle(self, **options: Any) -> None:
        # Before `prune_jobs`, since the jobs' rows say which files to delete.
        for project in Project.objects.all():
            discard_spent_uploads(project)
            delete_old_requests(project)
        queue_deletions()
        prune_jobs()
        prune_workers()
        SessionStore.clear_expired()
        Invitation.objects.filter(expires__lt=timezone.now()).delete()
        prune_failures()
