"""What follows once an import is published or withdrawn.

Every step can be repeated, so the next import finishes it after a crash.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from django.db import transaction
from django.db.models import Count, Q

from annotator.core.chunks import chunks, delete_in_chunks, ids_of
from annotator.corpus.models import Description, Document, Import, Sentence, State
from annotator.curation.gold import read_annotated, refresh_states, store_states
from annotator.curation.models import Assignment
from annotator.curation.queue_lock import lock_queue
from annotator.curation.source_mentions import adopt_source_mentions, withdraw_source_mentions
from annotator.curation.suggestions.store import read_suggestions, suggestions_of, withdraw_import
from annotator.exchange.imports.annotators import delete_unused_annotators
from annotator.exchange.imports.named_splits import withdraw_splits
from annotator.exchange.imports.rows import DETAIL_FIELDS
from annotator.exchange.imports.vocabulary_from_annotations import update_vocabulary
from annotator.projects.models import Project


def clean_up_imports(project: Project) -> None:
    """Finishes what earlier imports left undone.

    Call it only from the job that is running on the project's import queue.
    """
    for source in project.imports.filter(published=False, error=""):
        delete_imported_rows(source)
        source.delete()
    for source in project.imports.filter(published=True, settled=False):
        finish_import(source)


def finish_import(source: Import) -> None:
    """Updates the states of sentences that got further annotations, and the details of documents."""
    touched = Sentence.objects.filter(pk__in=source.revisions.values("sentence"))
    doubtful = touched.annotate(n=Count("revisions")).filter(~Q(source=source) | Q(n__gt=1) | Q(state=State.OPEN))
    refresh_states(source.project, ids_of(doubtful))
    _update_details(source.descriptions.values_list("document", flat=True))
    _pass_on_suggestions(source, list(source.suggestions.values_list("sentence", flat=True)))
    update_vocabulary(source)
    Import.objects.filter(pk=source.pk).update(settled=True)


def delete_imported_rows(source: Import) -> None:
    """Removes what an unpublished import wrote."""
    # A sentence that loses its annotation is open again, and so needs its combined suggestions too.
    reopened = suggestions_of(source.project).filter(sentence__in=source.revisions.values("sentence"))
    staying = (rows.exclude(sentence__source=source) for rows in (source.suggestions, reopened))
    suggested = sorted({pk for rows in staying for pk in rows.values_list("sentence", flat=True)})
    _withdraw_annotations(source)
    delete_in_chunks(source.document_revisions.all())
    if name := source.counts.get("source"):
        withdraw_source_mentions(source.project, name, suggested)
    withdraw_import(source)
    # Deleting a sentence also deletes its claims and ranks.
    delete_in_chunks(source.sentences.all())
    delete_in_chunks(source.parts.all())
    withdraw_splits(source)
    update_vocabulary(source)
    delete_in_chunks(source.named_splits.all())
    _pass_on_suggestions(source, suggested)
    _withdraw_details(source)
    delete_in_chunks(source.descriptions.all())
    _transfer_documents(source)
    delete_in_chunks(source.documents.all())
    delete_in_chunks(source.set_aside_rows.all())
    delete_unused_annotators(source.project)


def _pass_on_suggestions(source: Import, ids: list[int]) -> None:
    """Lets curators have what the sources now say of these sentences."""
    if name := source.counts.get("source"):
        _adopt_mentions(source, name, ids)
    if ids:
        # Imported here, since it loads NumPy, which would add a tenth to the time of a small import.
        from annotator.curation.suggestions.combined import sources_changed

        sources_changed(source.project, ids)


def _adopt_mentions(source: Import, name: str, ids: list[int]) -> None:
    for chunk in chunks(ids):
        # The import's own sentences start from its mentions already.
        earlier = ids_of(Sentence.objects.filter(pk__in=chunk, state=State.OPEN).exclude(source=source))
        suggested = read_suggestions(source.project, name, earlier)
        adopt_source_mentions(source.project, name, {pk: markup.mentions for pk, markup in suggested.items()})


def _withdraw_annotations(source: Import) -> None:
    """Deletes the import's annotations of other imports' sentences, and resets those sentences' states."""
    staying = source.revisions.exclude(sentence__source=source).values_list("sentence", flat=True)
    for ids in chunks(sorted(set(staying))):
        with transaction.atomic():
            lock_queue(source.project)
            source.revisions.filter(sentence__in=ids).delete()
            annotated = read_annotated(ids)
            store_states(source.project, annotated)
            unannotated = Sentence.objects.filter(pk__in=[each.id for each in annotated if not each.annotations])
            reserved = Assignment.objects.filter(sentence__in=ids).values("sentence")
            unannotated.filter(pk__in=reserved).update(state=State.WAITING)
            unannotated.exclude(pk__in=reserved).update(state=State.OPEN)


def _transfer_documents(source: Import) -> None:
    """A document to which a later import added sentences or text becomes that import's."""
    for rows in ("sentences", "parts"):
        column = f"{rows}__source"
        for later in sorted(filter(None, source.documents.values_list(column, flat=True).distinct())):
            for ids in chunks(ids_of(source.documents.filter(**{column: later}).distinct())):
                Document.objects.filter(pk__in=ids).update(source=later)


def _withdraw_details(source: Import) -> None:
    """Takes an unpublished import's titles, years and licences off the documents that will stay."""
    described = source.descriptions.exclude(document__source=source).values_list("document", flat=True)
    # A document that was never `compared` is too old to have a description from each import, so it keeps its details.
    own = source.documents.filter(compared=True).values_list("pk", flat=True)
    shared = (own.filter(**{f"{rows}__source__published": True}).distinct() for rows in ("sentences", "parts"))
    _update_details(chain(described, *shared))


def _update_details(document_ids: Iterable[int]) -> None:
    """A document has the first title, year and licence that a published import gave it."""
    for ids in chunks(sorted(set(document_ids))):
        given = defaultdict(list)
        for each in Description.objects.filter(document__in=ids, source__published=True).order_by("source", "pk"):
            given[each.document_id].append(each)
        changed = {}
        for document in Document.objects.filter(pk__in=ids).only(*DETAIL_FIELDS):
            for name in DETAIL_FIELDS:
                values = (getattr(each, name) for each in given[document.pk])
                if (value := next(filter(None, values), getattr(Description(), name))) != getattr(document, name):
                    setattr(document, name, value)
                    changed[document.pk] = document
        Document.objects.bulk_update(changed.values(), DETAIL_FIELDS)
