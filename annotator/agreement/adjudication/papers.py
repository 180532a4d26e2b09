"""Papers whose curators gave an attribute different values, and a lead's verdict on them."""

from typing import NamedTuple

import msgspec
from django.http import Http404

from annotator.corpus.models import Document
from annotator.curation.blinding import withheld_documents
from annotator.curation.document_attributes import (
    attributed_documents,
    decide_attributes,
    document_outcomes,
    outcome_of_document,
)
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from ml.agreement.documents import DocumentOutcome, document_outcome
from ml.errors import InputError
from ml.markup import Attributes
from ml.validation import stated_attributes

PAPER_CHANGED = "A curator or another lead changed this paper's attributes meanwhile, so your verdict was not saved."


class PaperDispute(NamedTuple):
    document_id: int
    outcome: DocumentOutcome


class PaperVerdict(msgspec.Struct, forbid_unknown_fields=True):
    """`attributes` has only those that you decide, with false or "" for unset. `revision` is as it was served."""

    attributes: Attributes
    revision: int


def paper_disputes(lead: Member) -> list[PaperDispute]:
    """The disputed papers, and then those that a lead has settled."""
    project = lead.project
    ids = sorted(set(attributed_documents(project)) - withheld_documents(lead))
    papers = (PaperDispute(*each) for each in document_outcomes(ids, project.schema).items())
    contested = (each for each in papers if each.outcome.disputed or each.outcome.decided)
    return sorted(contested, key=lambda each: (not each.outcome.disputed, each.document_id))


def visible_outcome(lead: Member, document_id: int) -> DocumentOutcome:
    """Empty if the paper is withheld from the lead."""
    schema = lead.project.schema
    withheld = document_id in withheld_documents(lead)
    return document_outcome((), schema) if withheld else outcome_of_document(document_id, schema)


def settle_paper(lead: Member, document_id: int, verdict: PaperVerdict) -> DocumentOutcome | None:
    """None if a curator or another lead has changed the paper's attributes since they were shown."""
    with locked_for_save(lead, roles=LEADS):
        schema, outcome = lead.project.schema, visible_outcome(lead, document_id)
        document = Document.objects.filter(pk=document_id, project=lead.project).first()
        if not (document and outcome.revision):
            raise Http404("This paper has no attributes that you can settle.")
        try:
            decided = stated_attributes(verdict.attributes, "document", schema)
            if all(name in outcome.decided and outcome.gold.get(name, False) == decided[name] for name in decided):
                # The client is retrying after a lost response.
                return outcome
            if verdict.revision != outcome.revision:
                return None
            decide_attributes(lead, document, decided, outcome)
        except InputError as error:
            raise InputError(f"The verdict on {document.name} was not saved: {error}.") from None
        return outcome_of_document(document_id, schema)
