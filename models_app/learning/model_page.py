"""The charts, tables and advice of the Model page."""

from collections.abc import Sequence
from typing import Any

from django.utils.safestring import SafeString

from annotator.core.charts.heat_maps import confusion_matrix
from annotator.core.charts.line_charts import ChartPoint, line_chart
from annotator.core.template_filters import counted
from ml.relations import stopping_criterion
from ml.schema import Schema
from ml.text.tagger.metrics import MIN_MENTIONS
from models_app.learning.models import ModelVersion
from models_app.learning.sample_size import if_supported, mention_shortfall, shortfall
from models_app.learning.schema_changes import renamed_scores

MEASURES = {"f1": "F1", "average_precision": "Average precision"}


def _curve_versions(versions: Sequence[ModelVersion]) -> list[ModelVersion]:
    """The points of the learning curve: for each training size, the last version that served and has a score."""
    served = sorted((version for version in versions if not version.held_back), key=lambda version: version.number)
    # A project with mentions only may have been given labels since, and its earlier scores are of another kind.
    latest = {version.sentences: version for version in served if version.has_relations == served[-1].has_relations}
    return [latest[sentences] for sentences in sorted(latest) if not shortfall(latest[sentences].test)]


def learning_curve(versions: Sequence[ModelVersion], noun: str = "sentence") -> SafeString | None:
    lines = {
        title: [
            ChartPoint(
                each.sentences, value, each.test["intervals"][name], f"Version {each.number}: {title} {value:.1%}"
            )
            for each in _curve_versions(versions)
            if (value := each.test["target"][name]) is not None
        ]
        for name, title in MEASURES.items()
    }
    ticks = {point.x: f"{point.x:,}" for line in lines.values() for point in line}
    scored = "Target labels" if any(each.has_relations for each in versions) else "Mentions"
    titles = {"x_title": f"Training {noun}s", "y_title": f"{scored}, with 95% intervals"}
    return (
        line_chart("Learning curve", {title: line for title, line in lines.items() if line}, ticks, **titles)
        if ticks
        else None
    )


def labelling_advice(
    versions: Sequence[ModelVersion], noun: str = "sentence"
) -> stopping_criterion.StoppingAdvice | None:
    return stopping_criterion.stopping_advice(
        [
            stopping_criterion.CurvePoint(
                training_sentences=each.sentences,
                average_precision=each.test["target"]["average_precision"],
                found=each.test["found"],
                agreement=each.agreement,
            )
            for each in _curve_versions(versions)
            if each.has_relations
        ],
        noun,
    )


def version_row(version: ModelVersion) -> dict[str, Any]:
    """The version's row in the table of versions."""
    mentions = version.test.get("mentions")
    return {
        "version": version,
        "scores": None if shortfall(version.test) else version.test["target"],
        "mention_f1": mentions["tagger"]["f1"] if mentions and not mention_shortfall(mentions) else None,
    }


def relation_scores(version: ModelVersion, schema: Schema) -> dict[str, Any] | None:
    if not version.has_relations or shortfall(version.test):
        return None
    test = renamed_scores(version.test, schema)
    titles = {"precision": "Precision", "recall": "Recall", **MEASURES}
    names, counts = test["confusion"]["labels"], test["confusion"]["counts"]
    return {
        "headlines": [(title, test["target"][name], test["intervals"][name]) for name, title in titles.items()],
        # In the matrix's order: a database may reorder an object's keys.
        "labels": [(name, if_supported(test["labels"][name], test["labels"][name]["support"])) for name in names],
        "confusion": confusion_matrix("Confusion matrix", names, counts, row_title="Gold", column_title="Model"),
        "errors": [
            (title, [if_supported(band, band["positives"]) for band in test["errors"][by]])
            for by, title in (("distance", "Words between the mentions"), ("length", f"Words in the {schema.noun}"))
        ],
    }


def premarking_summary(version: ModelVersion, noun: str = "sentence") -> str:
    """Says whether the tagger or the vocabulary marks the mentions that curators start from, and why."""
    if not version.tagging:
        return ""
    tagger, vocabulary = (version.tagging["validation"][by] for by in ("tagger", "vocabulary"))
    if tagger["support"] < MIN_MENTIONS:
        return (
            "The tagger does not mark mentions yet. Checking it takes "
            f"{MIN_MENTIONS} mentions in labelled {noun}s, and it has {tagger['support']} so far."
        )
    # A vocabulary that marked nothing has no precision. The project may well have none.
    if vocabulary["precision"] is None:
        otherwise, rival = "Curators mark the mentions", "marking them by hand takes"
    else:
        otherwise, rival = "The vocabulary marks the mentions", "the vocabulary"
    outcome = "The tagger pre-marks mentions" if version.tagging["premarks"] else otherwise
    return (
        f"{outcome}: on labelled {noun}s that it was not trained on, the tagger needs "
        f"{counted(tagger['corrections'], 'correction')} and {rival} {vocabulary['corrections']:,}."
    )


def mention_scores(version: ModelVersion, schema: Schema) -> dict[str, Any]:
    test = renamed_scores(version.test, schema)["mentions"]
    return {
        "premarking": premarking_summary(version, schema.noun),
        "sentences": test["sentences"],
        "shortfall": mention_shortfall(test, schema.noun),
        "rows": [("Tagger", test["tagger"]), ("Vocabulary", test["vocabulary"])],
        "types": [
            (name, *(if_supported(each, row["support"]) for each in (row, test["vocabulary"]["types"].get(name, {}))))
            for name, row in sorted(test["tagger"]["types"].items())
        ],
    }
