"""Adding a term, and keeping the marks in the sentences that nobody has opened in step with the vocabulary."""

import re
from collections.abc import Callable, Sequence

import msgspec
from django.db import transaction

from annotator.core.chunks import CHUNK, chunks, ids_of
from annotator.corpus.models import Sentence, State, Term
from annotator.corpus.vocabulary import add_terms, checked_term, entries_from, entries_of
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import StartingMentions, load_starting_mentions, unopened
from annotator.jobs.context import JobContext
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue_once
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Mention, in_text_order
from ml.text.vocabulary import Matcher, TermMatch, VocabularyEntry, term_key
from ml.validation import MAX_MENTIONS, known_name

Mentions = tuple[Mention, ...]
Edit = Callable[[Sentence, Mentions], Mentions]
_COLUMNS = ("text", "start_json", "file_mentions")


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


def mark_term(run: JobContext) -> int:
    """The job that marks an added term, or unmarks removed ones. Returns the sentences changed. Safe to repeat."""
    if "removed" in run.job.arguments:
        return _unmark(run, msgspec.convert(run.job.arguments["removed"], list[VocabularyEntry]))
    term = run.project.terms.filter(pk=run.job.arguments["term"])
    matcher = Matcher(entries_from(term))

    def marked(sentence: Sentence, mentions: Mentions) -> Mentions:
        return with_matches(mentions, matcher.matches(sentence.text))

    return _change_pool(run, marked, is_wanted=term.exists)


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

    def unmarked(sentence: Sentence, mentions: Mentions) -> Mentions:
        text, from_file = sentence.text, sentence.file_mentions.split("\n")
        stale = [each for each in mentions if not each.edited and each.id not in from_file and is_stale(each, text)]
        if not stale:
            return mentions
        # The removed term may have hidden a shorter one.
        freed = [m for m in current.matches(text) if any(m.start < each.end and each.start < m.end for each in stale)]
        return with_matches(tuple(each for each in mentions if each not in stale), freed, used=mentions)

    return _change_pool(run, unmarked)


def _change_pool(run: JobContext, change: Edit, is_wanted: Callable[[], bool] = lambda: True) -> int:
    ids, changed = ids_of(Sentence.objects.of(run.project).filter(state=State.OPEN)), 0
    for number, chunk in enumerate(chunks(ids)):
        run.progress("Searching the pool", number * CHUNK, len(ids))
        sentences = Sentence.objects.filter(pk__in=chunk).only(*_COLUMNS)
        if found := [each.pk for each in sentences if _changed_start(each, change)]:
            with run.writing():
                # Claims take this lock too, so nobody opens a sentence between the check and the write.
                lock_queue(run.project)
                if not is_wanted():
                    break
                changed += sum(_save(each, change) for each in unopened(found).only(*_COLUMNS))
    return changed


def _changed_start(sentence: Sentence, change: Edit) -> StartingMentions | None:
    before = load_starting_mentions(sentence.start_json)
    mentions = change(sentence, before.mentions)
    given = mentions if before.replaced is None else change(sentence, before.given)
    after = StartingMentions.of(mentions, given, before.source)
    return None if (mentions, given) == (before.mentions, before.given) else after


def _save(sentence: Sentence, change: Edit) -> bool:
    after = _changed_start(sentence, change)
    if after is None:
        return False
    Sentence.objects.filter(pk=sentence.pk).update(start_json=after.dumps())
    return True


def with_matches(mentions: Mentions, matches: Sequence[TermMatch], used: Mentions = ()) -> Mentions:
    """A match replaces shorter mentions inside it. It is dropped if it overlaps any other, or one that was edited."""
    # Ids are never reused, because a model's suggestion may still point at an old one.
    number = max((int(each.id[1:]) for each in (*mentions, *used) if re.fullmatch(r"m[0-9]+", each.id)), default=0)
    for start, end, entry in matches:
        touched = [each for each in mentions if any(left < end and start < right for left, right in each.spans)]
        inside = all(start <= each.start and each.end <= end and each.spans != ((start, end),) for each in touched)
        if inside and not any(each.edited for each in touched) and len(mentions) - len(touched) < MAX_MENTIONS:
            number += 1
            new = Mention(f"m{number}", ((start, end),), entry.type, entry.concept)
            mentions = tuple(in_text_order([*(each for each in mentions if each not in touched), new]))
    return mentions
