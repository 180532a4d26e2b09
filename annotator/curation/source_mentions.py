"""Starting curators from the mentions that a source of suggestions found, in sentences that have none."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import StartingMentions, store_starts, unopened_starts
from annotator.projects.models import Project
from ml.markup import Mention, in_text_order, place_of


def adopt_source_mentions(project: Project, source: str, found: Mapping[int, Sequence[Mention]]) -> list[int]:
    """Takes a source's validated mentions, by sentence id. Returns the sentences that now start from them."""
    adopted: list[int] = []
    for chunk in chunks(pk for pk, mentions in found.items() if mentions):
        with transaction.atomic():
            lock_queue(project)
            starts = {
                pk: StartingMentions.of(tuple(replace(m, edited=False) for m in in_text_order(found[pk])), (), source)
                for pk, start in unopened_starts(chunk).items()
                if start.wants_mentions and set(map(place_of, found[pk])) != set(map(place_of, start.mentions))
            }
            store_starts(starts)
        adopted += starts
    return adopted


def withdraw_source_mentions(project: Project, source: str, ids: Iterable[int]) -> None:
    """Takes a source's mentions out of these sentences again, unless somebody has opened them."""
    for chunk in chunks(ids):
        with transaction.atomic():
            lock_queue(project)
            starts = unopened_starts(chunk).items()
            store_starts({pk: StartingMentions(start.given) for pk, start in starts if start.source == source})
