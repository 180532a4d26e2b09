"""The disputes that a lead has to settle, and the settling of one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet
from django.http import Http404

from annotator.agreement.adjudication.sides import align_sides
from annotator.corpus.models import Sentence, State
from annotator.curation.annotations.renamed_labels import with_stored_names
from annotator.curation.annotations.submission import Submission
from annotator.curation.blinding import adjudicable_by, show_work
from annotator.curation.editor.payloads import describe_sentence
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
from ml.agreement.consensus import agreed_markup, judgements
from ml.errors import InputError
from ml.markup import Markup, load_markup, place_of
from ml.schema import Schema


class Dispute(NamedTuple):
    case: AnnotatedSentence
    # How many pairs and mentions not all of its curators agree on; `targets` counts the pairs that have a target label.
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


def markups_of(case: AnnotatedSentence, schema: Schema) -> list[Markup]:
    return [schema.resolve(load_markup(each.markup_json)) for each in case.annotations if not each.unusable]


def disputes_of(lead: Member) -> list[Dispute]:
    """Those on target labels first, as they are what the corpus is for."""
    disputes = _weigh(adjudicable_by(lead).filter(state=State.DISPUTED), lead.project.schema)
    return sorted(disputes, key=lambda dispute: (not dispute.targets, dispute.case.id))


def _weigh(sentences: QuerySet[Sentence], schema: Schema) -> Iterator[Dispute]:
    for case in iter_annotated(sentences):
        markups = markups_of(case, schema) or [Markup()]
        common = case.outcome(schema).markup
        agreed = judgements(common, schema.directed)
        labels = [
            (pair, label)
            for markup in markups
            for pair, ((label, _), _) in judgements(markup, schema.directed).items()
            if pair not in agreed
        ]
        places = {place_of(mention) for markup in markups for mention in markup.mentions}
        targets = {pair for pair, label in labels if label in schema.targets}
        yield Dispute(case, len(targets), len(dict(labels)), len(places) - len(common.mentions))


def show_dispute(lead: Member, sentence: Sentence) -> dict[str, Any]:
    """Each curator's side, and to start from, the verdict that holds or else all that they agree on."""
    if not (found := show_work(lead, [sentence.pk])):
        raise Http404("This sentence is waiting for a curator again, or its import has been undone.")
    [case], schema = found, lead.project.schema
    outcome = case.outcome(schema)
    start = (
        outcome.markup if outcome.verdict else agreed_markup(markups_of(case, schema) or [Markup()], schema.directed)
    )
    names = dict(lead.project.members.values_list("pk", "name"))
    items = open_items_on(lead, sentence)
    markups = [schema.resolve(load_markup(each.markup_json)) for each in case.annotations]
    sides = [
        msgspec.structs.asdict(markup)
        | {"name": names[each.member_id], "comment": each.comment, "unsure": each.unsure, "unusable": each.unusable}
        | {"alignment": alignment}
        for each, markup, alignment in zip(case.annotations, markups, align_sides(markups, schema), strict=True)
    ]
    return {
        **describe_sentence(sentence),
        **msgspec.structs.asdict(start),
        "comment": case.verdict.comment if case.verdict else "",
        "unusable": outcome.verdict.unusable if outcome.verdict else "",
        "revision": case.verdict.pk if case.verdict else 0,
        "basis": annotations_fingerprint(case.annotations),
        "state": outcome.state,
        "reopened": bool(case.verdict and not outcome.verdict),
        "sides": sides,
        "inbox": [item.version for item in items],
        "notes": [{"name": item.curator.name, "text": text} for item in items for text in _further_notes(item)],
        "example_obstacle": example_obstacle(sentence),
    }


def _further_notes(item: InboxItem) -> list[str]:
    """What the curator wrote that their side does not show."""
    replies = [each.text for each in item.messages if each.author_id == item.curator.pk]
    return [text for text in (item.skip_comment, *replies) if text]


def adjudicate(lead: Member, sentence: Sentence, decision: VerdictSubmission) -> Verdict | None:
    """None if a curator or another lead has changed the sentence since it was presented. No annotation is altered."""
    with locked_for_save(lead, sentence, LEADS):
        verdict = _save_verdict(lead, sentence, decision)
        if verdict and decision.example:
            try:
                append_example(lead, sentence, verdict.markup, verdict.comment)
            except InputError as error:
                raise InputError(f"{error} Turn off “Guideline example” to save the verdict alone.") from None
        if verdict and decision.inbox:
            close_settled(lead, sentence, decision.inbox, verdict.comment)
    return verdict


def _save_verdict(lead: Member, sentence: Sentence, decision: VerdictSubmission) -> Verdict | None:
    [case] = read_annotated([sentence.pk])
    last, schema = case.verdict, lead.project.schema
    sides = [load_markup(each.markup_json) for each in case.annotations if not each.unusable]
    settled = [last.markup] if last else []
    markup = decision.final_markup(sentence, lead, [*settled, *sides])
    if not case.annotations or decision.basis != annotations_fingerprint(case.annotations):
        return None
    if not adjudicable_by(lead).filter(pk=sentence.pk).exists():
        raise Http404("This sentence is waiting for a curator again, so it cannot be settled yet.")
    # What the last verdict says of a pair comes before what the curators said of it.
    markup = with_stored_names(with_stored_names(markup, sides, schema), settled, schema)
    fields = {
        "basis": decision.basis,
        "markup_json": markup.dumps(),
        "unusable": decision.unusable,
        "comment": decision.comment,
    }
    if last and all(getattr(last, name) == value for name, value in fields.items()):
        # Sent again after a lost answer.
        return last
    if decision.revision != (last.pk if last else 0):
        return None
    case.verdict = Verdict.objects.create(sentence=sentence, member=lead, **fields)
    store_states(lead.project, [case])
    return case.verdict
