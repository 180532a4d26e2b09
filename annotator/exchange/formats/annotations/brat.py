"""Reading brat standoff: NAME.ann beside NAME.txt."""

import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import PurePosixPath

import msgspec
from msgspec.structs import replace

from annotator.exchange.formats.annotations import offsets
from annotator.exchange.formats.annotations.companion_files import (
    collection_files,
    find_companion,
    sibling_path,
    text_for,
)
from annotator.exchange.formats.annotations.round_trip import KEY, Extras
from annotator.exchange.formats.annotations.standoff import (
    USUAL_UNITS,
    RawMention,
    RawRelation,
    Standoff,
)
from annotator.exchange.formats.annotations.whole_text import Outline, exported_records
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside
from ml.argument_roles import RoleOrder
from ml.brat_configuration import Configuration, parse_configuration
from ml.errors import InputError
from ml.markup import Attributes
from ml.text.decoding import decode

EXTRAS_SUFFIX = f".{KEY}.json"
# brat wants DATABASE:ID, so a concept that names no database is given this one.
NO_DATABASE = "Concept:"

_CONFIGURATION = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf", ".stats_cache")
_MENTION = re.compile(r"(T\S*)[\t ]+(\S+) (\d{1,9} \d{1,9}(?:; ?\d{1,9} \d{1,9})*)(?:[\t ](.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+)\s+(\S+):(\S+)\s+(\S+):(\S+)\s*")
_EVENT = re.compile(r"E\S*\s+(\S+):\S+\s+(\S+):(\S+)\s+(\S+):(\S+)\s*")
_CONCEPT = re.compile(r"N\S*\s+\S+ (\S+) (\S+).*")
_NOTE = re.compile(r"#\S*\t\S+ (\S+)\t(.*)")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+)\s+(\S+)\s*(.*?)\s*")
_KINDS = {
    "E": "an event that does not join two mentions",
    **dict.fromkeys("AM", "an attribute of something that is not kept"),
    "*": "an equivalence",
    "#": "a note",
}


class Sidecar(msgspec.Struct, omit_defaults=True):
    """The NAME.axonote.json file beside each exported document."""

    # One for each line of the text, unless that is a whole document's.
    lines: list[Extras] = []
    # The true names of the types, labels and attributes that brat would not take, and likewise of values.
    names: dict[str, str] = {}
    values: dict[str, str] = {}
    outline: Outline | None = None

    def true_attributes(self, given: Attributes) -> Attributes:
        return {
            self.names.get(name, name): self.values.get(value, value) if isinstance(value, str) else value
            for name, value in given.items()
        }


def recognises(head: str) -> bool:
    return bool(re.match(r"[TREAMN#*]\S*[\t ]", head) and re.search(r"^T\d\S*[\t ]+\S+ \d+ \d+[\t ;]", head, re.M))


def companions(source: InputFile) -> list[str]:
    path = PurePosixPath(source.name)
    own = find_companion(source, f"{path.stem}.txt"), sibling_path(source, path.stem + EXTRAS_SUFFIX)
    return [name for name in own if name and name in source.beside] + collection_files(source, *_CONFIGURATION)


def configuration_of(source: InputFile) -> Configuration | None:
    """From the nearest annotation.conf, as brat finds it: in the file's folder, or else in one above."""
    names = (str(folder / "annotation.conf") for folder in PurePosixPath(source.name).parents)
    return next((_parsed(source.beside[name].data) for name in names if name in source.beside), None)


@lru_cache(8)
def _parsed(data: bytes) -> Configuration:
    return parse_configuration(decode(data))


