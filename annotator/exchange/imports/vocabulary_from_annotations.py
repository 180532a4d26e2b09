"""The concepts of an import's linked mentions join the vocabulary, as a term list that belongs to the import.

All of them can be searched. Only the training split decides what marks new text, so held-out work measures it fairly.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from annotator.core.chunks import chunks, ids_of
from annotator.corpus.concept_index import add_concepts
from annotator.corpus.concepts import entries_for
from annotator.corpus.models import Import, Split, TermList
from annotator.corpus.vocabulary import MAX_TERM, add_terms
from annotator.curation.starting_mentions import load_starting_mentions
from annotator.curation.vocabulary.remove_terms import undo_term_list
from annotator.projects.models import Project
from ml.entities import concept_ids
from ml.markup import Mention, load_markup
from ml.normalize.concepts import ConceptName, ConceptRecord
from ml.normalize.synonyms import is_short_symbol
from ml.text.function_words import FUNCTION_WORDS
from ml.text.vocabulary import Matcher, VocabularyEntry, term_key

_LINKED = '"concept":'


class _Marked(NamedTuple):
    text: str
    mentions: list[Mention]
    split: str


class _Use(NamedTuple):
    words: str
    concept: str | None
    type: str


def update_vocabulary(source: Import) -> None:
    """Call it once an import is published, or is withdrawn and its splits are put back. Safe to repeat."""
    _learn(source)
    if source.counts.get("moved"):
        # Other imports' sentences have changed their split, and some may be test data now.
        for other in source.project.imports.filter(term_list__isnull=False).exclude(pk=source.pk).order_by("pk"):
            _learn(other)


def _learn(source: Import) -> None:
    project = source.project
    if earlier := TermList.objects.filter(imported=source).values_list("pk", flat=True).first():
        undo_term_list(project, earlier)
    if not source.published or source.counts.get("source") or not _has_links(source):
        return
    uses, training = Counter[_Use](), Counter[_Use]()
    for text, mentions, split in _sentences(source):
        found = [_Use(" ".join(each.surface(text).split()), each.concept, each.type) for each in mentions]
        uses.update(found)
        if split == Split.TRAINING:
            # A term cannot have a gap.
            training.update(use for use, each in zip(found, mentions, strict=True) if len(each.spans) == 1)
    if concepts := _concepts(uses):
        entries = _unlisted(project, _mostly_marked(source, list(_majority_entries(training))))
        term_list = project.term_lists.create(name=f"Concepts in {source.name}"[:300], imported=source)
        add_terms(project, entries, source=term_list)
        add_concepts(project, term_list, concepts)


def _has_links(source: Import) -> bool:
    pool = source.sentences.exclude(file_mentions="").filter(start_json__contains=_LINKED)
    return source.revisions.filter(markup_json__contains=_LINKED).exists() or pool.exists()


def _sentences(source: Import) -> Iterator[_Marked]:
    """Each annotation, and each other sentence with the mentions that its file gave it."""
    annotations = source.revisions.filter(unusable="")
    for ids in chunks(ids_of(annotations)):
        rows = annotations.model.objects.filter(pk__in=ids).order_by("pk")
        for text, stored, split in rows.values_list("sentence__text", "markup_json", "sentence__split"):
            yield _Marked(text, list(load_markup(stored).mentions), split)
    pool = source.sentences.exclude(file_mentions="").exclude(pk__in=source.revisions.values("sentence"))
    for ids in chunks(ids_of(pool)):
        for each in pool.model.objects.filter(pk__in=ids).order_by("pk"):
            given, own = load_starting_mentions(each.start_json).given, each.file_mentions.split("\n")
            yield _Marked(each.text, [mention for mention in given if mention.id in own], each.split)


def _is_term(words: str) -> bool:
    return max(len(words), len(term_key(words))) <= MAX_TERM and any(map(str.isalnum, words))


def _concepts(uses: Counter[_Use]) -> list[ConceptRecord]:
    """Each is named by its commonest spelling, but by an acronym or a composite mention only if it has no other."""
    names: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for use, count in uses.items():
        ids = concept_ids(use.concept) if _is_term(use.words) else []
        for concept in filter(None, ids):
            names[concept][use.words, len(ids) == 1] += count
    concepts = []
    for concept, counts in names.items():
        found = [ConceptName(words, alone, count) for (words, alone), count in counts.items()]
        best = max(found, key=lambda name: (name.exact, term_key(name.text).islower(), name.uses))
        concepts.append(ConceptRecord(concept, best.text, names=found))
    return concepts


def _majority_entries(uses: Counter[_Use]) -> Iterator[VocabularyEntry]:
    """A term for each spelling whose commonest concept is one real id. With no majority, the term is ambiguous."""
    by_key: dict[str, Counter[_Use]] = defaultdict(Counter)
    for use, count in uses.most_common():
        by_key[term_key(use.words)][use] = count
    # A concept's first term names it in Knowledge, so acronyms come last.
    for key in sorted(by_key, key=lambda key: not key.islower()):
        concepts = Counter(use.concept for use in by_key[key].elements())
        [(concept, count)] = concepts.most_common(1)
        use = next(each for each in by_key[key] if each.concept == concept)
        is_word = key in FUNCTION_WORDS or is_short_symbol(key) or not any(map(str.isalpha, key))
        if concept and concept_ids(concept) == [concept] and _is_term(use.words) and not is_word:
            yield VocabularyEntry(use.words, concept, use.type, ambiguous=2 * count <= concepts.total())


def _mostly_marked(source: Import, entries: list[VocabularyEntry]) -> list[VocabularyEntry]:
    """Drops a spelling that the annotators left unmarked more often than not, such as "lead" or "impact"."""
    matcher, balance = Matcher(entries), Counter[str]()
    for text, mentions, split in _sentences(source):
        for start, end, entry in matcher.matches(text) if split == Split.TRAINING else ():
            balance[entry.text] += 1 if any(each.start < end and start < each.end for each in mentions) else -1
    return [entry for entry in entries if balance[entry.text] >= 0]


def _unlisted(project: Project, entries: list[VocabularyEntry]) -> list[VocabularyEntry]:
    """What the lead's own terms mark stays theirs to change or undo: a file's mentions may have come from them."""
    known = entries_for(project, [each.text for each in entries])
    imported = set(project.terms.filter(source__imported__isnull=False).values_list("text", flat=True))
    return [each for each in entries if each.text not in known or known[each.text].text in imported]
