"""Storing an order for the pool."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from annotator.core.chunks import chunks, delete_in_chunks
from annotator.corpus.models import Sentence
from annotator.curation.models import Rank, Ranking
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import MentionChange, publish_mention_changes
from annotator.projects.models import Project


def stage_ranking(project: Project, version: int, ranked: Iterable[int]) -> Ranking:
    """Writes sentence ids, best first. They have no effect until `publish_ranking`."""
    ranking = project.rankings.create(model_version=version)
    for chunk in chunks(enumerate(ranked)):
        with transaction.atomic():
            # An import may have been undone since the pool was scored.
            there = set(Sentence.objects.filter(pk__in=[pk for _, pk in chunk]).values_list("pk", flat=True))
            Rank.objects.bulk_create(
                Rank(ranking=ranking, position=at, sentence_id=pk) for at, pk in chunk if pk in there
            )
    return ranking


@transaction.atomic
def publish_ranking(ranking: Ranking, changes: Sequence[MentionChange] = ()) -> None:
    """The order and the mentions that it was scored on appear at once."""
    queue = lock_queue(ranking.project)
    publish_mention_changes(changes)
    queue.ranking = ranking
    queue.save(update_fields=["ranking"])


def delete_older_rankings(published: Ranking) -> None:
    older = published.project.rankings.filter(pk__lt=published.pk)
    delete_in_chunks(Rank.objects.filter(ranking__in=older))
    older.delete()
