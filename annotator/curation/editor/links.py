"""Which editor a member opens a sentence in. Links go to the `sentence` page, which redirects there."""

from django.urls import reverse

from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import adjudicable_by, withheld_ids
from annotator.curation.gold import read_annotated
from annotator.projects.models import Member


def editor_url(member: Member, sentence: Sentence, *, from_inbox: bool = False) -> str | None:
    """None if the member can only read it."""
    if member.project.archived or not member.curates:
        return None
    page = _lead_editor(member, sentence) if member.leads else _curator_editor(member, sentence)
    if page is None:
        return None
    query: dict[str, str | int] = {"sentence": sentence.pk}
    if page == "adjudicate":
        query["from"] = "inbox" if from_inbox else "link"
    return reverse(page, args=[member.project.slug], query=query)


def would_start_a_dispute(member: Member, sentence_id: int) -> bool:
    """Whether a direct link to Curate would give a lead a blank annotation of a sentence that others finished."""
    return (
        member.leads and adjudicable_by(member).filter(pk=sentence_id).exists() and not _has_begun(member, sentence_id)
    )


def _curator_editor(curator: Member, sentence: Sentence) -> str | None:
    unfinished = sentence.state in (State.OPEN, State.WAITING)
    return "curate" if unfinished or _has_begun(curator, sentence.pk) else None


def _has_begun(member: Member, sentence_id: int) -> bool:
    return any(own.filter(sentence=sentence_id).exists() for own in (member.revisions, member.drafts))


def _lead_editor(lead: Member, sentence: Sentence) -> str | None:
    """A lead corrects others' work with a verdict. An annotation of their own beside it would only start a dispute."""
    found = read_annotated([sentence.pk])
    authors = {each.member_id for annotated in found for each in annotated.annotations}
    if sentence.state == State.OPEN or (authors == {lead.pk} and not found[0].verdict):
        return "curate"
    if adjudicable_by(lead).filter(pk=sentence.pk).exists():
        return "adjudicate"
    needed = sentence.state == State.WAITING and withheld_ids(lead, among=[sentence.pk])
    return "curate" if needed or lead.pk in authors else None
