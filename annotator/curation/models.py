from django.db import models

from annotator.corpus.models import Document, Import, Sentence
from annotator.projects.models import Guidelines, Member, Project
from ml.markup import Markup, load_markup


class Ranking(models.Model):
    """An order for the pool. The queue follows it once `Queue.ranking` points here."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rankings")
    # 0 if no model took part.
    model_version = models.PositiveIntegerField()


class Rank(models.Model):
    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="ranks", db_index=False)
    position = models.PositiveIntegerField()
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="ranks")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ranking", "position"], name="one_sentence_a_position")]


class Source(models.Model):
    """A machine that makes suggestions. It is never a member, and what it says is never gold."""

    MAX_NAME = 60

    class Kind(models.TextChoices):
        MODEL = "model"
        LANGUAGE_MODEL = "language-model"
        FILE = "file"
        COMBINED = "combined"

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources", db_index=False)
    name = models.CharField(max_length=MAX_NAME)
    kind = models.CharField(max_length=20, choices=Kind)
    # Rises when suggestions are saved, and when combined ones are deleted, so that a cache need read only this row.
    changes = models.PositiveBigIntegerField(default=0)
    # On the combined source: how the other sources are weighed. Empty until that has been fitted.
    weights_json = models.TextField(blank=True, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_source_a_name")]


class SuggestionQuerySet(models.QuerySet["Suggestion"]):
    def current(self) -> "SuggestionQuerySet":
        """One for each source and sentence. A later import covers an earlier one's, for as long as it is published."""
        same = Suggestion.objects.filter(sentence=models.OuterRef("sentence"), source=models.OuterRef("source"))
        later = same.filter(pk__gt=models.OuterRef("pk"), imported__published=True)
        return self.filter(models.Q(imported=None) | models.Q(~models.Exists(later), imported__published=True))


class Suggestion(models.Model):
    """What a source made of a sentence: its own mentions, and relations between them. See `ml.suggestions.align`."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="suggestions", db_index=False)
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="suggestions", db_index=False)
    markup_json = models.TextField()
    # Whether any pair has a label other than no-relation. Most sentences have none, and the graph skips those.
    related = models.BooleanField()
    imported = models.ForeignKey(Import, models.CASCADE, null=True, related_name="suggestions")
    # The version of the project's model that it rests on, if any.
    model_version = models.PositiveIntegerField(null=True)

    objects = SuggestionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["sentence", "source"], name="sentence_suggestions"),
            models.Index(fields=["source", "sentence"], name="source_suggestions"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["sentence", "source"], condition=models.Q(imported=None), name="one_suggestion_each"
            )
        ]


class Queue(models.Model):
    """A project's queue counters. This row is also the queue lock: see queue_lock.py."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="queue")
    ranking = models.ForeignKey(Ranking, models.SET_NULL, null=True, related_name="+")
    # Sentences handed out from the pool so far. It decides when a held-out sentence is due.
    served = models.PositiveIntegerField(default=0)
    # Training sentences that got their first annotation since the last round read its data.
    fresh = models.PositiveIntegerField(default=0)
    batches = models.PositiveIntegerField(default=0)


class Priority(models.Model):
    """A sentence that a lead wants labelled before the rest of the pool, whatever the model's order."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    sentence = models.OneToOneField(Sentence, models.CASCADE, related_name="priority")


class DrawnPhrase(models.Model):
    """How often curators marked some words as a mention of one type, and how often they deleted that pre-mark."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="drawn_phrases", db_index=False)
    # Its first three letters, by which a sentence finds the phrases that it may hold.
    initial = models.CharField(max_length=3)
    # As in `Term`.
    key = models.CharField(max_length=400)
    type = models.TextField()
    text = models.CharField(max_length=200)
    concept = models.TextField(blank=True)
    marked = models.IntegerField()
    deleted = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "initial", "key", "type"], name="one_count_a_phrase")]


class PerMemberAndSentence(models.Model):
    """Something that a member has at most one of for a sentence."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="%(class)ss", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="%(class)ss")

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["sentence", "member"], name="one_%(class)s_each")]


class Claim(PerMemberAndSentence):
    """A curator's hold on a sentence. It expires 30 minutes after it was last `touched`."""

    touched = models.DateTimeField()


class SkipQuerySet(models.QuerySet["Skip"]):
    def not_withdrawn(self) -> "SkipQuerySet":
        return self.filter(withdrawn=False)

    def noted(self) -> "SkipQuerySet":
        return self.exclude(comment="", unsure=False)

    def in_force(self) -> "SkipQuerySet":
        """The curator has neither labelled the sentence since, nor asked for it back."""
        return self.filter(_in_force())

    def unrepeated(self) -> "SkipQuerySet":
        """Leaves out a skip if its curator has since saved an annotation that holds the same note."""
        return self.filter(~_note_is_repeated())

    def informative(self) -> "SkipQuerySet":
        """Those worth listing beside the annotations."""
        return self.filter(_in_force() | (~models.Q(comment="", unsure=False) & ~_note_is_repeated()))


