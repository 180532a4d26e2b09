"""The formats of annotation tools and corpora."""

from annotator.exchange.formats import jsonl, sparc
from annotator.exchange.records import FolderWriter, Reader, Writer

READERS = {"sparc": Reader(sparc.recognises, sparc.read), "jsonl": Reader(jsonl.recognises, jsonl.read)}
WRITERS: dict[str, Writer | FolderWriter] = {"jsonl": Writer(jsonl.write, "jsonl"), "sparc": Writer(sparc.write, "xml")}
