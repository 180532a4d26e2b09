"""brat's annotation.conf, as a schema and from one. The syntax is at https://brat.nlplab.org/configuration.html."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, product
from typing import NamedTuple

import msgspec

from ml.argument_roles import RoleOrder
from ml.errors import InputError
from ml.schema import Attribute, AttributeLevel, Label, Schema, SchemaTerm
from ml.validation import means_no_relation

_SECTION = re.compile(r"^[ \t]*\[(\w+)\][ \t]*\r?$", re.MULTILINE)
_MACRO = re.compile(r"(<[\w-]+>)\s*=\s*(.*)")
_ARGUMENT = re.compile(r"([^\s:?*+{]+)([?*+]|\{\d+(?:-\d+)?\})?\s*:\s*(\S.*)")
_ANY_MENTION = frozenset(("<ENTITY>", "<ANY>"))
_ANY_RELATION = frozenset(("<RELATION>", "<EVENT>", "<ANY>"))
_EXTRAS = "# axonote "
# Macros can be nested, and alternatives multiply, so a small file could otherwise fill the memory.
_MAX_LINE = 20_000
_MAX_TYPES = 200
_MAX_ROLES = 20


class Extras(msgspec.Struct, omit_defaults=True):
    """What brat has no place for. Our exports keep it in a comment."""

    # The true names of the types, labels and attributes that brat would not take, and likewise of values.
    names: dict[str, str] = {}
    values: dict[str, str] = {}
    document_attributes: tuple[Attribute, ...] = ()


class Configuration(NamedTuple):
    schema: Schema
    # A label with two of its roles, in the order in which they are declared.
    roles: tuple[tuple[str, str, str], ...]
    # The relations and events that cannot be labels, since they cannot join two mentions.
    left_out: tuple[str, ...]


class _Argument(NamedTuple):
    role: str
    # brat's ?, *, + or {N}, or "" for exactly one.
    repeat: str
    types: list[str]


class _Line(NamedTuple):
    name: str
    depth: int
    # False for a mere heading in a hierarchy, which brat marks with "!".
    usable: bool
    arguments: list[_Argument]

    def given(self, role: str) -> list[str]:
        return [name for each in self.arguments if each.role == role for name in each.types]


def recognises(text: str) -> bool:
    return not {"entities", "spans"}.isdisjoint(_SECTION.findall(text))


def read_configuration(text: str) -> Schema:
    return parse_configuration(text).schema


def parse_configuration(text: str) -> Configuration:
    sections, extras = _sections(text), _extras(text)
    entities = _hierarchy(sections["entities"] + sections["spans"])
    types = list(dict.fromkeys(name for names in entities.values() for name in names))
    if not 0 < len(types) <= _MAX_TYPES:
        raise InputError(f"its [entities] section must list from 1 to {_MAX_TYPES} mention types, not {len(types):,}")
    entities |= dict.fromkeys(_ANY_MENTION, types)
    names = extras.names if extras else {}
    lines: defaultdict[str, list[tuple[_Line, bool]]] = defaultdict(list)
    for section in ("relations", "events"):
        for line in sections[section]:
            if line.usable and not line.name.startswith("<") and line.name != "ENTITY-NESTING":
                lines[line.name].append((line, section == "events"))
    roles: list[tuple[str, str, str]] = []
    labels = {name: _label(name, own, entities, names, roles) for name, own in lines.items()}
    related = _hierarchy(sections["relations"] + sections["events"]).keys()
    schema = Schema(
        tuple(SchemaTerm(names.get(name, name)) for name in types),
        tuple(label for label in labels.values() if label and not means_no_relation(label.name)),
        attributes=_attributes(sections["attributes"], entities.keys(), related, extras),
    )
    return Configuration(schema, tuple(roles), tuple(name for name, label in labels.items() if not label))


def _extras(text: str) -> Extras | None:
    comment = next((line.removeprefix(_EXTRAS) for line in text.split("\n") if line.startswith(_EXTRAS + "{")), None)
    try:
        return msgspec.json.decode(comment, type=Extras) if comment else None
    except msgspec.DecodeError as error:
        raise InputError(f"its comment {_EXTRAS.strip()!r} is broken ({error}). Remove that line") from None


def _sections(text: str) -> defaultdict[str, list[_Line]]:
    sections: defaultdict[str, list[_Line]] = defaultdict(list)
    macros: dict[str, str] = {}
    section = ""
    for number, whole in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = whole.strip()
        if not line.strip("-") or line.startswith("#"):
            continue
        if heading := _SECTION.match(line):
            section = heading[1]
        elif macro := _MACRO.fullmatch(line):
            macros[macro[1]] = _expanded(macro[2], macros, number)
        else:
            name, *rest = _expanded(line, macros, number).split(None, 1) or [""]
            depth = len(whole.expandtabs()) - len(whole.expandtabs().lstrip())
            arguments = _arguments("".join(rest), number)
            sections[section].append(_Line(name.lstrip("!"), depth, not name.startswith("!"), arguments))
    return sections


def _expanded(line: str, macros: Mapping[str, str], number: int) -> str:
    pieces = [macros.get(piece, piece) for piece in re.split(r"(<[\w-]+>)", line)]
    if sum(map(len, pieces)) > _MAX_LINE:
        raise InputError(f"line {number}: a line has at most {_MAX_LINE:,} characters, with its macros filled in")
    return "".join(pieces)


def _arguments(text: str, number: int) -> list[_Argument]:
    arguments: list[_Argument] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if not (match := _ARGUMENT.fullmatch(part)) or len(arguments) == _MAX_ROLES:
            raise InputError(
                f"line {number}: a name has no space, and up to {_MAX_ROLES} arguments such as 'Arg1:Drug' follow "
                f"it, unlike {part[:60]!r}"
            )
        arguments.append(_Argument(match[1], match[2] or "", [each.strip() for each in match[3].split("|")]))
    return arguments


def _hierarchy(lines: Iterable[_Line]) -> dict[str, list[str]]:
    """The types that each name stands for. As in brat, a type is only itself. A heading is all the types under it."""
    members: defaultdict[str, list[str]] = defaultdict(list)
    headings: list[_Line] = []
    for line in lines:
        headings = [each for each in headings if each.depth < line.depth]
        if line.usable:
            for each in (*headings, line):
                members[each.name].append(line.name)
        else:
            headings.append(line)
    return dict(members)


def _role_pairs(line: _Line) -> Iterator[tuple[_Argument, _Argument]]:
    """Each way in which it can have exactly two arguments."""
    arguments = [each for each in line.arguments if not each.role.startswith("<")]
    required = {each.role for each in arguments if each.repeat not in ("?", "*") and not each.repeat.startswith("{0")}
    repeated = ((each, each) for each in arguments if each.repeat not in ("", "?", "{1}"))
    return (pair for pair in (*combinations(arguments, 2), *repeated) if required <= {each.role for each in pair})


def _label(
    name: str,
    lines: Iterable[tuple[_Line, bool]],
    entities: Mapping[str, list[str]],
    names: Mapping[str, str],
    roles: list[tuple[str, str, str]],
) -> Label | None:
    """A label may be declared on several lines. Adds its roles to `roles`."""
    order, between = RoleOrder(), dict[tuple[str, str], None]()
    directed = joins_any = False
    for line, is_event in lines:
        symmetric = any("symmetric" in kind.split("-") for kind in line.given("<REL-TYPE>"))
        for head, tail in _role_pairs(line):
            roles.append((name, head.role, tail.role))
            if order.is_reversed(name, head.role, tail.role, is_event=is_event):
                head, tail = tail, head
            ends = [
                dict.fromkeys(names.get(kind, kind) for each in end.types for kind in entities.get(each, ()))
                for end in (head, tail)
            ]
            between |= dict.fromkeys(product(ends[0], ends[1]))
            directed |= all(ends) and not symmetric and head is not tail
            joins_any |= all(_ANY_MENTION.intersection(end.types) for end in (head, tail))
    label = Label(names.get(name, name), directed=directed, target=True, between=() if joins_any else tuple(between))
    return label if between else None


def _attributes(
    lines: Iterable[_Line], entities: Iterable[str], related: Iterable[str], extras: Extras | None
) -> tuple[Attribute, ...]:
    owners: dict[AttributeLevel, set[str]] = {"relation": {*related, *_ANY_RELATION}, "mention": {*entities}}
    true = extras or Extras()
    found: dict[tuple[str, AttributeLevel], tuple[str, ...]] = {}
    for line in lines:
        values = [true.values.get(each, each) for each in line.given("Value")]
        if not extras and {each.casefold() for each in values} in ({"true", "false"}, {"yes", "no"}):
            values = []
        for level, names in owners.items():
            if names.intersection(line.given("Arg")):
                key = true.names.get(line.name, line.name), level
                found[key] = tuple(dict.fromkeys((*found.get(key, ()), *values)))
    declared = (Attribute(name, on=level, values=values) for (name, level), values in found.items())
    return (*declared, *true.document_attributes)


def write_configuration(schema: Schema, extras: Extras) -> str:
    """The schema's names must be ones that brat takes. `extras` has the true ones."""
    relations = ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"]
    for label in schema.labels:
        kind = "" if label.directed else ", <REL-TYPE>:symmetric"
        ends = label.between or [("<ENTITY>", "<ENTITY>")]
        relations += [f"{label.name}\tArg1:{head}, Arg2:{tail}{kind}" for head, tail in ends]
    attributes = [
        f"{each.name}\tArg:{'<ENTITY>' if each.on == 'mention' else '<RELATION>'}"
        + (f", Value:{'|'.join(each.values)}" if each.values else "")
        for each in schema.attributes
    ]
    types = [term.name for term in schema.mention_types]
    sections = {"entities": types, "relations": relations, "events": [], "attributes": attributes}
    parts = ["\n".join([f"[{name}]", *lines]) for name, lines in sections.items()]
    return "\n\n".join([*parts, _EXTRAS + msgspec.json.encode(extras).decode()]) + "\n"
