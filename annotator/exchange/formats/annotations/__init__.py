"""The formats of annotation tools and corpora."""

from annotator.exchange.formats.annotations import (
    bioc_json,
    bioc_xml,
    brat,
    brat_writer,
    doccano,
    ehost,
    jsonl,
    knowtator_writer,
    label_studio,
    prodigy,
    pubtator,
    pubtator_writer,
    sparc,
    webanno,
    webanno_writer,
)
from annotator.exchange.formats.annotations.companion_files import collection_files
from annotator.exchange.formats.annotations.drawn_relations import on_mentions
from annotator.exchange.formats.records import FolderWriter, Reader, Writer

# In the order in which they are tried. Our own jsonl comes last, since it takes any JSON lines.
READERS = {
    "sparc": Reader(sparc.recognises, sparc.read),
    "bioc-xml": Reader(bioc_xml.recognises, bioc_xml.read),
    "bioc-json": Reader(bioc_json.recognises, bioc_json.read),
    "brat": Reader(brat.recognises, brat.read, brat.companions),
    "ehost": Reader(ehost.recognises, ehost.read, ehost.companions),
    "webanno-tsv": Reader(webanno.recognises, webanno.read, collection_files),
    "pubtator": Reader(pubtator.recognises, pubtator.read),
    "label-studio": Reader(label_studio.recognises, label_studio.read),
    "prodigy": Reader(prodigy.recognises, prodigy.read),
    "doccano": Reader(doccano.recognises, doccano.read),
    "jsonl": Reader(jsonl.recognises, jsonl.read, jsonl.companions),
}
WRITERS: dict[str, Writer | FolderWriter] = {
    "jsonl": Writer(jsonl.write, "jsonl"),
    "sparc": Writer(on_mentions(sparc.write, has_extras=False), "xml"),
    "brat": FolderWriter(on_mentions(brat_writer.write, has_extras=True)),
    "bioc-xml": Writer(on_mentions(bioc_xml.write, has_extras=True), "xml"),
    "bioc-json": Writer(on_mentions(bioc_json.write, has_extras=True), "json"),
    "pubtator": Writer(pubtator_writer.write, "txt"),
    "label-studio": Writer(on_mentions(label_studio.write, has_extras=True), "json"),
    "doccano": Writer(on_mentions(doccano.write, has_extras=True), "jsonl"),
    "webanno-tsv": FolderWriter(on_mentions(webanno_writer.write, has_extras=False)),
    "ehost": FolderWriter(on_mentions(knowtator_writer.write, has_extras=False)),
}
# The formats that hold a document's whole text.
DOCUMENT_FORMATS = frozenset(("brat", "bioc-xml", "bioc-json", "pubtator", "webanno-tsv", "ehost"))
