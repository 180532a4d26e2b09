"""For the mark step: a file's attributes become the schema's, or are listed.

A relation that the file denies is never stored as asserted. It is marked as negated, or else set aside.
"""

from contextlib import suppress
from operator import attrgetter

from msgspec.structs import replace

from annotator.exchange.formats.annotations.attributes import is_negation, negates, yes_or_no
from annotator.exchange.formats.records import FileAnnotation, Record, SetAside
from annotator.exchange.imports.schema_extension import extended_schema
from annotator.projects.schemas import validated_schema
from ml.errors import InputError
from ml.markup import Attributes, Markup, Relation
from ml.schema import Attribute, AttributeLevel, Schema
from ml.validation import UnknownName, means_no_relation, schema_name_key, validated_attributes

_ATTRIBUTES = attrgetter("attributes")
_NEGATED = "negated"
_HOW_TO_ADD = "an import with the option --extend-schema adds it"


def has_attributes(markup: Markup) -> bool:
    return any(map(_ATTRIBUTES, markup.mentions + markup.relations))


class AttributeMatcher:
    """For one sentence. With `extend`, `schema` grows, and differs from `project_schema` by what the import adds."""

    def __init__(self, record: Record, schema: Schema, project_schema: Schema, *, extend: bool) -> None:
        self.schema = schema
        self.set_aside: list[SetAside] = []
        self._record = record
        self._project_schema = project_schema
        self._extend = extend

    def in_markup(self, annotation: FileAnnotation) -> FileAnnotation:
        mentions = tuple(
            replace(each, attributes=self.matched(each.attributes, "mention")) for each in annotation.markup.mentions
        )
        relations, unjudged = [], list(annotation.unjudged)
        for given in annotation.markup.relations:
            if relation := self._relation(given) if given.attributes else given:
                relations.append(relation)
            else:
                why = f"a relation is not kept, since the file marks it as negated: {given.label[:80]!r}"
                advice = "" if self._extend else ". To keep it, use the option --extend-schema"
                self.set_aside.append(SetAside(self._record.where, why + advice, labels=1))
                unjudged.append((frozenset([given.head]), frozenset([given.tail])))
        return replace(annotation, markup=Markup(mentions, tuple(relations)), unjudged=tuple(unjudged))

    def matched(self, given: Attributes, level: AttributeLevel) -> Attributes:
        kept: Attributes = {}
        for name, value in given.items():
            kept |= self._kept(name, value, level, kept) or {}
        return dict(sorted(kept.items()))

    def _kept(self, name: str, value: str | bool, level: AttributeLevel, others: Attributes) -> Attributes | None:
        """As it is stored, which is empty for a no. None if it had to be set aside."""
        if value == "" or (value is False and not self._known(name, level)):
            return {}
        try:
            if self._extend:
                self.schema = extended_schema(self.schema, Schema((), attributes=(self._new(name, value, level),)))
            known = self._known(name, level)
            answer = yes_or_no(name, value) if known and not known.values else None
            kept = validated_attributes({name: value if answer is None else answer}, level, self.schema)
            if any(others.get(each, now) != now for each, now in kept.items()):
                raise InputError("it is there twice, with different values")
            return kept
        except InputError as error:
            advice = f"; {_HOW_TO_ADD}" if isinstance(error, UnknownName) and not self._extend else ""
            # As with an unknown label, a file in our own format is refused, since its writer can put it right.
            if self._record.origin == "jsonl" and level != "document":
                raise InputError(f"{error}{advice}") from None
            self._note(f"the {level} attribute {name[:80]!r} is not kept: {_said(name, value)} ({error}{advice})")
            return None

    def _known(self, name: str, level: AttributeLevel) -> Attribute | None:
        names, key = self.schema.attribute_names[level], schema_name_key(name)
        return names.get(name) or next((each for other, each in names.items() if schema_name_key(other) == key), None)

    def _new(self, name: str, value: str | bool, level: AttributeLevel) -> Attribute:
        known, origin = self._known(name, level), self._record.origin
        is_flag = isinstance(value, bool) or (origin != "jsonl" and value.casefold() in ("true", "false"))
        # A tool's "negation" has values such as affirmed and negated, or yes and no.
        is_flag |= is_negation(name) and yes_or_no(name, value) is not None and origin != "export"
        is_list = bool(known.values) if known else not is_flag
        return Attribute(name.strip(), on=level, values=(str(value).strip(),) if is_list else ())

    def _relation(self, given: Relation) -> Relation | None:
        if means_no_relation(given.label):
            stated = {name: value for name, value in given.attributes.items() if yes_or_no(name, value) is not False}
            for name, value in stated.items():
                self._note(f"no-relation cannot have an attribute: {_said(name, value)}")
            return None if any(negates(*each) for each in stated.items()) else replace(given, attributes={})
        attributes: Attributes = {}
        denials = []
        for name, value in given.attributes.items():
            kept = self._kept(name, value, "relation", attributes)
            attributes |= kept or {}
            # What our own files' attributes mean is for the schema to say.
            if (kept is None or self._record.origin == "tool") and negates(name, value):
                denials.append((name, value, kept))
        relation = replace(given, attributes=dict(sorted(attributes.items())))
        return self._negated(relation, *denials[0]) if denials and not self.schema.is_negated(relation) else relation

    def _negated(self, relation: Relation, name: str, value: str | bool, kept: Attributes | None) -> Relation | None:
        """The relation with a negation that the schema knows as one, or None if that cannot be."""
        if is_negation(name) and not yes_or_no(name, value):
            # Such as "negation: possible".
            return None
        if kept and self._teach_negation(*next(iter(kept.items()))):
            return relation
        if self._extend and not self._negations():
            with suppress(InputError):
                self.schema = extended_schema(self.schema, Schema((), attributes=(Attribute(_NEGATED, on="relation"),)))
        for own, negating in self._negations()[:1]:
            self._note(f"a negated relation is kept with {_said(own, negating)}: the file has {_said(name, value)}")
            return replace(relation, attributes=dict(sorted((relation.attributes | {own: negating}).items())))
        return None

    def _teach_negation(self, name: str, value: str | bool) -> bool:
        """Makes "Polarity: Negative" count as negated, by a former name, if it is this import that adds Polarity."""
        new = self.schema.attribute_names["relation"][name]
        if name in self._project_schema.attribute_names["relation"] or new.negating_values:
            return False
        if isinstance(value, str):
            taught = replace(new, former_values={_NEGATED: value})
        else:
            taught = replace(new, former_names=(_NEGATED,))
        with suppress(InputError):
            attributes = tuple(taught if each is new else each for each in self.schema.attributes)
            self.schema = validated_schema(replace(self.schema, attributes=attributes))
            return True
        return False

    def _negations(self) -> list[tuple[str, str | bool]]:
        offered = (each for each in self.schema.attributes_on("relation") if each.offered)
        return [(a.name, v) for a in offered for v in (*a.offered_values, True) if v in a.negating_values]

    def _note(self, why: str) -> None:
        self.set_aside.append(SetAside(self._record.where, why))


def _said(name: str, value: str | bool) -> str:
    return name[:80] if value is True else f"{name[:80]} = {str(value)[:80]}"
