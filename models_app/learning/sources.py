"""Scoring a project's sentences with all of its sources, and fitting their weights on its gold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, Split
from annotator.corpus.splits import text_digest
from annotator.curation.suggestions.combined import load_weights, with_readable_mentions
from annotator.curation.suggestions.store import MODEL, read_suggestions, source_names
from annotator.projects.models import Project
from ml.markup import Example, Markup
from ml.nn.progress import Progress
from ml.relations.combination import Combination, CombinedScorer
from ml.relations.scorer import Scorer, SuggestionScorer, suggestions_in
from ml.relations.scores import Scores
from ml.schema import Schema
from ml.unit_sizes import for_unit
from models_app.learning import datasets

if TYPE_CHECKING:
    from ml.pipeline import Pipeline

# The most gold training sentences, validation sentences and unlabelled sentences that the weights are fitted on.
MAX_TRAINING, MAX_VALIDATION, MAX_UNLABELLED = 2000, 300, 600
MIN_TRAINING = 300


@dataclass(frozen=True)
class StoredSource:
    """Scores a sentence by what a source has stored for it. An example with no id is looked up by its text."""

    project: Project
    name: str
    # The project's, when the scorer was made. A lead may edit it while a job runs.
    schema: Schema

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> Scores:
        same_text = _ids_by_text(self.project, {each.text for each in examples if not each.id})
        candidates = [[each.id] if each.id else same_text[each.text] for each in examples]
        stored = read_suggestions(self.project, self.name, {pk for ids in candidates for pk in ids})
        ids = (next((pk for pk in ids if pk in stored), 0) for ids in candidates)
        found = [replace(each, id=pk) for each, pk in zip(examples, ids, strict=True)]
        return SuggestionScorer(self.schema, stored).score(found, progress)


def _ids_by_text(project: Project, texts: set[str]) -> defaultdict[str, list[int]]:
    found = defaultdict(list)
    for chunk in chunks(texts):
        same = Sentence.objects.of(project).filter(digest__in=[text_digest(text) for text in chunk])
        for pk, text in same.order_by("pk").values_list("pk", "text"):
            found[text].append(pk)
    return found


def outside_sources(project: Project) -> dict[str, Scorer]:
    """The language model and the imported files, by name."""
    names = source_names(project) if project.schema.labels else []
    return {name: StoredSource(project, name, project.schema) for name in names if name != MODEL}


def _scorers(project: Project, pipeline: "Pipeline | None") -> dict[str, Scorer]:
    model: dict[str, Scorer] = {MODEL: pipeline.relations} if pipeline and pipeline.relations else {}
    return model | outside_sources(project)


def project_scorer(project: Project, pipeline: "Pipeline | None") -> CombinedScorer | None:
    """With the weights that were fitted last. None if there is neither a relation model nor another source."""
    scorers = _scorers(project, pipeline)
    return CombinedScorer(project.schema, scorers, load_weights(project).combination) if scorers else None


def fit_scorer(project: Project, pipeline: "Pipeline | None") -> CombinedScorer | None:
    """The same, with weights fitted on the gold as it is now. Test sentences are never used."""
    schema, scorers, combination = project.schema, _scorers(project, pipeline), Combination()
    if scorers.keys() - {MODEL}:
        training = datasets.relation_dataset(
            project, Split.TRAINING, limit=for_unit(MAX_TRAINING, schema), suggested=True
        ).examples
        validation = datasets.relation_dataset(
            project, Split.VALIDATION, limit=for_unit(MAX_VALIDATION, schema), suggested=True
        ).examples
        if len(training) < for_unit(MIN_TRAINING, schema):
            # Gold that no source has read still shows how common each label is, and how well the words predict it.
            others = datasets.relation_dataset(project, Split.TRAINING, limit=for_unit(MIN_TRAINING, schema)).examples
            training = list({each.id: each for each in training + others}.values())
        unlabelled = datasets.suggested_pool(project, limit=for_unit(MAX_UNLABELLED, schema))
        set_aside = pipeline.set_aside if pipeline else None
        # It loads scikit-learn, which the web process has no room for.
        from ml.relations.combination_fitting import fit_combination

        combination = fit_combination(schema, scorers, training + unlabelled, validation, set_aside)
    return CombinedScorer(schema, scorers, combination) if scorers else None


def weak_examples(project: Project, *, limit: int) -> list[Example]:
    """Unlabelled training sentences with the outside sources' combined labels, for the model to learn from."""
    scorer = fit_scorer(project, None)
    if scorer is None:
        return []
    pool = datasets.suggested_pool(project, limit=limit)
    ids = [each.id for each in pool]
    stored: dict[str, dict[int, Markup]] = {name: read_suggestions(project, name, ids) for name in scorer.scorers}
    pool = [with_readable_mentions(each, stored, project.schema) for each in pool]
    suggested = suggestions_in(scorer.score(pool))
    return [replace(each, markup=suggested[each.id]) for each in pool if each.id in suggested]
