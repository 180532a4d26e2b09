"""Saving a curator's work."""

from django.db.models import F, QuerySet

from annotator.core.prepared_queries import prepared, prepared_delete
from annotator.corpus.models import Sentence, Split
from annotator.curation.annotations.drafts import drop_submitted_drafts
from annotator.curation.annotations.renamed_labels import with_stored_names
from annotator.curation.annotations.submission import Submission
from annotator.curation.blinding import help_shown
from annotator.curation.gold import read_annotated, store_states
from annotator.curation.models import Claim, Revision
from annotator.curation.queue.batches import count_first_submission
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.models import Member


def submit_annotation(member: Member, sentence: Sentence, submission: Submission) -> Revision:
    """The saved revision. One made from a stale revision is kept too, with no number, and changes nothing."""
    project = member.project
    # Nothing that is shown from now on can have swayed it.
    shown = help_shown(member, sentence)
    with locked_for_save(member, sentence) as queue:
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
        earlier = [previous.markup] if previous else []
        if fresh:
            markup = submission.final_markup(sentence, member, earlier)
        else:
            markup = submission.checked_markup(sentence, member)
        if fresh and previous:
            Revision.objects.filter(pk=previous.pk).update(current=False)
        revision = Revision.objects.create(
            sentence=sentence,
            member=member,
            number=number + 1 if fresh else None,
            current=fresh,
            markup_json=with_stored_names(markup, earlier, project.schema).dumps(),
            unusable=submission.unusable,
            unsure=submission.unsure,
            comment=submission.comment,
            help=shown,
            seconds=submission.seconds,
            key=submission.key,
        )
        drop_submitted_drafts(member, sentence, revision, submission.tab)
        if not fresh:
            return revision
        _drop_claim(member.pk, sentence.pk)
        if previous is None and sentence.needed > 1:
            _make_room(member, sentence)
        [case] = read_annotated([sentence.pk])
        store_states(project, [case])
        is_first = previous is None and len(case.annotations) == 1
        if is_first and case.split == Split.TRAINING and not submission.unusable:
            count_first_submission(project, queue)
    return revision


@prepared_delete
def _drop_claim(member: int, sentence: int) -> QuerySet[Claim]:
    return Claim.objects.filter(sentence=sentence, member=member)


@prepared
def _history(member: int, sentence: int) -> QuerySet[Revision]:
    return Revision.objects.filter(sentence=sentence, member=member).select_related("source")


def _make_room(member: Member, sentence: Sentence) -> None:
    """Someone outside a calibration set does not take the place of a participant."""
    assigned = set(sentence.assignments.values_list("member", flat=True))
    if assigned and member.pk not in assigned:
        Sentence.objects.filter(pk=sentence.pk).update(needed=F("needed") + 1)
