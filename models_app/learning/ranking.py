"""Marking and scoring the pool, and putting it in the order in which it is most worth labelling."""

import logging
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from annotator.curation.models import Ranking
from annotator.curation.queue.ranking import delete_older_rankings, publish_ranking, stage_ranking
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import MentionChange, unopened_starts
from annotator.curation.suggestions.store import COMBINED, MODEL, save_suggestions
from annotator.jobs.context import JobContext
from ml.markup import Markup
from ml.nn.encoders import EncoderUnavailable
from ml.pipeline import Pipeline
from ml.relations.scores import Scores
from ml.sampling import tagger_shortlist
from ml.sampling.shortlist import SCREENED, SIZE, shortlist, with_earlier_top
from ml.sampling.strategies import EarlierOrder
from models_app.learning import datasets
from models_app.learning.ordering import LIKENESS_SAMPLE, earlier_order, order_by_likeness, order_by_scores
from models_app.learning.premarking import mention_changes, premark
from models_app.learning.storage import cached_pipeline

logger = logging.getLogger(__name__)


class StagedRanking(NamedTuple):
    """Curators see none of this until it is published."""

    ranking: Ranking
    changes: list[MentionChange]
    suggestions: dict[int, Markup]

    def publish(self) -> None:
        publish_ranking(self.ranking, self.changes)
        for name in (MODEL, COMBINED):
            save_suggestions(self.ranking.project, name, self.suggestions, model_version=self.ranking.model_version)


def rank_pool(context: JobContext, pipeline: Pipeline, number: int) -> StagedRanking:
    """Ranks the pool with version `number`, and pre-marks the mentions of the sentences that will be served first."""
    project = context.project
    earlier = earlier_order(project)
    scores, changes = (_score_relations if pipeline.relations else _score_mentions)(context, pipeline, earlier)
    suggestions = {each.id: Markup(each.markup.mentions, scores.relations(i)) for i, each in enumerate(scores.examples)}
    return StagedRanking(
        stage_ranking(project, number, order_by_scores(context, scores, earlier)), changes, suggestions
    )


def _score_relations(
    context: JobContext, pipeline: Pipeline, earlier: EarlierOrder | None
) -> tuple[Scores, list[MentionChange]]:
    assert pipeline.relations
    project, seed = context.project, context.job.pk
    # Even a random order is scored, because curators still get suggestions.
    screened = datasets.pool_examples(project, limit=SIZE if project.strategy == "random" else SCREENED, seed=seed)
    pool = shortlist(
        screened, pipeline.relations.words, seed=seed, progress=partial(context.progress, "Screening the pool")
    )
    pool = with_earlier_top(pool, screened, earlier)
    changes = premark(
        context, pipeline, [each.id for each in pool] + datasets.next_held_out(project, pool_sentences=SIZE)
    )
    new = {change.sentence_id: project.schema.resolve(Markup(change.after.mentions)) for change in changes}
    pool = [replace(each, markup=new.get(each.id, each.markup)) for each in pool]
    return pipeline.relations.score(pool, partial(context.progress, "Scoring the pool")), changes


def _score_mentions(
    context: JobContext, pipeline: Pipeline, earlier: EarlierOrder | None
) -> tuple[Scores, list[MentionChange]]:
    assert pipeline.tagger
    project, seed = context.project, context.job.pk
    limit = tagger_shortlist.SIZE if project.strategy == "random" else tagger_shortlist.SCREENED
    starts = unopened_starts(ids := [each.id for each in datasets.pool_examples(project, limit=limit, seed=seed)])
    progress = partial(context.progress, "Screening the pool")
    screened = datasets.with_vocabulary_mentions(project, ids)
    pool = tagger_shortlist.shortlist(screened, pipeline.tagger, seed=seed, progress=progress)
    pool = with_earlier_top(pool, screened, earlier)
    scores = pipeline.tagger.score(pool, partial(context.progress, "Scoring the pool"))
    changes = mention_changes(pipeline, starts, scores.marked(pipeline.matcher))
    return (
        scores,
        changes + premark(context, pipeline, datasets.next_held_out(project, pool_sentences=tagger_shortlist.SIZE)),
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
    order = order_by_likeness(context, datasets.pool_examples(project, limit=LIKENESS_SAMPLE))
    if order:
        _publish(context, StagedRanking(stage_ranking(project, 0, order), [], {}))
    else:
        with context.writing():
            lock_queue(project)
            project.rankings.filter(model_version=0).delete()
    return len(order)


def _publish(context: JobContext, staged: StagedRanking) -> None:
    with context.writing():
        staged.publish()
    delete_older_rankings(staged.ranking)
