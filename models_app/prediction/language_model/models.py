from django.db import models

from annotator.corpus.models import Sentence
from annotator.jobs.models import Job
from annotator.projects.models import Project

JOB_KIND = "suggest"


class Run(models.Model):
    """A lead's agreement to send sentences to one address, and what has been sent under it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="language_model_runs")
    # The latest of its jobs. A run has several if it gives way to other work, or keeps ahead of the curators.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # The endpoint as the lead was shown it, with no credentials.
    address = models.TextField()
    model = models.TextField()
    # The most sentences to ask about. None for all of them.
    limit = models.PositiveIntegerField(null=True)
    keep_ahead = models.BooleanField(default=False)
    # The ids of a trial's sentences. Empty for any other run.
    trial = models.JSONField(default=list)
    # By a lead, or by restoring a backup.
    stopped = models.BooleanField(default=False)
    # The queue's counters when the run last looked for sentences to read. See keep_ahead.py.
    queue_seen = models.CharField(max_length=100, blank=True)
    answered = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    # Includes those that were put right by asking again.
    bad_replies = models.PositiveIntegerField(default=0)
    failed_in_a_row = models.PositiveIntegerField(default=0)
    # By the server's count, if it gives one.
    tokens = models.PositiveBigIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def asked(self) -> int:
        return self.answered + self.failed

    @property
    def remaining(self) -> int | None:
        return None if self.limit is None else max(self.limit - self.asked, 0)

    @property
    def standing_by(self) -> bool:
        """Whether it is ahead of the curators, and will go on by itself as they catch up."""
        caught_up = self.job is not None and self.job.state == Job.State.DONE
        return self.keep_ahead and caught_up and not self.stopped and self.remaining != 0

    @property
    def under_way(self) -> bool:
        return self.standing_by or (self.job is not None and self.job.active)


class Outcome(models.Model):
    """How asking about a sentence last ended. An answer itself is a `Suggestion`, and a failure has none."""

    class State(models.TextChoices):
        ANSWERED = "answered"
        BAD_REPLY = "bad-reply"
        REFUSED = "refused"
        NO_REPLY = "no-reply"

    sentence = models.OneToOneField(Sentence, models.CASCADE, primary_key=True, related_name="language_model_outcome")
    run = models.ForeignKey(Run, models.CASCADE, related_name="outcomes")
    # `units.setup_digest` of the model and the schema that it was asked with.
    setup = models.CharField(max_length=16)
    state = models.CharField(max_length=10, choices=State)
    error = models.TextField(blank=True)
