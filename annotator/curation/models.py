from django.db import models

from annotator.corpus.models import Import, Sentence
from annotator.projects.models import Guidelines, Member, Project
from ml.markup import Markup, load_markup


class Ranking(models.Model):
    """A model's order for the pool. The queue follows it once `Queue.ranking` points here."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rankings")
    model_version = models.PositiveIntegerField()


class Rank(models.Model):
    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="ranks", db_index=False)
    position = models.PositiveIntegerField()
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="ranks")
    suggestion_json = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ranking", "position"], name="one_sentence_a_position")]


class Queue(models.Model):
    """A project's counters. Claims and submissions lock this row, and so take turns."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="queue")
    ranking = models.ForeignKey(Ranking, models.SET_NULL, null=True, related_name="+")
    served = models.PositiveIntegerField(default=0)
    # Training sentences first submitted since a round last took its data.
    fresh = models.PositiveIntegerField(default=0)
    batches = models.PositiveIntegerField(default=0)


class Priority(models.Model):
    """A sentence that a lead wants labelled before the rest of the pool, whatever the model's order."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    sentence = models.OneToOneField(Sentence, models.CASCADE, related_name="priority")


class OnSentence(models.Model):
    """Something that a member has at most one of for a sentence."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="%(class)ss", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="%(class)ss")

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["sentence", "member"], name="one_%(class)s_each")]


class Claim(OnSentence):
    touched = models.DateTimeField()


class SkipQuerySet(models.QuerySet["Skip"]):
    def standing(self) -> "SkipQuerySet":
        return self.filter(withdrawn=False)

    def noted(self) -> "SkipQuerySet":
        return self.exclude(comment="", unsure=False)


class Skip(OnSentence):
    # What the curator had noted for the lead before they left it.
    comment = models.TextField(blank=True, default="")
    unsure = models.BooleanField(default=False)
    # The curator has asked for the sentence back. The row stays for the sake of its note.
    withdrawn = models.BooleanField(default=False)

    objects = SkipQuerySet.as_manager()


class Draft(OnSentence):
    """Work in progress. Only its author ever sees it."""

    # The browser tab that it was made in; empty for a script.
    tab = models.CharField(max_length=64, blank=True, default="")
    content_json = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "member", "tab"], name="one_draft_a_tab")]


class Help(models.TextChoices):
    SUGGESTIONS = "suggestions"
    PRECEDENTS = "precedents"
    OTHERS = "others"


class Exposure(models.Model):
    """A record that a member was shown something that could sway their annotation of a sentence."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="exposures", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="exposures")
    help = models.CharField(max_length=12, choices=Help)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "member", "help"], name="one_exposure_each")]


class Calibration(models.Model):
    """A named set of sentences that every participant labels."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="calibrations")
    name = models.CharField(max_length=100)
    guidelines = models.ForeignKey(Guidelines, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)


class Assignment(OnSentence):
    calibration = models.ForeignKey(Calibration, models.CASCADE, related_name="assignments")


class Saved(models.Model):
    """What a person decided about a sentence. Appended, and never overwritten."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="%(class)ss")
    member = models.ForeignKey(Member, models.CASCADE, related_name="%(class)ss")
    markup_json = models.TextField()
    # Why the sentence cannot be labelled; empty if it can.
    unusable = models.CharField(max_length=20, blank=True)
    comment = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def markup(self) -> Markup:
        return load_markup(self.markup_json)


class RevisionQuerySet(models.QuerySet["Revision"]):
    def published(self) -> "RevisionQuerySet":
        return self.filter(models.Q(source=None) | models.Q(source__published=True))

    def current(self) -> "RevisionQuerySet":
        """The annotations: each curator's latest revision of each sentence."""
        return self.published().filter(current=True)


class Revision(Saved):
    # None for a submission that lost to another tab. It stays in the history, and counts for nothing.
    number = models.PositiveIntegerField(null=True)
    current = models.BooleanField(default=True)
    unsure = models.BooleanField(default=False)
    # The kinds of Help that had been shown, joined by commas; empty for blind work.
    help = models.CharField(max_length=40, blank=True)
    seconds = models.FloatField(null=True)
    # Chosen by the client, so that sending one submission twice saves it once.
    key = models.CharField(max_length=64, blank=True)
    source = models.ForeignKey(Import, models.CASCADE, null=True, related_name="revisions")

    objects = RevisionQuerySet.as_manager()

    class Meta:
        # With an index for each alone, a database may look for one sentence among all of a member's work.
        indexes = [models.Index(fields=["member", "sentence"], name="own_history")]
        constraints = [
            models.UniqueConstraint(
                fields=["sentence", "member"], condition=models.Q(current=True), name="one_annotation_each"
            )
        ]


class Verdict(Saved):
    """An adjudication. It holds for as long as the annotations are those that it was made on."""

    basis = models.CharField(max_length=32)
