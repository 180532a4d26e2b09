"""Searching a project's concepts by name, synonym or id.

The database's word index supplies a few hundred candidate names, and `ml.normalize.name_search` scores them. Nothing is
kept in memory between searches, and the work hardly grows with the vocabulary.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import msgspec
from django.db.models import F, Q, QuerySet

from annotator.core.one_of import OneOf
from annotator.core.prepared_queries import prepared
from annotator.corpus.concepts import describe_concepts, links_of
from annotator.corpus.models import Concept, ConceptLink, Name, NameWord, Sentence, Term
from annotator.projects.models import Project
from ml.normalize.concepts import XREF, id_key, id_spellings
from ml.normalize.name_search import QueryWord, match, search_words, typos
from ml.text.abbreviations import definitions, short_key
from ml.text.vocabulary import term_key

RESULTS = 20
_MAX_WORDS = 8
_MAX_TYPOS = 2
# How many words one stem may stand for.
_COMPLETIONS = 20
# How many names are read at each step of narrowing down, and for each word alone.
_NARROWED, _PER_WORD = 60, 20
# Scores, where a name with exactly the query's words has 1.
_ID, _DEFINED, _XREF, _ID_PREFIX = 4.0, 2.0, 1.5, 0.9
_INSIDE_WORD = 0.001
# No index finds the middle of a word, so it is looked for only among this many words, and from this many letters.
_MAX_WORDS_SCANNED, _SHORTEST_INSIDE = 20_000, 3
_SAME_SPELLING, _INEXACT, _PER_USE = 0.1, 0.12, 0.02
# A name that lacks a word of the query needs this share of the best score of a name with all.
_PARTIAL = 0.5

_decode_ids = msgspec.json.Decoder(list[int]).decode


class ConceptParent(msgspec.Struct):
    concept: str
    name: str
    relation: str


class ConceptResult(msgspec.Struct):
    concept: str
    name: str
    # The name, synonym or id that matched.
    term: str
    definition: str
    parents: list[ConceptParent]


class _Hit(NamedTuple):
    score: float
    concept: str
    term: str


def search_concepts(project: Project, query: str, sentence: Sentence | None = None) -> list[ConceptResult]:
    """The best first, each concept once. An abbreviation that the `sentence`'s paper defines is read as defined."""
    query = " ".join(query.split())
    hits = [*_by_id(project, query), *_by_name(project, query)]
    if sentence and (long_form := _long_form(sentence, query)):
        hits += [each._replace(score=each.score * _DEFINED) for each in _by_name(project, long_form)]
    best = _best(hits)
    if len(best) < RESULTS:
        best = _best([*best, *_inside_words(project, query)])
    links = links_of(project, [each.concept for each in best])
    best = _best([*best, *_cross_referenced(project, best, links)])
    ids = [each.concept for each in best]
    parents = {concept: [link for link in links.get(concept, ()) if link[1] != XREF] for concept in ids}
    described = describe_concepts(project, [*ids, *(parent for each in parents.values() for parent, _ in each)])

    def name(concept: str) -> str:
        return described[concept].name if concept in described else concept

    return [
        ConceptResult(
            concept,
            name(concept),
            term,
            described[concept].definition if concept in described else "",
            [ConceptParent(parent, name(parent), relation) for parent, relation in parents.get(concept, ())],
        )
        for _, concept, term in best
    ]


def _best(hits: Iterable[_Hit]) -> list[_Hit]:
    best: dict[str, _Hit] = {}
    for hit in sorted(hits, key=lambda hit: (-hit.score, len(hit.term), hit.term, hit.concept)):
        best.setdefault(hit.concept, hit)
    return list(best.values())[:RESULTS]


@prepared
def _with_key(project: int, key: str) -> QuerySet[Concept, tuple[str, str]]:
    return Concept.objects.filter(project=project, key=key).values_list("identifier", "name")[:_NARROWED]


