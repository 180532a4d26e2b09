"""The language model's prompt on 100 SPARC sentences. See docs/figures.md.

python -m benchmarks.prompt write FOLDER    writes requests.jsonl: {"id", "messages"} on each line
python -m benchmarks.prompt score FOLDER    scores replies.jsonl: {"id", "content"} on each line
"""

import json
import random
import statistics
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.learner.corpus import SCHEMA, labelled
from benchmarks.support.data import SPARC
from ml.language_model.errors import BadReply
from ml.language_model.examples import ExampleIndex, are_copies
from ml.language_model.prompt import build_request
from ml.language_model.reply import parse_reply
from ml.markup import Example, Markup, Span, load_markup
from ml.nn.evaluation import DRAWS, interval, precision_recall_f1

WITH_MENTIONS, WITHOUT_MENTIONS = 80, 20

Pair = frozenset[tuple[Span, ...]]


def sample() -> list[tuple[Example, Example]]:
    """Each sentence as it is sent, and with its gold."""
    candidates = [each for each in labelled() if each.markup.relations]
    chosen = random.Random(0).sample(candidates, WITH_MENTIONS + WITHOUT_MENTIONS)
    return [
        (Example(gold.text, Markup(gold.markup.mentions if number < WITH_MENTIONS else ()), gold.id), gold)
        for number, gold in enumerate(chosen)
    ]


def write(folder: Path) -> None:
    """One model may answer every request in turn, so no request's examples may give away another's answer."""
    asked = sample()
    documents = {gold.document for _, gold in asked}
    others = (each for each in labelled() if each.document not in documents)
    index = ExampleIndex(SCHEMA, (each for each in others if not any(are_copies(each, unit) for unit, _ in asked)))
    requests = {unit.id: build_request(SCHEMA, SCHEMA.guidelines, unit, index.similar_to(unit)) for unit, _ in asked}
    lines = (json.dumps({"id": f"s{number}", "messages": request.messages}) for number, request in requests.items())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "requests.jsonl").write_text("".join(f"{line}\n" for line in lines))
    print(f"{len(requests)} requests of {statistics.mean(each.prompt_tokens for each in requests.values()):.0f} tokens")


def score(folder: Path) -> None:
    replies = {row["id"]: row["content"] for row in map(json.loads, _lines(folder / "replies.jsonl"))}
    recorded_lines = _lines(SPARC / "suggestions" / "model-labelled.jsonl")
    recorded = {json.loads(line)["text"]: load_markup(line) for line in recorded_lines}
    golds, suggested = [], []
    for unit, gold in sample():
        golds.append(gold)
        try:
            suggested.append(parse_reply(SCHEMA, unit, replies.get(f"s{unit.id}", "")))
        except BadReply as error:
            print(f"s{unit.id} is rejected, and counts as an empty reply: {error}")
            suggested.append(Markup())
    given, found = slice(WITH_MENTIONS), slice(WITH_MENTIONS, None)
    _report("Mentions given, the prompt", golds[given], suggested[given])
    _report("Mentions given, as recorded", golds[given], [recorded[gold.text] for gold in golds[given]])
    _report("No mentions, the prompt (exact spans)", golds[found], suggested[found])
    true = {(gold.id, mention.spans) for gold in golds[found] for mention in gold.markup.mentions}
    marked = {
        (gold.id, mention.spans)
        for gold, markup in zip(golds[found], suggested[found], strict=True)
        for mention in markup.mentions
    }
    print(f"The {len(true)} mentions:", _percent(precision_recall_f1(len(true & marked), len(marked), len(true))))


def _report(title: str, golds: list[Example], suggested: list[Markup]) -> None:
    """Any target label against the rest, on the pairs that curators judged. Every listed pair counts as found."""
    sentences = [list(_outcomes(gold.markup, markup)) for gold, markup in zip(golds, suggested, strict=True)]
    generator = random.Random(0)
    draws = (_metrics(generator.choices(sentences, k=len(sentences)))["f1"] for _ in range(DRAWS))
    truth, confidence = np.array([row for rows in sentences for row in rows]).T
    metrics = _metrics(sentences) | {"average precision": average_precision_score(truth, confidence)}
    bounds = " to ".join(f"{100 * bound:.0f}" for bound in interval(draws) or ())
    print(f"{title}: {_percent(metrics)}; F1's interval {bounds}; {truth.sum():.0f} targets in {len(truth)} pairs")


def _outcomes(gold: Markup, suggested: Markup) -> Iterator[tuple[bool, float]]:
    confidences = {pair: confidence for pair, is_target, confidence in _pairs(suggested) if is_target}
    for pair, is_target, _ in _pairs(gold):
        yield is_target, confidences.get(pair, 0)


def _pairs(markup: Markup) -> Iterator[tuple[Pair, bool, float]]:
    spans = {mention.id: mention.spans for mention in markup.mentions}
    for each in markup.relations:
        yield frozenset((spans[each.head], spans[each.tail])), each.label in SCHEMA.targets, each.confidence or 0


def _metrics(sentences: list[list[tuple[bool, float]]]) -> dict[str, Any]:
    rows = [row for rows in sentences for row in rows]
    found = [is_target for is_target, confidence in rows if confidence]
    return precision_recall_f1(sum(found), len(found), sum(is_target for is_target, _ in rows))


def _percent(metrics: dict[str, Any]) -> str:
    return ", ".join(f"{name} {100 * (value or 0):.1f}" for name, value in metrics.items())


def _lines(path: Path) -> list[bytes]:
    return [line for line in path.read_bytes().splitlines() if line.strip()]


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "score"])
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    {"write": write, "score": score}[arguments.step](arguments.folder)
