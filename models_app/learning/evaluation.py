"""Scoring a model version, and the other sources, on gold that they have not been fitted on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from annotator.corpus.models import Split
from annotator.corpus.vocabulary import cached_matcher
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.for_models import labelled_examples, sentences_in
from annotator.exchange.imports.options import ImportOptions
from annotator.projects.models import Project
from ml.agreement.consensus import consensus
from ml.errors import InputError
from ml.markup import Example, Markup
from ml.nn.progress import Progress, stage_progress
from ml.pipeline import Pipeline
from ml.relations.combination import MODEL, CombinedScorer
from ml.relations.metrics import evaluate
from ml.relations.model import RelationModel
from ml.relations.scorer import Scorer
from ml.relations.scores import Scores
from ml.relations.source_metrics import evaluate_sources, shares_of_weight
from ml.schema import Schema
from ml.text.tagger import metrics
from ml.text.tagger.cases import Case
from models_app.learning.datasets import MentionDataset, RelationDataset, mention_dataset, relation_dataset

# Scoring more test sentences would slow each round of a large project. The `evaluate` command scores them all.
MAX_TEST = 500

EvaluationGold = tuple[RelationDataset, MentionDataset]


def held_out_gold(project: Project, *, limit: int | None = None) -> EvaluationGold:
    return relation_dataset(project, Split.TEST, limit=limit), mention_dataset(project, Split.TEST, limit=limit)


def gold_from_files(project: Project, files: Sequence[InputFile]) -> EvaluationGold:
    examples, left_out = labelled_examples(project, *files) if project.schema.labels else _mentions_in(project, files)
    # With no id, the sources' suggestions are looked up by the text.
    examples = [replace(each, id=0) for each in examples]
    matcher, resolve = cached_matcher(project), project.schema.resolve
    cases = [
        Case(each.text, resolve(Markup(matcher.find(each.text))).mentions, each.markup.mentions, each.document)
        for each in examples
    ]
    return RelationDataset(examples, left_out), MentionDataset(cases, left_out)


def _mentions_in(project: Project, files: Sequence[InputFile]) -> tuple[list[Example], int]:
    markups: defaultdict[tuple[str, str], list[Markup]] = defaultdict(list)
    # As in an import, naming an annotator makes the file's mentions somebody's work.
    for record in sentences_in(project, files, options=ImportOptions(keep_all=True, annotator="file")):
        markups[record.text, record.document] += [project.schema.resolve(work.markup) for work in record.annotations]
    examples = [
        Example(text, consensus(each, project.schema).markup, 0, name) for (text, name), each in markups.items() if each
    ]
    if not any(example.markup.mentions for example in examples):
        raise InputError(f"{files[0].name}: it holds no mention")
    return examples, len(markups) - len(examples)


def predict_mentions(
    pipeline: Pipeline, cases: list[Case], progress: Progress | None = None
) -> metrics.MentionsPerCase:
    return [example.markup.mentions for example in pipeline.tag([case.given for case in cases], progress)]


def _unquantised(scorer: Scorer, examples: list[Example], progress: Progress | None) -> Scores:
    if isinstance(scorer, RelationModel):
        return scorer.score(examples, progress, quantised=False)
    return scorer.score(examples)


def evaluate_relations(
    schema: Schema, scorer: CombinedScorer, examples: list[Example], progress: Progress | None = None
) -> dict[str, Any]:
    """The combination's figures, and each source's. A pair that no source has read counts as no-relation."""
    sources = {name: _unquantised(each, examples, progress) for name, each in scorer.scorers.items()}
    combined = scorer.combination.combine(examples, scorer.schema, sources)
    figures = evaluate(examples, combined, schema) | evaluate_sources(examples, sources, combined, schema)
    for name, share in shares_of_weight(scorer.combination, scorer.schema, sources).items():
        figures["source_details"][name]["weight"] = share
    if figures["positives"] == figures["pairs"]:
        # With no unrelated pair to get wrong, calling every pair related would score 100%.
        for part in (figures["intervals"], *(each["target"] for each in (figures, *figures["sources"].values()))):
            part |= dict.fromkeys(("precision", "f1", "average_precision"))
    return figures


def evaluate_pipeline(
    project: Project,
    pipeline: Pipeline | None,
    scorer: CombinedScorer | None,
    gold: EvaluationGold,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """The figures that a version stores as `test`. Relations are scored on the gold mentions, by `scorer`.

    With no scorer, as in a project with mentions only, "target", "exact" and "labels" hold the tagger's scores.
    """
    (examples, left_out), (cases, _) = gold
    mention_share = 0.1 if scorer else 1
    pipeline = pipeline or Pipeline(project.schema, (), None)
    mentions = metrics.evaluate(cases, predict_mentions(pipeline, cases, stage_progress(progress, 0, mention_share)))
    common = {"left_out": left_out, "mentions": mentions if pipeline.tagger else None}
    if scorer:
        return evaluate_relations(project.schema, scorer, examples, stage_progress(progress, mention_share, 1)) | common
    tagger = {name: mentions["tagger"][name] for name in metrics.MEASURES} | {"average_precision": None}
    overall = {"target": tagger, "exact": tagger}
    return {
        **common,
        **overall,
        "sources": {MODEL: overall},
        "intervals": mentions["intervals"],
        "labels": mentions["tagger"]["types"],
        "sentences": len(cases),
        "pairs": 0,
        "positives": mentions["tagger"]["support"],
    }
