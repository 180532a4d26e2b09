"""Sources of suggestions to weigh: the recorded language model, and made-up ones of known quality."""

import random
from collections.abc import Sequence

import msgspec

from benchmarks.learner.corpus import SCHEMA, labelled
from benchmarks.support.data import SPARC
from ml.markup import Example, Markup, Relation
from ml.relations.classes import UNJUDGED, classes_of, gold_classes
from ml.relations.pairs import example_pairs
from ml.relations.scorer import SuggestionScorer
from ml.schema import Schema


def recorded_source() -> SuggestionScorer:
    """A language model's labels for the SPARC sentences."""
    lines = map(msgspec.json.decode, (SPARC / "suggestions" / "model-labelled.jsonl").read_bytes().splitlines())
    by_text = {line["text"]: msgspec.convert(line, Markup) for line in lines}
    return SuggestionScorer(SCHEMA, {each.id: by_text[each.text] for each in labelled() if each.text in by_text})


def noisy_source(
    examples: Sequence[Example], schema: Schema, accuracy: float, *, confidence: float | None = None, seed: int = 0
) -> SuggestionScorer:
    """It copies this share of the gold labels, and gives each other pair the label of a pair drawn at random."""
    draw, classes, suggestions = random.Random(seed), classes_of(schema), {}
    all_labels = [each for each in gold_classes(examples, schema) if each != UNJUDGED]
    for example in examples:
        relations = []
        for pair, gold in zip(example_pairs(example, schema), gold_classes([example], schema), strict=True):
            chosen = classes[gold if gold != UNJUDGED and draw.random() < accuracy else draw.choice(all_labels)]
            head, tail = reversed(pair) if chosen.direction < 0 else pair
            relations.append(Relation(head.id, tail.id, chosen.label, confidence=confidence))
        suggestions[example.id] = Markup(example.markup.mentions, tuple(relations))
    return SuggestionScorer(schema, suggestions)


def random_source(examples: Sequence[Example], schema: Schema) -> SuggestionScorer:
    """Useless, and sure of itself."""
    return noisy_source(examples, schema, 0, confidence=0.99, seed=1)