def _skippers_annotation() -> "RevisionQuerySet":
    return Revision.objects.current().filter(sentence=models.OuterRef("sentence"), member=models.OuterRef("member"))


def _in_force() -> models.Q:
    return models.Q(~models.Exists(_skippers_annotation()), withdrawn=False)


def _note_is_repeated() -> models.Exists:
    comment, unsure = models.OuterRef("comment"), models.OuterRef("unsure")
    return models.Exists(_skippers_annotation().filter(comment__contains=comment, unsure__gte=unsure))


class Skip(PerMemberAndSentence):
    # The curator's note for the lead.
    comment = models.TextField(blank=True, default="")
    unsure = models.BooleanField(default=False)
    # The curator has asked for the sentence back. The row is kept because it has a note.
    withdrawn = models.BooleanField(default=False)
    # A lead has dealt with it in the inbox.
    handled = models.BooleanField(default=False)
    # A lead has given the sentence up for good, in order to read others' notes and work on it.
    recused = models.BooleanField(default=False)

    objects = SkipQuerySet.as_manager()

    @property
    def has_note(self) -> bool:
        return bool(self.comment or self.unsure)


class Draft(PerMemberAndSentence):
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
    # When a lead stopped waiting for the rest of its annotations.
    closed = models.DateTimeField(null=True)


class Assignment(PerMemberAndSentence):
    """A calibration sentence that this member has to label."""

    calibration = models.ForeignKey(Calibration, models.CASCADE, related_name="assignments")


class SavedMarkup(models.Model):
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


# The annotations with a flag or a comment for the lead.
HAS_NOTE = models.Q(current=True) & ~models.Q(comment="", unsure=False)


class RevisionQuerySet(models.QuerySet["Revision"]):
    def published(self) -> "RevisionQuerySet":
        return self.filter(models.Q(source=None) | models.Q(source__published=True))

    def current(self) -> "RevisionQuerySet":
        """The annotations: each curator's latest revision of each sentence."""
        return self.published().filter(current=True)


class Revision(SavedMarkup):
    """One saved state of a curator's annotation of a sentence."""

    # None for a submission that conflicted with a newer one, from another tab. It appears only in History.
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
        indexes = [
            # With only single-column indexes, a database may scan all of a member's work to find one sentence.
            models.Index(fields=["member", "sentence"], name="own_history"),
            # For the inbox count on every page of a lead. With a second column, SQLite would pick `own_history`.
            models.Index(fields=["member"], condition=HAS_NOTE, name="noted_annotations"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["sentence", "member"], condition=models.Q(current=True), name="one_annotation_each"
            )
        ]


class Verdict(SavedMarkup):
    """A lead's adjudication. It applies while `basis` equals the `annotations_fingerprint` of the sentence."""

    basis = models.CharField(max_length=32)


class DocumentRevisionQuerySet(models.QuerySet["DocumentRevision"]):
    def published(self) -> "DocumentRevisionQuerySet":
        return self.filter(models.Q(source=None) | models.Q(source__published=True))


class DocumentRevision(models.Model):
    """The values that a member gave a paper's attributes. Appended, and a member's latest row holds all of theirs."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="revisions", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="document_revisions")
    attributes_json = models.TextField()
    # A lead's decision. It holds only the attributes that it decides, with false for one that is to be unset.
    is_verdict = models.BooleanField(default=False)
    # False if the member could have seen someone else's values.
    blind = models.BooleanField(default=True)
    source = models.ForeignKey(Import, models.CASCADE, null=True, related_name="document_revisions")
    created = models.DateTimeField(auto_now_add=True)

    objects = DocumentRevisionQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["document", "member"], name="own_document_history")]


class Message(models.Model):
    """One step in the inbox conversation that follows a curator's flag, comment or skip."""

    class Kind(models.TextChoices):
        ANSWERED = "answered"
        SETTLED = "settled"
        CLOSED = "closed"
        REOPENED = "reopened"
        REPLIED = "replied"

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="messages")
    # The curator whose item it belongs to.
    member = models.ForeignKey(Member, models.CASCADE, related_name="messages")
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    # On a message that closes the item: the curator's comment and flag at that time. The editor sends those again with
    # every correction, which must not reopen the item.
    closed_comment = models.TextField(blank=True)
    closed_unsure = models.BooleanField(default=False)
    # False for a reply or a reopening that waits for a lead.
    handled = models.BooleanField(default=True)
    # True for an answer or a verdict that the curator has yet to see.
    unread = models.BooleanField(default=False)
