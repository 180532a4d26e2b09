"""BioC in JSON."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from annotator.exchange.formats.annotations import bioc
from annotator.exchange.formats.annotations.bioc_writer import document_of
from annotator.exchange.formats.annotations.json_objects import has_key, json_array, nested, start_of
from annotator.exchange.formats.annotations.round_trip import documents_of
from annotator.exchange.formats.records import ExportMetadata, InputFile, Record, ReportSetAside


def recognises(head: str) -> bool:
    return has_key(head, "infons") and has_key(head, "passages|documents", r"\[")


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    # NCBI's services wrap documents in several ways: a collection, a list of collections, "PubTator3", or nothing.
    head = start_of(source)
    wrapper = re.search(r'"(documents|PubTator3)"\s*:\s*\[', head)
    path = [*(["item"] if head.startswith("[") else []), *([wrapper[1], "item"] if wrapper else [])]
    return bioc.records(lambda: nested(source, ".".join(path)), source, set_aside)


def write(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    yield b'{"source":%b,"date":"","key":"","infons":{},"documents":' % msgspec.json.encode(about.name)
    yield from json_array(document_of(each, about.schema) for each in documents_of(records))
    yield b"}\n"
