"""Sentences' related pairs, each as a statement about two concepts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import msgspec
from django.db.models import F
from msgspec.structs import replace

from annotator.corpus.models import Sentence, State
from annotator.curation.gold import read_annotated
from annotator.projects.models import Project
from ml.markup import Markup, Mention, Span, load_markup
from ml.normalize.synonyms import is_short_symbol
from ml.schema import NO_RELATION
from ml.text.vocabulary import VocabularyEntry
from models_app.graph.mention_text import UNKNOWN, definitions_in, full_mention_text, short_form, without_stray_word
from models_app.graph.node_names import NameResolver, NodeName
from models_app.prediction.models import Prediction

# "SC" is the spinal cord in one paper, and the superior colliculus in the next.
MAX_LOCAL_LENGTH = 2
# XML cannot hold these, and names go into GraphML and SVG.
_UNWRITABLE = re.compile("[\x00-\x1f\ufffe\uffff]")


class NodeSpelling(msgspec.Struct, frozen=True, gc=False):
    """One way in which a node has been written."""

    node: str
    name: NodeName
    type: str
    words: str


class Triple(msgspec.Struct, frozen=True, gc=False):
    edge: str
    label: str
    head: NodeSpelling
    tail: NodeSpelling
    head_spans: tuple[Span, ...]
    tail_spans: tuple[Span, ...]
    sentence: int
    document: str
    # None for gold.
    confidence: float | None

    @property
    def kind(self) -> str:
        return "curated" if self.confidence is None else "predicted"


class _Marked(NamedTuple):
    id: int
    document: str
    text: str
    markup: Markup


def short_id(*parts: str) -> str:
    """The same from one day to the next, so that a link to a node or an edge keeps working."""
    return blake2b("\0".join(parts).encode(), digest_size=7).hexdigest()


class TripleExtractor:
    """For one state of a project's schema, vocabulary and imports."""

    def __init__(self, project: Project) -> None:
        self.project = project
        terms = (
            project.terms.exclude(concept=F("text")).order_by("pk").values_list("text", "concept", "type", "ambiguous")
        )
        self.namer = NameResolver(VocabularyEntry(*row) for row in terms)
        self._definitions: dict[str, dict[str, str]] = {}
        self._naming = lru_cache(maxsize=1 << 16)(self._name)

    def curated(self, ids: Sequence[int]) -> Iterator[Triple]:
        outcomes = ((case, case.outcome(self.project.schema)) for case in read_annotated(ids))
        gold = [(case, outcome.markup) for case, outcome in outcomes if outcome.state == State.GOLD]
        return self._state([_Marked(case.id, case.document, case.text, markup) for case, markup in gold], False)

    def predicted(self, prediction_ids: Sequence[int]) -> Iterator[Triple]:
        columns = ("sentence", "sentence__document__name", "sentence__text", "markup_json")
        rows = Prediction.objects.filter(pk__in=prediction_ids).values_list(*columns)
        return self._state([_Marked(pk, name, text, load_markup(marks)) for pk, name, text, marks in rows], True)

    def _state(self, sentences: list[_Marked], predicted: bool) -> Iterator[Triple]:
        related = [each for each in sentences if any(pair.label != NO_RELATION for pair in each.markup.relations)]
        abbreviated = (s for s in related if any(self._short(m.surface(s.text)) for m in s.markup.mentions))
        self._find_definitions({each.document for each in abbreviated} - self._definitions.keys())
        for sentence in self._without_doubtful_links(related, predicted):
            yield from self._statements(sentence, predicted)

    def _without_doubtful_links(self, sentences: list[_Marked], predicted: bool) -> Iterator[_Marked]:
        """Stored work keeps the links that a vocabulary made, right or wrong. One that a curator chose is believed."""
        doubted = {each.id: found for each in sentences if (found := self._unsupported(each))}
        if not predicted:
            for pk, marks in Sentence.objects.filter(pk__in=doubted).values_list("pk", "start_json"):
                doubted[pk] &= {(each.spans, each.concept) for each in load_markup(marks).mentions}
        for sentence in sentences:
            if links := doubted.get(sentence.id):
                marked = sentence.markup.mentions
                mentions = tuple(replace(m, concept=None) if (m.spans, m.concept) in links else m for m in marked)
                sentence = sentence._replace(markup=replace(sentence.markup, mentions=mentions))
            yield sentence

    def _unsupported(self, sentence: _Marked) -> set[tuple[tuple[Span, ...], str | None]]:
        """The ambiguous terms that have their concept though nothing else in the sentence names it."""
        linked = [each for each in sentence.markup.mentions if each.concept]
        doubtful = [each for each in linked if each.concept == self.namer.doubtful_concept(each.surface(sentence.text))]
        named = {each.concept for each in linked if each not in doubtful}
        return {(each.spans, each.concept) for each in doubtful if each.concept not in named}

    def _statements(self, sentence: _Marked, predicted: bool) -> Iterator[Triple]:
        schema = self.project.schema
        mentions = {mention.id: mention for mention in sentence.markup.mentions}
        # The surest first: a sentence that names a structure twice is still one piece of evidence.
        relations, seen = sorted(sentence.markup.relations, key=lambda each: -(each.confidence or 0)), set()
        for relation in relations:
            # A predicted label may have been renamed, merged or deleted since.
            label = schema.label_names.get(relation.label, NO_RELATION)
            if label == NO_RELATION:
                continue
            first, second = mentions[relation.head], mentions[relation.tail]
            head, tail = self._naming_of(sentence, first), self._naming_of(sentence, second)
            if label not in schema.directed and tail.node < head.node:
                head, tail, first, second = tail, head, second, first
            edge = short_id(head.node, label, tail.node)
            if head.node != tail.node and edge not in seen:
                seen.add(edge)
                confidence = (relation.confidence or 0) if predicted else None
                yield Triple(
                    edge, label, head, tail, first.spans, second.spans, sentence.id, sentence.document, confidence
                )

    def _naming_of(self, sentence: _Marked, mention: Mention) -> NodeSpelling:
        words, meaning, scope = full_mention_text(sentence.text, mention), self._concept_of(sentence, mention), ""
        if not meaning and (short := words if len(words) == 1 else self._short(words)):
            defined = dict(definitions_in(sentence.text, sentence.markup.mentions))
            meaning = defined.get(short) or self._definitions.get(sentence.document, {}).get(short)
            scope = sentence.document if not meaning and len(short) <= MAX_LOCAL_LENGTH else ""
        return self._naming(meaning or words, words, mention.type, scope)

    def _short(self, words: str) -> str | None:
        return words if is_short_symbol(words) and self.namer.doubtful_concept(words) else short_form(words)

    def _concept_of(self, sentence: _Marked, mention: Mention) -> str | None:
        """The mention's concept, if that says more than its words do and can be believed."""
        words = mention.surface(sentence.text)
        # A plain list makes each term its own concept.
        if (mention.concept or words).lower() in (words.lower(), words.lower().removesuffix("s"), *UNKNOWN):
            return None
        return mention.concept if without_stray_word(mention, words) == words else None

    def _name(self, meaning: str, words: str, type: str, scope: str) -> NodeSpelling:
        name, type = self.namer.name(meaning), self.project.schema.type_names.get(type, type)
        if scope and not name.preferred:
            name = NodeName(f"{name.key}\0{scope}", f"{words} (in {scope})")
        elif not name.preferred and not name.identifier and short_form(words):
            # The long form is the better name, even if no related pair spells it out.
            name = name._replace(preferred="" if short_form(meaning) else meaning)
        name = NodeName(name.key, _UNWRITABLE.sub(" ", name.preferred), _UNWRITABLE.sub(" ", name.identifier))
        return NodeSpelling(short_id(type, name.key), name, type, _UNWRITABLE.sub(" ", words))

    def _find_definitions(self, documents: set[str]) -> None:
        """From the mentions that curators start with, which are nobody's work. The first definition holds."""
        found: defaultdict[str, dict[str, str]] = defaultdict(dict)
        if documents:
            names = dict(self.project.documents.filter(name__in=documents).values_list("pk", "name"))
            sentences = Sentence.objects.filter(document__in=names, source__published=True).order_by("pk")
            for document, text, marks in sentences.values_list("document", "text", "start_json"):
                for short, meaning in definitions_in(text, load_markup(marks).mentions):
                    found[names[document]].setdefault(short, meaning)
        self._definitions |= {name: found[name] for name in documents}
