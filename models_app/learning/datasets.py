"""A project's sentences as training, validation and test sets, and as the pool that a model ranks."""

import zlib
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, Split, State
from annotator.corpus.vocabulary import cached_matcher
from annotator.curation import gold
from annotator.curation.gold import annotated_sentences, iter_annotated
from annotator.curation.models import Queue, Suggestion
from annotator.curation.queue.order import HELD_OUT, enough_held_out, held_out_per_batch, ranked_splits
from annotator.curation.starting_mentions import load_starting_mentions, with_matches
from annotator.curation.suggestions.store import MODEL, suggestions_of
from annotator.projects.models import Project
from ml.markup import Example, Markup, load_markup
from ml.relations.pairs import without_disallowed
from ml.text.tagger.cases import Case

# Multiples of the golden ratio, modulo 1, are evenly spread however many are taken.
_GOLDEN_RATIO = 0.6180339887


class RelationDataset(NamedTuple):
    examples: list[Example]
    # Annotated sentences that are not gold.
    left_out: int


class MentionDataset(NamedTuple):
    cases: list[Case]
    left_out: int


def _annotated(project: Project, split: Split, limit: int | None, *, suggested: bool = False) -> QuerySet[Sentence]:
    sentences = annotated_sentences(project).filter(split=split)
    if split in HELD_OUT:
        sentences = sentences.filter(out_of_turn=False)
    if suggested:
        sentences = sentences.filter(pk__in=outside_suggestions(project).values("sentence"))
    if not limit:
        return sentences
    return Sentence.objects.filter(pk__in=list(sentences.order_by("rank").values_list("pk", flat=True)[:limit]))


def outside_suggestions(project: Project) -> QuerySet[Suggestion]:
    """The suggestions of every source but the project's own model."""
    return suggestions_of(project).exclude(source__name=MODEL)


def relation_dataset(
    project: Project, split: Split, *, limit: int | None = None, suggested: bool = False
) -> RelationDataset:
    """The gold sentences. Training also gets the pairs that the curators of an unsettled sentence agree on.

    With `suggested`, only the sentences that an outside source has read.
    """
    examples, left_out = [], 0
    for sentence in iter_annotated(_annotated(project, split, limit, suggested=suggested)):
        outcome = sentence.outcome(project.schema)
        # An abstract's test gold stays whole, since recall counts even the relations that no model is asked about.
        whole = split == Split.TEST and project.schema.whole_documents
        markup = outcome.markup if whole else without_disallowed(outcome.markup, project.schema)
        if outcome.state == State.GOLD or (split == Split.TRAINING and markup.relations):
            examples.append(Example(sentence.text, markup, sentence.id, sentence.document))
        else:
            left_out += 1
    return RelationDataset(examples, left_out)


def mention_dataset(project: Project, split: Split, *, limit: int | None = None) -> MentionDataset:
    """The gold mentions. Training also gets an unsettled sentence if its curators all marked the same mentions.

    If they did not, the mentions that they share are left out too: those would teach that the rest are not mentions.
    """
    schema, kept, left_out = project.schema, [], 0
    for sentence in iter_annotated(_annotated(project, split, limit)):
        outcome = sentence.outcome(schema)
        if outcome.state == State.GOLD or (split == Split.TRAINING and _mentions_agreed(sentence, outcome.markup)):
            kept.append(Case(sentence.text, (), outcome.markup.mentions, sentence.document, sentence.id))
        else:
            left_out += 1
    matches = {each.id: each.markup.mentions for each in with_vocabulary_mentions(project, [case.id for case in kept])}
    return MentionDataset([replace(case, matches=matches[case.id]) for case in kept if case.id in matches], left_out)


def _mentions_agreed(sentence: gold.AnnotatedSentence, common: Markup) -> bool:
    if sentence.verdict or not sentence.annotations or any(each.unusable for each in sentence.annotations):
        return False
    return all(len(load_markup(each.markup_json).mentions) == len(common.mentions) for each in sentence.annotations)


def with_vocabulary_mentions(project: Project, ids: Iterable[int]) -> list[Example]:
    """These sentences with their imported or vocabulary mentions, and terms added since, but none of a tagger's."""
    matcher, resolve = cached_matcher(project), project.schema.resolve
    return [
        Example(
            text,
            resolve(Markup(with_matches(load_starting_mentions(stored).given, matcher.matches(text), project.schema))),
            pk,
        )
        for chunk in chunks(ids)
        for pk, text, stored in Sentence.objects.filter(pk__in=chunk).values_list("pk", "text", "start_json")
    ]


def next_held_out(project: Project, *, pool_sentences: int) -> list[int]:
    """The ids of the held-out sentences that the queue will serve along with this many pool sentences."""
    sentences = Sentence.objects.of(project).filter(state=State.OPEN, split__in=HELD_OUT).order_by("rank")
    count = min(enough_held_out(project), held_out_per_batch(project) * (pool_sentences // project.batch_size + 1))
    return list(sentences.values_list("pk", flat=True)[:count])


def _unlabelled(project: Project, to_rank: bool) -> QuerySet[Sentence]:
    """Only a pool that is `to_rank` can have held-out sentences. Nothing may be fitted or chosen on that one."""
    splits = ranked_splits(project) if to_rank else [Split.TRAINING]
    return Sentence.objects.of(project).filter(state=State.OPEN, split__in=splits)


def pool_examples(project: Project, *, limit: int, seed: int = 0, to_rank: bool = False) -> list[Example]:
    """The unlabelled sentences.

    If there are more than `limit`: the top of the last ranking, and a slice of the rest that differs with each `seed`.
    """
    sentences = _unlabelled(project, to_rank)
    ranked = sentences.filter(ranks__ranking__in=Queue.objects.filter(project=project).values("ranking"))
    start = seed * _GOLDEN_RATIO % 1
    parts = [
        (ranked.order_by("ranks__position"), limit // 10),
        (sentences.filter(rank__gte=start).order_by("rank"), limit),
        (sentences.filter(rank__lt=start).order_by("rank"), limit),
    ]
    rows: dict[int, tuple[str, str]] = {}
    for part, count in parts:
        if len(rows) < limit:
            rows |= {pk: (text, stored) for pk, text, stored in part.values_list("pk", "text", "start_json")[:count]}
    resolve = project.schema.resolve
    return [Example(text, resolve(load_markup(stored)), pk) for pk, (text, stored) in islice(rows.items(), limit)]


def suggested_pool(project: Project, *, limit: int, related: bool = False, to_rank: bool = False) -> list[Example]:
    """A random sample of the unlabelled sentences that an outside source has read, or found `related`."""
    suggestions = outside_suggestions(project).filter(related=True) if related else outside_suggestions(project)
    sentences = _unlabelled(project, to_rank)
    read = sentences.filter(pk__in=suggestions.values("sentence")).order_by("rank")
    rows = read.values_list("pk", "text", "start_json", "document")[:limit]
    resolve = project.schema.resolve
    return [Example(text, resolve(load_markup(stored)), pk, str(document)) for pk, text, stored, document in rows]


def fingerprints(examples: list[Example]) -> dict[str, int]:
    """A checksum of each sentence's labels, by sentence id. A quick round trains on those that have changed."""
    return {str(example.id): zlib.crc32(example.markup.dumps().encode()) for example in examples}


def sentences_since_round(project: Project) -> int:
    """How many training sentences curators have labelled since the last finished round read its data."""
    return Queue.objects.filter(project=project).values_list("fresh", flat=True).first() or 0
