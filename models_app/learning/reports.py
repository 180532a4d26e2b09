"""What the model page says of a project's versions."""

from collections.abc import Sequence
from typing import Any

from django.utils.safestring import SafeString

from annotator.projects.charts.grids import confusion_matrix
from annotator.projects.charts.lines import Point, line_chart
from annotator.projects.filters import counted
from ml.relations import advice
from ml.text.tagger.metrics import MIN_MENTIONS
from models_app.learning.models import ModelVersion

MEASURES = {"f1": "F1", "average_precision": "Average precision"}


def _curve(versions: Sequence[ModelVersion]) -> list[ModelVersion]:
    """One version for each amount of training data: the last that was let serve."""
    served = sorted((version for version in versions if not version.held_back), key=lambda version: version.number)
    # A project with mentions only may have been given labels since, and its earlier scores are of another kind.
    latest = {version.sentences: version for version in served if bool(version.pairs) == bool(served[-1].pairs)}
    return [latest[sentences] for sentences in sorted(latest)]


def learning_curve(versions: Sequence[ModelVersion]) -> SafeString | None:
    lines = {
        title: [
            Point(each.sentences, value, each.test["intervals"][name], f"Version {each.number}: {title} {value:.1%}")
            for each in _curve(versions)
            if (value := each.test["target"][name]) is not None
        ]
        for name, title in MEASURES.items()
    }
    ticks = {point.x: f"{point.x:,}" for line in lines.values() for point in line}
    scored = "Target labels" if any(each.pairs for each in versions) else "Mentions"
    titles = {"x_title": "Training sentences", "y_title": f"{scored}, with 95% intervals"}
    return (
        line_chart("Learning curve", {title: line for title, line in lines.items() if line}, ticks, **titles)
        if ticks
        else None
    )


def advice_on(versions: Sequence[ModelVersion]) -> advice.Advice | None:
    return advice.advise(
        [
            advice.Point(
                training_sentences=each.sentences,
                average_precision=each.test["target"]["average_precision"],
                found=each.test["found"],
                agreement=each.agreement,
            )
            for each in _curve(versions)
            if each.pairs
        ]
    )


def details_of(version: ModelVersion) -> dict[str, Any]:
    test = version.test
    titles = {"precision": "Precision", "recall": "Recall", **MEASURES}
    names, counts = test["confusion"]["labels"], test["confusion"]["counts"]
    return {
        "headlines": [(title, test["target"][name], test["intervals"][name]) for name, title in titles.items()],
        # In the matrix's order: a database may reorder an object's keys.
        "labels": [(name, test["labels"][name]) for name in names],
        "confusion": confusion_matrix("Confusion matrix", names, counts, row_title="Gold", column_title="Model"),
        "errors": [
            ("Words between the mentions", test["errors"]["distance"]),
            ("Words in the sentence", test["errors"]["length"]),
        ],
    }


def premarking_of(version: ModelVersion) -> str:
    """Whose mentions curators start from under this version, and why."""
    if not version.tagging:
        return ""
    ours, theirs = (version.tagging["validation"][by] for by in ("tagger", "vocabulary"))
    if ours["support"] < MIN_MENTIONS:
        return (
            f"The vocabulary marks the mentions until validation has {MIN_MENTIONS} to compare the tagger on; "
            f"it has {ours['support']}."
        )
    verdict = "The tagger pre-marks mentions" if version.tagging["premarks"] else "The vocabulary marks the mentions"
    return (
        f"{verdict}: on validation, the tagger needs {counted(ours['corrections'], 'correction')} "
        f"(F1 {ours['f1']:.1%}) and the vocabulary {theirs['corrections']:,} (F1 {theirs['f1']:.1%})."
    )


def mentions_of(version: ModelVersion) -> dict[str, Any]:
    test = version.test["mentions"]
    return {
        "premarking": premarking_of(version),
        "sentences": test["sentences"],
        "rows": [("Tagger", test["tagger"]), ("Vocabulary", test["vocabulary"])],
        "types": [
            (name, row, test["vocabulary"]["types"].get(name, {}).get("f1"))
            for name, row in sorted(test["tagger"]["types"].items())
        ],
    }
