"""The tables keep the names that they were released with, so that users' own SQL views and keys still work."""

from django.db import models

from annotator.jobs.models import Job
from annotator.projects.models import Member, Project

# The keys under which a stored job's arguments hold the id of its PredictionRun or PredictionRequest.
RUN_ARGUMENT = "survey"
REQUEST_ARGUMENT = "inquiry"


class PredictionRun(models.Model):
    """One model version's pass over the unlabelled pool. It saves suggestions as it goes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="prediction_runs")
    model_version = models.PositiveIntegerField()
    # Whether it has finished.
    published = models.BooleanField(default=False)
    # The id of the last sentence read, from which an interrupted run resumes.
    reached = models.BigIntegerField(default=0)
    sentences = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "knowledge_survey"


class PredictionRequest(models.Model):
    """Text or files that a member gave the model to read. Only that member may see the answer."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="prediction_requests")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    # Each file's name, its path in storage and its size.
    files = models.JSONField()
    format = models.CharField(max_length=40, blank=True)
    # The path in storage of a jsonl file. Empty until the job has finished.
    answer = models.CharField(max_length=200, blank=True)
    model_version = models.PositiveIntegerField(null=True)
    sentences = models.PositiveIntegerField(default=0)
    set_aside = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "knowledge_inquiry"
