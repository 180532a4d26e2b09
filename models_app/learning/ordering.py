"""Putting sentences in the queue's order: by likeness while there are no scores, and then by the project's strategy."""

from collections.abc import Sequence
from functools import partial

from annotator.corpus.models import Split
from annotator.curation.models import Queue, Rank
from annotator.jobs.context import JobContext
from annotator.projects.models import Project
from ml.markup import Example
from ml.nn.encoders import EncoderUnavailable, load_encoder
from ml.relations.classes import target_mask
from ml.relations.pairs import example_pairs
from ml.relations.scorer import pairs_read
from ml.relations.scores import Scores, max_per_example
from ml.sampling.descriptions import target_descriptions
from ml.sampling.strategies import ENOUGH_LABELLED, EarlierOrder, earlier_weight, rank, rank_by_value
from ml.schema import Schema
from ml.unit_sizes import for_unit
from models_app.learning import datasets

# Of a larger pool, a random sample is ranked by likeness. The first rounds need only its top few batches.
LIKENESS_SAMPLE = 3000


def worth_ranking(pool: Sequence[Example], schema: Schema) -> list[Example]:
    """The sentences with a pair, since any that is ranked comes before the unranked. All of them, if none has one."""
    return [each for each in pool if example_pairs(each, schema)] or list(pool)


def order_by_likeness(context: JobContext, pool: Sequence[Example]) -> list[int]:
    """Sentence ids, best first. None if the project has no target label, or has asked for random order."""
    from ml.sampling.likeness import likeness

    project = context.project
    pool = worth_ranking(pool[: for_unit(LIKENESS_SAMPLE, project.schema)], project.schema)
    if not pool or project.strategy == "random" or not target_descriptions(project.schema):
        return []
    context.progress("Loading the encoder")
    encoder = load_encoder(project.encoder or None)
    values = likeness(
        pool, project.schema, encoder, partial(context.progress, "Comparing with the labels' definitions")
    )
    return [pool[index].id for index in rank_by_value(pool, values, limit=len(pool), seed=context.job.pk)]


def order_by_scores(context: JobContext, scores: Scores, earlier: EarlierOrder | None = None) -> list[int]:
    """Sentence ids, best first."""
    project, pool = context.project, scores.examples
    context.progress("Picking the next batch")
    order = rank(
        pool, scores, strategy=project.strategy, batch_size=project.batch_size, seed=context.job.pk, earlier=earlier
    )
    ranked = [pool[index] for index in order]
    # A tagger's scores have a row for each word, and its sentences need no pair.
    return [each.id for each in worth_ranking(ranked, scores.schema)]


def order_with_unread(context: JobContext, scores: Scores) -> list[int]:
    """With sources and no model: where they found a target, then the unread sentences by likeness, then the rest."""
    order = order_by_scores(context, scores)
    read, promising = (
        {
            each.id
            for each, flag in zip(scores.examples, max_per_example(flags, scores.offsets), strict=True)
            if flag > 0
        }
        for flags in (pairs_read(scores), target_mask(scores.classes)[scores.decided])
    )
    limit = for_unit(LIKENESS_SAMPLE, scores.schema)
    unread = [
        each for each in datasets.pool_examples(context.project, limit=limit, to_rank=True) if each.id not in read
    ]
    if not unread or context.project.strategy == "random":
        return order
    try:
        alike = order_by_likeness(context, unread)
    except EncoderUnavailable:
        alike = []
    return list(dict.fromkeys([pk for pk in order if pk in promising] + alike + order))


def earlier_order(project: Project) -> EarlierOrder | None:
    """The order that the queue has now, while the model has seen too few targets to be trusted without it."""
    if project.strategy == "random" or not project.schema.targets:
        return None
    labelled = datasets.relation_dataset(
        project, Split.TRAINING, limit=for_unit(ENOUGH_LABELLED, project.schema)
    ).examples
    if not (weight := earlier_weight(labelled, project.schema)):
        return None
    ranks = Rank.objects.filter(ranking__in=Queue.objects.filter(project=project).values("ranking"))
    ids = list(ranks.order_by("position").values_list("sentence", flat=True))
    return EarlierOrder(ids, weight) if ids else None
