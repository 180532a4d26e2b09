"""Scoring the pool, and putting it in the order in which it is most worth labelling."""

from functools import partial

from annotator.curation.models import Ranking
from annotator.curation.suggestions import publish_ranking, stage_ranking, sweep_rankings
from annotator.jobs.run import Run
from ml.relations.model import RelationModel
from ml.sampling.shortlist import SCREENED, SIZE, shortlist
from ml.sampling.strategies import rank
from models_app.learning import datasets
from models_app.learning.evaluating import active_model


def rank_pool(run: Run, model: RelationModel, number: int) -> Ranking:
    """The ranking of version `number`, not yet published."""
    project, seed = run.project, run.job.pk
    if project.strategy == "random":
        # Scored all the same, for the suggestions.
        pool = datasets.pool(project, limit=SIZE, turn=seed)
    else:
        screened = datasets.pool(project, limit=SCREENED, turn=seed)
        pool = shortlist(screened, model.words, seed=seed, progress=partial(run.progress, "Screening the pool"))
    scores = model.score(pool, partial(run.progress, "Scoring the pool"))
    run.progress("Picking the next batch")
    order = rank(pool, scores, strategy=project.strategy, batch_size=project.batch_size, seed=seed)
    return stage_ranking(project, number, ((pool[index].id, scores.relations(index)) for index in order))


def run_ranking(run: Run) -> int:
    """After a roll-back, the queue follows the version that is in use again."""
    version, model = active_model(run.project)
    ranking = rank_pool(run, model, version.number)
    with run.writing():
        publish_ranking(ranking)
    sweep_rankings(ranking)
    return version.number