def _by_id(project: Project, query: str) -> Iterator[_Hit]:
    """An id may be typed in any case, with or without its prefix, or in part."""
    key = id_key(query)
    if not key:
        return
    prefix = query[: -len(key)].lower().strip(" :_")

    def fits(identifier: str) -> bool:
        # PubTator writes MeSH's ids with no prefix.
        return identifier.lower().startswith(prefix) or (prefix == "mesh" and identifier.lower() == key)

    for identifier, name in _with_key(project.pk, key):
        # In a plain term list, a concept's id is only its name.
        if fits(identifier) and identifier != name:
            yield _Hit(_ID + (identifier == query), identifier, name)
    if not any(map(str.isdigit, key)) or " " in key:
        return
    links = ConceptLink.objects.filter(project=project, target_key=key, relation=XREF)
    yield from (_Hit(_XREF, *row) for row in links.values_list("concept", "target")[:_NARROWED] if fits(row[1]))
    concepts = Concept.objects.filter(project=project, key__gt=key, key__lt=f"{key}zz")
    longer = concepts.order_by("key").values_list("identifier", "name")
    yield from (_Hit(_ID_PREFIX, *row) for row in longer[:RESULTS] if fits(row[0]) and id_key(row[0]).startswith(key))


@prepared
def _exact_term(project: int, key: str) -> QuerySet[Term, tuple[str, str]]:
    return Term.objects.filter(project=project, key=key).values_list("concept", "text")


def _by_name(project: Project, text: str) -> list[_Hit]:
    """The names with every word of the text, and those with some if they are not far behind."""
    words = search_words(text)[:_MAX_WORDS]
    query = [QueryWord(word, is_last=word == words[-1]) for word in words]
    if not query:
        return []
    postings = _postings(project, query)
    suspects = [each for each in query if not each.frequency]
    if not suspects and not _has_name_with_all(list(postings.values())):
        # A typo may happen to be another word, most likely a rare one.
        suspects = sorted(query, key=lambda each: each.frequency)
    for each in [each for each in suspects if each.text.isalpha()][:_MAX_TYPOS]:
        each.typos = typos(each.text)
        postings[each] += _with_words(project, each.typos)
    key, uses = term_key(text), Counter[tuple[str, str]]()
    # The word index leaves out the longer names of a very common word, but an exact term is always found.
    names = dict.fromkeys(_exact_term(project.pk, key), False)
    candidates = Name.objects.filter(OneOf(F("pk"), _candidates(list(postings.values()))))
    for concept, name, exact, used in candidates.values_list("concept", "text", "exact", "uses"):
        names[concept, name] = exact or names.get((concept, name), False)
        uses[concept, name.lower()] += used
    whole, partial = list[_Hit](), list[_Hit]()
    for (concept, name), exact in names.items():
        score, has_all = match(query, name)
        bonus = _PER_USE * math.log1p(uses[concept, name.lower()]) - _INEXACT * (not exact)
        bonus += _SAME_SPELLING * (has_all and term_key(name) == key)
        if score:
            (whole if has_all else partial).append(_Hit(score * (1 + bonus), concept, name))
    least = _PARTIAL * max((each.score for each in whole), default=0)
    return [*whole, *(each for each in partial if each.score > least)]


@prepared
def _has_many_words(project: int) -> QuerySet[NameWord, str]:
    words = NameWord.objects.filter(project=project).order_by("word").values_list("word", flat=True)
    return words[_MAX_WORDS_SCANNED : _MAX_WORDS_SCANNED + 1]


def _inside_words(project: Project, text: str) -> list[_Hit]:
    """One word also finds the words that hold it, after all else: "gastric" finds "epigastric"."""
    words = search_words(text)
    if len(words) != 1 or len(words[0]) < _SHORTEST_INSIDE or not words[0].isalpha() or _has_many_words(project.pk):
        return []
    rows = NameWord.objects.filter(project=project, word__contains=words[0]).exclude(word__startswith=words[0])
    postings = _read(rows.order_by("word").values_list(*_COLUMNS)[:_NARROWED])
    names = Name.objects.filter(OneOf(F("pk"), {pk for each in postings for pk in each.names[:_PER_WORD]}))
    return [_Hit(_INSIDE_WORD, *row) for row in names.values_list("concept", "text")]


class _Posting(NamedTuple):
    """A row of the word index."""

    source: int | None
    word: str
    names: list[int]


_COLUMNS = ("source", "word", "names_json")


def _read(rows: Iterable[tuple[int | None, str, str]]) -> list[_Posting]:
    return [_Posting(source, word, _decode_ids(names)) for source, word, names in rows]


