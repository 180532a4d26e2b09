"""Reading concepts, by id or by their exact words. Web requests call these, so every query uses an index."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import F
from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.core.one_of import OneOf
from annotator.corpus.models import Concept, ConceptLink
from annotator.corpus.vocabulary import terms_with_keys
from annotator.projects.models import Project
from ml.normalize.concepts import XREF, ConceptRecord, id_key, id_spellings
from ml.text.vocabulary import Matcher, VocabularyEntry, candidate_keys


def entries_for(project: Project, phrases: Collection[str]) -> dict[str, VocabularyEntry]:
    """The term that would mark each of these phrases as a whole, if any. An ambiguous one comes with no concept."""
    terms = terms_with_keys(project, {key for words in phrases for key in candidate_keys(words)})
    matcher = Matcher(term.entry for term in sorted(terms, key=lambda term: term.pk))
    found = {words: entry for words in phrases if (entry := matcher.entry_of(words))}
    return {words: replace(entry, concept=None) if entry.ambiguous else entry for words, entry in found.items()}


def entry_for(project: Project, words: str) -> VocabularyEntry | None:
    return entries_for(project, [words]).get(words)


def concept_of(project: Project, words: str) -> str | None:
    entry = entry_for(project, words)
    return entry.concept if entry else None


def describe_concepts(project: Project, ids: Iterable[str]) -> dict[str, ConceptRecord]:
    """The name and definition of those that the vocabulary has: the first list's, or else an import's."""
    found: dict[str, ConceptRecord] = {}
    wanted = set(ids)
    rows = Concept.objects.filter(OneOf(F("key"), set(map(id_key, wanted))), project=project)
    values = rows.values_list("source__imported", "pk", "identifier", "name", "definition")
    for _, _, identifier, name, definition in sorted(values, key=lambda row: (bool(row[0]), row[1])):
        if identifier in wanted:
            record = found.setdefault(identifier, ConceptRecord(identifier, name))
            record.definition = record.definition or definition
    return found


def concept_names(project: Project, ids: Iterable[str]) -> dict[str, str]:
    return {identifier: each.name for identifier, each in describe_concepts(project, ids).items()}


def links_of(project: Project, ids: Iterable[str]) -> dict[str, list[tuple[str, str]]]:
    """For each concept that has any, the other id and the relation of its parents and cross-references."""
    found: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for chunk in chunks(ids):
        rows = ConceptLink.objects.filter(project=project, concept__in=chunk)
        for _, concept, target, relation in sorted(rows.values_list("pk", "concept", "target", "relation")):
            if (target, relation) not in found[concept]:
                found[concept].append((target, relation))
    return dict(found)


def descendants(project: Project, ids: Iterable[str]) -> set[str]:
    """These concepts with all their kinds and parts."""
    found: set[str] = set()
    new = set(ids)
    while new:
        found |= new
        new = {each for chunk in chunks(new) for each in _children(project, chunk)} - found
    return found


def _children(project: Project, ids: list[str]) -> Iterable[str]:
    links = ConceptLink.objects.filter(project=project, target_key__in=set(map(id_key, ids)), target__in=ids)
    return links.exclude(relation=XREF).values_list("concept", flat=True)


def cross_referrers(project: Project, ids: Iterable[str]) -> dict[str, set[str]]:
    """For each of these ids, the concepts that give it as their id in another ontology."""
    found: dict[str, set[str]] = defaultdict(set)
    wanted = set(ids)
    for keys in chunks(set(map(id_key, wanted))):
        links = ConceptLink.objects.filter(project=project, target_key__in=keys, relation=XREF)
        for concept, target in links.values_list("concept", "target"):
            for each in id_spellings(target) & wanted:
                found[each].add(concept)
    return dict(found)


def with_cross_references(project: Project, ids: set[str]) -> set[str]:
    """Adds these concepts' ids in other ontologies. One that other concepts give too may be broader, so is left out."""
    links = (each for listed in links_of(project, ids).values() for each in listed)
    others = {each for target, relation in links if relation == XREF for each in id_spellings(target)}
    return ids | {each for each, concepts in cross_referrers(project, others).items() if concepts <= ids}
