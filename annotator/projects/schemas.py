"""Reading, checking and storing a project's schema."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple, TypeVar, get_args

import msgspec
from django.conf import settings
from django.db import transaction
from msgspec.structs import replace

from annotator.projects.models import Project
from ml import brat_configuration
from ml.errors import InputError
from ml.schema import ATTRIBUTE_LEVELS, NO_RELATION, Attribute, Label, Schema, SchemaTerm, Unit
from ml.text.decoding import decode
from ml.validation import schema_name_key

T = TypeVar("T", bound=SchemaTerm)

TemplateName = Literal["connectivity", "disease-factors", "cause-effect", "drug-effects", "abstract-relations", "blank"]
TEMPLATES: tuple[TemplateName, ...] = get_args(TemplateName)
MAX_TERMS = 100
MAX_NAME = 60
MAX_FILE_BYTES = 1_000_000


def template(name: str, unit: Unit | None = None) -> Schema:
    """With a `unit` other than its own, its definitions and guidelines speak of that unit."""
    text = (settings.ASSETS / "fixtures" / "templates" / f"{name}.json").read_text(encoding="utf-8")
    own = read_schema(text.encode(), name)
    if unit in (None, own.unit):
        return own
    chosen = with_unit(own, unit)
    return with_unit(read_schema(text.replace(f"he {own.noun}", f"he {chosen.noun}").encode(), name), unit)


def with_unit(schema: Schema, unit: Unit | None) -> Schema:
    return replace(schema, unit=unit or schema.unit)


def default_batch_size(schema: Schema) -> int:
    """An abstract has about as many pairs as 25 sentences, but a round learns little from one paper."""
    return 5 if schema.whole_documents else 25


class SchemaFile(NamedTuple):
    schema: Schema
    # What the file has and a schema cannot hold, in words for the user. Empty if there is nothing.
    warning: str = ""


def read_schema(data: bytes, name: str) -> Schema:
    return read_schema_file(data, name).schema


def read_schema_file(data: bytes, name: str) -> SchemaFile:
    """From our JSON, or from brat's annotation.conf."""
    try:
        if len(data) > MAX_FILE_BYTES:
            raise InputError("it is larger than 1 MB.")
        text = decode(data)
        if text.lstrip().startswith("{"):
            return SchemaFile(validated_schema(msgspec.json.decode(text, type=Schema)))
        if brat_configuration.recognises(text):
            read = brat_configuration.parse_configuration(text)
            warning = f"These cannot join two mentions, so are not made labels: {', '.join(read.left_out)}."
            return SchemaFile(validated_schema(read.schema), warning if read.left_out else "")
        raise InputError("it is neither a JSON object nor brat's annotation.conf, which has a line [entities].")
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"{name} is not a usable schema: {error}") from None


def validated_schema(schema: Schema) -> Schema:
    """The schema with no-relation added where it is missing, or an error that says what is wrong."""
    if schema.labels and all(label.name != NO_RELATION for label in schema.labels):
        schema = replace(schema, labels=(*schema.labels, Label(NO_RELATION, f"The {schema.noun} states no relation.")))
    _check_terms(schema.mention_types, "mention type")
    _check_terms(schema.labels, "label")
    _check_attributes(schema)
    if not any(term.offered for term in schema.mention_types):
        raise InputError("A project needs at least one mention type that is in use.")
    for label in schema.labels:
        if label.name == NO_RELATION and (label.target or label.directed or label.between or not label.offered):
            raise InputError(f"{NO_RELATION} cannot be a target, directed, limited to some types, retired or merged.")
    if schema.labels and not any(label.target and label.offered for label in schema.labels):
        raise InputError(
            "At least one label in use must be a target: the model is scored on targets, and samples for them."
        )
    return replace(schema, labels=tuple(_with_current_types(label, schema) for label in schema.labels))


def terms_by_spelling(terms: Sequence[T]) -> dict[str, T]:
    """Each term under the `schema_name_key` of every name that it has had."""
    return {schema_name_key(name): term for term in terms for name in (term.name, *term.former_names)}


