"""Adding a term, and keeping the marks in the sentences that nobody has opened in step with the vocabulary."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import msgspec
from django.db import transaction
from django.db.models import Q
from msgspec.structs import replace

from annotator.core.chunks import CHUNK, chunks, ids_of
from annotator.corpus.models import Sentence, Term, TermList
from annotator.corpus.vocabulary import add_terms, checked_term, entries_of, matcher_of
from annotator.curation.pool.refilter import refilter
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import (
    UNLABELLED,
    StartingMentions,
    load_starting_mentions,
    store_starts,
    unopened,
    with_matches,
)
from annotator.jobs.context import JobContext
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue, enqueue_once
from annotator.jobs.runner import run_in_foreground
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Mention, Span
from ml.text.abbreviations import defined_abbreviations
from ml.text.vocabulary import Matcher, VocabularyEntry, term_key
from ml.validation import known_name

Mentions = tuple[Mention, ...]
# Takes a sentence, its mentions and the ids of those that must stay as they are.
Edit = Callable[[Sentence, Mentions, set[str]], Mentions]
_COLUMNS = ("text", "document", "start_json", "file_mentions")


@transaction.atomic
def accept_term(project: Project, text: str, *, concept: str = "", type: str = "") -> Job:
    """Adds the term, and queues the job that marks it. With no concept given, the term's text is its concept."""
    schema, text = project.schema, checked_term(text)
    concept = checked_term(concept) if concept.strip() else ""
    kind = schema.type_names[known_name(type or schema.default_type, schema.type_names, "mention type")]
    if kind in schema.retired_types:
        raise InputError(f"The mention type {kind!r} is retired. Give the term another type.")
    add_terms(project, [VocabularyEntry(text, concept, kind)])
    term = project.terms.get(key=term_key(text))
    if concept and concept != term.concept:
        raise InputError(f"{term.text!r} is in the vocabulary as {term.concept!r}. Remove it to change its concept.")
    project.dismissals.filter(key=term.key).delete()
    return request_marking(term)


def request_marking(term: Term) -> Job:
    return enqueue_once(term.project, "upkeep", f"Marking “{term.text}”", task="term", term=term.pk)


def request_list_marking(term_list: TermList, *, foreground: bool = False) -> None:
    """Marks a new list's terms in the pool: by a worker, or in this process for a command."""
    project, title = term_list.project, f"Marking the terms of {term_list.name}"
    # A running import has read the vocabulary already, and its sentences may not be stored yet.
    importing = project.jobs.filter(kind="import", state=Job.State.RUNNING)
    if not (importing.exists() or project.documents.exists()):
        return
    if foreground:
        run_in_foreground(project, "upkeep", title, lambda run: _mark_list(run, term_list.pk))
    else:
        enqueue(project, "upkeep", title, task="term", term_list=term_list.pk)


def mark_term(run: JobContext) -> int:
    """The job that marks added terms, or unmarks removed ones. Returns the sentences changed. Safe to repeat."""
    arguments = run.job.arguments
    if "removed" in arguments:
        return _unmark(run, msgspec.convert(arguments["removed"], list[VocabularyEntry]))
    if "term_list" in arguments:
        return _mark_list(run, arguments["term_list"])
    term = run.project.terms.filter(pk=arguments["term"])
    return _mark(run, set(term.values_list("key", flat=True)), term.exists, widen=True)


def _mark_list(run: JobContext, list_id: int) -> int:
    row = run.project.term_lists.filter(pk=list_id)
    keys = set(run.project.terms.filter(source=list_id).values_list("key", flat=True))
    repeats = {term_key(entry["text"]) for each in row for entry in each.repeats}
    return _mark(run, keys | repeats, row.exists)


def _mark(run: JobContext, keys: set[str], is_wanted: Callable[[], bool], *, widen: bool = False) -> int:
    """With `widen`, for a term that a lead chose singly, a match replaces even a file's shorter mention."""
    # The whole vocabulary, since its other terms may hide these, or confirm an ambiguous one.
    matcher, key_of = matcher_of(run.project), cache(term_key)
    abbreviations = _abbreviations(run, matcher)

    def marked(sentence: Sentence, mentions: Mentions, fixed: set[str]) -> Mentions:
        defined = {
            short: entry for short, (pk, entry) in abbreviations[sentence.document_id].items() if pk <= sentence.pk
        }
        matches = [each for each in matcher.matches(sentence.text, defined) if key_of(each.entry.text) in keys]
        concepts: dict[tuple[Span, ...], str | None] = {((start, end),): entry.concept for start, end, entry in matches}
        named = tuple(
            each if each.edited or each.id in fixed else replace(each, concept=concepts.get(each.spans, each.concept))
            for each in mentions
        )
        return with_matches(named, matches, run.project.schema, fixed=() if widen else fixed)

    return _change_pool(run, matcher, marked, is_wanted)


