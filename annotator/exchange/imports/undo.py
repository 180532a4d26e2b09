"""Undoing an import, which is allowed for as long as nobody's work depends on it."""

from django.db.models import Q

from annotator.corpus.models import Import
from annotator.curation.models import Assignment, DocumentRevision, Draft, Message, Revision, Skip, Verdict
from annotator.curation.queue_lock import lock_queue
from annotator.exchange.imports.cleanup import clean_up_imports
from annotator.jobs.context import JobContext
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue_once
from ml.errors import InputError


def start_undo(source: Import) -> Job:
    """Runs on the import queue, so that no import looks up rows while they are being deleted."""
    _check(source)
    return enqueue_once(source.project, "import.undo", f"Undoing {source.name}", undo=source.pk)


def run_undo(run: JobContext) -> None:
    """Unpublishes the import in one short transaction. Its rows are then deleted, as a crashed import's are."""
    import_id = run.job.arguments["undo"]
    run.progress(f"Removing its {run.project.noun}s")
    with run.writing():
        # Submissions and drafts take this lock too, so none can come between the check and the unpublishing.
        lock_queue(run.project)
        if source := run.project.imports.filter(pk=import_id).first():
            _check(source)
            others = Revision.objects.filter(member__in=source.annotators).exclude(source=source).values("member")
            on_papers = DocumentRevision.objects.filter(member__in=source.annotators).exclude(source=source)
            added = run.project.members.filter(pk__in=source.annotators, user=None)
            added.exclude(pk__in=others).exclude(pk__in=on_papers.values("member")).update(removed=True)
            run.project.imports.filter(pk=import_id).update(published=False, error="")
    clean_up_imports(run.project)


def _check(source: Import) -> None:
    if why := why_not_undoable(source):
        raise InputError(f"{source.name} cannot be undone: {why}.")


def why_not_undoable(source: Import) -> str | None:
    """Claims, skips with no note and a model's ranks are nobody's work, so they do not prevent an undo."""
    if not source.published:
        return None
    own, noun = Q(sentence__source=source), source.project.noun
    annotated = Q(sentence__in=source.revisions.values("sentence"))
    if Revision.objects.filter(own, source=None).exists():
        return f"curators have labelled some of its {noun}s"
    if source.revisions.filter(current=False).exists():
        return "curators have revised some of its annotations"
    if Verdict.objects.filter(own | annotated).exists():
        return f"some of its {noun}s have been adjudicated"
    decided = Q(is_verdict=True, document__in=source.document_revisions.values("document"))
    if DocumentRevision.objects.filter(Q(document__source=source) | decided, source=None).exists():
        return "people have set or decided the attributes of some of its papers"
    if drafter := Draft.objects.filter(own).values_list("member__name", flat=True).first():
        return f"{drafter} has begun to label one of its {noun}s"
    if noter := Skip.objects.noted().filter(own).values_list("member__name", flat=True).first():
        return f"{noter} has left a note on one of its {noun}s"
    if writer := Message.objects.filter(own).exclude(text="").values_list("author__name", flat=True).first():
        return f"{writer} has written about one of its {noun}s in the inbox"
    if name := Assignment.objects.filter(own).values_list("calibration__name", flat=True).first():
        return f"some of its {noun}s are in the calibration set {name}"
    later = source.project.imports.filter(published=True, pk__gt=source.pk).order_by("-pk")
    if name := next((name for name, ids in later.values_list("name", "builds_on") if source.pk in ids), None):
        return f"the later import of {name} holds some of the same {noun}s. Undo that one first"
    return None
