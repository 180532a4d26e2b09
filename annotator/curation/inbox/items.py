"""The inbox's items. An item is all that one curator has raised about one sentence, with what was said in return.

Items are read from annotations, skips and messages, so imported comments are in the inbox too. An item is open while
any of those rows is among the `unhandled_rows`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from annotator.corpus.models import Sentence
from annotator.curation.blinding import unblind, with_withheld_notes
from annotator.curation.models import HAS_NOTE, Message, Revision, Skip
from annotator.projects.models import Member, Project

# The ids of the sentence and the curator.
ItemKey = tuple[int, int]


@dataclass
class InboxItem:
    sentence: Sentence
    curator: Member
    annotation: Revision | None = None
    skip: Skip | None = None
    messages: list[Message] = field(default_factory=list)
    is_open: bool = False
    # The lead may still have to label the sentence, so `annotation`, `skip` and `messages` are left empty.
    withheld: bool = False

    @property
    def key(self) -> ItemKey:
        return self.sentence.pk, self.curator.pk

    @property
    def skipped(self) -> bool:
        return bool(self.skip and not self.annotation)

    @property
    def unsure(self) -> bool:
        return any(each.unsure for each in (self.annotation, self.skip) if each)

    @property
    def comment(self) -> str:
        return self.annotation.comment if self.annotation else ""

    @property
    def skip_comment(self) -> str:
        """Empty if the annotation's comment repeats it."""
        return self.skip.comment if self.skip and self.skip.comment not in self.comment else ""

    @property
    def is_bare_skip(self) -> bool:
        has_note = self.unsure or self.skip_comment or any(each.text for each in self.messages)
        return self.skipped and not has_note

    @property
    def version(self) -> str:
        """Changes with anything that the item shows, so that nobody closes what they have not read."""
        work = self.annotation and self.annotation.pk, self.skip and self.skip.pk, self.skip_comment, self.unsure
        state = self.key, work, self.is_open, [each.pk for each in self.messages]
        return blake2b(repr(state).encode(), digest_size=8).hexdigest()


def unhandled_rows(project: Project, which: Q | None = None) -> list[QuerySet[Any]]:
    """The annotations, skips and messages that wait for a lead."""
    in_project = Q(member__in=project.members.values("pk"), sentence__source__published=True) & (which or Q())
    messages = Message.objects.filter(sentence=OuterRef("sentence"), member=OuterRef("member"))
    new_comment = ~Q(comment="") & ~Exists(messages.filter(closed_comment=OuterRef("comment")))
    new_flag = Q(unsure=True) & ~Exists(messages.filter(closed_unsure=True))
    return [
        Revision.objects.published().filter(in_project, HAS_NOTE, new_comment | new_flag),
        Skip.objects.filter(in_project, handled=False).unrepeated(),
        Message.objects.filter(in_project, handled=False),
    ]


def open_keys(project: Project, which: Q | None = None) -> QuerySet[Any, ItemKey]:
    first, *others = (rows.values_list("sentence", "member") for rows in unhandled_rows(project, which))
    return first.union(*others).order_by("sentence", "member")


def closed_keys(project: Project) -> list[ItemKey]:
    """The closed items, the most recent first."""
    still_open = set(open_keys(project))
    return [key for key in _latest_first(Message.objects.filter(member__project=project)) if key not in still_open]


def answered_sentences(curator: Member) -> list[int]:
    """The ids of the sentences on which the curator's item has messages, the most recent first."""
    return [sentence for sentence, _ in _latest_first(curator.messages.all())]


def is_answered(curator: Member, sentence: Sentence) -> bool:
    """Whether a lead has written to the curator about the sentence."""
    return curator.messages.filter(sentence=sentence).exclude(author=curator).exclude(text="").exists()


def _latest_first(messages: QuerySet[Message]) -> list[ItemKey]:
    rows = messages.filter(sentence__source__published=True).values_list("sentence", "member").annotate(last=Max("pk"))
    return [(sentence, member) for sentence, member, _ in rows.order_by("-last")]


def read_items(project: Project, keys: Sequence[ItemKey]) -> list[InboxItem]:
    """Applies no blinding: use `show_items` for display. A key with no flag, comment, skip or message is left out."""
    sentences = Sentence.objects.of(project).select_related("document").in_bulk({pk for pk, _ in keys})
    members = project.members.in_bulk()
    items = {
        (pk, member): InboxItem(sentences[pk], members[member])
        for pk, member in keys
        if pk in sentences and member in members
    }
    on_these = Q(sentence__in=list(sentences))
    for revision in Revision.objects.current().filter(on_these):
        if item := items.get((revision.sentence_id, revision.member_id)):
            item.annotation = revision
    for skip in Skip.objects.filter(on_these):
        if item := items.get((skip.sentence_id, skip.member_id)):
            item.skip = skip
    for message in Message.objects.filter(on_these).select_related("author").order_by("pk"):
        if item := items.get((message.sentence_id, message.member_id)):
            item.messages.append(message)
    for key in items.keys() & set(open_keys(project, on_these)):
        items[key].is_open = True
    return [item for item in items.values() if item.is_open or item.messages]


def open_items_on(lead: Member, sentence: Sentence) -> list[InboxItem]:
    """Applies no blinding, so the caller must have checked that the lead may see the sentence's work."""
    keys = list(open_keys(lead.project, Q(sentence=sentence)))
    return read_items(lead.project, keys) if keys else []


def as_seen_by(lead: Member, items: Sequence[InboxItem]) -> list[InboxItem]:
    """Replaces each withheld item with an empty one. A skip with no note gives nothing away, so is never withheld."""
    withheld_here = set(
        with_withheld_notes(lead).filter(pk__in=[each.sentence.pk for each in items]).values_list(flat=True)
    )
    return [
        InboxItem(item.sentence, item.curator, is_open=item.is_open, withheld=True)
        if item.sentence.pk in withheld_here and item.curator != lead and not item.is_bare_skip
        else item
        for item in items
    ]


def show_items(lead: Member, keys: Sequence[ItemKey]) -> list[InboxItem]:
    """Reads items for a lead, withholds what they may not see, and records the exposure."""
    items = as_seen_by(lead, read_items(lead.project, keys))
    _record_shown(lead, items)
    return items


def show_answers(curator: Member, sentence_ids: Sequence[int]) -> list[InboxItem]:
    """The curator's own items. An answer can sway what they label next, so it is recorded as help."""
    items = read_items(curator.project, [(pk, curator.pk) for pk in sentence_ids])
    _record_shown(curator, items)
    return items


def _record_shown(reader: Member, items: Sequence[InboxItem]) -> None:
    def is_exposure(item: InboxItem) -> bool:
        if item.curator != reader:
            return not (item.withheld or item.is_bare_skip)
        return any(each.text or each.unread for each in item.messages if each.author_id != reader.pk)

    unblind(reader, {item.sentence.pk for item in items if is_exposure(item)})
    if read := [each.pk for item in items if item.curator == reader for each in item.messages if each.unread]:
        Message.objects.filter(pk__in=read).update(unread=False)
