"""Reading and writing annotation formats as plain functions, with no database."""

import gzip
from typing import NamedTuple

from msgspec.structs import replace

from annotator.exchange import formats
from annotator.exchange.formats.records import ExportMetadata, FolderWriter, InputFile
from annotator.exchange.imports.split import split_record
from ml.schema import Label, Schema, SchemaTerm

SCHEMA = Schema((SchemaTerm("factor"),), (Label("causes", directed=True, target=True), Label("no-relation")))


class Read(NamedTuple):
    format: str
    sentences: list
    lost: list

    @property
    def annotations(self):
        return [(sentence, work) for sentence in self.sentences for work in sentence.annotations]

    @property
    def mentions(self):
        return [
            mention.surface(sentence.text) for sentence, work in self.annotations for mention in work.markup.mentions
        ]

    @property
    def labels(self):
        found = []
        for sentence, work in self.annotations:
            words = {mention.id: mention.surface(sentence.text) for mention in work.markup.mentions}
            found += [(words[each.head], each.label, words[each.tail]) for each in work.markup.relations]
        return found

    def losses(self, words):
        return sum(words in item.why for item in self.lost)


def read(files, *names):
    """Reads the named files, or else the first, with the others beside them."""
    beside = {}
    for name, data in files.items():
        beside[name] = replace(InputFile(name, data.encode() if isinstance(data, str) else data), beside=beside)
    kind, sentences, lost = "", [], []
    for name in names or list(files)[:1]:
        kind = formats.recognise(beside[name])
        for record in formats.read(beside[name], lost.append, kind):
            sentences += split_record(record)
    return Read(kind, sentences, lost + [item for sentence in sentences for item in sentence.set_aside])


def read_sample(path):
    if path.suffix == ".gz":
        return read({path.stem: gzip.decompress(path.read_bytes())})
    return read({each.name: each.read_bytes() for each in path.parent.iterdir() if each.is_file()}, path.name)


def write(name, records, schema=SCHEMA):
    """The files, and what they could not hold."""
    writer, lost = formats.WRITERS[name], []
    pieces = writer.write(iter(records), lost.append, ExportMetadata(schema))
    if not isinstance(writer, FolderWriter):
        return {"export": b"".join(pieces)}, lost
    files = [(path, b"".join(content)) for path, content in pieces]
    assert len({path.lower() for path, _ in files}) == len(files)
    return dict(files), lost


def read_back(files):
    return read(files, *(name for name in files if name.endswith(".ann")))
