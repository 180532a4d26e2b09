"""Skipping a sentence, and asking for skipped sentences back."""

import msgspec
from django.db.models import QuerySet

from annotator.core.prepared_queries import first
from annotator.corpus.models import Sentence, State
from annotator.curation.annotations.drafts import drafts_of
from annotator.curation.annotations.submission import Comment, refusals_naming
from annotator.curation.document_attributes import AttributeChange, set_attributes
from annotator.curation.models import Skip
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.models import Member
from ml.markup import Attributes


class SkipNote(msgspec.Struct, forbid_unknown_fields=True):
    """For the lead. A comment or flag that you leave out is taken from your latest draft."""

    comment: Comment | None = None
    unsure: bool | None = None
    # The paper's attributes, as in a submission. They hold for the whole paper, so a skip saves them too.
    attributes: Attributes | None = None
    attributes_seen: Attributes | None = None


def skip_sentence(member: Member, sentence: Sentence, note: SkipNote | None = None) -> None:
    """Leaves the sentence to other curators. Skipping it again adds to the note, which the lead may not have read."""
    with locked_for_save(member, sentence):
        note, draft = note or SkipNote(), first(drafts_of(member, sentence))
        with refusals_naming(sentence):
            if change := AttributeChange.checked(note.attributes, note.attributes_seen, member.project.schema):
                set_attributes(member, sentence.document, change)
        comment = (draft.comment if draft else "") if note.comment is None else note.comment
        unsure = bool(draft and draft.unsure) if note.unsure is None else note.unsure
        row = Skip.objects.filter(member=member, sentence=sentence).first() or Skip(member=member, sentence=sentence)
        if row.withdrawn or comment not in row.comment or unsure > row.unsure:
            row.handled = False
        if comment not in row.comment:
            row.comment = comment if row.comment in comment else f"{row.comment}\n{comment}"
        row.unsure, row.withdrawn = row.unsure or unsure, False
        row.save()
        member.claims.filter(sentence=sentence).delete()


def withdraw_skips(member: Member) -> None:
    """Puts the sentences back in the member's queue. Their notes stay for the lead."""
    with locked_for_save(member):
        skips = member.skips.filter(recused=False)
        skips.noted().update(withdrawn=True)
        skips.not_withdrawn().delete()


def returnable_skips(member: Member) -> QuerySet[Skip]:
    """The skips that `withdraw_skips` would put back in the member's queue."""
    return member.skips.in_force().filter(recused=False, sentence__state__in=[State.OPEN, State.WAITING])
