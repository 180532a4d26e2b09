"""A tagger's probabilities for every word of some sentences, and the mentions that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ml.entities import entities_of
from ml.grouping import grouped_by
from ml.markup import Example, Markup, Mention, Relation, Span, in_text_order
from ml.relations.classes import Classes, PairClass
from ml.relations.scores import Scores
from ml.schema import Schema
from ml.text.tagger.phrase_memory import PhraseMemory
from ml.text.tagger.tags import Words
from ml.text.vocabulary import Matcher
from ml.validation import MAX_ENTITIES, max_mentions

_NO_PAIRS = Schema(())


def tag_classes(types: Sequence[str]) -> Classes:
    """One for each tag. Any mention is a target."""
    return (PairClass("", 0, target=False), *(PairClass(kind, 0, target=True) for kind in types for _ in range(2)))


@dataclass(frozen=True, eq=False, kw_only=True)
class TagScores(Scores):
    """With a row for each word where `Scores` has one for each pair, so that every sampling strategy can rank it."""

    schema: Schema = _NO_PAIRS
    lengths: Sequence[int]
    # For each example, the place and type of each mention on its best path.
    found: Sequence[Sequence[tuple[Span, str]]]
    memory: PhraseMemory
    # Whether the tagger learnt from sentences that had given mentions, and so may remove wrong ones.
    corrects_matches: bool
    # The project's. `schema` is a blank, since these rows are not pairs.
    marks_for: Schema = _NO_PAIRS

    @cached_property
    def offsets(self) -> np.ndarray:
        return np.cumsum([0, *self.lengths])

    def relations(self, index: int) -> tuple[Relation, ...]:
        return ()

    def confidence(self, index: int, span: Span) -> float:
        """The mean probability of the likeliest tag, over the words of a span of that example."""
        words = Words.of(self.examples[index].text)
        rows = self.probabilities[self.offsets[index] : self.offsets[index + 1]]
        return float(rows[(words.ends > span[0]) & (words.starts < span[1])].max(axis=1).mean())

    def marked(self, matcher: Matcher) -> list[Example]:
        """The examples with the tagger's mentions. Labels are dropped, as they may point at a mention that is gone."""
        return [
            replace(example, markup=Markup(self._mentions(example, found, matcher)))
            for example, found in zip(self.examples, self.found, strict=True)
        ]

    def _mentions(self, example: Example, found: Sequence[tuple[Span, str]], matcher: Matcher) -> tuple[Mention, ...]:
        given = example.markup.mentions
        # A person's mention is kept, and so is one with a gap, which the tagger could not have drawn.
        fixed = [each for each in given if each.edited or len(each.spans) > 1 or not self.corrects_matches]
        same, ids = {each.spans: each for each in given}, {each.id for each in given}
        mentions = list(fixed)
        for span, kind in found:
            if any(_overlap(span, piece) for each in fixed for piece in each.spans):
                continue
            if old := same.get((span,)):
                mentions.append(replace(old, type=kind))
                continue
            # Named by its place, so that a suggested label never comes to point at another mention.
            name = f"t{span[0]}-{span[1]}"
            while name in ids:
                name += "+"
            mentions.append(Mention(name, (span,), kind, self._concept(example, span, matcher)))
        mentions = mentions[: max_mentions(self.marks_for)]
        return _in_entities(example, mentions) if self.marks_for.whole_documents else tuple(in_text_order(mentions))

    def _concept(self, example: Example, span: Span, matcher: Matcher) -> str | None:
        """The vocabulary's concept for the words, or else the curators', or else that of the match that was resized."""
        words = example.text[span[0] : span[1]]
        term = matcher.entry_of(words)
        under = [each for each in example.markup.mentions if _overlap(span, (each.start, each.end))]
        resized = (
            each.concept
            for each in under
            if len(under) == 1 and 2 * _overlap(span, (each.start, each.end)) > max(len(words), each.end - each.start)
        )
        # What an ambiguous term meant in other papers says nothing of this one.
        if term and term.ambiguous:
            return next(resized, None)
        return (term.concept if term else None) or self.memory.concept_of(words) or next(resized, None)


def _in_entities(example: Example, mentions: list[Mention]) -> tuple[Mention, ...]:
    """The given groups stay. A new mention with no concept joins the others with the same words and type."""

    def wording(mention: Mention) -> tuple[str, str]:
        return mention.surface(example.text).casefold(), mention.type

    given = {each.id: each.group or each.id for each in example.markup.mentions}
    by_wording = {wording(each): given[each.id] for each in reversed(example.markup.mentions) if not each.concept}
    grouped = grouped_by(mentions, lambda each: given.get(each.id) or by_wording.get(wording(each), wording(each)))
    surplus = {each.id for entity in entities_of(grouped)[MAX_ENTITIES:] for each in entity.mentions}
    return tuple(each for each in grouped if each.id not in surplus)


def _overlap(first: Span, second: Span) -> int:
    return max(0, min(first[1], second[1]) - max(first[0], second[0]))
