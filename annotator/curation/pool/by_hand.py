"""Bringing one sentence into the pool that the filters left out, because a curator wants to label it."""

import random
import re

from django.db import transaction
from django.http import Http404

from annotator.corpus.models import FILTERED_OUT, DocumentPart, Sentence, State
from annotator.corpus.texts import document_text
from annotator.corpus.vocabulary import terms_with_keys
from annotator.curation.pool.left_out import LeftOut, add_rows, left_out_of
from annotator.curation.queue_lock import lock_queue
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Markup
from ml.text.abbreviations import definitions
from ml.text.vocabulary import Matcher, candidate_keys
from ml.validation import check_text, validated_markup

_TOKEN = re.compile(r"\w+|[^\w\s]")
_MAX_TERM_TOKENS = 12


def add_to_pool(project: Project, document_id: int, start: int) -> Sentence:
    """The row of the unit that starts here in `document_text`. Claim it in the same transaction, or a filter may take
    it out again."""
    if not project.documents.filter(pk=document_id, source__published=True).exists():
        raise Http404("There is no such document.")
    document = document_text(document_id)
    if not (unit := next((each for each in document.units if each.start == start), None)):
        raise InputError(f"No {project.noun} starts there. Load the page again.")
    rows = Sentence.objects.filter(document=document_id, text=unit.text)
    marked = [] if rows.exists() else _marked(project, document_id, unit.text, document.text[: unit.end])
    with transaction.atomic():
        lock_queue(project)
        if not project.imports.filter(pk__in=[each.source_id for each in marked], published=True).exists():
            marked = []
        ids = [*add_rows(project, marked), *rows.filter(state=FILTERED_OUT).values_list("pk", flat=True)]
        # It is no random draw from the pool, so it ranks after all of those.
        rows.filter(pk__in=ids).update(state=State.OPEN, exempt=True, rank=1 + random.random())
        if not (sentence := rows.filter(source__published=True).select_related("document").first()):
            raise InputError("An import is changing this document. Try again when it has finished.")
    return sentence


def _marked(project: Project, document_id: int, text: str, so_far: str) -> list[LeftOut]:
    try:
        check_text(text, project.schema)
        matcher = _matcher_for(project, [text, *(long_form for _, long_form in definitions(so_far))])
        parts = DocumentPart.objects.filter(document=document_id, source__published=True).select_related("document")
        for part in parts.order_by("pk"):
            for each in left_out_of(part, (), matcher, lambda given, matches: given):
                if each.unit.text == text:
                    mentions = validated_markup(text, Markup(each.mentions), project.schema).mentions
                    return [each._replace(mentions=mentions)]
    except InputError as error:
        raise InputError(f"This cannot be labelled, since {error}.") from None
    return []


def _matcher_for(project: Project, texts: list[str]) -> Matcher:
    """Of only the terms that may be in these texts, since the whole vocabulary takes too long for a web request."""
    phrases = set()
    for text in texts:
        tokens = list(_TOKEN.finditer(text))
        for at, first in enumerate(tokens):
            phrases |= {text[first.start() : last.end()] for last in tokens[at : at + _MAX_TERM_TOKENS]}
    terms = terms_with_keys(project, {key for words in phrases for key in candidate_keys(words)})
    return Matcher(term.entry for term in sorted(terms, key=lambda term: term.pk))
