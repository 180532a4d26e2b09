"""A project's sentences as models see them."""

import zlib
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.corpus.concepts import cached_matcher
from annotator.corpus.models import Sentence, Split, State
from annotator.curation import gold
from annotator.curation.gold import annotated_sentences, iter_annotated
from annotator.curation.models import Queue
from annotator.curation.queue.order import ENOUGH_HELD_OUT, HELD_OUT, HELD_OUT_PER_BATCH
from annotator.curation.starting_mentions import load_starting_mentions
from annotator.curation.vocabulary.mark_terms import with_matches
from annotator.projects.models import Project
from ml.markup import Example, Markup, load_markup
from ml.text.tagger.cases import Case

# Its multiples spread evenly, however many there are.
_GOLDEN = 0.6180339887


class RelationDataset(NamedTuple):
    examples: list[Example]
    # Annotated sentences that are not gold.
    left_out: int


class MentionDataset(NamedTuple):
    cases: list[Case]
    left_out: int


def _annotated(project: Project, split: Split, limit: int | None) -> QuerySet[Sentence]:
    sentences = annotated_sentences(project).filter(split=split)
    if not limit:
        return sentences
    return Sentence.objects.filter(pk__in=list(sentences.order_by("rank").values_list("pk", flat=True)[:limit]))


def relation_dataset(project: Project, split: Split, *, limit: int | None = None) -> RelationDataset:
    """Gold. For training, also the pairs that the curators of an unsettled sentence agree on."""
    examples, left_out = [], 0
    for case in iter_annotated(_annotated(project, split, limit)):
        outcome = case.outcome(project.schema)
        if outcome.state == State.GOLD or (split == Split.TRAINING and outcome.markup.relations):
            examples.append(Example(case.text, outcome.markup, case.id, case.document))
        else:
            left_out += 1
    return RelationDataset(examples, left_out)


def mention_dataset(project: Project, split: Split, *, limit: int | None = None) -> MentionDataset:
    """Gold mentions. For training, also those of an unsettled sentence whose curators have all marked the same.

    What disagreeing curators have in common will not do: it would teach that the rest are not mentions.
    """
    schema, kept, left_out = project.schema, [], 0
    for case in iter_annotated(_annotated(project, split, limit)):
        outcome = case.outcome(schema)
        if outcome.state == State.GOLD or (split == Split.TRAINING and _all_marked(case, outcome.markup)):
            kept.append(Case(case.text, (), outcome.markup.mentions, case.document, case.id))
        else:
            left_out += 1
    matches = {each.id: each.markup.mentions for each in with_vocabulary_mentions(project, [case.id for case in kept])}
    return MentionDataset([replace(case, matches=matches[case.id]) for case in kept if case.id in matches], left_out)


def _all_marked(case: gold.AnnotatedSentence, common: Markup) -> bool:
    if case.verdict or not case.annotations or any(each.unusable for each in case.annotations):
        return False
    return all(len(load_markup(each.markup_json).mentions) == len(common.mentions) for each in case.annotations)


def with_vocabulary_mentions(project: Project, ids: Iterable[int]) -> list[Example]:
    """With the mentions that they came with, never a tagger's, and with the terms that were added since."""
    matcher, resolve = cached_matcher(project), project.schema.resolve
    return [
        Example(text, resolve(Markup(with_matches(load_starting_mentions(stored).given, matcher.matches(text)))), pk)
        for chunk in chunks(ids)
        for pk, text, stored in Sentence.objects.filter(pk__in=chunk).values_list("pk", "text", "start_json")
    ]


def next_held_out(project: Project, *, beside: int) -> list[int]:
    """The held-out sentences that will ride along with so many others."""
    sentences = Sentence.objects.of(project).filter(state=State.OPEN, split__in=HELD_OUT).order_by("rank")
    count = min(ENOUGH_HELD_OUT, HELD_OUT_PER_BATCH * (beside // project.batch_size + 1))
    return list(sentences.values_list("pk", flat=True)[:count])


def pool_examples(project: Project, *, limit: int, turn: int = 0) -> list[Example]:
    """What a model may rank: held-out sentences are served at random.

    Of a larger pool, the best of the last ranking and a slice of the rest, which moves on with each `turn`.
    """
    sentences = Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING)
    ranked = sentences.filter(ranks__ranking__in=Queue.objects.filter(project=project).values("ranking"))
    start = turn * _GOLDEN % 1
    parts = [
        (ranked.order_by("ranks__position"), limit // 10),
        (sentences.filter(rank__gte=start).order_by("rank"), limit),
        (sentences.filter(rank__lt=start).order_by("rank"), limit),
    ]
    rows: dict[int, tuple[str, str]] = {}
    for part, most in parts:
        if len(rows) < limit:
            rows |= {pk: (text, marks) for pk, text, marks in part.values_list("pk", "text", "start_json")[:most]}
    resolve = project.schema.resolve
    return [Example(text, resolve(load_markup(marks)), pk) for pk, (text, marks) in islice(rows.items(), limit)]


def fingerprints(examples: list[Example]) -> dict[str, int]:
    return {str(example.id): zlib.crc32(example.markup.dumps().encode()) for example in examples}
