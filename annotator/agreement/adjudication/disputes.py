"""Listing disputes, showing one to a lead, and saving the verdict."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet
from django.http import Http404

from annotator.agreement.adjudication.papers import visible_outcome
from annotator.agreement.adjudication.sides import align_sides
from annotator.corpus.models import Sentence, State
from annotator.curation.annotations.renamed_labels import with_stored_names
from annotator.curation.annotations.submission import Submission, refusals_naming
from annotator.curation.blinding import adjudicable_by, show_work
from annotator.curation.document_attributes import decide_attributes
from annotator.curation.editor.payloads import describe_layout, describe_sentence
from annotator.curation.gold import (
    AnnotatedSentence,
    annotations_fingerprint,
    iter_annotated,
    read_annotated,
    store_states,
)
from annotator.curation.guideline_examples import append_example, example_obstacle
from annotator.curation.inbox.actions import close_settled
from annotator.curation.inbox.items import InboxItem, open_items_on
from annotator.curation.models import Verdict
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from ml.agreement.consensus import Comparison, consensus
from ml.errors import InputError
from ml.markup import Markup, load_markup
from ml.schema import Schema


class Dispute(NamedTuple):
    annotated: AnnotatedSentence
    # Counts of what the curators disagree on. `targets` counts the disputed pairs that have a target label.
    targets: int
    pairs: int
    mentions: int


class VerdictSubmission(Submission):
    """`revision` is the id of the verdict that this one replaces, or 0."""

    basis: str = ""
    # Also add the sentence, with the note, to the guidelines.
    example: bool = False
    # The versions of the inbox items that this verdict answers.
    inbox: tuple[str, ...] = ()


def markups_of(annotated: AnnotatedSentence, schema: Schema) -> list[Markup]:
    return [schema.resolve(load_markup(each.markup_json)) for each in annotated.annotations if not each.unusable]


def disputes_of(lead: Member) -> list[Dispute]:
    """Disputes over target labels come first, because those labels are what the corpus is for."""
    disputes = _count_differences(adjudicable_by(lead).filter(state=State.DISPUTED), lead.project.schema)
    return sorted(disputes, key=lambda dispute: (not dispute.targets, dispute.annotated.id))


def _count_differences(sentences: QuerySet[Sentence], schema: Schema) -> Iterator[Dispute]:
    for annotated in iter_annotated(sentences):
        # A curator who called it unusable shares nothing with the others.
        sides = [Markup() if each.unusable else load_markup(each.markup_json) for each in annotated.annotations]
        compared = Comparison([schema.resolve(side) for side in sides], schema)
        pairs = compared.differing_pairs()
        targets = sum(bool(labels & schema.targets) for labels in pairs)
        yield Dispute(annotated, targets, len(pairs), len(compared.differing_mentions()))


def show_dispute(lead: Member, sentence: Sentence) -> dict[str, Any]:
    """Each curator's side, and the markup to start from: the current verdict, or else what the curators agree on."""
    if not (found := show_work(lead, [sentence.pk])):
        raise Http404(f"This {lead.project.noun} is waiting for a curator again, or its import has been undone.")
    [annotated], schema = found, lead.project.schema
    outcome = annotated.outcome(schema)
    start = outcome.markup if outcome.verdict else consensus(markups_of(annotated, schema) or [Markup()], schema).markup
    paper = visible_outcome(lead, sentence.document_id)
    names = dict(lead.project.members.values_list("pk", "name"))
    items = open_items_on(lead, sentence)
    markups = [schema.resolve(load_markup(each.markup_json)) for each in annotated.annotations]
    sides = [
        msgspec.structs.asdict(markup)
        | {"name": names[each.member_id], "comment": each.comment, "unsure": each.unsure, "unusable": each.unusable}
        | {"alignment": alignment, "attributes": paper.by_member.get(each.member_id, {})}
        for each, markup, alignment in zip(annotated.annotations, markups, align_sides(markups, schema), strict=True)
    ]
    return {
        **describe_sentence(sentence),
        **describe_layout(sentence, schema),
        **msgspec.structs.asdict(start),
        "comment": annotated.verdict.comment if annotated.verdict else "",
        "unusable": outcome.verdict.unusable if outcome.verdict else "",
        "revision": annotated.verdict.pk if annotated.verdict else 0,
        "basis": annotations_fingerprint(annotated.annotations),
        "state": outcome.state,
        "reopened": bool(annotated.verdict and not outcome.verdict),
        "attributes": paper.gold,
        "attributes_seen": paper.gold,
        "disputed_attributes": paper.disputed,
        "sides": sides,
        "inbox": [item.version for item in items],
        "notes": [{"name": item.curator.name, "text": text} for item in items for text in _further_notes(item)],
        "example_obstacle": example_obstacle(sentence),
    }


def _further_notes(item: InboxItem) -> list[str]:
    """The curator's skip note and replies, which are not part of their annotation."""
    replies = [each.text for each in item.messages if each.author_id == item.curator.pk]
    return [text for text in (item.skip_comment, *replies) if text]


def adjudicate(lead: Member, sentence: Sentence, submission: VerdictSubmission) -> Verdict | None:
    """None if a curator or another lead has changed the sentence since it was shown. No annotation is altered."""
    with locked_for_save(lead, sentence, LEADS):
        verdict = _save_verdict(lead, sentence, submission)
        if verdict:
            _decide_paper(lead, sentence, submission)
        if verdict and submission.example:
            try:
                append_example(lead, sentence, verdict.markup, verdict.comment)
            except InputError as error:
                raise InputError(f"{error} Turn off “Guideline example” to save the verdict alone.") from None
        if verdict and submission.inbox:
            close_settled(lead, sentence, submission.inbox, verdict.comment)
    return verdict


def _decide_paper(lead: Member, sentence: Sentence, submission: VerdictSubmission) -> None:
    """Only the attributes that the lead changed are decided, so settling a sentence never clears a disputed one."""
    with refusals_naming(sentence):
        if change := submission.attribute_change(lead.project.schema):
            paper = visible_outcome(lead, sentence.document_id)
            decide_attributes(lead, sentence.document, change.against(paper.gold), paper)


def _save_verdict(lead: Member, sentence: Sentence, submission: VerdictSubmission) -> Verdict | None:
    [annotated] = read_annotated([sentence.pk])
    last, schema = annotated.verdict, lead.project.schema
    sides = [load_markup(each.markup_json) for each in annotated.annotations if not each.unusable]
    settled = [last.markup] if last else []
    markup = submission.final_markup(sentence, lead, [*settled, *sides])
    if not annotated.annotations or submission.basis != annotations_fingerprint(annotated.annotations):
        return None
    if not adjudicable_by(lead).filter(pk=sentence.pk).exists():
        raise Http404(f"This {lead.project.noun} is waiting for a curator again, so it cannot be settled yet.")
    # The stored names of the last verdict take priority over those of the curators.
    markup = with_stored_names(with_stored_names(markup, sides, schema), settled, schema)
    fields = {
        "basis": submission.basis,
        "markup_json": markup.dumps(),
        "unusable": submission.unusable,
        "comment": submission.comment,
    }
    if last and all(getattr(last, name) == value for name, value in fields.items()):
        # The client is retrying after a lost response.
        return last
    if submission.revision != (last.pk if last else 0):
        return None
    annotated.verdict = Verdict.objects.create(sentence=sentence, member=lead, **fields)
    store_states(lead.project, [annotated])
    return annotated.verdict
