"""Found sentences, each with the work on it that the member may see."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef

from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import (
    show_derived,
    show_skips,
    visible_gold,
    visible_revisions,
    withheld_documents,
    withheld_ids,
)
from annotator.curation.document_attributes import document_outcomes
from annotator.curation.gold import read_annotated
from annotator.curation.models import DocumentRevision, Revision, Skip, Verdict
from annotator.projects.models import Member
from ml.agreement.documents import DocumentOutcome
from ml.markup import Attributes, Markup


@dataclass
class Hit:
    sentence: Sentence
    # None for a curator.
    state: State | None = None
    # The member may still have to label it, so others' work on it is left out.
    withheld: bool = False
    gold: Markup | None = None
    verdict: Verdict | None = None
    annotations: list[Revision] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    # The paper's: its gold, or else the member's own values. Then each curator's, by their id.
    attributes: Attributes = field(default_factory=dict)
    attributes_by_member: dict[int, Attributes] = field(default_factory=dict)


def show_hits(member: Member, ids: Sequence[int], *, with_skips: bool = True) -> list[Hit]:
    """Reads a page of ids from `search`, and records the exposure."""
    sentences = Sentence.objects.of(member.project) if member.curates else visible_gold(member)
    attributed = Exists(DocumentRevision.objects.filter(document=OuterRef("document")))
    rows = sentences.filter(pk__in=ids).select_related("document").annotate(attributed=attributed).order_by("pk")
    hits = {each.pk: Hit(each) for each in rows}
    if member.curates:
        _add_work(member, hits)
        for skip in show_skips(member, hits) if with_skips else []:
            hits[skip.sentence_id].skips.append(skip)
    if member.oversees:
        _add_outcomes(member, hits)
    if any(each.attributed for each in rows):
        _add_document_attributes(member, hits)
    return show_derived(member, hits.values(), lambda hit: hit.sentence.pk if _has_others_work(member, hit) else None)


def _add_work(member: Member, hits: dict[int, Hit]) -> None:
    annotations = visible_revisions(member).filter(current=True, sentence__in=hits)
    for revision in annotations.select_related("member").order_by("member__name"):
        hits[revision.sentence_id].annotations.append(revision)


def _add_outcomes(member: Member, hits: dict[int, Hit]) -> None:
    withheld = withheld_ids(member, among=hits)
    for annotated in read_annotated(list(hits)):
        hit = hits[annotated.id]
        if not annotated.annotations:
            hit.state = State.OPEN
            continue
        if annotated.id in withheld and annotated.stored_state != State.OPEN:
            hit.state, hit.withheld = State.WAITING, True
            continue
        hit.state = State(annotated.stored_state)
        if annotated.id not in withheld and (outcome := annotated.outcome(member.project.schema)).state == State.GOLD:
            hit.gold, hit.verdict = outcome.markup, outcome.verdict if member.leads else None


def visible_document_outcomes(member: Member, ids: Iterable[int]) -> dict[int, DocumentOutcome]:
    """Records no exposure, so show others' values only beside their work."""
    outcomes = document_outcomes(set(ids), member.project.schema)
    withheld = withheld_documents(member) if outcomes else set()
    return {pk: outcome for pk, outcome in outcomes.items() if pk not in withheld}


def _add_document_attributes(member: Member, hits: dict[int, Hit]) -> None:
    outcomes = visible_document_outcomes(member, (hit.sentence.document_id for hit in hits.values()))
    for hit in hits.values():
        if outcome := outcomes.get(hit.sentence.document_id):
            hit.attributes = outcome.gold if _has_others_work(member, hit) else outcome.by_member.get(member.pk, {})
            hit.attributes_by_member = {
                each.member_id: outcome.by_member.get(each.member_id, {}) for each in hit.annotations
            }


def _has_others_work(member: Member, hit: Hit) -> bool:
    if not member.curates or hit.verdict:
        # A viewer's exposure is recorded too, since they may be made a curator later.
        return hit.gold is not None
    return any(each.member_id != member.pk for each in hit.annotations)
