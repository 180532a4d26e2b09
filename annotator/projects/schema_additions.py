"""Adding a schema file to a project's schema, without changing the meaning of any stored work."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from annotator.projects.schemas import terms_by_spelling, validated_schema
from ml.schema import ATTRIBUTE_LEVELS, NO_RELATION, Attribute, Label, Schema, SchemaTerm
from ml.validation import schema_name_key

T = TypeVar("T", bound=SchemaTerm)


class SchemaAddition:
    """`schema` is the result. `changes` says what differs, and `ignored` what the file says that was not taken.

    Nothing is removed, renamed, retired or reordered. A term is matched by any name that it has had, on either side.
    """

    def __init__(self, current: Schema, file: Schema) -> None:
        self.changes: list[str] = []
        self.ignored: list[str] = []
        if file.unit != current.unit:
            self.ignored.append(f"Curators still label {current.a_noun} at a time. The file is for {file.noun}s.")
        types = self._merged(current.mention_types, file.mention_types, "mention type")
        names = _own_names(types, file.mention_types)
        given = [replace(each, between=tuple((names[a], names[b]) for a, b in each.between)) for each in file.labels]
        labels = self._merged(current.labels, given, "label")
        # An attribute's position gives it its key, so the project's own stay first, and in order.
        attributes = {(each.name, each.on): each for each in current.attributes}
        for level in ATTRIBUTE_LEVELS:
            merged = self._merged(current.attributes_on(level), file.attributes_on(level), f"{level} attribute")
            attributes |= {(each.name, level): each for each in merged}
        self.schema = validated_schema(
            replace(current, mention_types=types, labels=labels, attributes=tuple(attributes.values()))
        )

    def _merged(self, own: Sequence[T], given: Sequence[T], noun: str) -> tuple[T, ...]:
        terms, names = {each.name: each for each in own}, _own_names(own, given)
        for term in given:
            if old := terms.get(names[term.name]):
                terms[old.name] = self._updated(old, term, f"{noun} “{old.name}”")
            else:
                terms[term.name] = replace(term, merged_into=term.merged_into and names[term.merged_into])
                self.changes.append(f"Adds the {noun} “{term.name}”{_details(term)}.")
        return tuple(terms.values())

    def _updated(self, old: T, given: T, called: str) -> T:
        if old.offered != given.offered:
            self.ignored.append(f"The {called} stays {'in use' if old.offered else 'out of use'}.")
        if not (old.offered and given.offered):
            return old
        if schema_name_key(old.name) != schema_name_key(given.name):
            self.ignored.append(f"The {called} keeps its name. The file calls it “{given.name}”.")
        new = old
        # A file that leaves out no-relation is given a stock one, which must not replace the project's wording.
        for field in ("definition", "example") if old.name != NO_RELATION else ():
            if getattr(given, field) not in ("", getattr(old, field)):
                new = replace(new, **{field: getattr(given, field)})
                self.changes.append(f"The {field} of the {called} becomes: {getattr(given, field)}")
        if isinstance(new, Label) and isinstance(given, Label):
            return replace(new, between=self._between(new, given, called))
        if isinstance(new, Attribute) and isinstance(given, Attribute):
            return replace(new, values=self._values(new, given, called))
        return new

    def _between(self, old: Label, given: Label, called: str) -> tuple[tuple[str, str], ...]:
        for field, word in (("directed", "directed"), ("target", "a target")):
            if getattr(old, field) != getattr(given, field):
                self.ignored.append(f"The {called} is still {'' if getattr(old, field) else 'not '}{word}.")
        if set(given.between) == set(old.between):
            return old.between
        if not given.between:
            self.ignored.append(f"The {called} keeps its types, as the file gives it none.")
            return old.between
        self.changes.append(f"The {called} will join {describe_types(replace(old, between=given.between))}.")
        return given.between

    def _values(self, old: Attribute, given: Attribute, called: str) -> tuple[str, ...]:
        if bool(old.values) != bool(given.values):
            self.ignored.append(f"The {called} stays {'a list of values' if old.values else 'a yes or no'}.")
            return old.values
        own = set(map(schema_name_key, old.value_names))
        known = {now for name, now in given.value_names.items() if schema_name_key(name) in own}
        if added := [value for value in given.offered_values if value not in known]:
            self.changes.append(f"The {called} gains: {', '.join(added)}.")
        return (*old.values, *added)


def _own_names(own: Sequence[SchemaTerm], given: Iterable[SchemaTerm]) -> dict[str, str]:
    """The project's name for each of the file's terms. A new term keeps the file's."""
    known = terms_by_spelling(own)

    def name_of(term: SchemaTerm) -> str:
        spellings = map(schema_name_key, (term.name, *term.former_names))
        return next((known[each].name for each in spellings if each in known), term.name)

    return {term.name: name_of(term) for term in given}


def describe_types(label: Label) -> str:
    joint = " → " if label.directed else " – "
    return ", ".join(joint.join(pair) for pair in label.between) or "any types"


def _details(term: SchemaTerm) -> str:
    if isinstance(term, Label) and term.between:
        return f", which joins {describe_types(term)}"
    if isinstance(term, Attribute):
        return f" ({', '.join(term.values) or 'yes or no'})"
    return ""
