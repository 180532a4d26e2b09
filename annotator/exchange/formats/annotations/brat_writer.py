"""Writing a brat collection: a text for each document, and a folder for each annotator."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import msgspec

from annotator.exchange.formats.annotations.brat import EXTRAS_SUFFIX, NO_DATABASE, Sidecar
from annotator.exchange.formats.annotations.document_layout import PlacedRecord, laid_out, quoted
from annotator.exchange.formats.annotations.round_trip import annotations_to_write, documents_of, extras_of, unused_name
from annotator.exchange.formats.annotations.whole_text import outline_of
from annotator.exchange.formats.records import ExportMetadata, FileAnnotation, Record, ReportSetAside, SetAside
from ml.brat_configuration import Extras, write_configuration
from ml.markup import Attributes, Markup
from ml.schema import Attribute, AttributeLevel, Label, Schema, SchemaTerm

_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_TOOLS = "[options]\nSentences\tsplitter:newline\n\n[search]\n\n[annotators]\n\n[disambiguators]\n\n[normalization]\n"


class SafeNames(dict[str, str]):
    """Maps each name to a unique one that is valid in brat and in any file system."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken

    def __missing__(self, name: str) -> str:
        self[name] = unused_name(safe_name(name.replace(".", "_")), self._taken)
        return self[name]


class _Names:
    """The names in one export. brat has one namespace for types, labels and attributes."""

    def __init__(self, schema: Schema) -> None:
        taken: set[str] = set()
        self.types, self.labels, self.values = SafeNames(taken), SafeNames(taken), SafeNames(set())
        self.attributes = {"relation": SafeNames(taken), "mention": SafeNames(taken)}
        types = {name: self.types[now] for name, now in schema.type_names.items()}
        self.schema = Schema(
            tuple(map(SchemaTerm, self.types.values())),
            tuple(
                Label(
                    self.labels[each.name],
                    directed=each.directed,
                    between=tuple(dict.fromkeys((types[head], types[tail]) for head, tail in each.between)),
                )
                for each in schema.current_labels
            ),
            attributes=tuple(
                Attribute(
                    self.attributes[each.on][each.name], on=each.on, values=tuple(self.values[v] for v in each.values)
                )
                for each in (*schema.attributes_on("relation"), *schema.attributes_on("mention"))
            ),
        )

    def true_names(self) -> tuple[dict[str, str], dict[str, str]]:
        """Of the types, labels and attributes that had to be changed, and of the values."""
        terms = (self.types, self.labels, *self.attributes.values())
        names = {safe: name for each in terms for name, safe in each.items() if safe != name}
        return names, {safe: name for name, safe in self.values.items() if safe != name}

    def attribute_lines(
        self, level: AttributeLevel, owner: str, given: Attributes, numbers: Iterator[int]
    ) -> Iterator[str]:
        for name, value in given.items():
            stated = f" {self.values[value]}" if isinstance(value, str) else ""
            yield f"A{next(numbers)}\t{self.attributes[level][name]} {owner}{stated}\n"


def safe_name(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_.-]|^[.-]|\.$", "_", name[:100]) or "unnamed"
    return f"_{plain}" if _DEVICES.match(plain) else plain


def write(
    records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata
) -> Iterator[tuple[str, Iterable[bytes]]]:
    names, folders = _Names(about.schema), SafeNames(set())
    fate = f"brat has no place for them, so they are only in the {EXTRAS_SUFFIX} files"
    files: dict[str, set[str]] = defaultdict(set)
    for document in documents_of(records):
        by_folder: dict[str, list[tuple[Record, FileAnnotation]]] = defaultdict(list)
        for record in document:
            for annotation in annotations_to_write(record):
                by_folder[annotation.annotator and f"{folders[annotation.annotator]}/"].append((record, annotation))
        for folder, sentences in by_folder.items():
            stem = folder + unused_name(safe_name(document[0].document), files[folder])
            if lost := len(sentences[0][1].attributes):
                set_aside(SetAside(f"{stem}.ann", f"attributes of documents: {fate}", count=lost))
            yield from ((stem + suffix, [data]) for suffix, data in _files(sentences, names, about.schema).items())
    extras = Extras(*names.true_names(), about.schema.attributes_on("document"))
    yield "annotation.conf", [write_configuration(names.schema, extras).encode()]
    yield "tools.conf", [_TOOLS.encode()]


def _files(sentences: list[tuple[Record, FileAnnotation]], names: _Names, schema: Schema) -> dict[str, bytes]:
    layout = laid_out([record for record, _ in sentences])
    own = {id(record): annotation for record, annotation in sentences}
    numbers, extras = count(1), []
    lines: list[str] = []
    for unit in layout.units:
        annotation = own[id(unit.record)]
        lines += _annotations(layout.text, unit, annotation.markup, numbers, names)
        extras.append(extras_of(unit.record, [annotation]))
    outline = outline_of(layout, extras, whole_documents=schema.whole_documents)
    if layout.is_whole:
        sidecar = Sidecar([], *names.true_names(), outline)
    else:
        sidecar = Sidecar([each for _, _, each in outline.units], *names.true_names())
    return {
        ".txt": (layout.text if layout.is_whole else f"{layout.text}\n").encode(),
        ".ann": "".join(lines).encode(),
        EXTRAS_SUFFIX: msgspec.json.encode(sidecar),
    }


def _annotations(text: str, unit: PlacedRecord, markup: Markup, numbers: Iterator[int], names: _Names) -> Iterator[str]:
    ids = {}
    for mention in markup.mentions:
        number = ids[mention.id] = next(numbers)
        pieces, quote = quoted(text, unit.spans_of(mention, text))
        spans = ";".join([f"{start} {end}" for start, end in pieces])
        yield f"T{number}\t{names.types[mention.type]} {spans}\t{quote}\n"
        if mention.attributes:
            yield from names.attribute_lines("mention", f"T{number}", mention.attributes, numbers)
        if (concept := mention.concept) and concept.isprintable() and " " not in concept:
            names_database = re.fullmatch(r"[^:]+:.+", concept) and not concept.startswith(NO_DATABASE)
            reference = concept if names_database else NO_DATABASE + concept
            yield f"N{number}\tReference T{number} {reference}\t{quote}\n"
    for relation in markup.relations:
        name = f"R{next(numbers)}"
        yield f"{name}\t{names.labels[relation.label]} Arg1:T{ids[relation.head]} Arg2:T{ids[relation.tail]}\n"
        if relation.attributes:
            yield from names.attribute_lines("relation", name, relation.attributes, numbers)
