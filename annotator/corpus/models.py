import re
from urllib.parse import quote

from django.db import models

from annotator.jobs.models import Job
from annotator.projects.models import Member, Project
from ml.markup import Markup, load_markup
from ml.text.folding import Folded
from ml.text.vocabulary import VocabularyEntry


class ImportQuerySet(models.QuerySet["Import"]):
    def finished(self) -> "ImportQuerySet":
        """The imports that were published or that failed, newest first."""
        return self.exclude(published=False, error="").order_by("-pk")


class Import(models.Model):
    """One imported file, or a folder of small files. Its rows are invisible until `published` is set."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="imports")
    # The index among the job's files, so that a restarted job can skip the files that it has imported.
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=300)
    published = models.BooleanField(default=False)
    # False until `Sentence.state` is up to date for the existing sentences that this import annotated.
    settled = models.BooleanField(default=False)
    counts = models.JSONField(default=dict)
    # The ids of earlier imports that this one depends on. They cannot be undone until this one is.
    builds_on = models.JSONField(default=list)
    # The ids of the members that it added.
    annotators = models.JSONField(default=list)
    # Which of its sentences are in the pool. See `curation.pool.filters`.
    filters = models.JSONField(default=dict, db_default={})
    # The id of the project's newest term at the time. Only later terms are added to the mentions that its file gave.
    last_term = models.BigIntegerField(default=0, db_default=0)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    objects = ImportQuerySet.as_manager()


class SetAsideRow(models.Model):
    """One line in the list of what an import did not store, and why."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="set_aside_rows")
    where = models.TextField()
    why = models.TextField()
    # The reason with its names and numbers removed, for grouping and filtering.
    kind = models.TextField()
    # How many records, papers or labels this row covers.
    count = models.PositiveIntegerField(default=1)


class Upload(models.Model):
    """Files that wait in storage while a lead looks at their preview."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    # Each file's name, its path in storage and its size.
    files = models.JSONField()
    options = models.JSONField()
    is_vocabulary = models.BooleanField(default=False)
    # The job whose result is the preview for these options.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)


class Split(models.TextChoices):
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents", db_index=False)
    source = models.ForeignKey(Import, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=300)
    title = models.TextField(blank=True, default="")
    year = models.PositiveSmallIntegerField(null=True)
    licence = models.TextField(blank=True, default="")
    split = models.CharField(max_length=10, choices=Split)
    # False for a document from version 0.1.0, which joined records by name alone, so it may hold several papers.
    compared = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_document_a_name")]

    @property
    def link(self) -> str | None:
        if re.fullmatch(r"PMC\d+", self.name, re.IGNORECASE):
            return f"https://pmc.ncbi.nlm.nih.gov/articles/{self.name.upper()}/"
        if pmid := re.fullmatch(r"(?:PMID:? ?)?(\d{4,9})", self.name, re.IGNORECASE):
            return f"https://pubmed.ncbi.nlm.nih.gov/{pmid[1]}/"
        if re.fullmatch(r"10\.\d{4,9}/\S+", self.name):
            return f"https://doi.org/{quote(self.name)}"
        return None


class Description(models.Model):
    """One import's metadata for a document. Stored once two imports describe it, so that either can be undone."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="descriptions")
    document = models.ForeignKey(Document, models.CASCADE, related_name="descriptions")
    title = models.TextField(blank=True, default="")
    year = models.PositiveSmallIntegerField(null=True)
    licence = models.TextField(blank=True, default="")


class DocumentPart(models.Model):
    """A document's text as one file gave it, including the sentences that are not in the pool. See `corpus.texts`."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="parts")
    document = models.ForeignKey(Document, models.CASCADE, related_name="parts")
    text = models.TextField()
    # See `corpus.layout`.
    layout_json = models.TextField()
    # Of the text, its layout and the import's filters, so that a repeated import stores nothing.
    digest = models.BigIntegerField()
    # False if the file gave single sentences, which may have had others between them.
    whole = models.BooleanField()
    # Whether the file says where each passage starts, as PubTator and BioC do.
    has_offsets = models.BooleanField()


class DefaultFilters(models.Model):
    """The filters that a lead chose for the project. They apply to each import that names none of its own."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    filters = models.JSONField()


# The state of a sentence that a filter took out of the pool again. Its row stays, with its suggestions, in case it
# comes back. It is no `State`, since to all but the filters it is like a sentence that never had a row.
FILTERED_OUT = "filtered"


class State(models.TextChoices):
    OPEN = "open", "Unlabelled"
    WAITING = "waiting", "Awaiting another curator"
    GOLD = "gold", "Gold"
    DISPUTED = "disputed", "Disputed"
    UNUSABLE = "unusable", "Unusable"


class FoldedText(models.TextField):
    """The row's `text` with case, accents and separators normalised, for search. SQLite folds only ASCII case."""

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        return Folded(model_instance.serializable_value("text")).text


class SentenceQuerySet(models.QuerySet["Sentence"]):
    def of(self, project: Project | int) -> "SentenceQuerySet":
        return self.filter(project=project, source__published=True).exclude(state=FILTERED_OUT)


