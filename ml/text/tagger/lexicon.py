"""What single words say of a phrase that is new: how the vocabulary's terms and the curators' mentions use them.

"Palatine nerve" may be in neither, but "palatine" modifies many terms and "nerve" is the head of many.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import msgspec

from ml.text.function_words import FUNCTION_WORDS
from ml.text.tagger.phrase_memory import stem
from ml.text.tagger.tags import Words, WordSpan

# A larger vocabulary is sampled, to keep a round short.
MAX_TERMS = 50_000
_PREFIX = 5
MODIFIER, HEAD, OUTSIDE = range(3)

# For each stem, how often it had each of those roles.
RoleCounts = dict[str, list[int]]


def _no_counts() -> RoleCounts:
    return defaultdict(lambda: [0, 0, 0])


def term_roles(terms: Sequence[str]) -> RoleCounts:
    counts = _no_counts()
    for term in terms[:: len(terms) // MAX_TERMS + 1]:
        stems = list(map(stem, Words.of(term).forms))
        for word, following in zip(stems, [*stems[1:], "of"], strict=False):
            counts[word][HEAD if following == "of" else MODIFIER] += 1
    return dict(counts)


class Lexicon(msgspec.Struct, frozen=True, dict=True):
    in_terms: RoleCounts
    in_gold: RoleCounts

    @classmethod
    def of(
        cls, in_terms: RoleCounts, sentences: Sequence[Words], gold: Sequence[Sequence[WordSpan]], groups: Sequence[str]
    ) -> tuple[Self, list[RoleCounts]]:
        """The lexicon, and for each sentence the counts that its own group added, which training subtracts."""
        in_gold, by_group = _no_counts(), {group: _no_counts() for group in groups}
        for words, spans, group in zip(sentences, gold, groups, strict=True):
            roles = {at: HEAD if at == s.stop - 1 else MODIFIER for s in spans for at in range(s.first, s.stop)}
            for at, word in enumerate(map(stem, words.forms)):
                role = roles.get(at, OUTSIDE)
                in_gold[word][role] += 1
                by_group[group][word][role] += 1
        return cls(in_terms, dict(in_gold)), [by_group[group] for group in groups]

    @cached_property
    def _prefixes(self) -> set[str]:
        return {word[:_PREFIX] for word in self.in_terms if len(word) >= _PREFIX}

    def in_vocabulary(self, word: str) -> tuple[str, str]:
        """A fine and a coarse class for a stem."""
        if word in FUNCTION_WORDS or not word.isalnum():
            return word, "function" if word.isalnum() and word not in ("of", "the", "and") else word
        if word not in self.in_terms:
            return f"unlisted {word[:_PREFIX] in self._prefixes}", "unlisted"
        modifier, head, _ = self.in_terms[word]
        return f"{_band(modifier)} {_band(head)}", "head" if head > modifier else "modifier"

    def in_mentions(self, word: str, without: RoleCounts) -> str:
        """A class for a stem, by how often and where curators had it in a mention."""
        counts, own = self.in_gold.get(word, (0, 0, 0)), without.get(word, (0, 0, 0))
        modifier, head, outside = counts[0] - own[0], counts[1] - own[1], counts[2] - own[2]
        total = modifier + head + outside
        return f"{round(3 * (modifier + head) / total)} {head > modifier} {total > 2}" if total else "unseen"


def _band(count: int) -> int:
    return (count > 0) + (count > 2) + (count > 11)
