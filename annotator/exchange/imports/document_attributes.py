"""Staging the attributes that a file's annotators gave its documents."""

from collections.abc import Callable, Sequence

from annotator.corpus.models import Import
from annotator.curation.document_attributes import document_outcomes, encode_attributes
from annotator.curation.models import DocumentRevision
from annotator.exchange.formats.records import FileAnnotation, Record, ReportSetAside, SetAside
from annotator.exchange.imports.annotators import Annotators
from annotator.exchange.imports.rows import KnownDocument
from ml.agreement.documents import DocumentOutcome
from ml.markup import Attributes
from ml.schema import Schema


class DocumentAttributeStager:
    """As with annotations, an import never alters what a person has already said about a document."""

    def __init__(self, annotators: Annotators, set_aside: ReportSetAside) -> None:
        self._annotators = annotators
        self._set_aside = set_aside
        # This import's own values, by document name and member.
        self._staged: dict[tuple[str, int], Attributes] = {}
        self._listed: set[tuple[str, str]] = set()
        self._chunk: dict[tuple[str, int], KnownDocument] = {}

    def add(self, records: Sequence[Record], document_named: Callable[[str], KnownDocument], schema: Schema) -> None:
        given = [(record, each) for record in records for each in record.annotations if each.attributes]
        outcomes = document_outcomes({document_named(record.document).id for record, _ in given}, schema)
        for record, annotation in given:
            document = document_named(record.document)
            self._add(record, annotation, document, outcomes.get(document.id))

    def _add(
        self, record: Record, annotation: FileAnnotation, document: KnownDocument, saved: DocumentOutcome | None
    ) -> None:
        values = annotation.attributes
        if not record.document:
            self._list(record, "a document's attributes on a sentence that names no document", values)
            return
        if saved and not (annotation.annotator or self._annotators.default) and values.items() <= saved.gold.items():
            # The project's own gold, imported back from an export, is not a second opinion.
            return
        member = self._annotators.author_of(annotation)
        key = record.document, member.pk
        if saved and member.pk in saved.by_member:
            kept = saved.by_member[member.pk]
        else:
            kept = values | self._staged.get(key, {})
            if kept != self._staged.get(key):
                self._staged[key], self._chunk[key] = kept, document
        if lost := {name: value for name, value in values.items() if kept.get(name) != value}:
            self._list(
                record, f"{member.name} already gave this document other attributes, so these are not kept", lost
            )

    def _list(self, record: Record, why: str, values: Attributes) -> None:
        why += ": " + ", ".join(f"{name} = {value}" for name, value in values.items())[:200]
        if (record.document, why) not in self._listed:
            self._listed.add((record.document, why))
            self._set_aside(SetAside(record.where, why, count=len(values)))

    def save(self, source: Import) -> None:
        """Call it once the chunk's new documents have their ids."""
        DocumentRevision.objects.bulk_create(
            DocumentRevision(
                document_id=document.id,
                member_id=member_id,
                attributes_json=encode_attributes(self._staged[name, member_id]),
                source=source,
            )
            for (name, member_id), document in self._chunk.items()
        )
        self._chunk = {}
