from django.db import models

from annotator.corpus.models import Sentence
from annotator.projects.models import Member


class OnLabel(models.Model):
    """About one label. Mention ids differ between annotations, so its pair is known by offsets."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="%(class)ss")
    pair = models.TextField()
    label = models.CharField(max_length=60)

    class Meta:
        abstract = True


class Doubt(OnLabel):
    """Each search replaces a project's doubts."""

    strength = models.FloatField()


class Review(OnLabel):
    """A reviewer kept this label, or gave it. It is not doubted again."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
