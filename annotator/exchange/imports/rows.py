"""The database side of staging: looking up the rows that a chunk of sentences has already, and inserting the rest."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from annotator.core.bulk_insert import insert_rows
from annotator.core.chunks import chunks
from annotator.corpus.models import FILTERED_OUT, Description, Document, DocumentPart, Import, Sentence, State
from annotator.curation.gold import Annotation, outcome_of, read_annotated
from annotator.curation.models import Revision
from annotator.exchange.formats.document_names import is_nameless
from annotator.exchange.formats.records import Record
from annotator.exchange.imports.parts import PartRecord
from annotator.projects.models import Project
from ml.markup import Markup
from ml.schema import Schema
from ml.text.folding import Folded

DETAIL_FIELDS = ("title", "year", "licence")
_SENTENCE = (
    "document",
    "state",
    "digest",
    "split",
    "text",
    "folded",
    "section",
    "before",
    "after",
    "start_json",
    "file_mentions",
    "rank",
    "exempt",
)
_PART = ("document", "text", "layout_json", "digest", "whole", "has_offsets")
_REVISION = ("sentence", "member", "markup_json", "unusable", "unsure", "comment")


@dataclass(slots=True)
class KnownDocument:
    # 0 until it is saved.
    id: int
    split: str
    title: str
    year: int | None
    licence: str
    # Whether a record of this chunk has given it details.
    is_described: bool = False


@dataclass(slots=True)
class KnownSentence:
    # 0 until it is saved.
    id: int
    source_id: int
    # By member id. This includes the annotations that the running import has written.
    annotations: dict[int, Annotation] = field(default_factory=dict)
    gold: Markup | None = None
    # The starting mentions, or None once the sentence is labelled.
    start_json: str | None = None
    filtered_out: bool = False


@dataclass
class ExistingRows:
    documents: dict[str, KnownDocument] = field(default_factory=dict)
    # By the document's name and the text.
    sentences: dict[tuple[str, str], KnownSentence] = field(default_factory=dict)
    # The names of the documents that hold each text. Only for suggestions that name no document.
    documents_with: dict[str, list[str]] = field(default_factory=dict)
    # The split (training, validation or test) that each text is in, by its digest.
    splits: dict[int, str] = field(default_factory=dict)
    # The import that brought each annotation, by its id; None for a curator's own.
    sources: dict[int, int | None] = field(default_factory=dict)


def look_up_existing(
    project: Project, records: Sequence[Record], digests: Collection[int], *, with_gold: bool
) -> ExistingRows:
    """Takes no lock, which is safe because a project runs one import at a time."""
    known = ExistingRows()
    nameless = {record.text for record in records if record.suggestion and is_nameless(record.document)}
    # The project is checked below and not in SQL, where it would stop SQLite from using the index on the digest.
    same_text = Sentence.objects.filter(digest__in=set(digests))
    columns = ("project", "digest", "split", "document__name", "text", "pk", "source", "state", "start_json")
    for project_id, digest, split, document, text, pk, source_id, state, start in same_text.values_list(*columns):
        if project_id == project.pk:
            known.splits[digest] = split
            if text in nameless:
                known.documents_with.setdefault(text, []).append(document)
            known.sentences[document, text] = KnownSentence(
                pk, source_id, start_json=start if state == State.OPEN else None, filtered_out=state == FILTERED_OUT
            )
    for names in chunks({record.document for record in records}.union(*known.documents_with.values())):
        documents = project.documents.filter(name__in=names).values_list("name", "pk", "split", *DETAIL_FIELDS)
        known.documents |= {name: KnownDocument(*fields) for name, *fields in documents}
    labelled = (known.sentences.get((record.document, record.text)) for record in records if record.annotations)
    if by_id := {sentence.id: sentence for sentence in labelled if sentence}:
        _add_annotations(by_id, known)
        if with_gold:
            _add_gold(by_id, project)
    return known


def stored_parts(documents: Collection[KnownDocument]) -> dict[tuple[int, int], int]:
    """The import that brought each part of these documents, by the document's id and the part's digest."""
    ids = [each.id for each in documents if each.id]
    rows = DocumentPart.objects.filter(document__in=ids).values_list("document", "digest", "source") if ids else ()
    return {(document, digest): source for document, digest, source in rows}


def _add_annotations(sentences: dict[int, KnownSentence], known: ExistingRows) -> None:
    revisions = Revision.objects.filter(sentence__in=sentences, current=True)
    for sentence_id, source_id, *fields in revisions.values_list("sentence", "source", *Annotation._fields):
        annotation = Annotation(*fields)
        sentences[sentence_id].annotations[annotation.member_id] = annotation
        known.sources[annotation.id] = source_id


def _add_gold(sentences: dict[int, KnownSentence], project: Project) -> None:
    for annotated in read_annotated(list(sentences)):
        outcome = annotated.outcome(project.schema)
        if outcome.state == State.GOLD:
            sentences[annotated.id].gold = outcome.markup


@dataclass
class NewRows:
    documents: dict[str, KnownDocument] = field(default_factory=dict)
    sentences: list[tuple[KnownSentence, KnownDocument, tuple[Any, ...]]] = field(default_factory=list)
    annotations: list[tuple[KnownSentence, Annotation]] = field(default_factory=list)
    parts: list[tuple[KnownDocument, tuple[Any, ...]]] = field(default_factory=list)
    # An ordered set of (id, title, year, licence), for documents that are saved already.
    descriptions: dict[tuple[int, str, int | None, str], None] = field(default_factory=dict)

    def add_sentence(
        self, sentence: KnownSentence, document: KnownDocument, record: Record, digest: int, split: str
    ) -> None:
        texts = (record.text, Folded(record.text).text, record.section, record.before, record.after)
        start = Markup(record.mentions or ()).dumps()
        own = "" if record.found or record.annotations else "\n".join(each.id for each in record.mentions or ())
        self.sentences.append((sentence, document, (digest, split, *texts, start, own, random.random(), record.exempt)))

    def add_part(self, document: KnownDocument, part: PartRecord, layout_json: str, digest: int) -> None:
        self.parts.append((document, (part.text, layout_json, digest, part.is_whole, part.has_offsets)))

    def states(self, schema: Schema) -> list[str]:
        """Of the new sentences. One that is saved already gets its new state once the import is published."""
        return [_state_of(sentence, schema) for sentence, _, _ in self.sentences]

    def save(self, project: Project, source: Import, states: Sequence[str]) -> None:
        self._save_documents(source)
        if self.descriptions:
            self._save_descriptions(source)
        insert_rows(DocumentPart(source=source), _PART, [(doc.id, *rest) for doc, rest in self.parts])
        rows = [(doc.id, state, *rest) for state, (_, doc, rest) in zip(states, self.sentences, strict=True)]
        ids = insert_rows(Sentence(project=project, source=source), _SENTENCE, rows)
        for pk, (sentence, _, _) in zip(ids, self.sentences, strict=True):
            sentence.id = pk
        rows = [
            (sentence.id, each.member_id, each.markup_json, each.unusable, each.unsure, each.comment)
            for sentence, each in self.annotations
        ]
        # A curator may have submitted one of these sentences since the lookup. Their revision is kept.
        insert_rows(Revision(source=source, number=1), _REVISION, rows, unless_there=True)

    def _save_documents(self, source: Import) -> None:
        rows = [(name, each.split, each.title, each.year, each.licence) for name, each in self.documents.items()]
        shared = Document(project_id=source.project_id, source=source, compared=True)
        ids = insert_rows(shared, ("name", "split", *DETAIL_FIELDS), rows)
        for pk, document in zip(ids, self.documents.values(), strict=True):
            document.id = pk

    def _save_descriptions(self, source: Import) -> None:
        # A document with no description got its details from the import that added it. Record that first, for Undo.
        undescribed = Document.objects.filter(pk__in={pk for pk, *_ in self.descriptions}, descriptions=None)
        rows = [
            *undescribed.values_list("source", "pk", *DETAIL_FIELDS),
            *((source.pk, *each) for each in self.descriptions),
        ]
        insert_rows(Description(), ("source", "document", *DETAIL_FIELDS), rows)


def _state_of(sentence: KnownSentence, schema: Schema) -> str:
    annotations = list(sentence.annotations.values())
    if len(annotations) == 1 and not annotations[0].unusable:
        # The usual case, without the cost of reading its markup back.
        return State.GOLD.value
    return (outcome_of(annotations, None, 1, schema).state if annotations else State.OPEN).value
