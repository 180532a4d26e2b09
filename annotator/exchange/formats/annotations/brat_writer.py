"""Writing a brat collection: one sentence a line, and a folder for each annotator."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import msgspec

from annotator.exchange.formats.annotations.brat import EXTRAS_SUFFIX, NO_DATABASE, UNWRITABLE, Sidecar
from annotator.exchange.formats.annotations.round_trip import annotations_to_write, documents_of, extras_of, unused_name
from annotator.exchange.formats.records import ExportMetadata, FileAnnotation, Record, ReportSetAside

_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_TOOLS = "[options]\nSentences\tsplitter:newline\n\n[search]\n\n[annotators]\n\n[disambiguators]\n\n[normalization]\n"


class _SafeNames(dict[str, str]):
    """Maps each name to a unique one that is valid in brat and in any file system."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken

    def __missing__(self, name: str) -> str:
        self[name] = unused_name(_safe(name.replace(".", "_")), self._taken)
        return self[name]


def _safe(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_.-]|^[.-]|\.$", "_", name[:100]) or "unnamed"
    return f"_{plain}" if _DEVICES.match(plain) else plain


def write(
    records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata
) -> Iterator[tuple[str, Iterable[bytes]]]:
    # brat has one namespace for types and labels.
    terms: set[str] = set()
    types, labels, folders = _SafeNames(terms), _SafeNames(terms), _SafeNames(set())
    for kind in about.schema.type_names.values():
        types[kind]
    for label in about.schema.current_labels:
        labels[label.name]
    files: dict[str, set[str]] = defaultdict(set)
    for document in documents_of(records):
        by_folder: dict[str, list[tuple[Record, FileAnnotation]]] = defaultdict(list)
        for record in document:
            for annotation in annotations_to_write(record):
                by_folder[annotation.annotator and f"{folders[annotation.annotator]}/"].append((record, annotation))
        for folder, sentences in by_folder.items():
            stem = folder + unused_name(_safe(document[0].document), files[folder])
            yield from ((stem + suffix, [data]) for suffix, data in _files(sentences, types, labels).items())
    yield "annotation.conf", [_configuration(types, labels).encode()]
    yield "tools.conf", [_TOOLS.encode()]


def _files(sentences: list[tuple[Record, FileAnnotation]], types: _SafeNames, labels: _SafeNames) -> dict[str, bytes]:
    lines, extras = [], []
    annotations: list[str] = []
    numbers, origin = count(1), 0
    for record, annotation in sentences:
        line = UNWRITABLE.sub(" ", record.text)
        lines.append(f"{line}\n")
        annotations += _annotations(line, annotation, origin, numbers, types, labels)
        extras.append(extras_of(record, [annotation]))
        extras[-1].text = None if line == record.text else record.text
        origin += len(line) + 1
    names = {safe: name for name, safe in (*types.items(), *labels.items()) if safe != name}
    return {
        ".txt": "".join(lines).encode(),
        ".ann": "".join(annotations).encode(),
        EXTRAS_SUFFIX: msgspec.json.encode(Sidecar(extras, names)),
    }


def _annotations(
    line: str, annotation: FileAnnotation, origin: int, numbers: Iterator[int], types: _SafeNames, labels: _SafeNames
) -> Iterator[str]:
    ids = {}
    for mention in annotation.markup.mentions:
        number = ids[mention.id] = next(numbers)
        spans = ";".join(f"{origin + start} {origin + end}" for start, end in mention.spans)
        yield f"T{number}\t{types[mention.type]} {spans}\t{mention.surface(line)}\n"
        if (concept := mention.concept) and concept.isprintable() and " " not in concept:
            names_database = re.fullmatch(r"[^:]+:.+", concept) and not concept.startswith(NO_DATABASE)
            reference = concept if names_database else NO_DATABASE + concept
            yield f"N{number}\tReference T{number} {reference}\t{mention.surface(line)}\n"
    for relation in annotation.markup.relations:
        yield f"R{next(numbers)}\t{labels[relation.label]} Arg1:T{ids[relation.head]} Arg2:T{ids[relation.tail]}\n"


def _configuration(types: _SafeNames, labels: _SafeNames) -> str:
    ends = "\tArg1:<ENTITY>, Arg2:<ENTITY>"
    relations = [f"<OVERLAP>{ends}, <OVL-TYPE>:<ANY>", *(label + ends for label in labels.values())]
    return "\n".join(["[entities]", *types.values(), "", "[relations]", *relations, "", "[events]\n\n[attributes]\n"])