def _with_words(project: Project, words: set[str]) -> list[_Posting]:
    return _read(NameWord.objects.filter(OneOf(F("word"), words), project=project).values_list(*_COLUMNS))


@prepared
def _words_between(project: int, first: str, last: str, but: str) -> QuerySet[NameWord, Any]:
    """A range, since LIKE would not use the index."""
    rows = NameWord.objects.filter(project=project, word__gte=first, word__lt=last).exclude(word=but)
    return rows.order_by("word").values_list(*_COLUMNS)[:_COMPLETIONS]


def _postings(project: Project, query: Sequence[QueryWord]) -> dict[QueryWord, list[_Posting]]:
    """The index's rows for each word's forms, stem and completions. It sets the words' frequencies."""
    forms = _with_words(project, {form for word in query for form in word.forms})
    postings = {word: [each for each in forms if each.word in word.forms] for word in query}
    for word, found in postings.items():
        word.frequency = sum(len(each.names) for each in found)
        for start in dict.fromkeys([word.stem, word.text]) if word.may_be_prefix or len(word.text) > 4 else ():
            rows = _words_between(project.pk, start, f"{start}zz", word.text)
            found += _read(row for row in rows if row[1].startswith(start) and row[1] not in word.forms)
            if len(rows) < _COMPLETIONS:
                # The stem's words include all the completions.
                break
    return postings


def _narrowed(by_word: Sequence[Sequence[_Posting]]) -> Iterator[set[int]]:
    """The names with the rarest word, then those of them with the next word too, and so on."""
    lists = sorted(([each.names for each in postings] for postings in by_word), key=lambda each: sum(map(len, each)))
    names: set[int] = set()
    for each in lists:
        if both := names.intersection(chain(*each)) if names else set(chain(*each)):
            names = both
            yield names


def _has_name_with_all(by_word: Sequence[Sequence[_Posting]]) -> bool:
    return sum(1 for _ in _narrowed(by_word)) == len(by_word)


def _candidates(by_word: Sequence[Sequence[_Posting]]) -> set[int]:
    """Within one term list, a name with a lower id is shorter, and so a closer match."""
    by_source: dict[int | None, list[list[_Posting]]] = defaultdict(lambda: [[] for _ in by_word])
    for position, postings in enumerate(by_word):
        for each in postings:
            by_source[each.source][position].append(each)
    found: set[int] = set()
    share = max(1, min(len(by_source), 10) // 2)
    for own in by_source.values():
        for names in list(_narrowed(own))[-2:]:
            found.update(sorted(names)[: _NARROWED // share])
        for postings in filter(None, own):
            # The word itself comes first, and must not be crowded out by its shorter neighbours.
            found.update(postings[0].names[: _PER_WORD // share])
            found.update(sorted({pk for each in postings for pk in each.names[:2]})[: _PER_WORD // share])
    return found


def _cross_referenced(project: Project, hits: Sequence[_Hit], links: Mapping[str, list[tuple[str, str]]]) -> list[_Hit]:
    """Where imported annotations use another id for an ontology's concept, such as MeSH's, that id comes first."""
    others = [
        _Hit(hit.score + 1e-6, other, hit.term)
        for hit in hits
        for target, relation in links.get(hit.concept, ())
        if relation == XREF and hit.score < _ID
        for other in id_spellings(target)
    ]
    if not others:
        return []
    rows = Concept.objects.filter(OneOf(F("key"), {id_key(each.concept) for each in others}), project=project)
    known = {concept for concept, imported in rows.values_list("identifier", "source__imported") if imported}
    return [each for each in others if each.concept in known]


def _long_form(sentence: Sentence, short: str) -> str | None:
    if not 1 < len(short) < 12 or short.islower():
        return None
    stem, paper = short.removesuffix("s"), Sentence.objects.filter(document=sentence.document_id)
    # A neighbour may define it, and not be in the pool. Sentences with no document's name are not one paper.
    rows = paper if sentence.document.name else paper.filter(pk=sentence.pk)
    rows = rows.filter(Q(before__contains=stem) | Q(text__contains=stem) | Q(after__contains=stem))
    for texts in rows.order_by("pk").values_list("before", "text", "after"):
        for defined, long_form in (each for text in texts if stem in text for each in definitions(text)):
            if short_key(defined) == short_key(short):
                return long_form
    return None
