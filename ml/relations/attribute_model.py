"""Predicting a related pair's attributes from the words around it, with a sparse logistic regression for each value."""

import zlib
from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer

from ml.markup import Attributes, Example, Mention, in_text_order
from ml.relations.word_features import stems
from ml.schema import NO_RELATION, Schema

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
        pairs = [(example, each) for example in gold for each in example.markup.relations if each.label != NO_RELATION]
        if not any(relation.attributes for _, relation in pairs):
            return cls()
        rows = []
        for example, relation in pairs:
            ends = in_text_order(each for each in example.markup.mentions if each.id in (relation.head, relation.tail))
            rows.append(_features(example.text, *ends))
        vectoriser, classifiers = MultiLabelBinarizer(sparse_output=True), []
        vectors = vectoriser.fit_transform(rows)
        for attribute in schema.attributes_on("relation"):
            values: tuple[str | bool, ...] = attribute.values or (True,)
            for value in (each for each in values if each != attribute.implied_value):
                has = np.array([relation.attributes.get(attribute.name) == value for _, relation in pairs])
                if min(has.sum(), (~has).sum()) >= MIN_PAIRS:
                    fitted = _regression(has.mean()).fit(vectors, has)
                    named = zip(vectoriser.classes_.tolist(), fitted.coef_[0].tolist(), strict=True)
                    weights = {feature: weight for feature, weight in named if weight}
                    classifiers.append(ValueClassifier(attribute.name, value, weights, float(fitted.intercept_[0])))
        return cls(tuple(classifiers))

    def predict(self, text: str, first: Mention, second: Mention, schema: Schema) -> Attributes:
        """Each attribute's likeliest value under today's names, if that is likelier than not."""
        features = _features(text, first, second)
        ranked = sorted(self.classifiers, key=lambda each: each.log_odds(features))
        likely = {each.attribute: each.value for each in ranked if each.log_odds(features) > 0}
        known = schema.attribute_names["relation"]
        return schema.resolve_attributes("relation", {name: likely[name] for name in sorted(likely) if name in known})


def _regression(rate: float) -> LogisticRegression:
    """Most values are rare, and would never be predicted unless they counted for more."""
    weights = {True: max(1, (1 - rate) / rate) ** 0.5, False: 1}
    return LogisticRegression(l1_ratio=1, C=SPARSITY, solver="liblinear", class_weight=weights, random_state=0)


def _features(text: str, first: Mention, second: Mention) -> set[int]:
    before, between = stems(text[: first.start]), stems(text[first.end : second.start])
    after = stems(text[second.end :])
    groups = {
        "sentence": stems(text),
        "near": before[-WINDOW:] + between + after[:WINDOW],
        "before": before[-WINDOW:],
        "between": between,
        "name": before[-1:] + stems(first.surface(text)) + between[-1:] + stems(second.surface(text)),
    }
    return {zlib.crc32(f"{group} {word}".encode()) for group, words in groups.items() for word in words}
