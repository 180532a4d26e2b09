"""Saving a curator's work."""

from django.db.models import F, QuerySet

from annotator.core.prepared_queries import prepared, prepared_delete
from annotator.corpus.models import Sentence, Split
from annotator.curation.annotations.drafts import drop_submitted_drafts
from annotator.curation.annotations.renamed_labels import with_stored_names
from annotator.curation.annotations.submission import Submission, refusals_naming
from annotator.curation.blinding import help_shown
from annotator.curation.document_attributes import set_attributes
from annotator.curation.drawn_phrases import count_phrases
from annotator.curation.gold import read_annotated, store_states
from annotator.curation.models import Claim, Revision
from annotator.curation.queue.batches import count_first_submission
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.models import Member


def submit_annotation(member: Member, sentence: Sentence, submission: Submission) -> Revision:
    """Returns the saved revision. A stale submission is saved too, but with no number, and it is not current."""
    project = member.project
    # Safe to read before the lock: anything shown later cannot have influenced this submission.
    shown = help_shown(member, sentence)
    with locked_for_save(member, sentence) as queue:
        history = _history(member.pk, sentence.pk)
        if repeat := next((each for each in history if each.key and each.key == submission.key), None):
            return repeat
        previous = next((each for each in history if each.current), None)
        if previous and previous.source and not previous.source.published:
            # An unfinished import has written an annotation in this member's name. Their own submission wins.
            previous.delete()
            previous = None
        number = (previous and previous.number) or 0
        up_to_date = submission.revision == number
        earlier = [previous.markup] if previous else []
        if up_to_date:
            markup = submission.final_markup(sentence, member, earlier)
        else:
            markup = submission.checked_markup(sentence, member)
        with refusals_naming(sentence):
            if (change := submission.attribute_change(project.schema)) and up_to_date:
                set_attributes(member, sentence.document, change)
        if up_to_date and previous:
            Revision.objects.filter(pk=previous.pk).update(current=False)
        revision = Revision.objects.create(
            sentence=sentence,
            member=member,
            number=number + 1 if up_to_date else None,
            current=up_to_date,
            markup_json=with_stored_names(markup, earlier, project.schema).dumps(),
            unusable=submission.unusable,
            unsure=submission.unsure,
            comment=submission.comment,
            help=shown,
            seconds=submission.seconds,
            key=submission.key,
        )
        drop_submitted_drafts(member, sentence, revision, submission.tab)
        if not up_to_date:
            return revision
        _drop_claim(member.pk, sentence.pk)
        count_phrases(project, sentence, revision, previous)
        if previous is None and sentence.needed > 1:
            _keep_calibration_places(member, sentence)
        [annotated] = read_annotated([sentence.pk])
        store_states(project, [annotated])
        is_first = previous is None and len(annotated.annotations) == 1
        if is_first and annotated.split == Split.TRAINING and not submission.unusable:
            count_first_submission(project, queue)
    return revision


@prepared_delete
def _drop_claim(member: int, sentence: int) -> QuerySet[Claim]:
    return Claim.objects.filter(sentence=sentence, member=member)


@prepared
def _history(member: int, sentence: int) -> QuerySet[Revision]:
    return Revision.objects.filter(sentence=sentence, member=member).select_related("source")


def _keep_calibration_places(member: Member, sentence: Sentence) -> None:
    """An annotation from outside a calibration set raises `needed`, so that every participant is still served."""
    assigned = set(sentence.assignments.values_list("member", flat=True))
    if assigned and member.pk not in assigned:
        Sentence.objects.filter(pk=sentence.pk).update(needed=F("needed") + 1)
