"""Marking and scoring the pool, and putting it in the order in which it is most worth labelling."""

import logging
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from annotator.curation.models import Ranking
from annotator.curation.queue.ranking import delete_older_rankings, publish_ranking, stage_ranking
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import MentionChange, unopened_starts
from annotator.curation.suggestions.combined import SourceWeights, save_weights
from annotator.jobs.context import JobContext
from ml.markup import Example, Markup
from ml.nn.encoders import EncoderUnavailable
from ml.pipeline import Pipeline
from ml.relations.pairs import example_pairs
from ml.relations.scores import Scores
from ml.sampling import tagger_shortlist
from ml.sampling.shortlist import SCORED, SCREENED, SIZE, most_screened, shortlist, with_earlier_top
from ml.sampling.strategies import ENOUGH_LABELLED, EarlierOrder
from ml.unit_sizes import for_unit
from models_app.learning import datasets
from models_app.learning.ordering import (
    LIKENESS_SAMPLE,
    earlier_order,
    order_by_likeness,
    order_by_scores,
    order_with_unread,
)
from models_app.learning.pool_suggestions import StagedSuggestions, WeighedSources, score_pool, weigh_sources
from models_app.learning.premarking import mention_changes, premark
from models_app.learning.storage import cached_pipeline

logger = logging.getLogger(__name__)


class StagedRanking(NamedTuple):
    """Curators see none of this until it is published."""

    ranking: Ranking
    changes: list[MentionChange]
    suggestions: StagedSuggestions | None = None

    def publish(self) -> None:
        publish_ranking(self.ranking, self.changes)
        if self.suggestions:
            self.suggestions.publish(self.ranking.model_version)

    def finish(self) -> None:
        """What is left once it is published, and need not hold the queue lock."""
        delete_older_rankings(self.ranking)
        if self.suggestions:
            self.suggestions.update_the_rest()


def rank_pool(
    context: JobContext, pipeline: Pipeline, number: int, sources: WeighedSources | None = None
) -> StagedRanking:
    """Ranks the pool with version `number`, and pre-marks the mentions of the sentences that will be served first.

    `sources` saves weighing them again, if the caller has done so for this version.
    """
    project = context.project
    sources = sources or weigh_sources(context, pipeline)
    suggested = datasets.suggested_pool(project, limit=for_unit(SIZE, project.schema), to_rank=True)
    earlier = earlier_order(project) if len(suggested) < for_unit(ENOUGH_LABELLED, project.schema) else None
    unscored: list[int] = []
    if sources and pipeline.relations:
        pool, unscored, changes = _shortlist(context, pipeline, earlier)
    elif sources and suggested:
        pool, changes = datasets.suggested_pool(project, limit=for_unit(SCREENED, project.schema), to_rank=True), []
    else:
        scores, changes = _score_mentions(context, pipeline, earlier)
        return StagedRanking(stage_ranking(project, number, order_by_scores(context, scores, earlier)), changes)
    staged = score_pool(context, sources, pool)
    order = order_by_scores(context, staged.scores, earlier) + unscored
    return StagedRanking(stage_ranking(project, number, order), changes, staged)


def _shortlist(
    context: JobContext, pipeline: Pipeline, earlier: EarlierOrder | None
) -> tuple[list[Example], list[int], list[MentionChange]]:
    """The sentences that are worth scoring, with the mentions that this version pre-marks, and the ids that follow."""
    assert pipeline.relations
    project, seed = context.project, context.job.pk
    # Even a random order is scored, because curators still get suggestions.
    size, most_scored = for_unit(SIZE, project.schema), for_unit(SCORED, project.schema)
    limit = size if project.strategy == "random" else most_screened(project.schema)
    screened = datasets.pool_examples(project, limit=limit, seed=seed, to_rank=True)
    progress = partial(context.progress, "Screening the pool")
    words = pipeline.relations.words
    listed = (
        screened
        if project.strategy == "random"
        else shortlist(screened, project.schema, words, size=size, seed=seed, progress=progress)
    )
    # The word model may screen out a relation that another source has found.
    found = datasets.suggested_pool(project, limit=most_scored // 2, related=True, to_rank=True)
    pool = {each.id: each for each in with_earlier_top(listed[:most_scored], screened, earlier, project.schema) + found}
    unscored = {each.id: each for each in listed if each.id not in pool}
    changes = premark(context, pipeline, [*pool, *unscored, *datasets.next_held_out(project, pool_sentences=size)])
    new = {change.sentence_id: project.schema.resolve(Markup(change.after.mentions)) for change in changes}
    scored, following = (
        [replace(each, markup=new.get(pk, each.markup)) for pk, each in part.items()] for part in (pool, unscored)
    )
    return scored, [each.id for each in following if example_pairs(each, project.schema)], changes


def _score_mentions(
    context: JobContext, pipeline: Pipeline, earlier: EarlierOrder | None
) -> tuple[Scores, list[MentionChange]]:
    assert pipeline.tagger
    project, seed = context.project, context.job.pk
    size = for_unit(tagger_shortlist.SIZE, project.schema)
    limit = size if project.strategy == "random" else for_unit(tagger_shortlist.SCREENED, project.schema)
    starts = unopened_starts(
        ids := [each.id for each in datasets.pool_examples(project, limit=limit, seed=seed, to_rank=True)]
    )
    progress = partial(context.progress, "Screening the pool")
    screened = datasets.with_vocabulary_mentions(project, ids)
    pool = tagger_shortlist.shortlist(screened, pipeline.tagger, size=size, seed=seed, progress=progress)
    pool = with_earlier_top(pool, screened, earlier, project.schema)
    scores = pipeline.tagger.score(pool, partial(context.progress, "Scoring the pool"))
    changes = mention_changes(project, pipeline, starts, scores.marked(pipeline.matcher))
    return (
        scores,
        changes + premark(context, pipeline, datasets.next_held_out(project, pool_sentences=size)),
    )


def run_ranking(context: JobContext) -> int:
    """The job that ranks the pool again between rounds. It returns the number of the version that it used, or 0."""
    project = context.project
    if version := project.versions.defer("data").filter(active=True).first():
        _publish(context, rank_pool(context, cached_pipeline(project, version), version.number))
        return version.number
    try:
        rank_without_model(context)
    except EncoderUnavailable as error:
        # Nobody asked for this job, and labelling goes on without it. The first round reports the same fault.
        logger.warning("%s: the pool was not ranked. %s", project.slug, error)
    return 0


def rank_without_model(context: JobContext) -> int:
    """Returns how many sentences it ranked."""
    project = context.project
    if (sources := weigh_sources(context, None)) and (
        pool := datasets.suggested_pool(project, limit=for_unit(SCREENED, project.schema), to_rank=True)
    ):
        staged = score_pool(context, sources, pool)
        order = order_with_unread(context, staged.scores)
        _publish(context, StagedRanking(stage_ranking(project, 0, order), [], staged))
        return len(order)
    if sources:
        # They have read only labelled or held-out sentences, which the Model page scores them on.
        with context.writing():
            save_weights(project, SourceWeights(sources.scorer.combination, sources.test))
    order = order_by_likeness(
        context, datasets.pool_examples(project, limit=for_unit(LIKENESS_SAMPLE, project.schema), to_rank=True)
    )
    if order:
        _publish(context, StagedRanking(stage_ranking(project, 0, order), []))
    else:
        with context.writing():
            lock_queue(project)
            project.rankings.filter(model_version=0).delete()
    return len(order)


def _publish(context: JobContext, staged: StagedRanking) -> None:
    with context.writing():
        staged.publish()
    staged.finish()
