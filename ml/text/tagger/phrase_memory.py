"""The phrases that curators have marked, and how often they left the same words unmarked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Self

import msgspec

from ml.markup import Example
from ml.text.folding import Folded
from ml.text.tagger.tags import Words, WordSpan

# Stands in place of a type, to count the times that a phrase occurred and was not marked.
UNMARKED = ""
MAX_PHRASE_WORDS = 12
# With fewer documents than this, each sentence counts as a document.
FEW_DOCUMENTS = 5

# For each phrase, how often it was a mention of each type.
PhraseCounts = dict[str, dict[str, int]]


@lru_cache(maxsize=2**16)
def stem(form: str) -> str:
    folded = Folded(form).text.strip() or "-"
    return folded.removesuffix("s") if len(folded) > 3 else folded


def phrase_of(forms: Sequence[str]) -> str:
    return " ".join(map(stem, forms))


def groups_of(examples: Sequence[Example]) -> list[str]:
    """For each example, a name that it shares with those that must be held out with it: usually its document."""
    by_document = len({each.document for each in examples}) >= FEW_DOCUMENTS
    return [(by_document and each.document) or each.text for each in examples]


class PhraseMemory(msgspec.Struct, frozen=True, dict=True):
    counts: PhraseCounts
    # The concept that curators gave a phrase most often.
    concepts: dict[str, str]

    @classmethod
    def of(cls, examples: Sequence[Example], sentences: Sequence[Words]) -> tuple[Self, list[PhraseCounts]]:
        """The memory, and for each example the counts that its own document added.

        Training subtracts those, or every mention would be remembered, and the model would learn to mark nothing new.
        """
        marked = [words.word_spans(each.markup.mentions) for each, words in zip(examples, sentences, strict=True)]
        counts: PhraseCounts = {
            phrase_of(words.forms[span.first : span.stop]): Counter()
            for words, spans in zip(sentences, marked, strict=True)
            for span in spans
            if span.stop - span.first <= MAX_PHRASE_WORDS
        }
        memory = cls(counts, _concepts(examples))
        sources = groups_of(examples)
        by_source: defaultdict[str, PhraseCounts] = defaultdict(lambda: defaultdict(Counter))
        for source, words, spans in zip(sources, sentences, marked, strict=True):
            types = {span[:2]: span.type for span in spans}
            for first, stop, phrase in memory._occurrences(words):
                # Inside a longer mention, it says nothing on whether the phrase is one when alone.
                if (first, stop) in types or not any(span.first <= first and stop <= span.stop for span in spans):
                    kind = types.get((first, stop), UNMARKED)
                    counts[phrase][kind] += 1
                    by_source[source][phrase][kind] += 1
        return memory, [by_source[source] for source in sources]

    def concept_of(self, words: str) -> str | None:
        return self.concepts.get(phrase_of(Words.of(words).forms))

    @cached_property
    def _prefixes(self) -> set[str]:
        return {
            " ".join(phrase.split(" ")[:stop]) for phrase in self.counts for stop in range(1, phrase.count(" ") + 2)
        }

    def _occurrences(self, words: Words) -> Iterator[tuple[int, int, str]]:
        stems = list(map(stem, words.forms))
        for first, phrase in enumerate(stems):
            stop = first + 1
            while phrase in self._prefixes:
                if phrase in self.counts:
                    yield first, stop, phrase
                if stop == len(stems):
                    break
                phrase, stop = f"{phrase} {stems[stop]}", stop + 1

    def find(self, words: Words, without: PhraseCounts) -> Iterator[tuple[WordSpan, int, int]]:
        """Each known phrase of a sentence with its usual type, how often it was marked, and how often it was not."""
        for first, stop, phrase in self._occurrences(words):
            own = without.get(phrase, {})
            times = {kind: count - own.get(kind, 0) for kind, count in self.counts[phrase].items()}
            unmarked = times.pop(UNMARKED, 0)
            if marked := sum(times.values()):
                yield WordSpan(first, stop, max(sorted(times), key=times.__getitem__)), marked, unmarked


def _concepts(examples: Sequence[Example]) -> dict[str, str]:
    given = Counter(
        (phrase_of(Words.of(mention.surface(example.text)).forms), mention.concept)
        for example in examples
        for mention in example.markup.mentions
        if mention.concept
    )
    return dict(pair for pair, _ in reversed(given.most_common()))
