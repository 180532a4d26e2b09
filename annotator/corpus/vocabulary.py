"""A project's terms."""

from collections.abc import Iterable
from functools import lru_cache

import msgspec
from django.db.models import Count, Max, Q, QuerySet, Sum
from django.db.models.functions import Length

from annotator.core.bulk_insert import insert_rows
from annotator.core.chunks import chunks
from annotator.corpus.concept_index import ROWS_A_WRITE, add_concepts
from annotator.corpus.models import Term, TermList
from annotator.corpus.spellings import stored_spelling
from annotator.projects.models import Project
from ml.errors import InputError
from ml.normalize.concepts import concepts_of
from ml.text.vocabulary import Matcher, VocabularyEntry, term_key

MAX_TERM = 200


def entries_of(project: Project) -> list[VocabularyEntry]:
    return entries_from(project.terms.all())


def listed_entries(project: Project) -> list[VocabularyEntry]:
    """Leaves out the terms that only imported annotations brought. Models read these.

    Those terms are the answers to the training sentences, so a tagger that saw them would learn only to copy them.
    """
    repeats = project.term_lists.filter(imported=None).values_list("repeats", flat=True)
    imported = project.terms.filter(source__imported__isnull=False)
    also_listed = {term_key(entry["text"]) for each in repeats for entry in each} if imported.exists() else set()
    return [
        *entries_from(project.terms.filter(source__imported=None)),
        *(entry for entry in entries_from(imported) if term_key(entry.text) in also_listed),
    ]


def has_listed_terms(project: Project) -> bool:
    """The terms that imported annotations brought may be very few, so they alone must not keep a sentence out."""
    return project.terms.filter(source__imported=None).exists()


def terms_with_keys(project: Project, keys: Iterable[str]) -> list[Term]:
    return [term for chunk in chunks(keys) for term in Term.objects.filter(project=project, key__in=chunk)]


def entries_from(terms: QuerySet[Term]) -> list[VocabularyEntry]:
    return [VocabularyEntry(*row) for row in terms.order_by("pk").values_list("text", "concept", "type", "ambiguous")]


def matcher_of(project: Project) -> Matcher:
    return Matcher(entries_of(project))


@lru_cache(maxsize=2)
def _matcher(project: Project, salt: str, stamp: object) -> Matcher:
    return Matcher(listed_entries(project))


def cached_matcher(project: Project) -> Matcher:
    """Of `listed_entries`. For workers and commands only: at 500,000 terms it takes seconds and a gigabyte to build."""
    return _matcher(project, project.salt, vocabulary_fingerprint(project))


def entries_by_key(entries: Iterable[VocabularyEntry]) -> dict[str, VocabularyEntry]:
    """The first entry for each term."""
    given: dict[str, VocabularyEntry] = {}
    for entry in entries:
        given.setdefault(term_key(entry.text), entry)
    return given


def add_terms(
    project: Project, entries: Iterable[VocabularyEntry], *, focus: bool = False, source: TermList | None = None
) -> int:
    """Returns how many terms were new. An existing term keeps its concept, but its `ambiguous` flag is updated.

    Outside a transaction it writes a little at a time, so nobody waits. Whoever makes a `source` also calls
    `add_concepts` for it.
    """
    given = entries_by_key(entries)
    known = {term.key: term for term in terms_with_keys(project, given)}
    new = {key: entry for key, entry in given.items() if key not in known}
    concepts = ((key, each, each.concept or each.text) for key, each in new.items())
    rows = (
        (key, each.text, concept, each.type, each.ambiguous, stored_spelling(each.text, concept))
        for key, each, concept in concepts
    )
    columns = ("key", "text", "concept", "type", "ambiguous", "spelling")
    for chunk in chunks(rows, ROWS_A_WRITE):
        insert_rows(Term(project=project, source=source, focus=focus), columns, chunk, unless_there=True)
    if source is None:
        add_concepts(project, None, concepts_of(new.values()))
    repeats = [(known[key], given[key]) for key in given.keys() & known]
    reflagged = [term for term, entry in repeats if term.concept == entry.concept and term.ambiguous != entry.ambiguous]
    focused = [term for term, _ in repeats if focus and not term.focus]
    if source:
        # Saved before the flags change, so that Undo can restore them however far this gets.
        source.changed |= {term.key: (term.focus, term.ambiguous) for term in (*reflagged, *focused)}
        source.repeats += msgspec.to_builtins([entry for _, entry in repeats])
        source.save(update_fields=["changed", "repeats"])
    _set_flags([term for term in reflagged if term.ambiguous], ambiguous=False)
    _set_flags([term for term in reflagged if not term.ambiguous], ambiguous=True)
    _set_flags(focused, focus=True)
    return len(new)


def _set_flags(terms: Iterable[Term], **flags: bool) -> None:
    for ids in chunks(term.pk for term in terms):
        Term.objects.filter(pk__in=ids).update(**flags)


def vocabulary_fingerprint(project: Project) -> tuple[int | None, ...]:
    """A cache key that changes whenever the project's terms do."""
    return tuple(
        project.terms.aggregate(Count("pk"), Max("pk"), ambiguous_ids=Sum("pk", filter=Q(ambiguous=True))).values()
    )


def checked_term(text: str) -> str:
    """Validates a term or concept that a user typed, and normalises its spacing."""
    text = " ".join(text.split())
    if max(len(text), len(term_key(text))) > MAX_TERM or "\0" in text or not any(map(str.isalnum, text)):
        raise InputError(f"A term or concept is text of at most {MAX_TERM} characters, with a letter or digit in it.")
    return text


def dismiss_term(project: Project, text: str) -> None:
    text = checked_term(text)
    project.dismissals.get_or_create(key=term_key(text), defaults={"text": text})


def find_terms(project: Project, query: str) -> QuerySet[Term]:
    """Terms with every word of the query, or with it in their concept, shortest first. No query gives the newest."""
    if not query:
        return project.terms.order_by("-pk")
    words = Q(*(("key__icontains", word) for word in term_key(query).split()))
    return project.terms.filter(words | Q(concept__icontains=query)).order_by(Length("text"), "text")
