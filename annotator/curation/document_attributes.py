"""A paper's attributes, such as species: each curator's values, and the gold that follows from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Self

import msgspec

from annotator.core.chunks import chunks
from annotator.corpus.models import Document
from annotator.curation.annotations.renamed_labels import new_retired_values
from annotator.curation.models import DocumentRevision, Help
from annotator.projects.models import Member, Project
from ml.agreement.documents import DocumentOutcome, SavedAttributes, document_outcome
from ml.errors import InputError
from ml.markup import Attributes
from ml.schema import Schema
from ml.validation import validated_attributes

_load = msgspec.json.Decoder(Attributes).decode


class AttributeChange(NamedTuple):
    """A paper's attributes as someone sent them, and as that person had been shown them, if that is known."""

    sent: Attributes
    seen: Attributes | None = None

    @classmethod
    def checked(cls, sent: Attributes | None, seen: Attributes | None, schema: Schema) -> Self | None:
        """None if the paper's attributes are to stay as they are."""
        if sent is None or sent == seen or not (sent or schema.attribute_names["document"]):
            return None
        seen = None if seen is None else validated_attributes(seen, "document", schema)
        return cls(validated_attributes(sent, "document", schema), seen)

    def against(self, stored: Attributes) -> Attributes:
        """What is to change, with False for a cleared value. So two tabs can each set a different attribute."""
        seen = stored if self.seen is None else self.seen
        wanted = {name: self.sent.get(name, False) for name in sorted({*self.sent, *seen})}
        return {
            name: value
            for name, value in wanted.items()
            if value not in (seen.get(name, False), stored.get(name, False))
        }


def encode_attributes(attributes: Attributes) -> str:
    return msgspec.json.encode(attributes, order="sorted").decode()


def decode_attributes(stored: str, schema: Schema) -> Attributes:
    """Under today's names."""
    return schema.resolve_attributes("document", _load(stored))


def read_saved_attributes(document_ids: Iterable[int], schema: Schema) -> dict[int, list[SavedAttributes]]:
    """By document, all that was saved for it, oldest first and under today's names."""
    saved = defaultdict(list)
    for ids in chunks(document_ids) if schema.attribute_names["document"] else ():
        rows = DocumentRevision.objects.published().filter(document__id__in=ids).order_by("pk")
        for document, stored, *fields in rows.values_list("document", "attributes_json", *SavedAttributes._fields[1:]):
            saved[document].append(SavedAttributes(decode_attributes(stored, schema), *fields))
    return dict(saved)


def document_outcomes(document_ids: Iterable[int], schema: Schema) -> dict[int, DocumentOutcome]:
    """By document, for those that have any attributes. Before showing one, ask `blinding.withheld_documents`."""
    return {pk: document_outcome(saved, schema) for pk, saved in read_saved_attributes(document_ids, schema).items()}


def outcome_of_document(document_id: int, schema: Schema) -> DocumentOutcome:
    return document_outcome(read_saved_attributes([document_id], schema).get(document_id, ()), schema)


def attributed_documents(project: Project) -> Sequence[int]:
    """The ids of the documents for which any attributes were saved."""
    if not project.schema.attribute_names["document"]:
        return []
    rows = DocumentRevision.objects.published().filter(member__project=project)
    return sorted(rows.values_list("document", flat=True).distinct())


def set_attributes(member: Member, document: Document, change: AttributeChange) -> None:
    """Saves a curator's own values, if they have changed. The caller must hold the queue lock."""
    schema = member.project.schema
    outcome = outcome_of_document(document.pk, schema)
    stored = outcome.by_member.get(member.pk, {})
    if not (changed := change.against(stored)):
        return
    _check_change(document, changed, schema, earlier=[stored])
    # A lead can read the values of a disputed paper, and people hear of a verdict.
    told = outcome.decided or (member.leads and outcome.disputed)
    exposed = told or member.exposures.filter(sentence__document=document, help=Help.OTHERS).exists()
    values: Attributes = {name: value for name, value in (stored | changed).items() if value}
    DocumentRevision.objects.create(
        document=document, member=member, attributes_json=encode_attributes(values), blind=not exposed
    )


def decide_attributes(lead: Member, document: Document, decided: Attributes, outcome: DocumentOutcome) -> None:
    """Saves a lead's verdict on these attributes, with False for unset. The caller must hold the queue lock."""
    if decided:
        _check_change(document, decided, lead.project.schema, earlier=[outcome.gold, *outcome.by_member.values()])
        DocumentRevision.objects.create(
            document=document, member=lead, attributes_json=encode_attributes(decided), is_verdict=True, blind=False
        )


def _check_change(document: Document, changed: Attributes, schema: Schema, earlier: Collection[Attributes]) -> None:
    if not document.name:
        # All such sentences share one row, so a value would spread to other papers' sentences.
        raise InputError("its file did not say which paper it is from, so it cannot have a paper's attributes")
    if problem := next(new_retired_values("document", changed, earlier, schema), None):
        raise InputError(problem)
