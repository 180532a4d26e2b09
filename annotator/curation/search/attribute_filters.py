"""Filters on attributes, such as "certainty=negated". Search and Knowledge both read them here."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

import msgspec

from annotator.curation.blinding import withheld_documents
from annotator.curation.document_attributes import attributed_documents, document_outcomes
from annotator.projects.models import Member, Project
from ml.agreement.documents import DocumentOutcome
from ml.errors import InputError
from ml.markup import Attributes
from ml.schema import ATTRIBUTE_LEVELS, Attribute, AttributeLevel, Schema
from ml.validation import UnknownName, schema_name_key, stated_attributes

HOW_TO_WRITE = (
    "NAME=VALUE, NAME=yes or NAME=no, or NAME= for unset. If two attributes have one name, start with "
    "relation:, mention: or document:. Repeat it to filter by several attributes."
)
AttributeTexts = Annotated[tuple[str, ...], msgspec.Meta(max_length=100, description=HOW_TO_WRITE)]
_OWNERS = {"relation": "relation", "mention": "mention", "document": "paper"}


class AttributeFilter(NamedTuple):
    attribute: Attribute
    # Under today's name. False is a no, or unset.
    value: str | bool

    @property
    def accepts_unset(self) -> bool:
        return self.value in (False, self.attribute.implied_value)

    def accepts(self, attributes: Attributes) -> bool:
        """`attributes` must be under today's names."""
        stated = attributes.get(self.attribute.name)
        return self.accepts_unset if stated is None else stated == self.value

    @property
    def answer(self) -> str:
        if isinstance(self.value, str):
            return self.value
        return "not set" if self.attribute.values else "yes" if self.value else "no"

    @property
    def text(self) -> str:
        """As `read_filters` takes it."""
        unset = self.value is False and self.attribute.values
        return f"{self.attribute.on}:{self.attribute.name}={'' if unset else self.answer}"


def read_filters(texts: Iterable[str], schema: Schema) -> list[AttributeFilter]:
    """Former names and values are accepted, so that a bookmark or a script outlives a rename."""
    filters: dict[Attribute, AttributeFilter] = {}
    for found in (_read_filter(text, schema) for text in texts if text.strip()):
        if filters.setdefault(found.attribute, found) != found:
            raise InputError(f"Filter by one value of the attribute {found.attribute.name!r} at a time.")
    return list(filters.values())


def _read_filter(text: str, schema: Schema) -> AttributeFilter:
    # A name or a value may itself hold "=", so each one is tried as the divider.
    readings = [(text[:at], text[at + 1 :].strip()) for at, char in enumerate(text[:500]) if char == "="]
    for name, value in readings:
        if len(named := set(_attributes_named(name, schema))) > 1:
            choices = " or ".join(sorted(f"{each.on}:{each.name}" for each in named))
            raise InputError(f"Several attributes are called {name!r}. Write {choices}.")
        for attribute in named:
            try:
                stated = stated_attributes({attribute.name: value}, attribute.on, schema)
            except UnknownName as error:
                raise InputError(f"The filter {text[:80]!r} cannot be used: {error}.") from None
            return AttributeFilter(attribute, stated[attribute.name])
    names = ", ".join(dict.fromkeys(each.name for each in schema.attributes)) or "none"
    raise InputError(
        f"Write the filter {text[:80]!r} as NAME=VALUE, with an attribute's name. This project has: {names}."
    )


def _attributes_named(name: str, schema: Schema) -> Iterator[Attribute]:
    for level, known in schema.attribute_names.items():
        for each, attribute in known.items():
            if schema_name_key(name) in (schema_name_key(each), schema_name_key(f"{level}:{each}")):
                yield attribute


def filters_on(level: AttributeLevel, filters: Iterable[AttributeFilter]) -> list[AttributeFilter]:
    return [each for each in filters if each.attribute.on == level]


class DocumentChoice(NamedTuple):
    """The papers that pass some filters. Most papers have no attributes, so one set names the exceptions."""

    by_default: bool
    exceptions: Collection[int]


def choose_documents(
    project: Project, reader: Member | None, filters: Sequence[AttributeFilter], whose: int | None = None
) -> DocumentChoice:
    """By gold, or by the values of the member `whose` id is given. A disputed or withheld value passes no filter."""

    def passes(outcome: DocumentOutcome) -> bool:
        values, disputed = (outcome.by_member.get(whose, {}), ()) if whose else (outcome.gold, outcome.disputed)
        return all(each.accepts(values) and each.attribute.name not in disputed for each in filters)

    verdicts = {
        pk: passes(each) for pk, each in document_outcomes(attributed_documents(project), project.schema).items()
    }
    if reader and whose != reader.pk:
        verdicts |= dict.fromkeys(withheld_documents(reader), False)
    by_default = all(each.accepts_unset for each in filters)
    return DocumentChoice(by_default, {pk for pk, passed in verdicts.items() if passed != by_default})


class AttributeMenu(NamedTuple):
    title: str
    choices: list[AttributeFilter]


def attribute_menus(schema: Schema) -> list[AttributeMenu]:
    """Retired attributes and values are offered too, since work still holds them."""
    menus = []
    for attribute in (each for level in ATTRIBUTE_LEVELS for each in schema.attributes_on(level)):
        values: list[str | bool] = [*(attribute.values or [True]), False]
        title = attribute.name if attribute.on == "relation" else f"{_OWNERS[attribute.on]}’s {attribute.name}"
        menus.append(AttributeMenu(title, [AttributeFilter(attribute, value) for value in values]))
    return menus
