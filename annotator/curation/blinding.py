"""Who may see whose work, and the record of what each member was shown.

The rule: others' work on a sentence is withheld from a member who may still have to label it (`may_have_to_label`).
Showing something that could sway a member is an *exposure*. It is stored as the `help` of every revision that they
save on that sentence afterwards, so that agreement can leave the revision out.

The querysets and `withheld_*` functions apply the rule and record nothing: use them for counts, filters and totals.
Whatever reaches a member's screen goes through a `show_*` function, which also records the exposure.
A `reader` of None is a command. Whoever runs a command has the database, so nothing is withheld or recorded.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from django.db import IntegrityError
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.core.chunks import chunks
from annotator.core.prepared_queries import prepared
from annotator.corpus.lookup import sentences_with_texts
from annotator.corpus.models import Sentence, Split, State
from annotator.corpus.splits import seeded_random
from annotator.curation.gold import AnnotatedSentence, annotated_sentences, read_annotated
from annotator.curation.models import Assignment, Claim, Exposure, Help, Revision, Skip, SkipQuerySet, Verdict
from annotator.curation.queue.overlap import drawn_for_overlap, overlap_size
from annotator.projects.models import Member, Project
from ml.agreement.documents import DocumentOutcome

T = TypeVar("T")

# The share of ordinary sentences that get no help, so that curators cannot spot the overlap and held-out ones.
UNASSISTED_SHARE = 0.2


def may_have_to_label(member: Member) -> QuerySet[Sentence]:
    """The sentences that the member has claimed, or may yet be served as overlap or calibration."""
    if not member.curates:
        return Sentence.objects.none()
    mine = Q(sentence=OuterRef("pk"), member=member)
    overlap = ~Exists(Assignment.objects.filter(sentence=OuterRef("pk")))
    waiting = Sentence.objects.filter(overlap | Exists(Assignment.objects.filter(mine)), state=State.WAITING)
    claimed = Claim.objects.filter(member=member).values("sentence")
    # A union, because with OR PostgreSQL would test every sentence against the two short lists.
    due = waiting.filter(project=member.project).values("pk").union(claimed, all=True)
    labelled, recused = Revision.objects.current().filter(mine), Skip.objects.filter(mine, recused=True)
    return Sentence.objects.filter(~Exists(labelled), ~Exists(recused), pk__in=due)


def withheld_ids(reader: Member | None, among: Collection[int] | None = None) -> set[int]:
    """The ids of the sentences that the reader may have to label: all of them, or those `among` a short list."""
    if reader is None:
        return set()
    sentences = may_have_to_label(reader)
    return set((sentences if among is None else sentences.filter(pk__in=among)).values_list("pk", flat=True))


def withheld_digests(reader: Member) -> set[int]:
    """The same sentences by `text_digest`, for results that hold a copy of the text and no id."""
    return set(may_have_to_label(reader).values_list("digest", flat=True))


def withheld_documents(reader: Member | None) -> set[int]:
    """The papers whose attributes the reader has not set, and may yet set on a sentence that they have to label."""
    if reader is None or not reader.project.schema.attribute_names["document"]:
        return set()
    own = reader.document_revisions.filter(is_verdict=False).values("document")
    return set(may_have_to_label(reader).exclude(document__in=own).values_list("document", flat=True))


def with_withheld_work(member: Member) -> QuerySet[Sentence]:
    return may_have_to_label(member).filter(Exists(Revision.objects.current().filter(sentence=OuterRef("pk"))))


def with_withheld_notes(lead: Member) -> QuerySet[Sentence]:
    """A lead who has read the notes on an unlabelled sentence can still read them after being served it."""
    shown = Exposure.objects.filter(sentence=OuterRef("pk"), member=lead, help=Help.OTHERS)
    return may_have_to_label(lead).exclude(Exists(shown), state=State.OPEN)


def adjudicable_by(lead: Member) -> QuerySet[Sentence]:
    """Leaves out sentences that await another curator, because a verdict would take them out of the queue."""
    return annotated_sentences(lead.project).exclude(state=State.WAITING).exclude(pk__in=may_have_to_label(lead))


def visible_revisions(member: Member) -> QuerySet[Revision]:
    revisions = Revision.objects.published()
    if not member.leads:
        return revisions.filter(member=member)
    return revisions.filter(member__project=member.project).exclude(sentence__in=may_have_to_label(member))


def visible_gold(member: Member) -> QuerySet[Sentence]:
    gold = Sentence.objects.of(member.project).filter(state=State.GOLD)
    return gold.exclude(pk__in=may_have_to_label(member)) if member.oversees else gold.none()


def visible_skips(member: Member) -> SkipQuerySet:
    """A skip with no note gives nothing away, so a lead always sees it."""
    whose = Q(member=member) if member.curates else Q(pk__in=[])
    if member.leads:
        harmless = Q(comment="", unsure=False) | ~Q(sentence__in=with_withheld_notes(member))
        whose |= Q(member__project=member.project) & harmless
    return Skip.objects.filter(whose).informative()


def may_help(project: Project, sentence: Sentence) -> bool:
    """Overlap and held-out sentences measure curators and models, so they get no suggestions or precedents."""
    measured = sentence.needed > 1 or sentence.split != Split.TRAINING
    return not measured and seeded_random(project, "help", sentence.pk) >= UNASSISTED_SHARE


def withheld_suggestions(reader: Member | None, ids: Iterable[int]) -> set[int]:
    """Of these sentences, those that the reader might yet have to label with no help, for use outside the editor."""
    if reader is None or not reader.curates:
        return set()
    project, withheld = reader.project, set[int]()
    # Overlap is only decided when a sentence is served, which would be too late.
    overlaps = overlap_size(project) > 1
    labelled = Revision.objects.current().filter(sentence=OuterRef("pk"), member=reader)
    for chunk in chunks(ids):
        due = Sentence.objects.filter(~Exists(labelled), pk__in=chunk, state__in=[State.OPEN, State.WAITING])
        withheld.update(
            each.pk
            for each in due.only("needed", "split")
            if not may_help(project, each) or (overlaps and drawn_for_overlap(project, each.pk))
        )
    return withheld


def show_work(reader: Member, ids: Sequence[int]) -> list[AnnotatedSentence]:
    """Reads the annotations and verdicts of these sentences. Withheld sentences are left out."""
    return show_derived(reader, read_annotated(ids), lambda sentence: sentence.id)


def show_derived(
    reader: Member | None, items: Iterable[T], sentence_id: Callable[[T], int | None], *, unless_own: bool = False
) -> list[T]:
    """The `items` that the reader may see, where each is made from people's work, as an exported row is.

    `sentence_id` gives the sentence whose work an item reveals, or None if it reveals nobody else's. A caller that
    does not know whose work an item is passes `unless_own`: a sentence with only the reader's work is then no exposure.
    """
    shown: list[T] = []
    for chunk in chunks(items):
        ids = {pk for pk in map(sentence_id, chunk) if pk is not None}
        if reader is None or not ids:
            shown += chunk
            continue
        withheld = withheld_ids(reader, among=ids)
        (unblind_download if unless_own else unblind)(reader, ids - withheld)
        shown += (item for item in chunk if sentence_id(item) not in withheld)
    return shown


def show_skips(reader: Member, ids: Collection[int]) -> list[Skip]:
    """Reads the visible skips of these sentences. Only another person's note is an exposure."""
    skips = list(visible_skips(reader).filter(sentence__in=ids).select_related("member"))
    unblind(reader, {each.sentence_id for each in skips if each.member_id != reader.pk and each.has_note})
    return skips


