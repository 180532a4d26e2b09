"""Unfinished work. Each browser tab has a draft of its own, so that no tab overwrites or deletes another's."""

from typing import Any

import msgspec
from django.db.models import QuerySet, Value
from django.utils import timezone
from msgspec.structs import replace

from annotator.core.prepared_queries import prepared, prepared_delete
from annotator.corpus.models import Sentence
from annotator.curation.annotations.submission import Submission, refusals_naming
from annotator.curation.document_attributes import decode_attributes
from annotator.curation.models import Claim, DocumentRevision, Draft, Revision
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.models import Member
from ml.markup import Attributes
from ml.schema import Schema

_load = msgspec.json.Decoder(Submission).decode


def save_draft(member: Member, sentence: Sentence, draft: Submission) -> bool:
    """Also renews the claim. False if the member has submitted the sentence since; the draft then goes to History."""
    with locked_for_save(member, sentence):
        markup = draft.checked_markup(sentence, member)
        stored = {} if draft.attributes is None else drafts_and_attributes(member, sentence)[1]
        with refusals_naming(sentence):
            draft = _with_unsaved_attributes(draft, stored, member.project.schema)
        # Without the served fields that the request may have sent back.
        fields = {name: getattr(draft, name) for name in Submission.__struct_fields__}
        draft = replace(Submission(**fields), mentions=markup.mentions, relations=markup.relations, id=None, text=None)
        newer = Revision.objects.current().filter(sentence=sentence, member=member, number__gt=draft.revision).first()
        # A new row each time, so that the order of ids is the order of saving.
        _delete_draft(member.pk, sentence.pk, draft.tab)
        if not (newer and is_contained_in(draft, newer, member.project.schema)):
            content = msgspec.json.encode(draft).decode()
            Draft.objects.create(sentence=sentence, member=member, tab=draft.tab, content_json=content)
        Claim.objects.filter(sentence=sentence, member=member).update(touched=timezone.now())
    return newer is None


def _with_unsaved_attributes(draft: Submission, stored: Attributes, schema: Schema) -> Submission:
    """With the paper's attributes as they would be if the draft were submitted now, or None if that changes nothing."""
    change = draft.attribute_change(schema)
    if change and (changed := change.against(stored)):
        values = {name: value for name, value in (stored | changed).items() if value}
        return replace(draft, attributes=values, attributes_seen=stored)
    return replace(draft, attributes=None, attributes_seen=None)


def _draft_rows(member: int, sentence: int) -> QuerySet[Draft, Any]:
    return Draft.objects.filter(sentence=sentence, member=member).values_list("pk", "content_json", Value(True))


_drafts = prepared(_draft_rows)


@prepared
def _drafts_and_attributes(member: int, sentence: int, document: int) -> QuerySet[Draft, Any]:
    """One query for both, so that a paper's attributes add none to save and next."""
    own = DocumentRevision.objects.published().filter(document=document, member=member, is_verdict=False)
    return _draft_rows(member, sentence).union(own.values_list("pk", "attributes_json", Value(False)), all=True)


@prepared_delete
def _delete_draft(member: int, sentence: int, tab: str) -> QuerySet[Draft]:
    return Draft.objects.filter(sentence=sentence, member=member, tab=tab)


def drafts_of(member: Member, sentence: Sentence) -> list[Submission]:
    """The newest first."""
    return drafts_and_attributes(member, sentence)[0]


def drafts_and_attributes(member: Member, sentence: Sentence) -> tuple[list[Submission], Attributes]:
    """The member's drafts of the sentence, the newest first, and the values that they have saved for its paper."""
    schema = member.project.schema
    if schema.attribute_names["document"]:
        rows = _drafts_and_attributes(member.pk, sentence.pk, sentence.document_id)
    else:
        rows = _drafts(member.pk, sentence.pk)
    rows.sort(reverse=True)
    stored = next((decode_attributes(content, schema) for _, content, is_draft in rows if not is_draft), {})
    drafts = (_load(content) for _, content, is_draft in rows if is_draft)
    return [_with_unsaved_attributes(draft, stored, schema) for draft in drafts], stored


def unsubmitted_drafts(member: Member) -> list[Sentence]:
    """The sentences that the editor would open with a draft that differs from what is saved. The newest first."""
    schema, drafts = member.project.schema, Draft.objects.filter(member=member)
    rows = drafts.select_related("sentence").order_by("-pk")
    if not rows:
        return []
    submitted = Revision.objects.current().filter(member=member, sentence__in=drafts.values("sentence"))
    revisions = {revision.sentence_id: revision for revision in submitted}
    latest: dict[Sentence, Submission] = {}
    for row in rows:
        draft, own = _load(row.content_json), revisions.get(row.sentence_id)
        if draft.attributes is not None:
            draft = _with_unsaved_attributes(draft, drafts_and_attributes(member, row.sentence)[1], schema)
        if draft.revision == (own.number if own else 0):
            latest.setdefault(row.sentence, draft)

    def is_changed(sentence: Sentence, draft: Submission) -> bool:
        base = revisions.get(sentence.pk) or Submission(schema.without_retired(sentence.start).mentions, revision=0)
        return not (is_contained_in(draft, base, schema) and is_contained_in(base, draft, schema))

    return [sentence for sentence, draft in latest.items() if is_changed(sentence, draft)]


def discard_drafts(member: Member, sentence: Sentence) -> None:
    with locked_for_save(member, sentence):
        Draft.objects.filter(sentence=sentence, member=member).delete()


def drop_submitted_drafts(member: Member, sentence: Sentence, revision: Revision, tab: str) -> None:
    """Deletes the submitting tab's draft, and any draft contained in the revision. The others stay in History."""
    for draft in drafts_of(member, sentence):
        if (tab and draft.tab == tab) or is_contained_in(draft, revision, member.project.schema):
            _delete_draft(member.pk, sentence.pk, draft.tab)


def is_contained_in(draft: Submission | Revision, other: Submission | Revision, schema: Schema) -> bool:
    """Whether `other` has the draft's mentions, and all of its labels, attributes and notes."""
    unsaved, others = (each.attributes if isinstance(each, Submission) else None for each in (draft, other))
    if unsaved not in (None, others):
        return False
    part = schema.resolve(draft.markup)
    whole = schema.resolve(other.markup)
    notes = draft.comment in other.comment and draft.unsure <= other.unsure and draft.unusable in ("", other.unusable)
    return notes and set(part.mentions) == set(whole.mentions) and set(part.relations) <= set(whole.relations)
