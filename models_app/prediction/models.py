from django.db import models

from annotator.corpus.models import Sentence
from annotator.jobs.models import Job
from annotator.projects.models import Member, Project


class Survey(models.Model):
    """One model version's reading of the unlabelled pool. Nobody sees its predictions until `published` flips."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="surveys")
    model_version = models.PositiveIntegerField()
    published = models.BooleanField(default=False)
    # The id of the last sentence that it has read, so that it can stop and go on.
    reached = models.BigIntegerField(default=0)
    sentences = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)


class Prediction(models.Model):
    """The related pairs that a survey found in one sentence, with their mentions."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="predictions")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="+")
    markup_json = models.TextField()


class Inquiry(models.Model):
    """Text or files that a member gave the model to read. Only they see the answer, which waits in storage."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="inquiries")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    # Each file's name, its path in storage and its size.
    files = models.JSONField()
    format = models.CharField(max_length=40, blank=True)
    answer = models.CharField(max_length=200, blank=True)
    model_version = models.PositiveIntegerField(null=True)
    sentences = models.PositiveIntegerField(default=0)
    set_aside = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)
