"""The suggestions of a round or a ranking: scoring the pool with the weighed sources, and publishing the result."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from annotator.corpus.models import Split, State
from annotator.curation.suggestions.combined import SourceWeights, load_weights, recombine, save_weights
from annotator.curation.suggestions.store import COMBINED, MODEL, delete_suggestions, save_suggestions, suggested_ids
from annotator.jobs.context import JobContext
from annotator.projects.models import Project
from ml.markup import Example, Markup
from ml.pipeline import Pipeline
from ml.relations.combination import CombinedScorer
from ml.relations.scorer import PartialScores, suggestions_in
from ml.sampling.shortlist import SCREENED
from ml.unit_sizes import for_unit
from models_app.learning import datasets
from models_app.learning.evaluation import MAX_TEST, evaluate_relations
from models_app.learning.sources import fit_scorer


class WeighedSources(NamedTuple):
    scorer: CombinedScorer
    # From `evaluate_relations`. It may be empty if the model is the only source.
    test: dict[str, object]


def weigh_sources(context: JobContext, pipeline: Pipeline | None) -> WeighedSources | None:
    """Fits the weights, and scores each source for the Model page. None if there is nothing to score with."""
    project = context.project
    context.progress("Weighing the sources")
    scorer = fit_scorer(project, pipeline)
    if scorer is None:
        return None
    if scorer.scorers.keys() == {MODEL}:
        return WeighedSources(scorer, {})
    test = datasets.relation_dataset(project, Split.TEST, limit=for_unit(MAX_TEST, project.schema)).examples
    progress = partial(context.progress, f"Scoring the test {project.noun}s")
    return WeighedSources(scorer, evaluate_relations(project.schema, scorer, test, progress))


class StagedSuggestions(NamedTuple):
    """Curators see none of this until it is published."""

    project: Project
    scores: PartialScores
    weights: SourceWeights
    by_model: dict[int, Markup]
    combined: dict[int, Markup]
    # Sentences outside the scored pool whose combined suggestions the new weights change.
    outdated: set[int]

    def publish(self, version: int) -> None:
        """Call it in the transaction that publishes the ranking. Version 0 is no model."""
        save_weights(self.project, self.weights)
        if self.by_model:
            save_suggestions(self.project, MODEL, self.by_model, model_version=version)
        delete_suggestions(self.project, COMBINED, {each.id for each in self.scores.examples} - self.combined.keys())
        save_suggestions(self.project, COMBINED, self.combined, model_version=version if self.by_model else None)

    def update_the_rest(self) -> None:
        """Call it after that transaction, so that curators do not wait for it."""
        recombine(self.project, self.outdated)


def score_pool(context: JobContext, sources: WeighedSources, pool: Sequence[Example]) -> StagedSuggestions:
    project, scorer = context.project, sources.scorer
    each = scorer.score_each(pool, partial(context.progress, "Scoring the pool"))
    scores = scorer.combination.combine(pool, scorer.schema, each)
    by_model, combined = suggestions_in(each[MODEL]) if MODEL in each else {}, suggestions_in(scores)
    weights = SourceWeights(scorer.combination, sources.test)
    return StagedSuggestions(project, scores, weights, by_model, combined, _outdated(project, scorer, set(combined)))


def _outdated(project: Project, scorer: CombinedScorer, scored: set[int]) -> set[int]:
    read = datasets.outside_suggestions(project).filter(sentence__state=State.OPEN)
    rest = set(read.values_list("sentence", flat=True)) - scored
    before, now = load_weights(project).combination, scorer.combination
    if len(rest) > for_unit(SCREENED, project.schema) and all(
        before.counts(name) == now.counts(name) for name in scorer.scorers
    ):
        # Weights move a little in every round, which is not worth rewriting a large pool for.
        return rest - suggested_ids(project, COMBINED)
    return rest
