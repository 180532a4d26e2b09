"""A document has the first title, year and licence that it was given by an import that still stands."""

from collections import defaultdict
from collections.abc import Iterable

from annotator.core.chunks import chunks
from annotator.corpus.models import Description, Document, Import

DETAIL_FIELDS = ("title", "year", "licence")


def apply_details(source: Import) -> None:
    _work_out(source.descriptions.values_list("document", flat=True))


def withdraw_details(source: Import) -> None:
    """Of an import that is no longer published, from the documents that will stay."""
    described = source.descriptions.exclude(document__source=source).values_list("document", flat=True)
    # One that was never compared is too old to have descriptions from all its imports, so it keeps what it has.
    shared = source.documents.filter(compared=True, sentences__source__published=True).values_list("pk", flat=True)
    _work_out([*described, *shared.distinct()])


def _work_out(document_ids: Iterable[int]) -> None:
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
