"""The working state of one sentence, as the models' scores are turned into phrases, links and factors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ml.causal.corpora.labelled_sentence import ASSOCIATED, FACTOR, Causality
from ml.causal.extraction.link_rules import apply_link_rules
from ml.causal.findings import Certainty, Factor, Link, Phrase, Route, SentenceFindings
from ml.causal.model.sentence_network import SentenceScores
from ml.causal.names.boundaries import whole_name
from ml.causal.names.glossary import DISEASE
from ml.causal.names.phrases import INNER_VERB, join_adjacent, names_in_phrase, non_overlapping, overlap, role_runs
from ml.causal.wording.certainty import certainty_of
from ml.causal.wording.signs import sign_of, without_change
from ml.markup import Example, Markup, Mention, Relation, Span
from ml.schema import NO_RELATION
from ml.text.tagger.tags import Words

# The number of pairs to score grows with the square of this.
MAX_PHRASES = 20
# Higher than the pair model's own threshold, because about half of the links below it are wrong.
MIN_CONFIDENCE = 0.5
# For links from a disease that is the sentence's subject. The model underrates these, which often span clauses.
MIN_SUBJECT_PROBABILITY = 0.25
_BEFORE_SUBJECT = re.compile(r"(?:[A-Z ]+: )?(?:(?:Patients|People|Individuals|Women|Men) with )?")
_BRACKETED_WORD = re.compile(r" ?[(\[]([\w-]{2,9})[)\];,]")


def relation_probability(causality: np.ndarray) -> float:
    """The probability that a sentence claims a cause or an association."""
    return 1 - float(causality[Causality.NONE])


@dataclass(eq=False)
class SentenceAnalysis:
    # Its mentions are the glossary's: the disease, abbreviations and vocabulary terms.
    sentence: Example
    # The factor tagger's spans, with their classes.
    tagged_factors: Sequence[tuple[Span, str]] = ()
    scores: SentenceScores | None = None
    phrases: list[Span] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    doubt: float = 0

    @property
    def diseases(self) -> list[Span]:
        return [mention.spans[0] for mention in self.sentence.markup.mentions if mention.type == DISEASE]

    @property
    def probability(self) -> float:
        return relation_probability(self.scores.causality) if self.scores else 0

    def find_phrases(self, entities: Sequence[Span]) -> None:
        """The disease is always a phrase: it is often the subject, far from the words that the tagger marks."""
        assert self.scores
        assert self.scores.roles is not None
        text = self.sentence.text
        words = Words.of(text)
        known = (mention.spans[0] for mention in self.sentence.markup.mentions)
        others = [
            *known,
            *(each for each in (*entities, *dict(self.tagged_factors)) if not INNER_VERB.search(text, *each)),
        ]
        entities = non_overlapping([*self.diseases, *sorted(others, key=lambda span: span[0] - span[1])])
        runs = role_runs(self.scores.roles.argmax(axis=1))
        marked = ((int(words.starts[first]), int(words.ends[stop - 1])) for first, stop in runs)
        spans = non_overlapping(
            [*self.diseases, *(span for each in marked for span in names_in_phrase(text, each, entities))]
        )
        spans = join_adjacent(text, [without_change(text, span) for span in spans], self.diseases)
        # In "renal tubular acidosis (RTA)", RTA only repeats the name before it.
        repeats = {
            short.span(1) for _, end in spans if (short := _BRACKETED_WORD.match(text, end)) and not short[1].islower()
        }
        self.phrases = [span for span in spans if span not in repeats][:MAX_PHRASES]
        self.doubt = min(2 * (1 - self.probability), 1) if len(self.phrases) > 1 else 0

    @property
    def pair_example(self) -> Example:
        """The pair model's input. A mention's id is its phrase's index."""
        mentions = (Mention(str(index), (span,), FACTOR) for index, span in enumerate(self.phrases))
        return Example(self.sentence.text, Markup(tuple(mentions)))

    def add_links(self, relations: Sequence[Relation], causes: np.ndarray) -> None:
        """`causes` has the probability that each pair is a cause and its effect."""
        self.doubt = float(1 - 2 * np.abs(causes - 0.5).min())
        labelled = {
            (self.phrases[int(each.head)], self.phrases[int(each.tail)]): each
            for each in relations
            if each.label != NO_RELATION
        }
        scored = {pair: round(self.probability * (each.confidence or 0), 3) for pair, each in labelled.items()}
        likely = {pair: confidence for pair, confidence in scored.items() if confidence >= MIN_CONFIDENCE}
        for (first, second), pair_probability in zip(combinations(self.phrases, 2), causes, strict=True):
            is_subject = first in self.diseases and _BEFORE_SUBJECT.fullmatch(self.sentence.text, 0, first[0])
            if is_subject and pair_probability >= MIN_SUBJECT_PROBABILITY and (second, first) not in likely:
                likely.setdefault((first, second), round(self.probability * float(pair_probability), 3))
        for pair, confidence in apply_link_rules(self.sentence.text, likely, self.diseases).items():
            others = [span for span in self.phrases if span not in pair]
            certainty = certainty_of(self.sentence.text, *pair, others)
            sign = sign_of(self.sentence.text, *pair, others, of_disease=pair[1] in self.diseases)
            if pair in labelled and labelled[pair].label == ASSOCIATED and certainty != Certainty.NEGATED:
                certainty = Certainty.ASSOCIATIVE
            self.links.append(Link(Phrase(*pair[0]), Phrase(*pair[1]), confidence, certainty, sign))

    def _linked_to_disease(self) -> Iterator[Span]:
        for link in (each for each in self.links if each.certainty != Certainty.NEGATED):
            ends = [(phrase.start, phrase.end) for phrase in (link.cause, link.effect)]
            if len(others := [span for span in ends if span not in self.diseases]) == 1:
                yield others[0]

    def _tagged_names(self) -> dict[Span, str]:
        """Extends each tagged factor to its whole name, unless that would overlap another factor or the disease."""
        names: dict[Span, str] = {}
        for span, kind in self.tagged_factors:
            others = [*names, *self.diseases, *(other for other, _ in self.tagged_factors if other != span)]
            whole = whole_name(self.sentence.text, span)
            names[span if any(overlap(whole, other) for other in others) else whole] = kind
        return names

    def findings(self) -> SentenceFindings:
        """If both routes find a factor, the tagger's span is used."""
        linked = dict.fromkeys(self._linked_to_disease())
        tagged = self._tagged_names()
        factors = [
            Factor(Phrase(*span), kind, Route.BOTH if any(overlap(span, other) for other in linked) else Route.TAGGER)
            for span, kind in tagged.items()
        ]
        factors += [
            Factor(Phrase(*span), "", Route.CAUSAL)
            for span in linked
            if not any(overlap(span, other) for other in tagged)
        ]
        factors.sort(key=lambda factor: factor.phrase.start)
        phrases = tuple(Phrase(*span) for span in self.phrases)
        document, text = self.sentence.document, self.sentence.text
        return SentenceFindings(document, text, phrases, tuple(self.links), tuple(factors), round(self.doubt, 3))
