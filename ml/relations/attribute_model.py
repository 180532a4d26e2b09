"""Predicting a related pair's attributes from the words around it, with a sparse logistic regression for each value."""

import zlib
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer

from ml.markup import Attributes, Example, Mention, Span, in_text_order
from ml.relations.wording import band, stems
from ml.schema import NO_RELATION, Schema
from ml.text.sentences import split_sentences

# A value is learnt once this many related pairs have it, and as many lack it.
MIN_PAIRS = 3
# How many words count as just before a pair, and just after it.
WINDOW = 5
# The inverse of the L1 penalty. A few cue words, such as "not" and "may", decide most values.
SPARSITY = 1.0


class ValueClassifier(msgspec.Struct, frozen=True):
    attribute: str
    value: str | bool
    # By a checksum of the feature, so that a model's file holds nobody's text.
    weights: dict[int, float]
    intercept: float

    def log_odds(self, features: set[int]) -> float:
        return self.intercept + sum(self.weights.get(each, 0) for each in features)


class AttributeModel(msgspec.Struct, frozen=True):
    """Empty until curators have set attributes. It keeps the names that it was trained with."""

    classifiers: tuple[ValueClassifier, ...] = ()

    @classmethod
    def fit(cls, gold: Sequence[Example], schema: Schema) -> Self:
        """Suggestions are not learnt from: a source that gives no attributes would teach that nothing is negated."""
        pairs = [each for example in gold for each in example.markup.relations if each.label != NO_RELATION]
        if not any(relation.attributes for relation in pairs):
            return cls()
        rows = []
        for example in gold:
            entities = schema.entities_by_id(example.markup.mentions)
            related = (each for each in example.markup.relations if each.label != NO_RELATION)
            ends = (in_text_order((entities[each.head], entities[each.tail])) for each in related)
            rows += [_features(example.text, first, second, schema) for first, second in ends]
        vectoriser, classifiers = MultiLabelBinarizer(sparse_output=True), []
        vectors = vectoriser.fit_transform(rows)
        for attribute in schema.attributes_on("relation"):
            values: tuple[str | bool, ...] = attribute.values or (True,)
            for value in (each for each in values if each != attribute.implied_value):
                has = np.array([relation.attributes.get(attribute.name) == value for relation in pairs])
                if min(has.sum(), (~has).sum()) >= MIN_PAIRS:
                    fitted = _regression(has.mean()).fit(vectors, has)
                    named = zip(vectoriser.classes_.tolist(), fitted.coef_[0].tolist(), strict=True)
                    weights = {feature: weight for feature, weight in named if weight}
                    classifiers.append(ValueClassifier(attribute.name, value, weights, float(fitted.intercept_[0])))
        return cls(tuple(classifiers))

    def predict(self, text: str, first: Mention, second: Mention, schema: Schema) -> Attributes:
        """Each attribute's likeliest value under today's names, if that is likelier than not."""
        features = _features(text, first, second, schema)
        ranked = sorted(self.classifiers, key=lambda each: each.log_odds(features))
        likely = {each.attribute: each.value for each in ranked if each.log_odds(features) > 0}
        known = schema.attribute_names["relation"]
        return schema.resolve_attributes("relation", {name: likely[name] for name in sorted(likely) if name in known})


def _regression(rate: float) -> LogisticRegression:
    """Most values are rare, and would never be predicted unless they counted for more."""
    weights = {True: max(1, (1 - rate) / rate) ** 0.5, False: 1}
    return LogisticRegression(l1_ratio=1, C=SPARSITY, solver="liblinear", class_weight=weights, random_state=0)


def _features(text: str, first: Mention, second: Mention, schema: Schema) -> set[int]:
    groups = (_document_words if schema.whole_documents else _sentence_words)(text, first, second)
    return {zlib.crc32(f"{group} {word}".encode()) for group, words in groups.items() for word in words}


def _sentence_words(text: str, first: Mention, second: Mention) -> dict[str, list[str]]:
    before, between = stems(text[: first.start]), stems(text[first.end : second.start])
    after = stems(text[second.end :])
    return {
        "sentence": stems(text),
        "near": before[-WINDOW:] + between + after[:WINDOW],
        "before": before[-WINDOW:],
        "between": between,
        "name": before[-1:] + stems(first.surface(text)) + between[-1:] + stems(second.surface(text)),
    }


def _document_words(text: str, first: Mention, second: Mention) -> dict[str, list[str]]:
    """Where the entities meet tells a finding from background. The last such sentence has the authors' verdict."""
    spans, words = _sentences(text)
    starts = [start for start, _ in spans[1:]]
    ends = sorted((first, second), key=lambda entity: entity.type)
    one, other = ({bisect_right(starts, each.start) for each in entity.mentions} for entity in ends)
    shared = sorted(one & other)

    def places(sentences: Sequence[int]) -> list[str]:
        """Each is counted from the start, from the end, and in fifths of the abstract."""
        ways = ((band(at), band(len(spans) - 1 - at), 5 * at // len(spans)) for at in sentences)
        return [f"{way} {place}" for each in ways for way, place in enumerate(each)]

    return {
        "sentence": [word for at in shared for word in words[at]],
        "last sentence": words[shared[-1]] if shared else [],
        "shape": [f"{ends[0].type} {ends[1].type}", f"shared {band(len(shared))}"],
        "meet": places(shared),
        "meet last": places(shared[-1:]),
        "both named": places([max(min(one), min(other))]),
        "one dropped": places([min(max(one), max(other))]),
        "fewer mentions": [str(band(min(len(first.mentions), len(second.mentions))))],
    }


@lru_cache(maxsize=1)
def _sentences(text: str) -> tuple[list[Span], list[list[str]]]:
    """Cached, since the pairs of an abstract come one after another."""
    spans = split_sentences(text) or [(0, 0)]
    return spans, [stems(text[start:end]) for start, end in spans]
