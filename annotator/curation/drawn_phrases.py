"""Pre-marking the phrases that curators have drawn, in a project with no term list. It needs no round and no worker."""

import re
from collections import Counter
from collections.abc import Iterator

from django.db import connection
from django.db.models import Exists, F, QuerySet

from annotator.core.prepared_queries import prepared
from annotator.corpus.models import Sentence, Split, TermList
from annotator.corpus.vocabulary import MAX_TERM
from annotator.curation.models import DrawnPhrase, Revision
from annotator.projects.models import Project
from ml.markup import Mention, place_of
from ml.text.folding import Folded
from ml.text.vocabulary import Matcher, VocabularyEntry, term_key

# A pre-marked phrase's id starts with this, and the rest is its place.
ID_PREFIX = "p-"
_WORD_START = re.compile(r"(?<![^\W_])[^\W_]{1,3}")
_TABLE = DrawnPhrase._meta.db_table
_ADD_COUNTS = f"""
    INSERT INTO {_TABLE} (project_id, initial, key, type, text, concept, marked, deleted)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (project_id, initial, key, type) DO UPDATE SET
        marked = {_TABLE}.marked + excluded.marked,
        deleted = {_TABLE}.deleted + excluded.deleted,
        concept = COALESCE(NULLIF(excluded.concept, ''), {_TABLE}.concept)
"""


@prepared
def _any_term_list(project: int) -> QuerySet[TermList, int]:
    return TermList.objects.filter(project=project, imported=None).values_list("pk", flat=True)[:1]


def phrases_in_use(project: int) -> QuerySet[DrawnPhrase]:
    return DrawnPhrase.objects.filter(~Exists(TermList.objects.filter(project=project, imported=None)), project=project)


def count_phrases(project: Project, sentence: Sentence, revision: Revision, previous: Revision | None) -> None:
    """Counts what a curator's new annotation says of phrases, in place of what their previous one said."""
    if sentence.split != Split.TRAINING:
        return
    counts = Counter(_judgements(sentence, revision))
    if previous and not previous.source_id:
        counts.subtract(_judgements(sentence, previous))
    rows = [
        (project.pk, initial[0], key, kind, text, concept or "", times * kept, times * (not kept))
        for (text, kind, concept, kept), times in counts.items()
        if times and max(len(text), len(key := term_key(text))) <= MAX_TERM
        if (initial := _WORD_START.search(Folded(text).text))
    ]
    if rows and not _any_term_list(project.pk):
        with connection.cursor() as cursor:
            cursor.executemany(_ADD_COUNTS, rows)


def _judgements(sentence: Sentence, revision: Revision) -> Iterator[tuple[str, str, str | None, bool]]:
    """Each phrase that was drawn, kept or deleted: its words, type and concept, and whether it is a mention."""
    if revision.unusable:
        return
    start, final = sentence.start.mentions, revision.markup.mentions
    offered = [each for each in start if each.id.startswith(ID_PREFIX)]
    from_elsewhere = set(map(place_of, start)) - set(map(place_of, offered))

    def words(mention: Mention) -> str:
        return " ".join(mention.surface(sentence.text).split())

    for mention in final:
        if len(mention.spans) == 1 and place_of(mention) not in from_elsewhere:
            yield words(mention), mention.type, mention.concept, True
    for mention in offered:
        # Widening "vagus nerve" to "left vagus nerve" does not say that the shorter phrase is no mention.
        if not any(m.type == mention.type and m.start <= mention.start and mention.end <= m.end for m in final):
            yield words(mention), mention.type, None, False


def phrase_mentions(project: Project, text: str) -> list[Mention]:
    """Where the text has a phrase that curators have marked at least as often as they have deleted it."""
    folded, schema = Folded(text).text, project.schema
    phrases = phrases_in_use(project.pk).filter(initial__in=set(_WORD_START.findall(folded)), marked__gt=0)
    # Of a phrase's types, the matcher takes the first.
    wanted = phrases.filter(marked__gte=F("deleted")).order_by(F("deleted") - F("marked"), "-pk")
    entries = [
        VocabularyEntry(words, concept or None, schema.type_names[kind])
        for key, words, concept, kind in wanted.values_list("key", "text", "concept", "type")
        # Less its ending, which a plural may change. A matcher of every phrase would be slow to build.
        if key.lower()[:-4] in folded and kind in schema.type_names and kind not in schema.retired_types
    ]
    return [
        Mention(f"{ID_PREFIX}{start}-{end}", ((start, end),), entry.type, entry.concept)
        for start, end, entry in (Matcher(entries).matches(text) if entries else ())
    ]