class Sentence(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    source = models.ForeignKey(Import, models.CASCADE, related_name="sentences")
    document = models.ForeignKey(Document, models.CASCADE, related_name="sentences")
    text = models.TextField()
    folded = FoldedText(default="", editable=False)
    # A hash of the text, ignoring case and spacing. It finds duplicates, and keeps them in the same split.
    digest = models.BigIntegerField()
    section = models.TextField(blank=True, default="")
    # The text of the previous and next sentences, which may not be in the pool themselves.
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    # The mentions that every curator starts from. See `curation.starting_mentions`. Never anybody's work.
    start_json = models.TextField()
    # The ids of the starting mentions that came with its file, one a line. Removing a term leaves these alone.
    file_mentions = models.TextField(blank=True, default="")
    split = models.CharField(max_length=10, choices=Split)
    # A random number that orders the queue wherever no model has ranked it.
    rank = models.FloatField()
    # A held-out sentence that was picked, not drawn, and so measures nothing yet. See `curation.queue.random_sample`.
    out_of_turn = models.BooleanField(default=False, db_default=False)
    # In the pool even with no pair of mentions, since its file singled it out. See `curation.pool.filters`.
    exempt = models.BooleanField(default=False, db_default=False)
    # How many curators must annotate it: more than one for overlap and calibration.
    needed = models.PositiveSmallIntegerField(default=1)
    # A cache for the queue and for filters. Gold itself is always computed from the annotations.
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)

    objects = SentenceQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["project", "state", "split", "rank"], name="queue_order"),
            models.Index(fields=["digest"], name="same_text"),
            # Lets the database count a project's sentences from the index alone, and scan them in storage order.
            models.Index(fields=["project", "source"], name="import_order"),
            models.Index(fields=["project", "rank"], condition=models.Q(state=State.WAITING), name="waiting_order"),
            models.Index(fields=["project", "rank"], condition=models.Q(out_of_turn=True), name="out_of_turn_order"),
        ]

    @property
    def start(self) -> Markup:
        return load_markup(self.start_json)


class NamedSplit(models.Model):
    """An import named the split of a document or of a sentence. One that existed moves there when it is published."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="named_splits")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="named_splits")
    sentence = models.ForeignKey(Sentence, models.CASCADE, null=True, related_name="named_splits")
    split = models.CharField(max_length=10, choices=Split)
    # Where it was before, for Undo. The same as `split` if it did not move.
    previous = models.CharField(max_length=10, choices=Split)


class TermList(models.Model):
    """A file of terms that was added to the vocabulary, with what it takes to undo that."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="term_lists")
    name = models.CharField(max_length=300)
    focus = models.BooleanField(default=False)
    # This list's entries for terms that already existed. They take over if the earlier list is undone.
    repeats = models.JSONField(default=list)
    # By key, the `focus` and `ambiguous` that those terms had before this list changed them.
    changed = models.JSONField(default=dict)
    # Set if the terms are not a file's list, but the linked mentions of this import.
    imported = models.OneToOneField(Import, models.CASCADE, null=True, related_name="term_list")
    created = models.DateTimeField(auto_now_add=True)


class Term(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="terms", db_index=False)
    source = models.ForeignKey(TermList, models.SET_NULL, null=True, related_name="terms")
    text = models.CharField(max_length=200)
    key = models.CharField(max_length=400)
    concept = models.CharField(max_length=200)
    type = models.CharField(max_length=60)
    focus = models.BooleanField(default=False)
    # As in ml.text.vocabulary.VocabularyEntry.
    ambiguous = models.BooleanField(default=False)
    # A looser key, by which Knowledge finds the term's other spellings. Empty for a term that is its own concept.
    spelling = models.CharField(max_length=400, blank=True, default="", db_default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_term_a_spelling")]
        indexes = [
            models.Index(fields=["spelling", "project"], name="terms_by_spelling"),
            models.Index(fields=["concept", "project"], name="terms_of_concept"),
        ]

    @property
    def entry(self) -> VocabularyEntry:
        return VocabularyEntry(self.text, self.concept, self.type, self.ambiguous)


class FromTermList(models.Model):
    """What one term list says. Lists may say the same thing, so that each can be undone by deleting its own rows."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    # None for a term that a lead added singly.
    source = models.ForeignKey(TermList, models.CASCADE, null=True, related_name="+")

    class Meta:
        abstract = True


# In the indexes below the project comes last. Before it has statistics on a new vocabulary, PostgreSQL would take any
# index that starts with the project, and read all of that project's rows.


class Concept(FromTermList):
    identifier = models.CharField(max_length=200)
    # See ml.normalize.concepts.id_key.
    key = models.CharField(max_length=200)
    name = models.CharField(max_length=200)
    definition = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["key", "project"], name="concept_by_id")]


class ConceptLink(FromTermList):
    """A concept's parent, by is_a or part_of, or its id in another ontology."""

    concept = models.CharField(max_length=200)
    relation = models.CharField(max_length=10)
    target = models.CharField(max_length=200)
    target_key = models.CharField(max_length=200)

    class Meta:
        indexes = [
            models.Index(fields=["concept", "project"], name="links_from"),
            models.Index(fields=["target_key", "project"], name="links_to"),
        ]


class Name(FromTermList):
    """A name by which a concept can be found. A `Term` marks text, and so has one concept; a name may have several."""

    concept = models.CharField(max_length=200)
    text = models.CharField(max_length=200)
    # As in ml.normalize.concepts.ConceptName.
    exact = models.BooleanField(default=True)
    uses = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["concept", "project"], name="names_of_concept")]


class NameWord(FromTermList):
    """The inverted index of names: a word, and the list's names that have it."""

    word = models.CharField(max_length=200)
    # A JSON list of `Name` ids, shortest name first. It may hold the id of a name that has been removed.
    names_json = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["project", "word"], name="names_with_word")]


class PaperConcept(models.Model):
    """The concept that a curator chose for some words throughout a paper. It applies only to their own work."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    # In lower case.
    words = models.CharField(max_length=400)
    # Empty for no concept.
    concept = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "member", "words"], name="one_concept_a_paper")]


class Dismissal(models.Model):
    """A spelling that the lead does not want proposed for the vocabulary again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="dismissals", db_index=False)
    text = models.CharField(max_length=200)
    key = models.CharField(max_length=400)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_dismissal_a_spelling")]
