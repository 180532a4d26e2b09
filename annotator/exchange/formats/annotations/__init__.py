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
    sparc,
    webanno,
    webanno_writer,
)
from annotator.exchange.formats.annotations.companion_files import collection_files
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
    "sparc": Writer(sparc.write, "xml"),
    "brat": FolderWriter(brat_writer.write),
    "bioc-xml": Writer(bioc_xml.write, "xml"),
    "bioc-json": Writer(bioc_json.write, "json"),
    "label-studio": Writer(label_studio.write, "json"),
    "doccano": Writer(doccano.write, "jsonl"),
    "webanno-tsv": FolderWriter(webanno_writer.write),
    "ehost": FolderWriter(knowtator_writer.write),
}
