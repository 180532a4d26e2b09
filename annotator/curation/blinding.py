"""Whose work a member may see. Pages, search, export and the API all ask here."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.corpus.models import Sentence, State
from annotator.curation.gold import annotated_sentences
from annotator.curation.models import Assignment, Claim, Exposure, Help, Revision, Skip
from annotator.projects.models import Member


def may_have_to_label(member: Member) -> QuerySet[Sentence]:
    """The sentences that are, or may yet be, served to this member while others' work is on them."""
    mine = Q(sentence=OuterRef("pk"), member=member)
    overlap = ~Exists(Assignment.objects.filter(sentence=OuterRef("pk")))
    waiting = Sentence.objects.filter(overlap | Exists(Assignment.objects.filter(mine)), state=State.WAITING)
    claimed = Claim.objects.filter(member=member).values("sentence")
    # Joined by OR, PostgreSQL would test every sentence against the two short lists.
    due = waiting.filter(project=member.project).values("pk").union(claimed, all=True)
    labelled, recused = Revision.objects.current().filter(mine), Skip.objects.filter(mine, recused=True)
    return Sentence.objects.filter(~Exists(labelled), ~Exists(recused), pk__in=due)


def with_withheld_work(member: Member) -> QuerySet[Sentence]:
    return may_have_to_label(member).filter(Exists(Revision.objects.current().filter(sentence=OuterRef("pk"))))


def with_withheld_notes(lead: Member) -> QuerySet[Sentence]:
    """Being served an unlabelled sentence does not take back the notes on it that the lead has been shown."""
    shown = Exposure.objects.filter(sentence=OuterRef("pk"), member=lead, help=Help.OTHERS)
    return may_have_to_label(lead).exclude(Exists(shown), state=State.OPEN)


def adjudicable_by(lead: Member) -> QuerySet[Sentence]:
    """Those that the lead may give a verdict on. Not one that awaits a curator: a verdict would take it from them."""
    return annotated_sentences(lead.project).exclude(state=State.WAITING).exclude(pk__in=may_have_to_label(lead))


def visible_revisions(member: Member) -> QuerySet[Revision]:
    revisions = Revision.objects.published()
    if not member.leads:
        return revisions.filter(member=member)
    return revisions.filter(member__project=member.project).exclude(sentence__in=may_have_to_label(member))


def visible_gold(member: Member) -> QuerySet[Sentence]:
    gold = Sentence.objects.of(member.project).filter(state=State.GOLD)
    return gold.exclude(pk__in=may_have_to_label(member)) if member.oversees else gold.none()
