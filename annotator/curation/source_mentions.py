"""Starting curators from the mentions that a source of suggestions found, in sentences that have no pair."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from django.db import transaction
from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import StartingMentions, store_starts, unopened_starts
from annotator.projects.models import Project
from ml.grouping import grouped_by
from ml.markup import Mention, in_text_order, place_of
from ml.schema import Schema
from ml.suggestions import overlap
from ml.validation import max_mentions


def adopt_source_mentions(project: Project, source: str, found: Mapping[int, Sequence[Mention]]) -> list[int]:
    """Takes a source's validated mentions, by sentence id. Returns the sentences that now start from them."""
    schema = project.schema
    adopted: list[int] = []
    for chunk in chunks(pk for pk, mentions in found.items() if mentions):
        with transaction.atomic():
            lock_queue(project)
            starts = {}
            for pk, start in unopened_starts(chunk).items():
                mentions = _added_to(start.given, found[pk], schema) if start.wants_mentions(schema) else start.given
                if mentions != start.given and set(map(place_of, mentions)) != set(map(place_of, start.mentions)):
                    starts[pk] = StartingMentions.of(mentions, start.given, source)
            store_starts(starts)
        adopted += starts
    return adopted


def _added_to(given: tuple[Mention, ...], found: Sequence[Mention], schema: Schema) -> tuple[Mention, ...]:
    """A vocabulary's or a file's mention stays as it is, with its id and its concept."""
    taken = {each.id for each in (*given, *found)}
    free = (name for number in count(1) if (name := f"m{number}") not in taken)
    new = [each for each in found if not any(overlap(each, kept) for kept in given)][
        : max_mentions(schema) - len(given)
    ]
    ids = {each.id: next(free) if any(each.id == kept.id for kept in given) else each.id for each in new}
    # The mention that headed a group may have been left out, or have a new id.
    groups = {ids[each.id]: each.group or each.id for each in new}
    added = grouped_by((replace(each, id=ids[each.id], edited=False) for each in new), lambda each: groups[each.id])
    return tuple(in_text_order([*given, *added]))


def withdraw_source_mentions(project: Project, source: str, ids: Iterable[int]) -> None:
    """Takes a source's mentions out of these sentences again, unless somebody has opened them."""
    for chunk in chunks(ids):
        with transaction.atomic():
            lock_queue(project)
            starts = unopened_starts(chunk).items()
            store_starts({pk: StartingMentions(start.given) for pk, start in starts if start.source == source})
