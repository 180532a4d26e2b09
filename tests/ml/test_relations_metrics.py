import json

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.metrics import average_precision_score, f1_score

from ml.markup import Relation
from ml.relations.metrics import evaluate
from ml.schema import NO_RELATION, Label
from tests.ml.test_relations_support import SCHEMA, scored, sentence


def pairs(*judgements):
    return [sentence("[x] and [y]", judged) for judged in judgements]


def test_the_threshold_decides_on_all_targets_together():
    examples, row = [sentence("[x] and [y]")], {"supplies": 0.1, "causes<": 0.25, "near": 0.4}
    assert scored(examples, [row], 0.3).relations(0) == (Relation("b", "a", "causes", confidence=0.25),)
    assert scored(examples, [row], 0.5).relations(0) == (Relation("a", "b", "near", confidence=0.4),)


def test_target_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    gold = rng.random(200) < 0.3
    guesses = (0.3 * gold + 0.7 * rng.random(200)).round(1)
    examples = pairs(*("a>b supplies" if each else f"a>b {NO_RELATION}" for each in gold))
    target = evaluate(examples, scored(examples, [{"supplies": each} for each in guesses]), SCHEMA)["target"]
    assert target["f1"] == pytest.approx(f1_score(gold, guesses >= 0.5))
    assert target["average_precision"] == pytest.approx(average_precision_score(gold, guesses))


def test_another_target_label_is_right_for_targets_and_wrong_for_the_label():
    examples = pairs("b>a supplies")
    metrics = evaluate(examples, scored(examples, [{"causes": 0.9}]), SCHEMA)
    assert (metrics["target"]["f1"], metrics["exact"]["f1"]) == (1, 0)
    assert metrics["labels"]["supplies"] == {"precision": None, "recall": 0, "f1": 0, "support": 1}


def test_a_wrong_direction_is_right_for_targets_and_wrong_for_exact():
    examples = pairs("b>a causes", "b>a causes")
    metrics = evaluate(examples, scored(examples, [{"causes<": 0.9}, {"causes": 0.8}]), SCHEMA)
    assert metrics["target"]["f1"] == 1
    assert metrics["exact"] == {"precision": 0.5, "recall": 0.5, "f1": 0.5, "average_precision": 0.5}
    assert metrics["labels"]["causes"]["f1"] == 0.5


def test_unjudged_pairs_are_not_counted():
    examples = [sentence("[x] [y] [z]", "b>c supplies")]
    metrics = evaluate(examples, scored(examples, [{"supplies": 0.9}] * 3), SCHEMA)
    assert (metrics["pairs"], metrics["positives"], metrics["target"]["precision"]) == (1, 1, 1)


@pytest.mark.parametrize("examples", [[], pairs(f"a>b {NO_RELATION}")])
def test_what_is_undefined_is_none(examples):
    metrics = json.loads(
        json.dumps(evaluate(examples, scored(examples, [{}] * len(examples)), SCHEMA), allow_nan=False)
    )
    assert set(metrics["target"].values()) == {None}


def test_an_older_models_labels_are_read_under_their_new_names():
    labels = (Label("innervates", former_names=("supplies",), target=True), *SCHEMA.labels[2:], SCHEMA.labels[0])
    examples = pairs("a>b innervates")
    metrics = evaluate(examples, scored(examples, [{"supplies": 0.9}]), replace(SCHEMA, labels=labels))
    assert metrics["labels"]["innervates"]["f1"] == metrics["target"]["f1"] == 1


def test_intervals_are_wider_when_the_errors_come_from_few_documents():
    examples = pairs(*["a>b supplies"] * 100)

    def width(documents):
        filed = [replace(example, document=str(n * documents // 100)) for n, example in enumerate(examples)]
        low, high = evaluate(filed, scored(filed, [{"supplies": 0.9}] * 50 + [{}] * 50), SCHEMA)["intervals"]["recall"]
        assert low < 0.5 < high
        return high - low

    assert width(100) == pytest.approx(0.2, abs=0.03)
    assert width(10) > 2 * width(100)


def test_errors_are_counted_by_label_distance_and_length():
    examples = [sentence("[x] and [y]", "a>b near"), sentence(f"[x] {'far ' * 25}[y]", "a>b supplies")]
    metrics = evaluate(examples, scored(examples, [{"supplies": 0.9}, {}]), SCHEMA)
    assert metrics["confusion"]["labels"] == ["causes", "supplies", "near", NO_RELATION]
    assert metrics["confusion"]["counts"] == [[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0]]
    counts = {
        name: {band["words"]: (band["false_positives"], band["false_negatives"]) for band in bands if band["pairs"]}
        for name, bands in metrics["errors"].items()
    }
    assert counts == {"distance": {"0–2": (1, 0), "21+": (0, 1)}, "length": {"0–20": (1, 0), "21–30": (0, 1)}}
