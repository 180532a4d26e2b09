"""Turns each related pair of entities into a triple: a head node, a label and a tail node."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from annotator.corpus.models import Sentence, State
from annotator.curation.gold import read_annotated
from annotator.curation.models import Suggestion
from annotator.projects.models import Project
from ml.entities import Entity, entities_of, named_concepts
from ml.grouping import all_spans, shared_attributes
from ml.markup import UNKNOWN_CONCEPTS, Attributes, Markup, Mention, Relation, Span, load_markup
from ml.normalize.synonyms import is_short_symbol
from ml.schema import NO_RELATION
from ml.suggestions import conforming
from ml.text.abbreviations import as_short_form, mention_definitions
from models_app.graph.mention_text import full_mention_text, without_stray_word
from models_app.graph.name_resolver import NameResolver
from models_app.graph.node_names import NodeName

# An undefined abbreviation this short gets a node for its own paper alone: "SC" is the spinal cord in one paper, and
# the superior colliculus in the next.
MAX_LOCAL_LENGTH = 2
# XML cannot hold these, and names go into GraphML and SVG.
_UNWRITABLE = re.compile("[\x00-\x1f\ufffe\uffff]")


class NodeSpelling(msgspec.Struct, frozen=True, gc=False):
    """One way in which a node has been written."""

    node: str
    name: NodeName
    type: str
    words: str


class TripleAttributes(msgspec.Struct, frozen=True, gc=False):
    """Under today's names. The paper's are not here, since they change without any sentence changing."""

    relation: Attributes = {}
    head: Attributes = {}
    tail: Attributes = {}


_NO_ATTRIBUTES = TripleAttributes()


class Triple(msgspec.Struct, frozen=True, gc=False):
    """One pair of entities, as evidence for one edge or, if it is negated, against it."""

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
    negated: bool
    attributes: TripleAttributes

    @property
    def kind(self) -> str:
        return "curated" if self.confidence is None else "predicted"

    def between(self, head: NodeSpelling, tail: NodeSpelling, directed: bool) -> "Triple":
        """The same evidence, for the edge between these two nodes."""
        edge, turned = _edge_between(head, self.label, tail, directed)
        if not turned:
            return replace(self, edge=edge, head=head, tail=tail)
        attributes = replace(self.attributes, head=self.attributes.tail, tail=self.attributes.head)
        spans = {"head_spans": self.tail_spans, "tail_spans": self.head_spans}
        return replace(self, edge=edge, head=tail, tail=head, attributes=attributes, **spans)


class _Sentence(NamedTuple):
    id: int
    document: str
    text: str
    markup: Markup


def writable(name: str) -> str:
    return _UNWRITABLE.sub(" ", name)


def short_id(*parts: str) -> str:
    """A stable id, so that a bookmarked link to a node or an edge keeps working."""
    return blake2b("\0".join(parts).encode(), digest_size=7).hexdigest()


def _edge_between(head: NodeSpelling, label: str, tail: NodeSpelling, directed: bool) -> tuple[str, bool]:
    """The edge's id, and whether its ends are the other way round: an undirected edge has them in a fixed order."""
    if directed or head.node <= tail.node:
        return short_id(head.node, label, tail.node), False
    return short_id(tail.node, label, head.node), True


def _related(markup: Markup) -> Markup:
    """Most pairs are no-relation, and need no further work."""
    return Markup(markup.mentions, tuple(each for each in markup.relations if each.label != NO_RELATION))


def _by_entity(abstract: _Sentence) -> _Sentence:
    """With each entity in place of its mentions, standing on the one that names it best."""

    def named(entity: Entity) -> Entity:
        wordings = Counter(each.surface(abstract.text).lower() for each in entity.mentions)

        def preference(mention: Mention) -> tuple[bool, bool, int]:
            words = mention.surface(abstract.text)
            return len(named_concepts(mention)) > 1, bool(as_short_form(words)), -wordings[words.lower()]

        best = min(entity.mentions, key=preference)
        return replace(entity, spans=best.spans, edited=best.edited, attributes=shared_attributes(entity))

    entities = tuple(map(named, entities_of(abstract.markup.mentions)))
    return abstract._replace(markup=Markup(entities, abstract.markup.relations))


