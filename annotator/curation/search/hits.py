"""Found sentences, each with the work on it that the member may see."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import may_have_to_label, visible_gold, visible_revisions
from annotator.curation.gold import read_annotated
from annotator.curation.models import Help, Revision, Skip, Verdict
from annotator.curation.search.query import visible_skips
from annotator.curation.suggestions import record_exposure
from annotator.projects.models import Member
from ml.markup import Markup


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


def show_hits(member: Member, ids: Sequence[int]) -> list[Hit]:
    """For a page of ids from `search`. It records that the member was shown others' work."""
    sentences = Sentence.objects.of(member.project) if member.curates else visible_gold(member)
    hits = {each.pk: Hit(each) for each in sentences.filter(pk__in=ids).select_related("document").order_by("pk")}
    if member.curates:
        _add_work(member, hits)
    if member.oversees:
        _add_outcomes(member, hits)
    record_exposure(member, [pk for pk, hit in hits.items() if _shows_others(member, hit)], Help.OTHERS)
    return list(hits.values())


def _add_work(member: Member, hits: dict[int, Hit]) -> None:
    annotations = visible_revisions(member).filter(current=True, sentence__in=hits)
    for revision in annotations.select_related("member").order_by("member__name"):
        hits[revision.sentence_id].annotations.append(revision)
    for skip in visible_skips(member).filter(sentence__in=hits).select_related("member"):
        hits[skip.sentence_id].skips.append(skip)


def _add_outcomes(member: Member, hits: dict[int, Hit]) -> None:
    withheld = set(may_have_to_label(member).filter(pk__in=hits).values_list("pk", flat=True))
    for case in read_annotated(list(hits)):
        hit = hits[case.id]
        if not case.annotations:
            hit.state = State.OPEN
            continue
        if case.id in withheld and case.stored_state != State.OPEN:
            hit.state, hit.withheld = State.WAITING, True
            continue
        hit.state = State(case.stored_state)
        if case.id not in withheld and (outcome := case.outcome(member.project.schema)).state == State.GOLD:
            hit.gold, hit.verdict = outcome.markup, outcome.verdict if member.leads else None


def _shows_others(member: Member, hit: Hit) -> bool:
    if not member.curates or hit.verdict:
        # A viewer may be made a curator later.
        return hit.gold is not None
    noted = {each.member_id for each in hit.skips if each.comment or each.unsure}
    return bool((noted | {each.member_id for each in hit.annotations}) - {member.pk})
