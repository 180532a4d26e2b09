from datetime import timedelta

from django.db import models
from django.utils import timezone

from annotator.projects.models import Project

# Thirty missed heartbeats. A process that has been silent for this long is presumed dead.
HEARTBEAT_TIMEOUT = timedelta(seconds=15)


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20)
    queue = models.CharField(max_length=20)
    title = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # Run by a command, so no worker can take it up again.
    foreground = models.BooleanField(default=False)
    # Rises with each start. A process with an older number has lost the job, and may write nothing more.
    attempt = models.PositiveIntegerField(default=0)
    # The host and process id of its last start.
    process = models.CharField(max_length=300, blank=True)
    crashes = models.PositiveSmallIntegerField(default=0)
    cancelling = models.BooleanField(default=False)
    stage = models.CharField(max_length=200, blank=True)
    fraction = models.FloatField(null=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    # For a running job, its last heartbeat. For a queued job, the last time that a worker was woken for it.
    touched = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state"])]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "queue"], condition=models.Q(state="running"), name="one_running_job_a_queue"
            )
        ]

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    @property
    def lacks_worker(self) -> bool:
        alive = Worker.objects.filter(seen__gte=timezone.now() - HEARTBEAT_TIMEOUT)
        return not self.foreground and not any(self.queue in worker.queues for worker in alive)


ACTIVE = (Job.State.QUEUED, Job.State.RUNNING)


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    queues = models.JSONField(default=list)
    seen = models.DateTimeField()


class Fanout(models.Model):
    """One `ShardTask` of a running job, stored so that other workers can compute its shards."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="fanouts")
    # The dotted path of the `ShardTask` class, its fields as MessagePack, and their digest.
    work = models.CharField(max_length=200)
    fields = models.BinaryField()
    key = models.CharField(max_length=64)


class Shard(models.Model):
    fanout = models.ForeignKey(Fanout, models.CASCADE, related_name="shards")
    # The shard's number and the digest of its input (`given`), by which a restarted job finds its finished shards.
    key = models.CharField(max_length=80)
    given = models.BinaryField()
    result = models.BinaryField(null=True)
    # The shard worker that holds it, and that worker's last heartbeat. With neither, any worker may take the shard.
    # With a time and no holder, only the job's own worker may.
    holder = models.CharField(max_length=16, blank=True)
    touched = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["fanout", "key"], name="one_row_a_shard")]