def _role_order(source: InputFile) -> RoleOrder:
    """Roles that say nothing of direction take the configuration's order, so that all its files agree."""
    order = RoleOrder()
    # A broken configuration matters only to --extend-schema, which lists it.
    with suppress(InputError):
        for roles in found.roles if (found := configuration_of(source)) else ():
            order.is_reversed(*roles)
    return order


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    stem = PurePosixPath(source.name).stem
    sidecar = source.beside.get(sibling_path(source, stem + EXTRAS_SUFFIX))
    standoff = _parse(source, set_aside)
    text, units = text_for(source, (f"{stem}.txt",), standoff.marks, USUAL_UNITS)
    if sidecar:
        yield from _exported(text, standoff, units, sidecar, set_aside)
    else:
        annotation = standoff.to_annotation(text, set_aside, units)
        # brat needs an empty .ann beside each unread text, so an empty file is not an annotation.
        annotations = (annotation,) if annotation.markup.mentions else ()
        yield Record(where="", document=stem, text=text, is_sentence=False, annotations=annotations)


def _parse(source: InputFile, set_aside: ReportSetAside) -> Standoff:
    lines = [(f"line {number}", line.strip("\r\n")) for number, line in enumerate(source.lines(), 1) if line.strip()]
    events = {words[0]: words for _, line in lines if line[0] == "E" and (words := line.split())}
    marks = _without_triggers([_mark(where, line) for where, line in lines if line[0] == "T"], events.values(), lines)
    standoff, by_id = Standoff(marks), {mark.id: mark for mark in marks}
    roles = cache(lambda: _role_order(source))
    links: dict[str, RawRelation] = {}
    # Attributes come last, since a file may give one before what it belongs to.
    for where, line in sorted(lines, key=lambda each: each[1][0] in "AM"):
        if link := _link(where, line, by_id, roles):
            standoff.links.append(link)
            links[line.split()[0]] = link
        elif (match := _CONCEPT.fullmatch(line)) and (mark := by_id.get(match[1])):
            mark.concept = "|".join(filter(None, [mark.concept, match[2].removeprefix(NO_DATABASE)]))
        elif (match := _NOTE.fullmatch(line)) and (mark := by_id.get(match[1])):
            mark.note = f"{mark.note} {match[2]}".strip()
        elif (match := _ATTRIBUTE.fullmatch(line)) and (owner := _owner(match[2], by_id, links, events)):
            if owner.attributes.setdefault(match[1], match[3] or True) != (match[3] or True):
                set_aside(SetAside(where, f"a second value of an attribute: {' '.join(line.split())[:100]}"))
        elif line[0] == "#" or re.match(r"[EAMN]\S*\d\s|\*\s", line):
            what = _KINDS.get(line[0], "a concept of something that is not a mention")
            set_aside(SetAside(where, f"{what}, which a sentence cannot hold: {' '.join(line.split())[:100]}"))
        elif line[0] != "T":
            raise InputError(f"{where}: this is not a line of brat standoff: {line[:60]!r}")
    _leave_unjudged(standoff, [line.split() for _, line in lines if line[0] in "E*"], links.keys())
    return standoff


def _without_triggers(
    marks: list[RawMention], events: Collection[list[str]], lines: list[tuple[str, str]]
) -> list[RawMention]:
    """An event's trigger, such as "inhibits", is not a mention, unless something else has it as an argument."""
    if not events:
        return marks
    types = {mark.id: mark.type for mark in marks}
    heads = ((event[1].rpartition(":"), len(event)) for event in events if len(event) > 1)
    triggers = {trigger for (kind, _, trigger), size in heads if size == 4 or types.get(trigger) == kind}
    arguments = {each.rpartition(":")[2] for _, line in lines if line[0] in "RE" for each in line.split()[2:]}
    return [mark for mark in marks if mark.id not in triggers or mark.id in arguments]


def _link(where: str, line: str, mentions: Container[str], roles: Callable[[], RoleOrder]) -> RawRelation | None:
    """A relation, or an event whose two arguments are mentions."""
    is_event = line[0] == "E"
    if not (match := (_EVENT if is_event else _RELATION).fullmatch(line)):
        return None
    label, first_role, first, second_role, second = match.groups()
    if is_event and not (first in mentions and second in mentions):
        return None
    is_usual = (first_role, second_role) == ("Arg1", "Arg2")
    if not is_usual and roles().is_reversed(label, first_role, second_role, is_event=is_event):
        return RawRelation(where, second, first, label)
    return RawRelation(where, first, second, label)


