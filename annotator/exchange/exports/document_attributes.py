"""The attributes of documents that an export holds: gold, or each curator's own."""

from collections.abc import Sequence

from annotator.corpus.models import Sentence
from annotator.curation.blinding import unblind_documents, withheld_documents
from annotator.curation.document_attributes import document_outcomes
from annotator.exchange.exports.selection import ExportSelection
from annotator.exchange.formats.records import ReportSetAside, SetAside
from annotator.projects.models import Member
from ml.agreement.documents import DocumentOutcome
from ml.markup import Attributes
from ml.schema import Schema


class ExportedDocumentAttributes:
    """For one run of an export. `reader` is None if blinding does not apply."""

    def __init__(
        self, schema: Schema, selection: ExportSelection, reader: Member | None, set_aside: ReportSetAside
    ) -> None:
        self._schema = schema
        self._selection = selection
        self._set_aside = set_aside
        self._reader = reader
        self._hidden = withheld_documents(reader)
        self._listed: set[int] = set()

    def by_sentence(self, ids: Sequence[int], *, shown: bool) -> dict[int, dict[int | None, Attributes]]:
        """For each sentence, its document's attributes by member, with the gold under None.

        If they are `shown`, this records the reader's exposure.
        """
        if not self._schema.attributes_on("document"):
            return {}
        rows = list(Sentence.objects.filter(pk__in=ids).values_list("pk", "document", "document__name"))
        names = {document: name for _, document, name in rows}
        found: dict[int, dict[int | None, Attributes]] = {}
        outcomes = document_outcomes(list(names), self._schema)
        for document, outcome in outcomes.items():
            if document not in self._listed:
                self._listed.add(document)
                self._list(f"document {names[document]}", outcome, is_hidden=document in self._hidden)
            if document not in self._hidden:
                found[document] = {None: outcome.gold}
                found[document].update(outcome.by_member.items())
        documents = {pk: document for pk, document, _ in rows if document in found}
        if shown and self._reader and self._selection.is_gold:
            unblind_documents(self._reader, outcomes, documents)
        return {pk: found[document] for pk, document in documents.items()}

    def _list(self, where: str, outcome: DocumentOutcome, *, is_hidden: bool) -> None:
        if is_hidden:
            self._set_aside(SetAside(where, "its attributes, which you may still have to set yourself"))
        elif self._selection.is_gold:
            for name in outcome.disputed:
                self._set_aside(SetAside(where, f"its attribute {name!r}: its curators differ, and it is not decided"))
        elif self._selection.all_annotators and outcome.decided:
            self._set_aside(SetAside(where, "a lead's decision on its attributes, which only the export of gold holds"))
