from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from annotator.exchange.uploads import discard_spent_uploads
from annotator.jobs.pruning import prune_jobs, prune_workers
from annotator.projects.commands import BaseCommand
from annotator.projects.models import Invitation, Project
from annotator.projects.throttling.attempts import forget_old_failures
from models_app.backup.closing import start_deletions
from models_app.learning.knowledge.inquiries import forget_old_inquiries


class Command(BaseCommand):
    help = "Delete old jobs, uploads, answers and sessions. The worker of the queue `short` does this by itself."

    def handle(self, **options: Any) -> None:
        # Before the jobs, whose rows say which files these are.
        for project in Project.objects.all():
            discard_spent_uploads(project)
            forget_old_inquiries(project)
        start_deletions()
        prune_jobs()
        prune_workers()
        SessionStore.clear_expired()
        Invitation.objects.filter(expires__lt=timezone.now()).delete()
        forget_old_failures()
