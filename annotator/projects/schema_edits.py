"""The changes that a lead can make to a schema. None drops a name, so all stored work can still be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from ml.errors import InputError
from ml.schema import NO_RELATION, Attribute, AttributeLevel, Label, Schema, SchemaTerm, fixed_meaning

TermKind = Literal["labels", "mention_types", "attributes"]
NOUNS: dict[TermKind, str] = {"labels": "label", "mention_types": "mention type", "attributes": "attribute"}
_CLASSES: dict[TermKind, type[SchemaTerm]] = {"labels": Label, "mention_types": SchemaTerm, "attributes": Attribute}


class EditConflict(InputError):
    """Someone else has changed the term or the guidelines since this user opened them."""


def fingerprint(shown: SchemaTerm | Schema) -> str:
    return blake2b(msgspec.json.encode(shown), digest_size=8).hexdigest()


@dataclass(frozen=True)
class TermEditor:
    """Edits a schema's labels, mention types or attributes. Each edit returns a new schema, yet to be validated."""

    schema: Schema
    kind: TermKind
    # Tells apart two attributes that have one name.
    on: AttributeLevel | None = None

    @property
    def all(self) -> tuple[SchemaTerm, ...]:
        return getattr(self.schema, self.kind)

    def find(self, name: str) -> SchemaTerm:
        """Also finds a term by a former name, as another lead may have renamed it since the page loaded."""
        for term in self.all:
            if name in (term.name, *term.former_names) and self.on in (None, getattr(term, "on", None)):
                return term
        raise InputError(f"This project has no {NOUNS[self.kind]} {name[:80]!r}.")

    def is_only_label(self, name: str) -> bool:
        """Whether this is the only label in use, apart from no-relation."""
        in_use = [term for term in self.all if term.offered and term.name != NO_RELATION]
        return self.kind == "labels" and in_use == [self.find(name)]

    def add(self, name: str, **fields: Any) -> Schema:
        """Adds the term at the end, so that every label keeps its shortcut key."""
        return self._with([*self.all, _CLASSES[self.kind](name, **fields)])

    def edit(self, current: str, *, seen: str | None = None, as_saved: bool = False, **fields: Any) -> Schema:
        """`seen` is the fingerprint of the term that was edited. `as_saved` lets old pairs gain a direction."""
        old = self.find(current)
        new = replace(old, **fields)
        if seen not in (None, fingerprint(old)) and new != old:
            raise EditConflict(f"Another lead changed {old.name!r} while you were editing it.")
        if _directed(new) and not _directed(old) and not as_saved:
            raise InputError(
                f"Curators gave {old.name!r} no direction. Confirm that its pairs run the way they were saved, "
                "or retire it and add a directed label."
            )
        if new.name != old.name:
            if old.name == NO_RELATION and self.kind == "labels":
                raise InputError(f"{NO_RELATION} cannot be renamed.")
            new = replace(new, former_names=tuple(name for name in (*old.former_names, old.name) if name != new.name))
            if isinstance(old, Attribute) and isinstance(new, Attribute) and not old.values:
                new = replace(new, plain_names=_plain_names(old, (old.name, *old.former_names), new.name))
        followers = {term: replace(term, merged_into=new.name) for term in self.all if term.merged_into == old.name}
        return self._with([new if term is old else followers.get(term, term) for term in self.all])

    def merge(self, name: str, into: str) -> Schema:
        term, other = self.find(name), self.find(into)
        if term.merged_into:
            raise InputError(f"{term.name!r} is merged into {term.merged_into!r} already.")
        if other is term or not other.offered:
            raise InputError(f"{term.name!r} can be merged only into another {NOUNS[self.kind]} that is in use.")
        if _directed(other) and not _directed(term):
            raise InputError(
                f"{other.name!r} is directed, but curators gave {term.name!r} no direction. "
                f"Make {term.name!r} directed first, or merge the other way."
            )
        merged = self.edit(name, merged_into=other.name)
        if isinstance(term, Label) and isinstance(other, Label) and term.between and other.between:
            # Its pairs would otherwise no longer be offered.
            return TermEditor(merged, self.kind).edit(into, between=(*other.between, *term.between))
        return merged

    def unmerge(self, name: str) -> Schema:
        return self.edit(name, merged_into=None)

    def retire(self, name: str) -> Schema:
        return self.edit(name, retired=True)

    def restore(self, name: str) -> Schema:
        return self.edit(name, retired=False)

    def move(self, name: str, step: int) -> Schema:
        """Swaps the term with the next one in use, above (-1) or below (1)."""
        if self.kind == "attributes":
            raise InputError("Attributes keep their order, so that curators' keys stay the same.")
        terms = list(self.all)
        at = terms.index(self.find(name))
        beyond = range(at + step, len(terms) if step > 0 else -1, step)
        to = next((index for index in beyond if terms[index].offered), at)
        terms[at], terms[to] = terms[to], terms[at]
        return self._with(terms)

    def add_value(self, name: str, value: str) -> Schema:
        return self.edit(name, values=(*self._list(name).values, value))

    def rename_value(self, name: str, value: str, new: str) -> Schema:
        attribute = self._list(name)
        old = _current_value(attribute, value)

        def renamed(each: str) -> str:
            return new if each == old else each

        if attribute.value_names.get(new, old) != old:
            raise InputError(f"The name {new!r} is taken: a value of {attribute.name!r} has it, or had it before.")
        return self.edit(
            name,
            values=tuple(map(renamed, attribute.values)),
            retired_values=tuple(map(renamed, attribute.retired_values)),
            former_values={was: renamed(now) for was, now in attribute.value_names.items() if was != renamed(now)},
            plain_names=_plain_names(attribute, [was for was, now in attribute.value_names.items() if now == old], new),
        )

    def set_value_retired(self, name: str, value: str, retired: bool) -> Schema:
        attribute = self._list(name)
        current = _current_value(attribute, value)
        others = tuple(each for each in attribute.retired_values if each != current)
        return self.edit(name, retired_values=(*others, current) if retired else others)

    def _list(self, name: str) -> Attribute:
        attribute = self.find(name)
        if not isinstance(attribute, Attribute) or not attribute.values:
            raise InputError(f"{attribute.name!r} is not a list of values. Retire it, and add an attribute that is.")
        return attribute

    def _with(self, terms: list[SchemaTerm]) -> Schema:
        return replace(self.schema, **{self.kind: tuple(terms)})


def _plain_names(attribute: Attribute, had: Sequence[str], new: str) -> tuple[str, ...]:
    """`Attribute.plain_names` after a rename. `had` is every name that the value has had, today's first."""
    meanings = set(map(fixed_meaning, (*had, new))) - {None}
    if len(meanings) > 1:
        raise InputError(f"{had[0]!r} cannot be renamed {new!r}, as that would reverse what curators have said.")
    has_meaning = had[0] not in attribute.plain_names and any(map(fixed_meaning, had))
    added = [name for name in (*had, new) if meanings and not has_meaning and not fixed_meaning(name)]
    return tuple(dict.fromkeys((*attribute.plain_names, *added)))


def _current_value(attribute: Attribute, value: str) -> str:
    if value not in attribute.value_names:
        raise InputError(f"The attribute {attribute.name!r} has no value {value[:80]!r}.")
    return attribute.value_names[value]


def _directed(term: SchemaTerm) -> bool:
    return isinstance(term, Label) and term.directed
