"""Taking an import back, for as long as no person's work rests on it."""

from django.db.models import Q

from annotator.corpus.models import Import
from annotator.curation.models import Assignment, Draft, Message, Revision, Skip, Verdict
from annotator.curation.queue_lock import lock_queue
from annotator.exchange.imports.cleanup import clean_up_imports
from annotator.jobs.context import JobContext
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue_once
from ml.errors import InputError


def start_undo(source: Import) -> Job:
    """As a job on the import queue, so that no import looks up rows that are on their way out."""
    _check(source)
    return enqueue_once(source.project, "import.undo", f"Undoing {source.name}", undo=source.pk)


def run_undo(run: JobContext) -> None:
    """One row flips, and the rest is the sweep that follows a crashed import."""
    import_id = run.job.arguments["undo"]
    run.progress("Removing its sentences")
    with run.writing():
        # Submissions and drafts take this lock too, so none comes between the check and the flip.
        lock_queue(run.project)
        if source := run.project.imports.filter(pk=import_id).first():
            _check(source)
            others = Revision.objects.filter(member__in=source.annotators).exclude(source=source).values("member")
            run.project.members.filter(pk__in=source.annotators, user=None).exclude(pk__in=others).update(removed=True)
            run.project.imports.filter(pk=import_id).update(published=False, error="")
    clean_up_imports(run.project)


def _check(source: Import) -> None:
    if why := why_not_undoable(source):
        raise InputError(f"{source.name} cannot be undone: {why}.")


def why_not_undoable(source: Import) -> str | None:
    """Claims, bare skips and a model's ranks are nobody's work, and do not stand in the way."""
    if not source.published:
        return None
    own = Q(sentence__source=source)
    annotated = Q(sentence__in=source.revisions.values("sentence"))
    if Revision.objects.filter(own, source=None).exists():
        return "curators have labelled some of its sentences"
    if source.revisions.filter(current=False).exists():
        return "curators have revised some of its annotations"
    if Verdict.objects.filter(own | annotated).exists():
        return "some of its sentences have been adjudicated"
    if drafter := Draft.objects.filter(own).values_list("member__name", flat=True).first():
        return f"{drafter} has begun to label one of its sentences"
    if noter := Skip.objects.noted().filter(own).values_list("member__name", flat=True).first():
        return f"{noter} has left a note on one of its sentences"
    if writer := Message.objects.filter(own).exclude(text="").values_list("author__name", flat=True).first():
        return f"{writer} has written about one of its sentences in the inbox"
    if name := Assignment.objects.filter(own).values_list("calibration__name", flat=True).first():
        return f"some of its sentences are in the calibration set {name}"
    later = source.project.imports.filter(published=True, pk__gt=source.pk).order_by("-pk")
    if name := next((name for name, ids in later.values_list("name", "builds_on") if source.pk in ids), None):
        return f"the later import of {name} holds some of the same sentences. Undo that one first"
    return None
