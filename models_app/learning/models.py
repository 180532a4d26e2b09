from django.db import models, transaction

from annotator.curation.queue_lock import lock_queue
from annotator.jobs.models import Job
from annotator.projects.models import Project


class ModelVersion(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="versions")
    number = models.PositiveIntegerField()
    active = models.BooleanField(default=False)
    # What the project asked for (empty for the default), what was used, and why they differ.
    requested_encoder = models.CharField(max_length=500, blank=True)
    encoder = models.CharField(max_length=500)
    encoder_note = models.TextField(blank=True)
    # The version from which a quick round continued. None for a full training.
    continued_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    settings = models.JSONField()
    # The project's schema when it was trained. Empty for a version made by 0.1.0.
    schema_json = models.TextField(blank=True, default="")
    # A fingerprint of each training sentence's labels, by sentence id: the next round trains on what has changed.
    data = models.JSONField()
    sentences = models.PositiveIntegerField()
    pairs = models.PositiveIntegerField()
    # The sentences with no gold whose suggestions it trained on too.
    suggested_sentences = models.PositiveIntegerField(default=0)
    # Its scores on the test sentences, from evaluation.evaluate_pipeline.
    test = models.JSONField()
    # The tagger's training "sentences" and "mentions", its figures on "validation", and whether it therefore
    # "premarks". Empty if there was nothing to train one on.
    tagging = models.JSONField(default=dict)
    # Cohen's kappa with the version that served before it, on which pairs are targets.
    agreement = models.FloatField(null=True)
    # True if it was clearly worse on validation than that version, and so was not put in use.
    held_back = models.BooleanField(default=False)
    seconds = models.FloatField()
    # The path of its zip file in storage. Empty once the file has been pruned.
    file = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number"),
            models.UniqueConstraint(fields=["project"], condition=models.Q(active=True), name="one_active_version"),
        ]

    @property
    def has_relations(self) -> bool:
        return bool(self.pairs or self.suggested_sentences)

    @transaction.atomic
    def activate(self) -> None:
        # A round takes the same lock to publish, so the two cannot both activate a version.
        lock_queue(self.project)
        self.project.versions.filter(active=True).update(active=False)
        self.active = True
        self.save(update_fields=["active"])


class Tuning(models.Model):
    """One search for training settings. Rounds use the latest one for the project's encoder."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tunings")
    requested_encoder = models.CharField(max_length=500, blank=True)
    # Best first: {"learning_rate", "epochs", "average_precision"}.
    trials = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)
