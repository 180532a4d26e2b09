"""Labelling a document from start to end, in place of the queue's order."""

from annotator.corpus.models import Document, Sentence
from annotator.corpus.texts import document_text
from annotator.curation.pool.by_hand import add_to_pool
from annotator.curation.queue.claims import claim_first_of
from annotator.curation.queue_lock import locked_for_save, locked_queue_unflushed, recheck_access
from annotator.projects.models import Member
from ml.errors import InputError


def claim_in_order(member: Member, document: Document, start: int | None = None) -> list[Sentence]:
    """Claims the first two sentences that the member can label, from the sentence `start` on."""
    ids = list(dict.fromkeys(unit.sentence_id for unit in document_text(document.pk).units if unit.sentence_id))
    if start is not None and start not in ids:
        noun = member.project.noun
        raise InputError(f"{noun.capitalize()} {start} is not among this document's {noun}s to label.")
    with locked_queue_unflushed(member.project):
        recheck_access(member)
        return claim_first_of(member, document, ids[0 if start is None else ids.index(start) :], count=2)


def bring_in(member: Member, document: Document, offset: int) -> Sentence:
    """Adds the sentence that starts at `offset` to the pool, and claims it if it is free."""
    with locked_for_save(member):
        sentence = add_to_pool(member.project, document.pk, offset)
        claim_first_of(member, document, [sentence.pk], count=1)
    return sentence
