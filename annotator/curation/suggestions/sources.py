"""Listing a project's sources of suggestions, and deleting one."""

import msgspec
from django.db.models import Count, Q, QuerySet

from annotator.corpus.models import FILTERED_OUT, Sentence
from annotator.curation.models import Source, Suggestion
from annotator.curation.source_mentions import withdraw_source_mentions
from annotator.curation.suggestions.combined import sources_changed
from annotator.curation.suggestions.store import suggested_ids, withdraw
from annotator.jobs.context import JobContext
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue_once
from annotator.projects.models import Project
from ml.errors import InputError

# The other two are Axonote's own, and every round would make them again.
DELETABLE = (Source.Kind.FILE, Source.Kind.LANGUAGE_MODEL)


class SourceInfo(msgspec.Struct):
    """It has read `sentences`, and suggests a relation in `related` of them."""

    id: int
    name: str
    kind: Source.Kind
    sentences: int
    related: int
    deletable: bool


def list_sources(project: Project, among: QuerySet[Sentence] | None = None) -> list[SourceInfo]:
    """The sources that have suggestions, by name. The counts are of all sentences, or of those `among` some."""
    sources = project.sources.in_bulk()
    rows = Suggestion.objects.current().filter(source__in=sources)
    if among is None:
        rows = rows.filter(sentence__source__published=True).exclude(sentence__state=FILTERED_OUT)
    else:
        rows = rows.filter(sentence__in=among)
    counts = rows.values_list("source").annotate(Count("pk"), with_relation=Count("pk", Q(related=True)))
    listed = []
    for pk, read, related in counts:
        source = sources[pk]
        listed.append(SourceInfo(pk, source.name, Source.Kind(source.kind), read, related, source.kind in DELETABLE))
    return sorted(listed, key=lambda each: each.name)


def request_source_deletion(source: Source) -> Job:
    if source.kind not in DELETABLE:
        raise InputError(f"“{source.name}” is Axonote's own source, so it cannot be deleted.")
    # It takes its turn with the project's imports, which may be adding to this source.
    title = f"Deleting the suggestions of “{source.name}”"
    return enqueue_once(source.project, "upkeep", title, task="source", source=source.pk)


def delete_source(context: JobContext) -> int:
    """Returns how many sentences it had read. Curators' work stays, and so do the sentences that its files added."""
    project = context.project
    source = project.sources.filter(pk=context.job.arguments["source"]).first()
    if source is None:
        return 0
    context.progress("Deleting the suggestions")
    ids = suggested_ids(project, source.name)
    withdraw_source_mentions(project, source.name, ids)
    withdraw(project, Suggestion.objects.filter(source=source))
    source.delete()
    sources_changed(project, ids)
    return len(ids)
