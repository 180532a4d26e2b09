"""Putting sentences in the queue's order: by likeness while there are no scores, and then by the project's strategy."""

from collections.abc import Sequence
from functools import partial

from annotator.corpus.models import Split
from annotator.curation.models import Queue, Rank
from annotator.jobs.context import JobContext
from annotator.projects.models import Project
from ml.markup import Example
from ml.nn.encoders import load_encoder
from ml.relations.scores import Scores
from ml.sampling.descriptions import target_descriptions
from ml.sampling.strategies import ENOUGH_LABELLED, EarlierOrder, earlier_weight, rank, rank_by_value
from models_app.learning import datasets

# Of a larger pool, a random sample is ranked by likeness. The first rounds need only its top few batches.
LIKENESS_SAMPLE = 3000


def order_by_likeness(context: JobContext, pool: Sequence[Example]) -> list[int]:
    """Sentence ids, best first. None if the project has no target label, or has asked for random order."""
    from ml.sampling.likeness import likeness

    project, pool = context.project, pool[:LIKENESS_SAMPLE]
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
    return [pool[index].id for index in order]


def earlier_order(project: Project) -> EarlierOrder | None:
    """The order that the queue has now, while the model has seen too few targets to be trusted without it."""
    if project.strategy == "random" or not project.schema.targets:
        return None
    labelled = datasets.relation_dataset(project, Split.TRAINING, limit=ENOUGH_LABELLED).examples
    if not (weight := earlier_weight(labelled, project.schema)):
        return None
    ranks = Rank.objects.filter(ranking__in=Queue.objects.filter(project=project).values("ranking"))
    ids = list(ranks.order_by("position").values_list("sentence", flat=True))
    return EarlierOrder(ids, weight) if ids else None
