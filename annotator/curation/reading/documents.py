"""Finding a project's documents, and how far each has been labelled."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet
from django.http import Http404

from annotator.corpus.models import Document, Sentence
from annotator.curation.blinding import visible_gold
from annotator.curation.models import Revision
from annotator.curation.search.filters import SearchFilters, check_filters, words_of
from annotator.projects.models import Member


class Progress(NamedTuple):
    document: Document
    in_pool: int
    # None for a viewer.
    own: int | None
    # None for a curator.
    gold: int | None


def _published(member: Member) -> QuerySet[Document]:
    return Document.objects.filter(project=member.project, source__published=True)


def document_or_404(member: Member, document_id: int) -> Document:
    # A larger number would overflow in the database.
    if document_id < 2**63 and (found := _published(member).filter(pk=document_id).first()):
        return found
    raise Http404("There is no such document.")


def search_documents(member: Member, query: str) -> QuerySet[Document]:
    """In the order of import, those with all the words in their id and title, or in one sentence of the pool."""
    check_filters(member, SearchFilters(text=query))
    documents = _published(member).order_by("pk")
    if not query.strip():
        return documents
    # Not icontains, for which SQLite ignores only ASCII case.
    patterns = [re.escape(word.strip('"“”„') or word) for word in query.split()]
    matches = Q(*(Q(name__iregex=pattern) | Q(title__iregex=pattern) for pattern in patterns))
    if words := words_of(query):
        sentences = Sentence.objects.of(member.project).filter(*(Q(folded__contains=word) for word in words))
        matches |= Q(pk__in=sentences.values("document"))
    return documents.filter(matches)


def progress_of(member: Member, documents: Sequence[Document]) -> list[Progress]:
    def counts(rows: QuerySet[Any], column: str = "document") -> dict[int, int]:
        return dict(rows.filter(**{f"{column}__in": documents}).values_list(column).annotate(Count("pk")))

    in_pool, gold = counts(Sentence.objects.of(member.project)), counts(visible_gold(member))
    own = counts(Revision.objects.current().filter(member=member), "sentence__document")
    return [
        Progress(
            each,
            in_pool.get(each.pk, 0),
            own.get(each.pk, 0) if member.curates else None,
            gold.get(each.pk, 0) if member.oversees else None,
        )
        for each in documents
    ]
