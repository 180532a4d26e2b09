"""What follows an import's flip, either way. Each step can be repeated, so a crash leaves it to the next import."""

from django.db import transaction
from django.db.models import Count, Q

from annotator.core.chunks import chunks, delete_in_chunks, ids_of
from annotator.corpus.models import Document, Import, Sentence, State
from annotator.curation.gold import read_annotated, refresh_states, store_states
from annotator.curation.models import Assignment
from annotator.curation.queue_lock import lock_queue
from annotator.exchange.imports.annotators import delete_unused_annotators
from annotator.exchange.imports.document_details import apply_details, withdraw_details
from annotator.projects.models import Project


def clean_up_imports(project: Project) -> None:
    """Only the job that holds the project's queue may call it."""
    for source in project.imports.filter(published=False, error=""):
        delete_imported_rows(source)
        source.delete()
    for source in project.imports.filter(published=True, settled=False):
        finish_import(source)


def finish_import(source: Import) -> None:
    """A new sentence got its state as it was written, unless another of its annotations came later in the file."""
    touched = Sentence.objects.filter(pk__in=source.revisions.values("sentence"))
    doubtful = touched.annotate(n=Count("revisions")).filter(~Q(source=source) | Q(n__gt=1) | Q(state=State.OPEN))
    refresh_states(source.project, ids_of(doubtful))
    apply_details(source)
    Import.objects.filter(pk=source.pk).update(settled=True)


def delete_imported_rows(source: Import) -> None:
    """Removes what an unpublished import wrote."""
    _withdraw_annotations(source)
    # Claims and ranks go with their sentences.
    delete_in_chunks(source.sentences.all())
    withdraw_details(source)
    delete_in_chunks(source.descriptions.all())
    _hand_on_documents(source)
    delete_in_chunks(source.documents.all())
    delete_in_chunks(source.set_aside_rows.all())
    delete_unused_annotators(source.project)


def _withdraw_annotations(source: Import) -> None:
    """From the sentences that stay, whose states go back in the same transaction."""
    staying = source.revisions.exclude(sentence__source=source).values_list("sentence", flat=True)
    for ids in chunks(sorted(set(staying))):
        with transaction.atomic():
            lock_queue(source.project)
            source.revisions.filter(sentence__in=ids).delete()
            cases = read_annotated(ids)
            store_states(source.project, cases)
            bare = Sentence.objects.filter(pk__in=[case.id for case in cases if not case.annotations])
            reserved = Assignment.objects.filter(sentence__in=ids).values("sentence")
            bare.filter(pk__in=reserved).update(state=State.WAITING)
            bare.exclude(pk__in=reserved).update(state=State.OPEN)


def _hand_on_documents(source: Import) -> None:
    """A document to which a later import added sentences becomes that import's."""
    heirs = Sentence.objects.filter(document__source=source).order_by("source").values_list("source", flat=True)
    for heir in list(heirs.distinct()):
        shared = Sentence.objects.filter(source=heir).values("document")
        for ids in chunks(ids_of(source.documents.filter(pk__in=shared))):
            Document.objects.filter(pk__in=ids).update(source=heir)
