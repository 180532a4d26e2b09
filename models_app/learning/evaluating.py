"""Scoring a model version on gold that it has not trained on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from annotator.corpus.concepts import cached_matcher
from annotator.corpus.models import Split
from annotator.exchange.examples import labelled_examples, sentences_in
from annotator.exchange.options import Options
from annotator.exchange.records import Source
from annotator.projects.models import Project
from ml.agreement.consensus import common_ground
from ml.errors import InputError
from ml.markup import Example, Markup
from ml.pipeline import Pipeline
from ml.relations.metrics import evaluate
from ml.relations.progress import Progress, part_of
from ml.text.tagger import metrics
from ml.text.tagger.cases import Case
from models_app.learning.datasets import Labelled, Marked, labelled, marked

Gold = tuple[Labelled, Marked]


def held_out_gold(project: Project, *, limit: int | None = None) -> Gold:
    return labelled(project, Split.TEST, limit=limit), marked(project, Split.TEST, limit=limit)


def gold_in(project: Project, files: Sequence[Source]) -> Gold:
    examples, left_out = labelled_examples(project, *files) if project.schema.labels else _mentions_in(project, files)
    matcher, resolve = cached_matcher(project), project.schema.resolve
    cases = [
        Case(each.text, resolve(Markup(matcher.find(each.text))).mentions, each.markup.mentions, each.document)
        for each in examples
    ]
    return Labelled(examples, left_out), Marked(cases, left_out)


def _mentions_in(project: Project, files: Sequence[Source]) -> tuple[list[Example], int]:
    markups: defaultdict[tuple[str, str], list[Markup]] = defaultdict(list)
    # As in an import, naming an annotator makes the file's mentions somebody's work.
    for record in sentences_in(project, files, options=Options(keep_all=True, annotator="file")):
        markups[record.text, record.document] += [project.schema.resolve(work.markup) for work in record.works]
    examples = [Example(text, common_ground(each, ()), 0, name) for (text, name), each in markups.items() if each]
    if not any(example.markup.mentions for example in examples):
        raise InputError(f"{files[0].name}: it holds no mention")
    return examples, len(markups) - len(examples)


def tags_on(pipeline: Pipeline, cases: list[Case], progress: Progress | None = None) -> metrics.Marks:
    return [example.markup.mentions for example in pipeline.tag([case.given for case in cases], progress)]


def score(project: Project, pipeline: Pipeline, gold: Gold, progress: Progress | None = None) -> dict[str, Any]:
    """Relations are scored on the curators' mentions. With mentions only, "target" and "labels" are the tagger's."""
    (examples, left_out), (cases, _) = gold
    share = 0.1 if pipeline.relations else 1
    mentions = metrics.evaluate(cases, tags_on(pipeline, cases, part_of(progress, 0, share)))
    both = {"left_out": left_out, "mentions": mentions if pipeline.tagger else None}
    if pipeline.relations:
        figures = evaluate(
            examples, pipeline.relations.score(examples, part_of(progress, share, 1), quantised=False), project.schema
        )
        if figures["positives"] == figures["pairs"]:
            # With no unrelated pair to get wrong, calling every pair related would score 100%.
            for part in ("target", "intervals"):
                figures[part] |= dict.fromkeys(("precision", "f1", "average_precision"))
        return figures | both
    return both | {
        "target": {name: mentions["tagger"][name] for name in metrics.MEASURES} | {"average_precision": None},
        "intervals": mentions["intervals"],
        "labels": mentions["tagger"]["types"],
        "sentences": len(cases),
        "pairs": 0,
        "positives": mentions["tagger"]["support"],
    }
