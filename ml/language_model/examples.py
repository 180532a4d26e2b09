"""Chooses the gold sentences that a prompt shows: those most like the one to annotate, by TF-IDF cosine."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from ml.markup import Example
from ml.relations.pairs import pair_keys
from ml.sampling.near_duplicates import WORD, count_copies
from ml.schema import Schema
from ml.text.folding import Folded
from ml.text.function_words import FUNCTION_WORDS

EXAMPLES = 4
# Every request pays for its examples, and a long list of mentions teaches little.
MAX_EXAMPLE_MENTIONS = 8
MAX_EXAMPLE_CHARACTERS = 600
# Two short abstracts leave room for the question and its reply in a local model's context of 4,096 tokens.
ABSTRACT_EXAMPLES = 2
MAX_ABSTRACT_ENTITIES = 15
MAX_ABSTRACT_CHARACTERS = 1800


class ExampleIndex:
    def __init__(self, schema: Schema, gold: Iterable[Example]) -> None:
        """`gold` is of the training split alone, under today's names."""
        self._count = ABSTRACT_EXAMPLES if schema.whole_documents else EXAMPLES
        self._examples = [example for example in gold if _can_be_shown(schema, example)]
        self._has_target = [
            any(relation.label in schema.targets for relation in example.markup.relations) for example in self._examples
        ]
        words = [_words(example.text) for example in self._examples]
        counts = Counter(word for each in words for word in each)
        self._weights = {word: math.log(1 + len(words) / count) ** 2 for word, count in counts.items()}
        self._norms = [math.sqrt(math.fsum(self._weights[word] for word in each)) or 1 for each in words]
        self._containing: defaultdict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(words):
            for word in each:
                self._containing[word].append(index)

    def similar_to(self, unit: Example, count: int | None = None) -> list[Example]:
        """The likest comes last. Never the unit or a near copy of it, which would give the answer away.

        Half hold a target if they can: most sentences hold none, and a model learns little from four empty lists.
        """
        count = self._count if count is None else count
        scores = [0.0] * len(self._examples)
        for word in sorted(_words(unit.text) & self._weights.keys()):
            for index in self._containing[word]:
                scores[index] += self._weights[word] / self._norms[index]
        ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        chosen: list[int] = []
        for candidates, limit in ((filter(self._has_target.__getitem__, ranked), count // 2), (ranked, count)):
            for index in candidates:
                if len(chosen) >= limit:
                    break
                if not any(are_copies(self._examples[index], other) for other in (unit, *self._at(chosen))):
                    chosen.append(index)
        return self._at(sorted(chosen, key=scores.__getitem__))

    def _at(self, indices: list[int]) -> list[Example]:
        return [self._examples[index] for index in indices]


def _words(text: str) -> set[str]:
    return set(WORD.findall(Folded(text).text)) - FUNCTION_WORDS


def are_copies(first: Example, second: Example) -> bool:
    return count_copies((0, 1), (first, second), limit=2)[1] > 0


def _can_be_shown(schema: Schema, example: Example) -> bool:
    """A prompt reads an unlisted pair as no-relation, so every pair of an example must have been judged."""
    markup = example.markup
    whole = schema.whole_documents
    if len(example.text) > (MAX_ABSTRACT_CHARACTERS if whole else MAX_EXAMPLE_CHARACTERS):
        return False
    if len(schema.entities(markup.mentions)) > (MAX_ABSTRACT_ENTITIES if whole else MAX_EXAMPLE_MENTIONS):
        return False
    if schema.without_retired(markup) != markup or schema.disallowed(markup):
        return False
    judged = {frozenset((relation.head, relation.tail)) for relation in markup.relations}
    return judged.issuperset(pair_keys(example, schema))
