"""Adding a term, and marking it in the sentences that nobody has opened."""

import re
from collections.abc import Sequence

import msgspec
from django.db import transaction

from annotator.corpus.chunks import CHUNK, chunks, ids_of
from annotator.corpus.models import Sentence, State, Term
from annotator.corpus.vocabulary import add_terms, checked_term
from annotator.curation.batches import lock_queue
from annotator.curation.models import Rank
from annotator.curation.premarking import Start, load_start, unopened
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue_once
from annotator.jobs.run import Run
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Mention, Relation, in_text_order
from ml.text.vocabulary import Entry, Match, Matcher, term_key
from ml.validation import MAX_MENTIONS, known_name


@transaction.atomic
def accept_term(project: Project, text: str, *, concept: str = "", type: str = "") -> Job:
    """With no concept, the term is its own."""
    schema, text = project.schema, checked_term(text)
    concept = checked_term(concept) if concept.strip() else ""
    kind = schema.type_names[known_name(type or schema.default_type, schema.type_names, "mention type")]
    if kind in schema.retired_types:
        raise InputError(f"The mention type {kind!r} is retired. Give the term another type.")
    add_terms(project, [Entry(text, concept, kind)])
    term = project.terms.get(key=term_key(text))
    if concept and concept != term.concept:
        raise InputError(f"{term.text!r} is in the vocabulary as {term.concept!r}. Remove it to change its concept.")
    project.dismissals.filter(key=term.key).delete()
    return request_marking(term)


def request_marking(term: Term) -> Job:
    return enqueue_once(term.project, "upkeep", f"Marking “{term.text}”", task="term", term=term.pk)


def mark_term(run: Run) -> int:
    """How many sentences changed. Running it again changes none of them twice."""
    project = run.project
    term = project.terms.filter(pk=run.job.arguments["term"])
    matcher = Matcher([Entry(*row) for row in term.values_list("text", "concept", "type", "ambiguous")])
    ids, changed = ids_of(Sentence.objects.of(project).filter(state=State.OPEN)), 0
    for number, chunk in enumerate(chunks(ids)):
        run.progress("Searching the pool", number * CHUNK, len(ids))
        texts = Sentence.objects.filter(pk__in=chunk).values_list("pk", "text")
        if found := {pk: matches for pk, text in texts if (matches := matcher.matches(text))}:
            with run.writing():
                # Claims take this lock too, so nobody opens a sentence between the check and the write.
                lock_queue(project)
                if not term.exists():
                    break
                sentences = unopened(list(found)).only("start_json").prefetch_related("ranks")
                changed += sum(_mark(each, found[each.pk]) for each in sentences)
    return changed


def _mark(sentence: Sentence, matches: Sequence[Match]) -> bool:
    before = load_start(sentence.start_json)
    after = Start.of(with_matches(before.mentions, matches), with_matches(before.given, matches))
    if after == before:
        return False
    Sentence.objects.filter(pk=sentence.pk).update(start_json=after.dumps())
    for rank in sentence.ranks.all():
        _drop_stranded_suggestions(rank, {mention.id for mention in after.mentions})
    return True


def with_matches(mentions: tuple[Mention, ...], matches: Sequence[Match]) -> tuple[Mention, ...]:
    """A match replaces the shorter mentions inside it. It yields to any other that it touches, and to a person's."""
    # Never an id that was used before: a model's suggestion may still point at it.
    number = max((int(each.id[1:]) for each in mentions if re.fullmatch(r"m[0-9]+", each.id)), default=0)
    for start, end, entry in matches:
        touched = [each for each in mentions if any(left < end and start < right for left, right in each.spans)]
        inside = all(start <= each.start and each.end <= end and each.spans != ((start, end),) for each in touched)
        if inside and not any(each.edited for each in touched) and len(mentions) - len(touched) < MAX_MENTIONS:
            number += 1
            new = Mention(f"m{number}", ((start, end),), entry.type, entry.concept)
            mentions = tuple(in_text_order([*(each for each in mentions if each not in touched), new]))
    return mentions


def _drop_stranded_suggestions(rank: Rank, ids: set[str]) -> None:
    suggested = msgspec.json.decode(rank.suggestion_json, type=list[Relation])
    kept = [each for each in suggested if each.head in ids and each.tail in ids]
    if kept != suggested:
        Rank.objects.filter(pk=rank.pk).update(suggestion_json=msgspec.json.encode(kept).decode())
