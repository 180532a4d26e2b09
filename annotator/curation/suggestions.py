"""What models give to curation: an order for the pool, mentions to start from, and suggested labels."""

from collections.abc import Iterable, Sequence

import msgspec
from django.db import IntegrityError, transaction

from annotator.core.chunks import chunks, delete_in_chunks
from annotator.corpus.models import Sentence, Split
from annotator.corpus.splits import seeded_random
from annotator.curation.models import Exposure, Help, Queue, Rank, Ranking
from annotator.curation.queue.batches import lock_queue
from annotator.curation.starting_mentions import MentionChange, publish_mention_changes
from annotator.projects.models import Member, Project
from ml.markup import Markup, Relation

# So that a sentence without help is not marked out as overlap or held-out.
UNASSISTED_SHARE = 0.2


def stage_ranking(project: Project, version: int, ranked: Iterable[tuple[int, tuple[Relation, ...]]]) -> Ranking:
    """Writes sentence ids, best first, each with its suggestions. Nobody sees them until they are published."""
    ranking = project.rankings.create(model_version=version)
    for chunk in chunks(enumerate(ranked)):
        with transaction.atomic():
            # An import may have been undone since the pool was scored.
            there = set(Sentence.objects.filter(pk__in=[pk for _, (pk, _) in chunk]).values_list("pk", flat=True))
            Rank.objects.bulk_create(
                Rank(ranking=ranking, position=at, sentence_id=pk, suggestion_json=msgspec.json.encode(each).decode())
                for at, (pk, each) in chunk
                if pk in there
            )
    return ranking


@transaction.atomic
def publish_ranking(ranking: Ranking, changes: Sequence[MentionChange] = ()) -> None:
    """The order, its suggestions and the mentions that those were scored on all appear at once."""
    queue = lock_queue(ranking.project)
    publish_mention_changes(changes, ranking)
    queue.ranking = ranking
    queue.save(update_fields=["ranking"])


def delete_older_rankings(published: Ranking) -> None:
    older = published.project.rankings.filter(pk__lt=published.pk)
    delete_in_chunks(Rank.objects.filter(ranking__in=older))
    older.delete()


def may_help(project: Project, sentence: Sentence) -> bool:
    """Help would spoil the measures that overlap and held-out sentences are for."""
    measured = sentence.needed > 1 or sentence.split != Split.TRAINING
    return not measured and seeded_random(project, "help", sentence.pk) >= UNASSISTED_SHARE


def record_exposure(member: Member, sentence_ids: Iterable[int], help: Help) -> None:
    rows = [Exposure(member=member, sentence_id=pk, help=help) for pk in sentence_ids]
    try:
        Exposure.objects.bulk_create(rows, ignore_conflicts=True)
    except IntegrityError:
        # An import was undone since its sentences were read.
        for chunk in chunks(row.sentence_id for row in rows):
            there = Sentence.objects.of(member.project_id).filter(pk__in=chunk).values_list("pk", flat=True)
            remaining = [Exposure(member=member, sentence_id=pk, help=help) for pk in there]
            Exposure.objects.bulk_create(remaining, ignore_conflicts=True)


def show_suggestions(member: Member, sentence: Sentence) -> tuple[Relation, ...]:
    project = member.project
    if not (project.suggestions and may_help(project, sentence)):
        return ()
    ranks = sentence.ranks.filter(ranking__in=Queue.objects.filter(project=project).values("ranking"))
    stored = ranks.values_list("suggestion_json", flat=True).first() or "[]"
    suggested = Markup(sentence.start.mentions, msgspec.json.decode(stored, type=tuple[Relation, ...]))
    # This also drops those on a mention that a new vocabulary term replaced while the round was scoring it.
    offered = project.schema.without_retired(suggested)
    known = tuple(each for each in offered.relations if each.label in project.schema.label_names)
    suggestions = project.schema.resolve(Markup((), known)).relations
    if suggestions:
        record_exposure(member, [sentence.pk], Help.SUGGESTIONS)
    return suggestions
