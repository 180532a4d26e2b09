from itertools import groupby
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, paginate, route
from annotator.corpus.models import Document
from annotator.corpus.texts import document_text
from annotator.curation.editor.payloads import claims_payload
from annotator.curation.editor.responses import ClaimedSentences
from annotator.curation.reading.documents import Progress, document_or_404, progress_of, search_documents
from annotator.curation.reading.in_order import bring_in, claim_in_order
from annotator.curation.search.api import Words
from annotator.projects.access import CURATORS, MEMBERS
from annotator.projects.models import Member


class DocumentQuery(Paging, frozen=True, kw_only=True):
    text: Annotated[Words, Meta(description="Words of the id and title, or of one sentence in the pool.")] = ""


class DocumentBase(msgspec.Struct):
    id: int
    name: str
    title: str
    year: int | None
    licence: str
    link: str | None


class DocumentSummary(DocumentBase):
    """How many of its sentences are in the pool, labelled by you, and gold. A curator gets no count of gold."""

    in_pool: int
    labelled_by_you: int | None
    gold: int | None


class SectionSpan(msgspec.Struct):
    name: str
    start: int
    end: int


class SentenceSpan(msgspec.Struct):
    """`id` is null for a sentence that is not in the pool."""

    id: int | None
    start: int
    end: int
    section: str


class DocumentInfo(DocumentBase):
    """Offsets count the code points of `text`. Unless it is `whole`, there may be gaps between its sentences."""

    text: str
    whole: bool
    sections: list[SectionSpan]
    paragraphs: list[tuple[int, int]]
    sentences: list[SentenceSpan]


class StartingSentence(msgspec.Struct, forbid_unknown_fields=True):
    # A sentence's id. With none, the document's first.
    start: int | None = None


class SentenceOffset(msgspec.Struct, forbid_unknown_fields=True):
    start: Annotated[int, Meta(ge=0, le=2**53)]


class AddedSentence(msgspec.Struct):
    id: int


def _describe(document: Document) -> dict[str, Any]:
    return {name: getattr(document, name) for name in DocumentBase.__struct_fields__}


def _summary(row: Progress) -> DocumentSummary:
    return DocumentSummary(**_describe(row.document), in_pool=row.in_pool, labelled_by_you=row.own, gold=row.gold)


@route("GET", MEMBERS, {200: Page[DocumentSummary]}, query=DocumentQuery)
def list_documents(request: Request, member: Member, query: DocumentQuery) -> Page[DocumentSummary]:
    """List or search the documents, in the order of import."""
    found = search_documents(member, query.text)
    return paginate(request, query, found, lambda page: list(map(_summary, progress_of(member, page))))


@route("GET", MEMBERS, {200: DocumentInfo})
def read_document(request: Request, member: Member, document_id: int) -> DocumentInfo:
    """A document's text, with the offsets of its sections, paragraphs and sentences. It holds nobody's work."""
    document = document_or_404(member, document_id)
    text = document_text(document.pk)
    sections = [list(passages) for _, passages in groupby(text.passages, key=lambda each: each.section)]
    return DocumentInfo(
        **_describe(document),
        text=text.text,
        whole=text.whole,
        sections=[SectionSpan(each[0].section, each[0].start, each[-1].end) for each in sections],
        paragraphs=[(each.start, each.end) for each in text.passages],
        sentences=[SentenceSpan(unit.sentence_id, unit.start, unit.end, unit.section) for unit in text.units],
    )


@route("POST", CURATORS, {200: ClaimedSentences}, body=StartingSentence | None)
def claims(request: Request, member: Member, document_id: int, body: StartingSentence | None) -> dict[str, Any]:
    """Claim up to two sentences of a document that you can label, in reading order, from the sentence `start` on."""
    held = claim_in_order(member, document_or_404(member, document_id), body.start if body else None)
    return claims_payload(member, held)


@route("POST", CURATORS, {200: AddedSentence}, body=SentenceOffset)
def add_sentence(request: Request, member: Member, document_id: int, body: SentenceOffset) -> AddedSentence:
    """Bring a sentence that the filters left out into the pool, and claim it. `start` is its offset in the text."""
    return AddedSentence(bring_in(member, document_or_404(member, document_id), body.start).pk)
