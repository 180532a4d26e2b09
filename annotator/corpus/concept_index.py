"""Storing concepts, and the index by which their names are searched."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from django.apps import apps
from django.apps.registry import Apps

from annotator.core.bulk_insert import insert_rows
from annotator.core.chunks import chunks, delete_in_chunks
from annotator.corpus.models import Concept, ConceptLink, Name, NameWord, Term, TermList
from annotator.projects.models import Project
from ml.normalize.concepts import ConceptRecord, id_key
from ml.normalize.name_search import search_words
from ml.text.vocabulary import term_key

_MAX_LENGTH = 200
# A word in more names than this lists only the shortest, to bound what a search reads. Rarer words find the rest.
_MAX_NAMES_A_WORD = 50_000
ROWS_A_WRITE = 4_000


def add_concepts(
    project: Project, source: TermList | None, concepts: Sequence[ConceptRecord], models: Apps = apps
) -> None:
    """Outside a transaction it writes a little at a time, so nobody waits. A migration gives its own `models`."""

    def insert(model: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> list[int]:
        shared = models.get_model("corpus", model)(project_id=project.pk, source_id=source and source.pk)
        return [pk for chunk in chunks(rows, ROWS_A_WRITE) for pk in insert_rows(shared, columns, chunk)]

    described = ((each.id, id_key(each.id), each.name, each.definition.replace("\0", "")) for each in concepts)
    insert("Concept", ("identifier", "key", "name", "definition"), described)
    links = (
        (each.id, relation, target, id_key(target))
        for each in concepts
        for relation, target in dict.fromkeys(each.links)
        if _fits(target)
    )
    insert("ConceptLink", ("concept", "relation", "target", "target_key"), links)
    names = [(each.id, name.text, name.exact, name.uses) for each in concepts for name in dict.fromkeys(each.names)]
    names = sorted((row for row in names if _fits(row[1])), key=lambda row: len(row[1]))
    holders = defaultdict(list)
    for pk, (_, text, *_) in zip(insert("Name", ("concept", "text", "exact", "uses"), names), names, strict=True):
        for word in search_words(text):
            holders[word].append(pk)
    words = ((word, msgspec.json.encode(holders[word][:_MAX_NAMES_A_WORD]).decode()) for word in sorted(holders))
    insert("NameWord", ("word", "names_json"), (row for row in words if _fits(row[0])))


def remove_concepts(source: TermList) -> None:
    """Outside a transaction it deletes a little at a time, as `add_concepts` writes."""
    for model in (NameWord, Name, ConceptLink, Concept):
        delete_in_chunks(model.objects.filter(source=source))


def _fits(text: str) -> bool:
    return 0 < len(text) <= _MAX_LENGTH and "\0" not in text


def remove_name(term: Term) -> None:
    """Stops a removed term from finding its concept, which goes too if it has no other name."""
    names = Name.objects.filter(project=term.project_id, concept=term.concept)
    names.filter(pk__in=[each.pk for each in names if term_key(each.text) == term.key]).delete()
    if not names.exists():
        Concept.objects.filter(project=term.project_id, key=id_key(term.concept), identifier=term.concept).delete()
