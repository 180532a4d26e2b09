"""Saving and reading what machines suggest. Nothing here applies blinding: display.py does, for what people see."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from django.db import transaction
from django.db.models import F

from annotator.core.bulk_insert import insert_rows
from annotator.core.chunks import chunks, ids_of
from annotator.corpus.models import Import, Sentence
from annotator.curation.models import Source, Suggestion, SuggestionQuerySet
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Markup, load_markup
from ml.suggestions import has_related_pair

# The reserved names. A project has one source of each of these kinds, named for its kind.
MODEL = Source.Kind.MODEL.value
LANGUAGE_MODEL = Source.Kind.LANGUAGE_MODEL.value
COMBINED = Source.Kind.COMBINED.value
RESERVED = (MODEL, LANGUAGE_MODEL, COMBINED)


def check_source_name(name: str) -> str:
    """The name that a lead chose for a file's source, without the space around it."""
    name = name.strip()
    if not name or len(name) > Source.MAX_NAME or not name.isprintable():
        raise InputError(f"Give the source a name of 1 to {Source.MAX_NAME} characters, on one line, such as pubtator.")
    if re.sub(r"[ _]", "-", name.lower()) in RESERVED:
        raise InputError(f"Axonote uses the name “{name}” for its own suggestions. Give the source another name.")
    return name


def save_suggestions(
    project: Project,
    name: str,
    markups: Mapping[int, Markup],
    *,
    imported: Import | None = None,
    model_version: int | None = None,
) -> None:
    """Records that the source read these sentences, by id, and replaces what it said of them before.

    `model_version` is the version of the project's model that the suggestions rest on, if any.
    """
    for ids in chunks(sorted(markups)):
        with transaction.atomic():
            kind = name if name in RESERVED else Source.Kind.FILE
            source, _ = Source.objects.get_or_create(project=project, name=name, defaults={"kind": kind})
            _count_change(project, name)
            source.suggestions.filter(sentence__in=ids, imported=imported).delete()
            # An import may have been undone since the sentences were read.
            there = ids_of(Sentence.objects.filter(pk__in=ids))
            rows = [(pk, markups[pk].dumps(), has_related_pair(markups[pk])) for pk in there]
            shared = Suggestion(source=source, imported=imported, model_version=model_version)
            insert_rows(shared, ("sentence", "markup_json", "related"), rows)


def _count_change(project: Project, name: str) -> None:
    """This also locks the source's row, so that two jobs write its suggestions one after the other."""
    project.sources.filter(name=name).update(changes=F("changes") + 1)


def suggestions_of(project: Project, name: str | None = None) -> SuggestionQuerySet:
    """One source's current suggestions. With no name, those of every source that the combination is made from."""
    sources = project.sources.exclude(name=COMBINED) if name is None else project.sources.filter(name=name)
    return Suggestion.objects.current().filter(source__in=sources)


def read_suggestions(project: Project, name: str, ids: Iterable[int] | None = None) -> dict[int, Markup]:
    """By sentence id, under today's label names. A sentence that the source has not read is left out."""
    return {pk: markup for _, pk, markup in _read(project, suggestions_of(project, name), ids)}


def read_by_source(project: Project, ids: Iterable[int] | None = None) -> dict[str, dict[int, Markup]]:
    """The same for every source but the combination, by name."""
    found: defaultdict[str, dict[int, Markup]] = defaultdict(dict)
    for name, pk, markup in _read(project, suggestions_of(project), ids):
        found[name][pk] = markup
    return dict(sorted(found.items()))


def _read(project: Project, rows: SuggestionQuerySet, ids: Iterable[int] | None) -> Iterator[tuple[str, int, Markup]]:
    for part in [rows] if ids is None else (rows.filter(sentence__in=chunk) for chunk in chunks(ids)):
        for name, pk, stored in part.values_list("source__name", "sentence", "markup_json"):
            yield name, pk, project.schema.resolve(load_markup(stored))


def source_names(project: Project) -> list[str]:
    """The sources that have suggestions, without the combination."""
    sources = project.sources.exclude(name=COMBINED)
    return sorted(each.name for each in sources if Suggestion.objects.current().filter(source=each).exists())


def suggested_ids(project: Project, name: str | None = None) -> set[int]:
    """The sentences that this source has read. With no name, those that any source has."""
    return set(suggestions_of(project, name).values_list("sentence", flat=True))


def delete_suggestions(project: Project, name: str, ids: Iterable[int]) -> None:
    for chunk in chunks(ids):
        with transaction.atomic():
            _count_change(project, name)
            Suggestion.objects.filter(source__in=project.sources.filter(name=name), sentence__in=chunk).delete()


def withdraw(project: Project, rows: SuggestionQuerySet) -> bool:
    """Deletes these suggestions, and the combined ones that rest on them. If there were any, combine again."""
    found = list(rows.values_list("pk", "sentence"))
    for chunk in chunks(found):
        with transaction.atomic():
            Suggestion.objects.filter(pk__in=[pk for pk, _ in chunk]).delete()
            delete_suggestions(project, COMBINED, [sentence for _, sentence in chunk])
    return bool(found)


def withdraw_import(imported: Import) -> bool:
    """Deletes an import's suggestions, which uncovers those that they replaced."""
    return withdraw(imported.project, Suggestion.objects.filter(imported=imported))


def withdraw_other_versions(project: Project, number: int) -> None:
    """Deletes whatever rests on another version of the project's model than this one. Combine again afterwards."""
    for name in (MODEL, COMBINED):
        _count_change(project, name)
        rows = Suggestion.objects.filter(source__in=project.sources.filter(name=name), model_version__isnull=False)
        rows.exclude(model_version=number).delete()
