from django.db import models

from annotator.jobs.models import Job
from annotator.projects.models import Member, Project


class TrainedModel(models.Model):
    """The newest is the installation's causal model. An old row is kept without its file, for the runs that used it."""

    # None if a command trained it.
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="causal_model")
    card = models.JSONField()
    # How many gold sentences each project added, by its slug.
    gold = models.JSONField(default=dict)
    # Its path in storage. Empty once the file has been deleted.
    file = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(auto_now_add=True)


def title_of(disease: str, source: str) -> str:
    return f"{disease or 'Causes'} in {source}"


class ExtractionQuerySet(models.QuerySet["Extraction"]):
    def sampled(self) -> "ExtractionQuerySet":
        return self.filter(models.Exists(SampledEdge.objects.filter(extraction=models.OuterRef("pk"))))


class Extraction(models.Model):
    """A run: one reading of some files, or of a project's sentences. It is finished once it has `findings`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="extractions")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # A description of the input, for pages.
    source = models.CharField(max_length=300)
    # Each file's name, its path in storage and its size. With none, it reads the project's sentences.
    files = models.JSONField(default=list)
    # How to read them: an import's options.
    options = models.JSONField(default=dict)
    disease = models.CharField(max_length=200, blank=True)
    aliases = models.JSONField(default=list)
    uses_vocabulary = models.BooleanField(default=True)
    model = models.ForeignKey(TrainedModel, models.PROTECT, null=True, related_name="+")
    # A path in storage.
    findings = models.CharField(max_length=200, blank=True)
    summary = models.JSONField(null=True)
    # The last job that sent its uncertain sentences to curators.
    sending = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    objects = ExtractionQuerySet.as_manager()

    @property
    def title(self) -> str:
        return title_of(self.disease, self.source)


class Destination(models.Model):
    """The cause-effect project that was made for another project's uncertain sentences."""

    origin = models.OneToOneField(Project, models.CASCADE, related_name="+")
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")


class SampledEdge(models.Model):
    """An edge with one of its sentences: all that a reviewer sees, and nothing of what the model thought."""

    extraction = models.ForeignKey(Extraction, models.CASCADE, related_name="sample")
    edge = models.CharField(max_length=64)
    cause = models.TextField()
    effect = models.TextField()
    document = models.TextField(blank=True)
    text = models.TextField()
    # The cause's start and end, then the effect's.
    spans = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["extraction", "edge"], name="an_edge_is_sampled_once")]


class EdgeVerdict(models.TextChoices):
    UNRELATED = "unrelated", "Unrelated"
    ASSOCIATIVE = "associative", "Associative"
    CAUSAL = "strictly causal", "Strictly causal"


class Judgement(models.Model):
    """One reviewer's verdict on an edge. Rows are only appended, and the latest counts."""

    edge = models.ForeignKey(SampledEdge, models.CASCADE, related_name="judgements")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    verdict = models.CharField(max_length=20, choices=EdgeVerdict)
    created = models.DateTimeField(auto_now_add=True)


class Unblinding(models.Model):
    """A lead has asked for the results of a run's review, and so judges no more of its edges."""

    extraction = models.ForeignKey(Extraction, models.CASCADE, related_name="unblindings")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["extraction", "member"], name="one_unblinding_a_member")]
