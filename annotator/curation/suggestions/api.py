"""Curators may not use these routes: they see suggestions only in the editor, and only if a lead allows it."""

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotator.core.rest import route
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.suggestions.display import SourceSuggestion, show_by_source
from annotator.curation.suggestions.sources import SourceInfo, list_sources, request_source_deletion
from annotator.jobs.api import JobInfo, show_job
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member


class Sources(msgspec.Struct):
    results: list[SourceInfo]


class SentenceSuggestions(msgspec.Struct):
    """`withheld` is true, and `results` empty, if you might have to label the sentence unaided."""

    withheld: bool
    results: list[SourceSuggestion]


@route("GET", OVERSEERS, {200: Sources})
def sources(request: Request, member: Member) -> Sources:
    """The sources of suggestions, and their combination, with how many sentences each has read."""
    return Sources(list_sources(member.project))


@route("DELETE", LEADS, {202: JobInfo})
def delete_source(request: Request, member: Member, source_id: int) -> JobInfo:
    """Delete every suggestion of a file's source, or of the language model. Nobody's work changes."""
    return show_job(request_source_deletion(get_object_or_404(member.project.sources, pk=source_id)), member)


@route("GET", OVERSEERS, {200: SentenceSuggestions})
def sentence_suggestions(request: Request, member: Member, sentence_id: int) -> SentenceSuggestions:
    """What each source suggests for a sentence. What you later save on it does not count as blind."""
    shown = show_by_source(member, sentence_or_404(member, sentence_id))
    return SentenceSuggestions(shown is None, shown or [])
