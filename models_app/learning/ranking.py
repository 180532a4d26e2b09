"""Marking and scoring the pool, and putting it in the order in which it is most worth labelling."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from annotator.curation.models import Ranking
from annotator.curation.queue.ranking import delete_older_rankings, publish_ranking, stage_ranking
from annotator.curation.starting_mentions import MentionChange, StartingMentions, unopened_starts
from annotator.jobs.context import JobContext
from ml.markup import Example, Markup
from ml.pipeline import Pipeline
from ml.relations.scores import Scores
from ml.sampling import tagger_shortlist
from ml.sampling.shortlist import SCREENED, SIZE, shortlist
from ml.sampling.strategies import rank
from models_app.learning import datasets
from models_app.learning.storage import active_version, cached_pipeline


class StagedRanking(NamedTuple):
    """Nobody sees either until `publish_ranking` takes both."""

    ranking: Ranking
    changes: list[MentionChange]


def rank_pool(run: JobContext, pipeline: Pipeline, number: int) -> StagedRanking:
    """The ranking of version `number`, and its mentions for the sentences that will be served first."""
    project = run.project
    pool, scores, changes = (_by_relations if pipeline.relations else _by_mentions)(run, pipeline)
    run.progress("Picking the next batch")
    order = rank(pool, scores, strategy=project.strategy, batch_size=project.batch_size, seed=run.job.pk)
    return StagedRanking(stage_ranking(project, number, ((pool[i].id, scores.relations(i)) for i in order)), changes)


def _by_relations(run: JobContext, pipeline: Pipeline) -> tuple[list[Example], Scores, list[MentionChange]]:
    assert pipeline.relations
    project, seed = run.project, run.job.pk
    # A random order is scored all the same, for the suggestions.
    screened = datasets.pool_examples(project, limit=SIZE if project.strategy == "random" else SCREENED, turn=seed)
    pool = shortlist(
        screened, pipeline.relations.words, seed=seed, progress=partial(run.progress, "Screening the pool")
    )
    changes = _marks(run, pipeline, [each.id for each in pool] + datasets.next_held_out(project, beside=SIZE))
    new = {change.sentence_id: project.schema.resolve(Markup(change.after.mentions)) for change in changes}
    pool = [replace(each, markup=new.get(each.id, each.markup)) for each in pool]
    return pool, pipeline.relations.score(pool, partial(run.progress, "Scoring the pool")), changes


def _by_mentions(run: JobContext, pipeline: Pipeline) -> tuple[list[Example], Scores, list[MentionChange]]:
    assert pipeline.tagger
    project, seed = run.project, run.job.pk
    most = tagger_shortlist.SIZE if project.strategy == "random" else tagger_shortlist.SCREENED
    starts = unopened_starts(ids := [each.id for each in datasets.pool_examples(project, limit=most, turn=seed)])
    progress = partial(run.progress, "Screening the pool")
    pool = tagger_shortlist.shortlist(
        datasets.with_vocabulary_mentions(project, ids), pipeline.tagger, seed=seed, progress=progress
    )
    scores = pipeline.tagger.score(pool, partial(run.progress, "Scoring the pool"))
    changes = _changes(pipeline, starts, scores.marked(pipeline.matcher))
    return pool, scores, changes + _marks(run, pipeline, datasets.next_held_out(project, beside=tagger_shortlist.SIZE))


def _marks(run: JobContext, pipeline: Pipeline, ids: Sequence[int]) -> list[MentionChange]:
    starts = unopened_starts(ids)
    marked = pipeline.mark(
        datasets.with_vocabulary_mentions(run.project, starts), partial(run.progress, "Marking mentions")
    )
    return _changes(pipeline, starts, marked)


def _changes(pipeline: Pipeline, starts: dict[int, StartingMentions], marked: Sequence[Example]) -> list[MentionChange]:
    """A version that does not pre-mark takes back what an earlier one did."""
    changes = (
        MentionChange(
            each.id, start, StartingMentions.of(each.markup.mentions if pipeline.premarks else start.given, start.given)
        )
        for each in marked
        if (start := starts.get(each.id))
    )
    return [change for change in changes if change.after != change.before]


def run_ranking(run: JobContext) -> int:
    """After a roll-back, the queue follows the version that is in use again."""
    version = active_version(run.project)
    pipeline = cached_pipeline(run.project, version)
    staged = rank_pool(run, pipeline, version.number)
    with run.writing():
        publish_ranking(*staged)
    delete_older_rankings(staged.ranking)
    return version.number
