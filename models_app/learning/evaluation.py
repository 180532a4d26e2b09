"""Scoring a model version on gold that it has not trained on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from annotator.corpus.concepts import cached_matcher
from annotator.corpus.models import Split
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.for_models import labelled_examples, sentences_in
from annotator.exchange.imports.options import ImportOptions
from annotator.projects.models import Project
from ml.agreement.consensus import agreed_markup
from ml.errors import InputError
from ml.markup import Example, Markup
from ml.nn.progress import Progress, stage_progress
from ml.pipeline import Pipeline
from ml.relations.metrics import evaluate
from ml.text.tagger import metrics
from ml.text.tagger.cases import Case
from models_app.learning.datasets import MentionDataset, RelationDataset, mention_dataset, relation_dataset

EvaluationGold = tuple[RelationDataset, MentionDataset]


def held_out_gold(project: Project, *, limit: int | None = None) -> EvaluationGold:
    return relation_dataset(project, Split.TEST, limit=limit), mention_dataset(project, Split.TEST, limit=limit)


def gold_from_files(project: Project, files: Sequence[InputFile]) -> EvaluationGold:
    examples, left_out = labelled_examples(project, *files) if project.schema.labels else _mentions_in(project, files)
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
    examples = [Example(text, agreed_markup(each, ()), 0, name) for (text, name), each in markups.items() if each]
    if not any(example.markup.mentions for example in examples):
        raise InputError(f"{files[0].name}: it holds no mention")
    return examples, len(markups) - len(examples)


def predict_mentions(
    pipeline: Pipeline, cases: list[Case], progress: Progress | None = None
) -> metrics.MentionsPerCase:
    return [example.markup.mentions for example in pipeline.tag([case.given for case in cases], progress)]


def evaluate_pipeline(
    project: Project, pipeline: Pipeline, gold: EvaluationGold, progress: Progress | None = None
) -> dict[str, Any]:
    """The figures that a version stores as `test`. Relations are scored on the gold mentions.

    In a project with mentions only, "target" and "labels" hold the tagger's scores.
    """
    (examples, left_out), (cases, _) = gold
    mention_share = 0.1 if pipeline.relations else 1
    mentions = metrics.evaluate(cases, predict_mentions(pipeline, cases, stage_progress(progress, 0, mention_share)))
    common = {"left_out": left_out, "mentions": mentions if pipeline.tagger else None}
    if pipeline.relations:
        figures = evaluate(
            examples,
            pipeline.relations.score(examples, stage_progress(progress, mention_share, 1), quantised=False),
            project.schema,
        )
        if figures["positives"] == figures["pairs"]:
            # With no unrelated pair to get wrong, calling every pair related would score 100%.
            for part in ("target", "intervals"):
                figures[part] |= dict.fromkeys(("precision", "f1", "average_precision"))
        return figures | common
    return common | {
        "target": {name: mentions["tagger"][name] for name in metrics.MEASURES} | {"average_precision": None},
        "intervals": mentions["intervals"],
        "labels": mentions["tagger"]["types"],
        "sentences": len(cases),
        "pairs": 0,
        "positives": mentions["tagger"]["support"],
    }
