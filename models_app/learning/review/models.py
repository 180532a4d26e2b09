from django.db import models

from annotator.corpus.models import Sentence
from annotator.projects.models import Member


class LabelReference(models.Model):
    """Refers to one pair's label. Mention ids differ between annotations, so `pair` holds the mentions' offsets."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="%(class)ss")
    pair = models.TextField()
    label = models.CharField(max_length=60)

    class Meta:
        abstract = True


class Doubt(LabelReference):
    """A gold label that the last search found suspect. Each search replaces all of a project's doubts."""

    strength = models.FloatField()


class Review(LabelReference):
    """A label that a reviewer kept or gave, and that is never doubted again."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
