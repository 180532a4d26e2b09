"""The mentions that curators start from, and changing them in the sentences that nobody has opened."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import msgspec
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404
from msgspec.structs import astuple, replace

from annotator.core.chunks import chunks
from annotator.core.prepared_queries import Update, prepared_update
from annotator.corpus.models import FILTERED_OUT, Sentence, State
from annotator.curation.drawn_phrases import phrase_mentions, phrases_in_use
from annotator.curation.models import Assignment, Claim, Draft, Exposure, Revision, Skip
from annotator.projects.models import Project
from ml.markup import Mention, in_text_order
from ml.schema import Schema
from ml.text.vocabulary import TermMatch
from ml.validation import within_limits

UNLABELLED = (State.OPEN.value, FILTERED_OUT)
_OPENED = '"opened":true'


class _ReplacedMention(Mention, frozen=True, array_like=True):
    """Stored as a list, so that search, which looks for `"type":`, does not find it."""


class StartingMentions(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that `Sentence.start_json` holds. Read as a Markup, it is the mentions alone."""

    mentions: tuple[Mention, ...] = ()
    # The mentions that a tagger replaced.
    replaced: tuple[_ReplacedMention, ...] | None = None
    # Whether a curator has been served the sentence. Claims and skips get deleted, so they cannot show that.
    opened: bool = False
    # The source of suggestions that supplied the mentions. Its labels point at them, so a tagger leaves them alone.
    source: str = ""

    @classmethod
    def of(cls, mentions: tuple[Mention, ...], given: tuple[Mention, ...], source: str = "") -> Self:
        replaced = None if mentions == given else tuple(_ReplacedMention(*astuple(each)) for each in given)
        return cls(mentions, replaced, source=source)

    @property
    def given(self) -> tuple[Mention, ...]:
        """The vocabulary's mentions, or the file's, whether or not a tagger has replaced them."""
        return self.mentions if self.replaced is None else tuple(Mention(*astuple(each)) for each in self.replaced)

    def wants_mentions(self, schema: Schema) -> bool:
        """Whether a source may add mentions, as there is no pair. A tagger's guesses give way to a source's."""
        has_pair = bool(schema.pairs(self.given)) if schema.labels else len(self.given) > 1
        return not (self.opened or self.source or has_pair)

    def dumps(self) -> str:
        return msgspec.json.encode(self).decode()


load_starting_mentions = msgspec.json.Decoder(StartingMentions).decode


class MentionChange(NamedTuple):
    sentence_id: int
    before: StartingMentions
    after: StartingMentions


@prepared_update
def _swap_start(sentence: int, before: str, after: str) -> Update:
    return Sentence.objects.filter(pk=sentence, start_json=before), {"start_json": after}


@prepared_update
def _swap_start_if_no_phrases(project: int, sentence: int, before: str, after: str) -> Update:
    rows = Sentence.objects.filter(~Exists(phrases_in_use(project)), pk=sentence, start_json=before)
    return rows, {"start_json": after}


def mark_opened(project: Project, sentence: Sentence) -> None:
    """Adds the phrases drawn so far, and freezes the mentions, so that all its curators start from the same ones."""
    while sentence.state == State.OPEN and not (start := load_starting_mentions(sentence.start_json)).opened:
        # Most projects have no phrases, and this spares them a query.
        opened = replace(start, opened=True).dumps()
        if _swap_start_if_no_phrases(project.pk, sentence.pk, sentence.start_json, opened):
            sentence.start_json = opened
            return
        marked = _with_phrases(start, phrase_mentions(project, sentence.text), project.schema)
        opened = replace(marked, opened=True).dumps()
        if _swap_start(sentence.pk, sentence.start_json, opened):
            sentence.start_json = opened
        elif stored := Sentence.objects.filter(pk=sentence.pk).values_list("start_json", flat=True).first():
            # Somebody else opened it, or a job marked it, since it was read.
            sentence.start_json = stored
        else:
            raise Http404(f"There is no such {project.noun}. Its import has been undone.")


def _with_phrases(start: StartingMentions, phrases: Sequence[Mention], schema: Schema) -> StartingMentions:
    """A phrase replaces a tagger's shorter mention, but never the vocabulary's, a file's or a source's."""
    fixed = start.mentions if start.source else start.given
    mentions = start.mentions
    for phrase in phrases:
        mentions = with_mention(mentions, phrase, schema, fixed={each.id for each in fixed})
    return StartingMentions.of(mentions, start.given, start.source)


def with_mention(
    mentions: tuple[Mention, ...], new: Mention, schema: Schema, fixed: Container[str] = ()
) -> tuple[Mention, ...]:
    """`new` replaces shorter mentions inside it, unless one is edited, grouped or `fixed`. It overlaps no other."""
    touched = [each for each in mentions if any(left < new.end and new.start < right for left, right in each.spans)]
    inside = all(new.start <= each.start and each.end <= new.end and each.spans != new.spans for each in touched)
    heads = {each.group for each in mentions}
    kept = (each.edited or each.attributes or each.group or each.id in heads or each.id in fixed for each in touched)
    if not inside or any(kept):
        return mentions
    added = tuple(in_text_order([*(each for each in mentions if each not in touched), new]))
    return added if within_limits(added, schema) else mentions


def with_matches(
    mentions: tuple[Mention, ...],
    matches: Sequence[TermMatch],
    schema: Schema,
    used: tuple[Mention, ...] = (),
    fixed: Container[str] = (),
) -> tuple[Mention, ...]:
    """Adds each match as `with_mention` does, with an id that is not among these mentions or the `used` ones."""
    number = max((int(each.id[1:]) for each in (*mentions, *used) if re.fullmatch(r"m[0-9]+", each.id)), default=0)
    for start, end, entry in matches:
        new = Mention(f"m{number + 1}", ((start, end),), entry.type, entry.concept)
        mentions = with_mention(mentions, new, schema, fixed)
        number += new in mentions
    return mentions


def unopened(ids: Sequence[int]) -> QuerySet[Sentence]:
    """Including any that a filter has taken out, so that they are up to date if they come back."""
    models = (Claim, Draft, Skip, Revision, Exposure, Assignment)
    untouched = (~Exists(model.objects.filter(sentence=OuterRef("pk"))) for model in models)
    return Sentence.objects.filter(*untouched, pk__in=ids, state__in=UNLABELLED).exclude(start_json__contains=_OPENED)


def unopened_starts(ids: Iterable[int]) -> dict[int, StartingMentions]:
    rows = (row for chunk in chunks(ids) for row in unopened(chunk).values_list("pk", "start_json"))
    return {pk: load_starting_mentions(stored) for pk, stored in rows}


def store_starts(starts: Mapping[int, StartingMentions]) -> None:
    """The caller has held the queue lock since it found these sentences unopened."""
    rows = [(start.dumps(), pk) for pk, start in starts.items()]
    with connection.cursor() as cursor:
        # Curators wait for the lock, and `bulk_update` would build an expression for each row while holding it.
        cursor.executemany(f"UPDATE {Sentence._meta.db_table} SET start_json = %s WHERE id = %s", rows)


def publish_mention_changes(changes: Sequence[MentionChange]) -> None:
    """Stores a tagger's mentions. The caller holds the queue lock, and publishes a ranking in the same transaction.

    A sentence that was opened or changed since it was read stays as it is.
    """
    now = unopened_starts(change.sentence_id for change in changes)
    refused = {change.sentence_id for change in changes if now.get(change.sentence_id) != change.before}
    store_starts({change.sentence_id: change.after for change in changes if change.sentence_id not in refused})
