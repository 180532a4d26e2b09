"""Saving a curator's work."""

from typing import Annotated, Any, Literal

import msgspec
from django.db.models import F, QuerySet
from django.utils import timezone
from msgspec.structs import replace

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.batches import count_first_submission, turn
from annotator.curation.gold import read_cases, store_states
from annotator.curation.models import Claim, Draft, Exposure, Help, Revision
from annotator.projects.models import Member
from annotator.projects.prepared import first, prepared, prepared_delete
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation
from ml.schema import Schema
from ml.validation import checked

MAX_COMMENT = 5_000

Comment = Annotated[str, msgspec.Meta(max_length=MAX_COMMENT, pattern=r"^[^\x00]*$")]
Unusable = Literal["", "not-a-sentence", "bad-split"]


class Submission(msgspec.Struct):
    mentions: tuple[Mention, ...]
    # The revision that this one was made from: 0 for the first.
    revision: Annotated[int, msgspec.Meta(ge=0)]
    relations: tuple[Relation, ...] = ()
    unusable: Unusable = ""
    unsure: bool = False
    comment: Comment = ""
    seconds: Annotated[float, msgspec.Meta(ge=0, le=86_400)] | None = None
    key: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{0,64}$")] = ""

    def checked_markup(self, sentence: Sentence, member: Member) -> Markup:
        try:
            return checked(sentence.text, Markup(self.mentions, self.relations), member.project.schema)
        except InputError as error:
            raise InputError(f"Sentence {sentence.pk} was not saved: {error}.") from None


def submit_annotation(member: Member, sentence: Sentence, submission: Submission) -> Revision:
    """The saved revision. One made from a stale revision is kept too, with no number, and changes nothing."""
    project = member.project
    markup = submission.checked_markup(sentence, member)
    # Nothing that is shown from now on can have swayed it.
    help_shown = _help_shown(member, sentence)
    with turn(project) as queue:
        history = _history(member.pk, sentence.pk)
        if repeat := next((each for each in history if each.key and each.key == submission.key), None):
            return repeat
        previous = next((each for each in history if each.current), None)
        if previous and previous.source and not previous.source.published:
            # An import in their name is under way. The person at the keyboard comes first.
            previous.delete()
            previous = None
        number = (previous and previous.number) or 0
        fresh = submission.revision == number
        if fresh and previous:
            Revision.objects.filter(pk=previous.pk).update(current=False)
            markup = _under_stored_names(markup, previous.markup, project.schema)
        revision = Revision.objects.create(
            sentence=sentence,
            member=member,
            number=number + 1 if fresh else None,
            current=fresh,
            markup_json=markup.dumps(),
            unusable=submission.unusable,
            unsure=submission.unsure,
            comment=submission.comment,
            help=help_shown,
            seconds=submission.seconds,
            key=submission.key,
        )
        if not fresh:
            return revision
        _drop_claim(member.pk, sentence.pk)
        _drop_draft(member.pk, sentence.pk)
        if previous is None and sentence.needed > 1:
            _make_room(member, sentence)
        [case] = read_cases([sentence.pk])
        store_states(project, [case])
        is_first = previous is None and len(case.annotations) == 1
        if is_first and case.split == Split.TRAINING and not submission.unusable:
            count_first_submission(project, queue)
    return revision


@prepared_delete
def _drop_claim(member: int, sentence: int) -> QuerySet[Claim]:
    return Claim.objects.filter(sentence=sentence, member=member)


@prepared_delete
def _drop_draft(member: int, sentence: int) -> QuerySet[Draft]:
    return Draft.objects.filter(sentence=sentence, member=member)


@prepared
def _history(member: int, sentence: int) -> QuerySet[Revision]:
    return Revision.objects.filter(sentence=sentence, member=member).select_related("source")


@prepared
def _exposures(member: int, sentence: int) -> QuerySet[Exposure, str]:
    return Exposure.objects.filter(sentence=sentence, member=member).values_list("help", flat=True)


def _help_shown(member: Member, sentence: Sentence) -> str:
    shown = set(_exposures(member.pk, sentence.pk))
    # A verdict gets about, through the guidelines or across the table, so nothing after one is blind.
    if sentence.state != State.OPEN and sentence.verdicts.exists():
        shown.add(Help.OTHERS)
    return ",".join(sorted(shown))


def _make_room(member: Member, sentence: Sentence) -> None:
    """Someone outside a calibration set does not take the place of a participant."""
    assigned = set(sentence.assignments.values_list("member", flat=True))
    if assigned and member.pk not in assigned:
        Sentence.objects.filter(pk=sentence.pk).update(needed=F("needed") + 1)


def _under_stored_names(markup: Markup, stored: Markup, schema: Schema) -> Markup:
    """The editor shows today's names. What the curator left alone keeps its own, so that a merge can be undone."""
    types = {(each.id, schema.type_names[each.type]): each.type for each in stored.mentions}
    labels = {(each.head, each.tail, schema.label_names[each.label]): each.label for each in stored.relations}
    return Markup(
        tuple(replace(each, type=types.get((each.id, each.type), each.type)) for each in markup.mentions),
        tuple(replace(r, label=labels.get((r.head, r.tail, r.label), r.label)) for r in markup.relations),
    )


def save_draft(member: Member, sentence: Sentence, draft: Submission) -> bool:
    """Also keeps the claim alive. False if the sentence was submitted since: the draft then shows in its history."""
    markup = draft.checked_markup(sentence, member)
    content = msgspec.json.encode(replace(draft, mentions=markup.mentions, relations=markup.relations)).decode()
    mine: dict[str, Any] = {"sentence": sentence, "member": member}
    with turn(member.project):
        Draft.objects.update_or_create(**mine, defaults={"content_json": content})
        Claim.objects.filter(**mine).update(touched=timezone.now())
        return not Revision.objects.current().filter(**mine, number__gt=draft.revision).exists()


@prepared
def _drafts(member: int, sentence: int) -> QuerySet[Draft, str]:
    return Draft.objects.filter(sentence=sentence, member=member).values_list("content_json", flat=True)


def draft_of(member: Member, sentence: Sentence) -> Submission | None:
    stored = first(_drafts(member.pk, sentence.pk))
    return msgspec.json.decode(stored, type=Submission) if stored else None
