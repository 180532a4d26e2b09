"""What to export: the format, whose work, and which sentences."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from django.db.models import Q, QuerySet
from msgspec import Meta

from annotator.corpus.models import Sentence, Split
from annotator.curation.gold import annotated_sentences
from annotator.curation.search.filters import MAX_QUERY, fold, words_of
from annotator.exchange.formats import WRITERS
from annotator.projects.models import Member, Project
from ml.entities import named_concepts
from ml.errors import InputError
from ml.markup import Markup
from ml.schema import Schema
from ml.validation import known_name

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[tuple(WRITERS)]

Words = Annotated[str, Meta(max_length=MAX_QUERY, pattern=r"^[^\x00]*$")]
Name = Annotated[str, Meta(max_length=300, pattern=r"^[^\x00]*$")]
Year = Annotated[int, Meta(ge=0, le=9999)]


class ExportSelection(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Filters choose whole sentences, with all their labels. All must hold; of several values, any one."""

    format: Format
    all_annotators: Annotated[bool, Meta(description="Every curator's work in place of gold. For leads.")] = False
    annotator: Annotated[Name, Meta(description="One curator's work in place of gold. For leads.")] = ""
    split: tuple[Split, ...] = ()
    label: Annotated[tuple[Words, ...], Meta(description="Sentences with a pair that has this label.")] = ()
    type: Annotated[tuple[Words, ...], Meta(description="Sentences with a mention of this type.")] = ()
    mention: Annotated[Words, Meta(description="Part of a mention's words, or the whole of its concept.")] = ""
    text: Annotated[Words, Meta(description='Words in any order, or "a phrase".')] = ""
    document: Annotated[tuple[Name, ...], Meta(max_length=200, description="A document's id.")] = ()
    section: Annotated[Words, Meta(description="Part of a section's name.")] = ""
    year_from: Year | None = None
    year_to: Year | None = None

    @property
    def is_gold(self) -> bool:
        return not (self.all_annotators or self.annotator)

    @property
    def whose(self) -> str:
        return "gold" if self.is_gold else f"the work of {self.annotator or 'every curator'}"

    @property
    def filters(self) -> str:
        given = msgspec.to_builtins(self)
        return "; ".join(
            f"{name.replace('_', ' ')}: {', '.join(value) if isinstance(value, tuple | list) else value}"
            for name, value in given.items()
            if name not in ("format", "all_annotators", "annotator") and value != ()
        )


def selection_of(options: Mapping[str, object]) -> ExportSelection:
    """Picks the selection out of a form's or a command's options."""
    given = {
        name: options[name] for name in ExportSelection.__struct_fields__ if options.get(name) not in (None, "", [])
    }
    try:
        return msgspec.convert(given, ExportSelection)
    except msgspec.ValidationError as error:
        raise InputError(f"The export's options are not right: {error}") from None


def annotator_of(project: Project, selection: ExportSelection) -> Member | None:
    if not selection.annotator:
        return None
    if selection.all_annotators:
        raise InputError("Export one curator's work or everyone's, not both.")
    member = project.members.filter(name__iexact=selection.annotator).first()
    if member is None:
        raise InputError(f"This project has no member called {selection.annotator!r}.")
    return member


def selected_sentences(project: Project, selection: ExportSelection) -> QuerySet[Sentence]:
    """Applies the filters that do not depend on annotations. Sentences are ordered by document."""
    first, last = selection.year_from, selection.year_to
    if first is not None and last is not None and first > last:
        raise InputError(f"No year is from {first} to {last}: give the earlier one first.")
    words = words_of(selection.text)
    wanted = {
        "split__in": selection.split or None,
        "document__in": [_document(project, name) for name in selection.document] or None,
        "section__icontains": selection.section or None,
        "document__year__gte": first,
        "document__year__lte": last,
        # A query of only dashes or quotes folds to nothing, so it is matched literally.
        "text__contains": None if words else selection.text.strip() or None,
    }
    return (
        annotated_sentences(project)
        .filter(*(Q(folded__contains=word) for word in words))
        .filter(**{lookup: value for lookup, value in wanted.items() if value is not None})
        .order_by("document", "pk")
    )


def _document(project: Project, name: str) -> int:
    documents = project.documents.filter(source__published=True).values_list("pk", flat=True)
    found = documents.filter(name=name).first() or documents.filter(name__iexact=name.strip()).first()
    if found is None:
        raise InputError(f"This project has no document {name!r}.")
    return found


def annotation_filter(schema: Schema, selection: ExportSelection) -> Callable[[str, Markup], bool]:
    """The filters on labels and mentions. They see only exported annotations, so they reveal nobody else's work."""
    labels = _current_names(selection.label, schema.label_names, "label")
    types = _current_names(selection.type, schema.type_names, "mention type")
    words, concept = fold(selection.mention) or selection.mention, selection.mention.casefold()

    def passes(text: str, markup: Markup) -> bool:
        if labels and not any(relation.label in labels for relation in markup.relations):
            return False
        return not (types or words) or any(
            not words
            or words in fold(mention.surface(text))
            or concept in map(str.casefold, (mention.concept or "", *named_concepts(mention)))
            for mention in markup.mentions
            if not types or mention.type in types
        )

    return passes


def _current_names(given: Iterable[str], names: Mapping[str, str], kind: str) -> set[str]:
    try:
        return {names[known_name(name, names, kind)] for name in given}
    except InputError as error:
        raise InputError(f"Cannot filter by an {error}.") from None