def _abbreviations(run: JobContext, matcher: Matcher) -> dict[int, dict[str, tuple[int, VocabularyEntry]]]:
    """By document, each short form of a term, with the first sentence that defines it."""
    found: dict[int, dict[str, tuple[int, VocabularyEntry]]] = defaultdict(dict)
    ids = ids_of(Sentence.objects.filter(Q(text__contains="(") | Q(text__contains="["), project=run.project))
    for number, chunk in enumerate(chunks(sorted(ids))):
        run.progress("Looking for abbreviations", number * CHUNK, len(ids))
        rows = Sentence.objects.filter(pk__in=chunk).order_by("pk").values_list("pk", "document", "text")
        for pk, document, text in rows:
            for short, entry in defined_abbreviations(text, matcher).items():
                found[document].setdefault(short, (pk, entry))
    return found


def _unmark(run: JobContext, removed: Sequence[VocabularyEntry]) -> int:
    entries = entries_of(run.project)
    old, current = Matcher(removed), Matcher(entries)
    lost_concepts = {each.concept for each in removed} - {each.concept for each in entries}

    def is_stale(mention: Mention, text: str) -> bool:
        words = mention.surface(text)
        if entry := old.entry_of(words):
            return mention.concept == entry.concept or (entry.ambiguous and mention.concept is None)
        # An abbreviation that its paper defined as the term, as in "vagus nerve (VN)", took the term's concept.
        return mention.concept in lost_concepts and " " not in words and not words.islower()

    def unmarked(sentence: Sentence, mentions: Mentions, fixed: set[str]) -> Mentions:
        text = sentence.text
        stale = [each for each in mentions if not each.edited and each.id not in fixed and is_stale(each, text)]
        if not stale:
            return mentions
        # The removed term may have hidden a shorter one.
        freed = [m for m in current.matches(text) if any(m.start < each.end and each.start < m.end for each in stale)]
        return with_matches(
            tuple(each for each in mentions if each not in stale), freed, run.project.schema, mentions, fixed
        )

    return _change_pool(run, current, unmarked)


def _change_pool(run: JobContext, matcher: Matcher, change: Edit, is_wanted: Callable[[], bool] = lambda: True) -> int:
    """Changes the marks, and then brings sentences in or out to suit them."""
    ids = ids_of(Sentence.objects.filter(project=run.project, source__published=True, state__in=UNLABELLED))
    changed: set[int] = set()
    for number, chunk in enumerate(chunks(ids)):
        run.progress("Searching the pool", number * CHUNK, len(ids))
        sentences = Sentence.objects.filter(pk__in=chunk).only(*_COLUMNS)
        if found := [each.pk for each in sentences if _changed_start(each, change)]:
            with run.writing():
                # Claims take this lock too, so nobody opens a sentence between the check and the write.
                lock_queue(run.project)
                if not is_wanted():
                    break
                free = unopened(found).only(*_COLUMNS)
                starts = {each.pk: after for each in free if (after := _changed_start(each, change))}
                store_starts(starts)
                changed.update(starts)
    return refilter(run, matcher, marked=changed) if is_wanted() else len(changed)


def _changed_start(sentence: Sentence, change: Edit) -> StartingMentions | None:
    """A file's and a source's mentions are fixed, because removing the term again could not restore them."""
    before = load_starting_mentions(sentence.start_json)
    from_file = set(sentence.file_mentions.split("\n"))
    matched = {(each.spans, each.concept) for each in before.given}
    from_source = {each.id for each in before.mentions if before.source and (each.spans, each.concept) not in matched}
    mentions = change(sentence, before.mentions, from_file | from_source)
    given = mentions if before.replaced is None else change(sentence, before.given, from_file)
    after = StartingMentions.of(mentions, given, before.source)
    return None if (mentions, given) == (before.mentions, before.given) else after
