"""Taking terms out of the vocabulary, and their marks out of the sentences that nobody has opened."""

from collections.abc import Iterable, Sequence

import msgspec
from django.db import transaction

from annotator.corpus.concept_index import remove_concepts, remove_name
from annotator.corpus.models import Term, TermList
from annotator.corpus.vocabulary import add_terms, entries_by_key, entries_from, terms_with_keys
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue, enqueue_once
from annotator.projects.models import Project
from ml.text.vocabulary import VocabularyEntry


@transaction.atomic
def remove_term(term: Term) -> None:
    row = Term.objects.filter(pk=term.pk)
    removed = entries_from(row)
    row.delete()
    remove_name(term)
    term.project.drawn_phrases.filter(key=term.key).delete()
    _request_unmarking(term.project, f"“{term.text}”", removed)


def undo_term_list(project: Project, list_id: int) -> int | None:
    """Undoes the adding of a term list. Returns how many terms were removed, or None if it was already undone."""
    # Most of its rows are the search index, which need not go in the transaction that others must wait for.
    if source := project.term_lists.filter(pk=list_id).only("project").first():
        remove_concepts(source)
    return _remove_list(project, list_id)


@transaction.atomic
def _remove_list(project: Project, list_id: int) -> int | None:
    # Locks the project, because two undos at once could each pass terms to the other's list.
    Project.objects.select_for_update(no_key=True).only("pk").get(pk=project.pk)
    source = project.term_lists.filter(pk=list_id).first()
    if source is None:
        return None
    rows = source.terms.order_by("pk").values_list("key", "text", "concept", "type", "ambiguous")
    before = {row[0]: VocabularyEntry(*row[1:]) for row in rows}
    reflagged = _entries(project, source.changed)
    source.terms.all().delete()
    for key, (focus, ambiguous) in source.changed.items():
        project.terms.filter(key=key).update(focus=focus, ambiguous=ambiguous)
    for later in project.term_lists.filter(pk__gt=source.pk).order_by("pk"):
        _reapply(later, {*before, *source.changed})
    source.delete()
    after = _entries(project, before | reflagged)
    altered = [entry for key, entry in (before | reflagged).items() if after.get(key) != entry]
    _request_unmarking(project, source.name, altered)
    return len(before.keys() - after.keys())


def _entries(project: Project, keys: Iterable[str]) -> dict[str, VocabularyEntry]:
    return {term.key: term.entry for term in terms_with_keys(project, keys)}


def _reapply(later: TermList, keys: set[str]) -> None:
    """Applies a later list's entries for these terms, which the undone list had overridden."""
    repeats = entries_by_key(msgspec.convert(later.repeats, list[VocabularyEntry]))
    if again := [entry for key, entry in repeats.items() if key in keys]:
        later.repeats = msgspec.to_builtins([entry for key, entry in repeats.items() if key not in keys])
        later.changed = {key: was for key, was in later.changed.items() if key not in keys}
        add_terms(later.project, again, focus=later.focus, source=later)


def _request_unmarking(project: Project, name: str, removed: Sequence[VocabularyEntry]) -> None:
    if removed:
        enqueue(project, "upkeep", f"Removing the marks of {name}", task="term", removed=msgspec.to_builtins(removed))


def repeat_job(job: Job) -> Job:
    """Queues a marking or unmarking job again, after it failed or was cancelled."""
    return enqueue_once(job.project, job.kind, job.title, **job.arguments)
