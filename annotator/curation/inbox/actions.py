"""Answering, closing, reopening and replying to inbox items. Each holds the queue lock, as submissions do."""

from collections.abc import Collection
from typing import Literal

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404

from annotator.corpus.models import Sentence
from annotator.curation.blinding import unblind, withheld_ids
from annotator.curation.inbox.items import InboxItem, as_seen_by, open_items_on, read_items, unhandled_rows
from annotator.curation.models import Message, Skip
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.access import LEADS
from annotator.projects.models import Member, Project
from ml.errors import InputError

Action = Literal["answer", "close", "reopen"]
Kind = Message.Kind
ITEM_CHANGED = "The curator or another lead has changed this item since you read it. Read it again, and then decide."


def handle_item(
    lead: Member, sentence: Sentence, curator_id: int, action: Action, *, version: str, text: str = ""
) -> bool:
    """False, with nothing saved, if the item is no longer at `version`. Closing with a text is answering."""
    text = _tidy(text)
    if action == "answer" and not text:
        raise InputError("Write an answer, or close the item without one.")
    kind = Kind.REOPENED if action == "reopen" else Kind.ANSWERED if text else Kind.CLOSED
    with locked_for_save(lead, sentence, LEADS):
        [item] = as_seen_by(lead, [_item(lead.project, sentence, curator_id)])
        if item.withheld:
            raise InputError(
                f"You may have to label this {lead.project.noun}. Label it first, or leave it to the others."
            )
        if _is_repeat(item, lead, kind, text):
            return True
        if version != item.version:
            return False
        _add(item, lead, kind, text)
    return True


def reply(curator: Member, sentence: Sentence, text: str) -> None:
    """Opens the curator's item on the sentence, whether or not they had one."""
    if not (text := _tidy(text)):
        raise InputError("Write a reply first.")
    with locked_for_save(curator, sentence):
        [item] = read_items(curator.project, [(sentence.pk, curator.pk)]) or [InboxItem(sentence, curator)]
        if not _is_repeat(item, curator, Kind.REPLIED, text):
            _add(item, curator, Kind.REPLIED, text)


def close_settled(lead: Member, sentence: Sentence, versions: Collection[str], note: str) -> None:
    """Closes the items that a verdict answers, in its transaction. One that changed since it was read stays open."""
    for item in open_items_on(lead, sentence):
        if item.version in versions:
            _add(item, lead, Kind.SETTLED, note)


def bare_skips(project: Project) -> QuerySet[Skip]:
    """The open items that are a skip and nothing else."""
    _, skips, _ = unhandled_rows(project)
    discussed = Message.objects.filter(sentence=OuterRef("sentence"), member=OuterRef("member"))
    return skips.filter(~Exists(discussed), comment="", unsure=False)


def close_bare_skips(lead: Member) -> int:
    with locked_for_save(lead, roles=LEADS):
        skips = list(bare_skips(lead.project))
        bare_skips(lead.project).update(handled=True)
        Message.objects.bulk_create(
            Message(sentence_id=each.sentence_id, member_id=each.member_id, author=lead, kind=Kind.CLOSED)
            for each in skips
        )
    return len(skips)


def recuse(lead: Member, sentence: Sentence) -> None:
    """The lead gives up labelling the sentence for good, and so may read others' work and notes on it."""
    with locked_for_save(lead, sentence, LEADS):
        if not withheld_ids(lead, among=[sentence.pk]):
            return
        if sentence.assignments.filter(member=lead).exists():
            raise InputError(
                f"This {lead.project.noun} is in a calibration set that you take part in, so label it first."
            )
        fields = {"recused": True, "withdrawn": False}
        lead.skips.update_or_create(sentence=sentence, defaults=fields, create_defaults=fields | {"handled": True})
        lead.claims.filter(sentence=sentence).delete()
        # Recorded now, because an editor that still has the sentence open could submit it.
        unblind(lead, [sentence.pk])


def _tidy(text: str) -> str:
    # Browsers send CRLF.
    return text.replace("\r\n", "\n").strip()


def _item(project: Project, sentence: Sentence, curator_id: int) -> InboxItem:
    for item in read_items(project, [(sentence.pk, curator_id)]):
        return item
    raise Http404("There is no such item. The curator may have taken their note back.")


def _is_repeat(item: InboxItem, author: Member, kind: Kind, text: str) -> bool:
    """Whether the same action was sent twice, by a double click or after a lost response."""
    last = item.messages[-1] if item.messages else None
    same = last is not None and (last.author_id, last.kind, last.text) == (author.pk, kind, text)
    return same and item.is_open == _opens(kind)


def _opens(kind: Kind) -> bool:
    return kind in (Kind.REOPENED, Kind.REPLIED)


def _add(item: InboxItem, author: Member, kind: Kind, text: str) -> None:
    message = Message(sentence=item.sentence, member=item.curator, author=author, kind=kind, text=text)
    message.unread = author != item.curator and (bool(text) or kind == Kind.SETTLED)
    message.handled = not _opens(kind)
    if message.handled:
        message.closed_comment, message.closed_unsure = item.comment or item.skip_comment, item.unsure
        for rows in (item.curator.skips, item.curator.messages):
            rows.filter(sentence=item.sentence, handled=False).update(handled=True)
    message.save()