def _owner(
    name: str, marks: Mapping[str, RawMention], links: Mapping[str, RawRelation], events: Mapping[str, list[str]]
) -> RawMention | RawRelation | None:
    """What an attribute belongs to. Some programs put an event's attribute on its trigger."""
    triggered = (links[each] for each, event in events.items() if each in links and event[1].endswith(f":{name}"))
    return marks.get(name) or links.get(name) or next(triggered, None)


def _leave_unjudged(standoff: Standoff, lines: list[list[str]], kept: Container[str]) -> None:
    """Leaves unjudged the pairs within an unkept event or an equivalence, and those related through one."""
    events = {name: [each.rpartition(":")[2] for each in rest] for name, *rest in lines if name != "*"}
    equivalent: dict[str, set[str]] = {}
    for name, _, *members in (line for line in lines if len(line) > 2):
        if name == "*":
            group = set(members).union(*(equivalent.get(each, ()) for each in members))
            equivalent |= dict.fromkeys(group, group)
    groups = [_ids_behind(name, events, equivalent) for name in events if name not in kept] + list(equivalent.values())
    standoff.unjudged += [(group, group) for group in groups]
    for link in standoff.links:
        if any(end in events or end in equivalent for end in (link.head, link.tail)):
            standoff.unjudged.append(
                (_ids_behind(link.head, events, equivalent), _ids_behind(link.tail, events, equivalent))
            )


def _ids_behind(name: str, events: Mapping[str, list[str]], equivalent: Mapping[str, set[str]]) -> set[str]:
    """The ids that an event or an equivalence stands for. Events may be nested."""
    found, new = set[str](), {name}
    while new:
        found |= new
        new = {other for each in new for other in (*events.get(each, ()), *equivalent.get(each, ()))} - found
    return found


def _mark(where: str, line: str) -> RawMention:
    if not (match := _MENTION.fullmatch(line)):
        raise InputError(f"{where}: a mention is written as in 'T1<tab>Drug 0 7<tab>Calcium', not {line[:60]!r}")
    spans = tuple((int(start), int(end)) for start, end in map(str.split, match[3].split(";")))
    return RawMention(where, match[1], spans, match[2], match[4] or None)


def _exported(
    text: str, standoff: Standoff, units: tuple[offsets.OffsetUnit, ...], source: InputFile, set_aside: ReportSetAside
) -> Iterator[Record]:
    try:
        sidecar = msgspec.json.decode("".join(source.lines()), type=Sidecar)
    except msgspec.DecodeError as error:
        raise InputError(f"{source.name} is broken ({error}). Remove it to import the rest without it") from None
    try:
        outline = sidecar.outline.for_text(text) if sidecar.outline else _by_line(text, sidecar.lines)
    except InputError as error:
        raise InputError(f"{error}. Remove {source.name} to import it as it is now") from None
    names, true = sidecar.names, sidecar.true_attributes
    standoff.marks = [replace(m, type=names.get(m.type, m.type), attributes=true(m.attributes)) for m in standoff.marks]
    standoff.links = [
        replace(each, label=names.get(each.label, each.label), attributes=true(each.attributes))
        for each in standoff.links
    ]
    whose = next((each.annotator for _, _, extras in outline.units for each in extras.annotations), "")
    is_whole = sidecar.outline is not None
    yield from exported_records(
        text, outline, {whose: standoff}, units, set_aside, unheld=["document"], is_whole=is_whole
    )


def _by_line(text: str, extras: list[Extras]) -> Outline:
    lines = text.rstrip("\r\n").split("\n")
    if len(lines) != len(extras):
        raise InputError("lines were added to its text or removed")
    starts = accumulate((len(line) + 1 for line in lines[:-1]), initial=0)
    places = zip(starts, lines, extras, strict=True)
    return Outline(len(text), [], [(at, at + len(line.removesuffix("\r")), each) for at, line, each in places])
