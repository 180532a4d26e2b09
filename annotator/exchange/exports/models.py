from django.db import models

from annotator.projects.models import Member, Project


class Release(models.Model):
    """A named export, kept as the bytes that it had when it was made."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=60)
    # None if a command made it.
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    # The options as they were given, since a later version may have other formats and filters.
    options = models.JSONField()
    description = models.TextField()
    is_gold = models.BooleanField()
    file = models.FileField(max_length=300)
    file_name = models.CharField(max_length=200)
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)
    sentences = models.PositiveIntegerField()
    mentions = models.PositiveIntegerField()
    labels = models.PositiveIntegerField()
    losses = models.PositiveIntegerField()
    report_json = models.TextField()
    # Blinding is checked against these sentences whenever somebody asks for the file.
    sentence_ids = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_release_a_name")]
