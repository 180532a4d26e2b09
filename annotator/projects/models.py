import secrets
from functools import lru_cache

import msgspec
from django.contrib.auth.models import User
from django.db import models

from ml.schema import Schema

MAX_TOKEN_NAME = 100

# Parsed once for each distinct text, not once for each request.
_parse_schema = lru_cache(maxsize=128)(msgspec.json.Decoder(Schema).decode)


def new_salt() -> str:
    return secrets.token_hex(8)


class ProjectManager(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(deleted=False)


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    schema_json = models.TextField()
    # Empty for the default encoder. Only the default falls back on another if it cannot be downloaded.
    encoder = models.CharField(max_length=500, blank=True)
    salt = models.CharField(max_length=16, default=new_salt)
    # Documents that are in the training split whatever their hash. Stored here, so that undoing an import moves none of
    # them to the test split.
    always_trained = models.JSONField(default=list)
    test_share = models.FloatField(default=0.2)
    overlap_share = models.FloatField(default=0.1)
    overlap_curators = models.PositiveSmallIntegerField(default=2)
    batch_size = models.PositiveSmallIntegerField(default=25)
    strategy = models.CharField(max_length=20, default="uncertainty")
    suggestions = models.BooleanField(default=False)
    demo = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    # Since when it has been read-only.
    archived = models.DateTimeField(null=True)
    # A deleted project is hidden from everyone, while a job removes its rows.
    deleted = models.BooleanField(default=False)

    objects = ProjectManager()
    with_deleted = models.Manager()  # noqa: DJ012 (ruff takes it for a field)

    @property
    def schema(self) -> Schema:
        return _parse_schema(self.schema_json)

    @property
    def noun(self) -> str:
        return self.schema.noun


class Role(models.TextChoices):
    LEAD = "lead"
    CURATOR = "curator"
    VIEWER = "viewer"


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    # None for someone whose work was imported, and who has no login.
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="memberships")
    name = models.CharField(max_length=150)
    role = models.CharField(max_length=10, choices=Role)
    # A removed member keeps their row, and so their work.
    removed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_member_a_name"),
            models.UniqueConstraint(fields=["project", "user"], name="one_member_a_user"),
        ]

    @property
    def leads(self) -> bool:
        return self.role == Role.LEAD

    @property
    def curates(self) -> bool:
        return self.role != Role.VIEWER

    @property
    def oversees(self) -> bool:
        return self.role != Role.CURATOR


class Guidelines(models.Model):
    """One version of a project's guidelines, in Markdown."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    author = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        get_latest_by = "version"
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_text_a_version")]


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=MAX_TOKEN_NAME, blank=True, default="")
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True)


class Invitation(models.Model):
    """A link that lets one person in. Like a token, it is stored as a digest."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10, choices=Role)
    # Set if the person is to take over work that was imported under a name.
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    expires = models.DateTimeField()
