"""Marking and scoring the pool, and putting it in the order in which it is most worth labelling."""

from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from annotator.curation.models import Ranking
from annotator.curation.queue.ranking import delete_older_rankings, publish_ranking, stage_ranking
from annotator.curation.starting_mentions import MentionChange, unopened_starts
from annotator.curation.suggestions.store import COMBINED, MODEL, save_suggestions
from annotator.jobs.context import JobContext
from ml.markup import Example, Markup
from ml.pipeline import Pipeline
from ml.relations.scores import Scores
from ml.sampling import tagger_shortlist
from ml.sampling.shortlist import SCREENED, SIZE, shortlist
from ml.sampling.strategies import rank
from models_app.learning import datasets
from models_app.learning.premarking import mention_changes, premark
from models_app.learning.storage import active_version, cached_pipeline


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
    pool, scores, changes = (_score_relations if pipeline.relations else _score_mentions)(context, pipeline)
    context.progress("Picking the next batch")
    order = rank(pool, scores, strategy=project.strategy, batch_size=project.batch_size, seed=context.job.pk)
    suggestions = {pool[i].id: Markup(pool[i].markup.mentions, scores.relations(i)) for i in order}
    return StagedRanking(stage_ranking(project, number, (pool[i].id for i in order)), changes, suggestions)


def _score_relations(context: JobContext, pipeline: Pipeline) -> tuple[list[Example], Scores, list[MentionChange]]:
    assert pipeline.relations
    project, seed = context.project, context.job.pk
    # Even a random order is scored, because curators still get suggestions.
    screened = datasets.pool_examples(project, limit=SIZE if project.strategy == "random" else SCREENED, seed=seed)
    pool = shortlist(
        screened, pipeline.relations.words, seed=seed, progress=partial(context.progress, "Screening the pool")
    )
    changes = premark(
        context, pipeline, [each.id for each in pool] + datasets.next_held_out(project, pool_sentences=SIZE)
    )
    new = {change.sentence_id: project.schema.resolve(Markup(change.after.mentions)) for change in changes}
    pool = [replace(each, markup=new.get(each.id, each.markup)) for each in pool]
    return pool, pipeline.relations.score(pool, partial(context.progress, "Scoring the pool")), changes


def _score_mentions(context: JobContext, pipeline: Pipeline) -> tuple[list[Example], Scores, list[MentionChange]]:
    assert pipeline.tagger
    project, seed = context.project, context.job.pk
    limit = tagger_shortlist.SIZE if project.strategy == "random" else tagger_shortlist.SCREENED
    starts = unopened_starts(ids := [each.id for each in datasets.pool_examples(project, limit=limit, seed=seed)])
    progress = partial(context.progress, "Screening the pool")
    pool = tagger_shortlist.shortlist(
        datasets.with_vocabulary_mentions(project, ids), pipeline.tagger, seed=seed, progress=progress
    )
    scores = pipeline.tagger.score(pool, partial(context.progress, "Scoring the pool"))
    changes = mention_changes(pipeline, starts, scores.marked(pipeline.matcher))
    return (
        pool,
        scores,
        changes + premark(context, pipeline, datasets.next_held_out(project, pool_sentences=tagger_shortlist.SIZE)),
    )


def run_ranking(context: JobContext) -> int:
    """The job that ranks the pool again after a lead has put another version in use."""
    version = active_version(context.project)
    pipeline = cached_pipeline(context.project, version)
    staged = rank_pool(context, pipeline, version.number)
    with context.writing():
        staged.publish()
    delete_older_rankings(staged.ranking)
    return version.number