class TripleExtractor:
    """It caches names, so make a new one when the project's schema, vocabulary or imports change."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.resolver = NameResolver(project)
        self._definitions: dict[str, dict[str, str]] = {}
        self._cached_spelling = lru_cache(maxsize=1 << 16)(self._spelling)

    def curated(self, ids: Sequence[int]) -> Iterator[Triple]:
        outcomes = ((each, each.outcome(self.project.schema)) for each in read_annotated(ids))
        gold = [(each, outcome.markup) for each, outcome in outcomes if outcome.state == State.GOLD]
        return self._extract([_Sentence(each.id, each.document, each.text, markup) for each, markup in gold], False)

    def predicted(self, suggestion_ids: Sequence[int]) -> Iterator[Triple]:
        columns = ("sentence", "sentence__document__name", "sentence__text", "markup_json")
        rows = Suggestion.objects.filter(pk__in=suggestion_ids).values_list(*columns)
        schema = self.project.schema
        sentences = [
            _Sentence(pk, name, text, conforming(_related(load_markup(stored)), schema))
            for pk, name, text, stored in rows
        ]
        return self._extract(sentences, True)

    def _extract(self, sentences: list[_Sentence], predicted: bool) -> Iterator[Triple]:
        related = [each for each in sentences if any(pair.label != NO_RELATION for pair in each.markup.relations)]
        if self.project.schema.whole_documents:
            related = list(map(_by_entity, related))
        abbreviated = (s for s in related if any(self._abbreviation(m.surface(s.text)) for m in s.markup.mentions))
        self._find_definitions({each.document for each in abbreviated} - self._definitions.keys())
        for sentence in self._unlink_ambiguous(related, predicted):
            yield from self._triples(sentence, predicted)

    def _unlink_ambiguous(self, sentences: list[_Sentence], predicted: bool) -> Iterator[_Sentence]:
        """Removes the concept from ambiguous terms, such as "V1", that only the vocabulary linked.

        A concept that differs from the starting mention's was chosen by a curator, and is kept.
        """
        unconfirmed = {each.id: found for each in sentences if (found := self._unconfirmed_links(each))}
        if not predicted:
            for pk, stored in Sentence.objects.filter(pk__in=unconfirmed).values_list("pk", "start_json"):
                unconfirmed[pk] &= {(each.spans, each.concept) for each in load_markup(stored).mentions}
        for sentence in sentences:
            if links := unconfirmed.get(sentence.id):
                marked = sentence.markup.mentions
                mentions = tuple(replace(m, concept=None) if (m.spans, m.concept) in links else m for m in marked)
                sentence = sentence._replace(markup=replace(sentence.markup, mentions=mentions))
            yield sentence

    def _unconfirmed_links(self, sentence: _Sentence) -> set[tuple[tuple[Span, ...], str | None]]:
        """The (spans, concept) of each ambiguous term whose concept no other mention in the sentence has."""
        linked = [each for each in sentence.markup.mentions if each.concept]
        ambiguous = [
            each for each in linked if each.concept == self.resolver.ambiguous_concept(each.surface(sentence.text))
        ]
        named = {each.concept for each in linked if each not in ambiguous}
        return {(each.spans, each.concept) for each in ambiguous if each.concept not in named}

    def _triples(self, sentence: _Sentence, predicted: bool) -> Iterator[Triple]:
        schema = self.project.schema
        mentions = {mention.id: mention for mention in sentence.markup.mentions}
        for relation in sentence.markup.relations:
            # A predicted label may have been renamed, merged or deleted since.
            label = schema.label_names.get(relation.label, NO_RELATION)
            if label == NO_RELATION:
                continue
            first, second = mentions[relation.head], mentions[relation.tail]
            head, tail = self._spelling_of(sentence, first), self._spelling_of(sentence, second)
            if head.node == tail.node:
                continue
            edge, turned = _edge_between(head, label, tail, label in schema.directed)
            if turned:
                head, tail, first, second = tail, head, second, first
            confidence = (relation.confidence or 0) if predicted else None
            where = all_spans(first), all_spans(second), sentence.id, sentence.document
            negated = bool(relation.attributes) and schema.is_negated(relation)
            yield Triple(
                edge, label, head, tail, *where, confidence, negated, self._attributes(relation, first, second)
            )

    def _attributes(self, relation: Relation, head: Mention, tail: Mention) -> TripleAttributes:
        if not (relation.attributes or head.attributes or tail.attributes):
            return _NO_ATTRIBUTES
        resolve = self.project.schema.resolve_attributes
        ends = (resolve("mention", each.attributes) for each in (head, tail))
        return TripleAttributes(resolve("relation", relation.attributes), *ends)

    def _spelling_of(self, sentence: _Sentence, mention: Mention) -> NodeSpelling:
        words, meaning, scope = full_mention_text(sentence.text, mention), self._concept_of(sentence, mention), ""
        if not meaning and (short := words if len(words) == 1 else self._abbreviation(words)):
            defined = dict(mention_definitions(sentence.text, sentence.markup.mentions))
            meaning = defined.get(short) or self._definitions.get(sentence.document, {}).get(short)
            scope = sentence.document if not meaning and len(short) <= MAX_LOCAL_LENGTH else ""
        return self._cached_spelling(meaning or words, words, mention.type, scope)

    def _abbreviation(self, words: str) -> str | None:
        return words if is_short_symbol(words) and self.resolver.ambiguous_concept(words) else as_short_form(words)

    def _concept_of(self, sentence: _Sentence, mention: Mention) -> str | None:
        """The mention's concept, if that says more than its words do and can be believed."""
        words = mention.surface(sentence.text)
        # A vocabulary that is a plain list of terms makes each term its own concept.
        if (mention.concept or words).lower() in (words.lower(), words.lower().removesuffix("s"), *UNKNOWN_CONCEPTS):
            return None
        return mention.concept if without_stray_word(mention, words) == words else None

    def _spelling(self, meaning: str, words: str, type: str, scope: str) -> NodeSpelling:
        name, type = self.resolver.resolve(meaning), self.project.schema.type_names.get(type, type)
        if scope and not name.preferred:
            name = NodeName(f"{name.key}\0{scope}", f"{words} (in {scope})")
        elif not name.preferred and not name.identifier and as_short_form(words):
            # The long form is the better name, even if no related pair spells it out.
            name = name._replace(preferred="" if as_short_form(meaning) else meaning)
        name = NodeName(name.key, writable(name.preferred), writable(name.identifier))
        return NodeSpelling(short_id(type, name.key), name, type, writable(words))

    def _find_definitions(self, documents: set[str]) -> None:
        """Caches the abbreviations that each document defines. The first definition of each wins.

        It reads the starting mentions and not annotations, so it reveals no curator's work.
        """
        found: defaultdict[str, dict[str, str]] = defaultdict(dict)
        if documents:
            names = dict(self.project.documents.filter(name__in=documents).values_list("pk", "name"))
            sentences = Sentence.objects.filter(document__in=names, source__published=True).order_by("pk")
            for document, text, stored in sentences.values_list("document", "text", "start_json"):
                for short, meaning in mention_definitions(text, load_markup(stored).mentions):
                    found[names[document]].setdefault(short, meaning)
        self._definitions |= {name: found[name] for name in documents}