def show_help(member: Member, sentence: Sentence, kind: Help, read: Callable[[], Iterable[T]]) -> list[T] | None:
    """Calls `read` for a sentence's suggestions or precedents. None if the sentence must be labelled unaided."""
    if not may_help(member.project, sentence):
        return None
    if found := list(read()):
        _record(member, [sentence.pk], kind)
    return found


def show_on_sentence(reader: Member, sentence: Sentence, read: Callable[[], list[T]]) -> list[T] | None:
    """Calls `read` for a sentence's suggestions, outside the editor. None if they are withheld."""
    if withheld_suggestions(reader, [sentence.pk]):
        return None
    return show_predictions(reader, read(), lambda _: sentence.text)


def show_predictions(reader: Member | None, items: Iterable[T], text: Callable[[T], str]) -> list[T]:
    """Passes on `items` that hold a model's output. They count as suggestions wherever the reader labels that text."""
    shown = list(items)
    if reader and (sentences := sentences_with_texts(map(text, shown))):
        for member in Member.objects.filter(user=reader.user) if reader.user else [reader]:
            _record(member, [each.pk for each in sentences if each.project_id == member.project_id], Help.SUGGESTIONS)
    return shown


def unblind(member: Member, ids: Iterable[int]) -> None:
    """Records an exposure and withholds nothing. For the inbox, where an answer is meant for the one who will label."""
    _record(member, ids, Help.OTHERS)


def unblind_documents(reader: Member, outcomes: Mapping[int, DocumentOutcome], shown: Mapping[int, int]) -> None:
    """For papers' gold that is `shown` beside these sentences, each with its document. Only others' values count."""
    others = {pk for pk, each in outcomes.items() if not each.gold.items() <= each.by_member.get(reader.pk, {}).items()}
    unblind(reader, (sentence for sentence, document in shown.items() if document in others))


def unblind_download(reader: Member, ids: Iterable[int]) -> None:
    """For a file that goes out whole, such as a release. Only sentences with others' work or a verdict are recorded."""
    others = Revision.objects.filter(current=True).exclude(member=reader)
    # Read first, so that a second download writes nothing.
    recorded = reader.exposures.filter(help=Help.OTHERS)
    for chunk in chunks(ids):
        # Separate queries: for EXISTS OR EXISTS, PostgreSQL would read every annotation again for each chunk.
        annotated, adjudicated, seen = (
            set(rows.filter(sentence__id__in=chunk).values_list("sentence", flat=True))
            for rows in (others, Verdict.objects.all(), recorded)
        )
        unblind(reader, (annotated | adjudicated) - seen)


def help_shown(member: Member, sentence: Sentence) -> str:
    """The value of `Revision.help` for what the member saves now."""
    shown = set(_exposures(member.pk, sentence.pk))
    # People hear of a verdict through the guidelines or from a colleague, so no revision after one is blind.
    if sentence.state != State.OPEN and sentence.verdicts.exists():
        shown.add(Help.OTHERS)
    return ",".join(sorted(shown))


@prepared
def _exposures(member: int, sentence: int) -> QuerySet[Exposure, str]:
    return Exposure.objects.filter(sentence=sentence, member=member).values_list("help", flat=True)


def _record(member: Member, ids: Iterable[int], kind: Help) -> None:
    # Sorted, so that two requests insert in the same order and cannot deadlock.
    rows = [Exposure(member=member, sentence_id=pk, help=kind) for pk in sorted(ids)]
    try:
        Exposure.objects.bulk_create(rows, ignore_conflicts=True)
    except IntegrityError:
        # An import was undone since its sentences were read.
        for chunk in chunks(row.sentence_id for row in rows):
            there = Sentence.objects.of(member.project_id).filter(pk__in=chunk).values_list("pk", flat=True)
            remaining = [Exposure(member=member, sentence_id=pk, help=kind) for pk in there]
            Exposure.objects.bulk_create(remaining, ignore_conflicts=True)