def _with_current_types(label: Label, schema: Schema) -> Label:
    """`between` follows a renamed type. A merged type stays in it, so that the merge can be undone."""
    if not label.between:
        return label
    types = terms_by_spelling(schema.mention_types)

    def current(name: str) -> str:
        if term := types.get(schema_name_key(name)):
            return term.name
        known = ", ".join(each.name for each in schema.mention_types)
        raise InputError(f"The label {label.name!r} joins {name[:80]!r}, but the mention types are: {known}.")

    return replace(label, between=tuple(dict.fromkeys((current(head), current(tail)) for head, tail in label.between)))


def _check_attributes(schema: Schema) -> None:
    for level in ATTRIBUTE_LEVELS:
        attributes = [each for each in schema.attributes if each.on == level]
        if merged := next((each for each in attributes if each.merged_into), None):
            raise InputError(f"Attributes cannot be merged, but {merged.name[:80]!r} is. Retire it instead.")
        _check_terms(attributes, f"{level} attribute")
    for attribute in schema.attributes:
        _check_values(attribute)


def _check_values(attribute: Attribute) -> None:
    for value in (*attribute.retired_values, *attribute.former_values.values()):
        if value not in attribute.values:
            raise InputError(f"The attribute {attribute.name!r} has no value {value[:80]!r} to retire or rename.")
    renames = attribute.former_values.items()
    values = [
        SchemaTerm(value, former_names=tuple(old for old, now in renames if now == value)) for value in attribute.values
    ]
    try:
        _check_terms(values, "value")
    except InputError as error:
        raise InputError(f"In the attribute {attribute.name!r}: {error}") from None
    if attribute.values and not attribute.offered_values:
        raise InputError(f"The attribute {attribute.name!r} needs a value in use. Retire the attribute instead.")


def _check_terms(terms: Sequence[SchemaTerm], kind: str) -> None:
    if len(terms) > MAX_TERMS:
        raise InputError(f"There can be {MAX_TERMS} {kind}s at most, not {len(terms)}.")
    names = [name for term in terms for name in (term.name, *term.former_names)]
    # Files may spell a name loosely, so two terms never share a spelling. One term may have had several.
    uses = Counter(spelt for term in terms for spelt in set(map(schema_name_key, (term.name, *term.former_names))))
    for name in names:
        if not 0 < len(name) <= MAX_NAME or name != name.strip() or not name.isprintable():
            raise InputError(f"A {kind}'s name has 1 to {MAX_NAME} printable characters, unlike {name[:80]!r}.")
        if uses[schema_name_key(name)] > 1:
            raise InputError(f"The name {name!r} is taken: a {kind} has it, or had it before.")
    merges = {term.name: term.merged_into for term in terms}
    for name, into in merges.items():
        passed = {name}
        while into is not None:
            if into not in merges or into in passed:
                raise InputError(f"The {kind} {name!r} cannot be merged into {into!r}.")
            passed.add(into)
            into = merges[into]


def encode_schema(schema: Schema) -> str:
    # Guidelines have a table of their own, for their versions.
    return msgspec.json.encode(replace(validated_schema(schema), guidelines="")).decode()


def schema_file(project: Project) -> bytes:
    """A file for `read_schema`, with the latest guidelines. Former names stay, so older exports still import."""
    schema = replace(project.schema, guidelines=project.guidelines.latest().text)
    return msgspec.json.format(msgspec.json.encode(schema)) + b"\n"


@contextmanager
def locked_schema(project: Project) -> Iterator[Schema]:
    """Yields the current schema, which nobody else can change until the block ends."""
    with transaction.atomic():
        project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
        yield project.schema


def store_schema(project: Project, schema: Schema) -> None:
    if schema.unit != project.schema.unit:
        if project.documents.exists():
            raise InputError(f"The project holds texts, so curators go on labelling {project.schema.a_noun} at a time.")
        project.batch_size = default_batch_size(schema)
        project.save(update_fields=["batch_size"])
    project.schema_json = encode_schema(schema)
    project.save(update_fields=["schema_json"])
