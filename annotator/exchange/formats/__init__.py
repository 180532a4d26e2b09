"""One module a format. Each has `recognises(head)` and `read(source, lose)`; some have `write(records, lose)`."""

from collections.abc import Iterator

from annotator.exchange.formats import annotations, datasets, foreign, literature, text
from annotator.exchange.records import FolderWriter, Lose, Reader, Record, Source, Writer
from ml.errors import InputError

# In the order in which they are tried. Plain text comes last, since it takes anything.
READERS = annotations.READERS | literature.READERS | {"text": Reader(text.recognises, text.read)}
WRITERS: dict[str, Writer | FolderWriter] = annotations.WRITERS | datasets.WRITERS
_CHOICE = "SPARC XML, JSONL with one sentence a line, or plain text"


def read(source: Source, lose: Lose, name: str | None = None) -> Iterator[Record]:
    """`lose` hears of what the file holds, outside its records, that cannot be taken."""
    head = foreign.head_of(source)
    return READERS[name or _recognise(source.name, head)].read(source, lose)


def _recognise(file_name: str, head: str) -> str:
    name = next((name for name, reader in READERS.items() if reader.recognises(head)), None)
    if name is None:
        raise InputError(f"this is {foreign.layout_of(head)}, and not in a format that can be imported ({_CHOICE})")
    if name == "text" and foreign.is_table(file_name, head):
        raise InputError(
            "this is a table (CSV or TSV), which cannot be imported. Save its text column as plain text. "
            "If it is prose after all, choose the format text (--format text)"
        )
    return name
