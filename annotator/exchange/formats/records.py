"""The one plain type that every format reads into and writes from."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple

import msgspec

from annotator.exchange.formats.limits import MAX_WHOLE_BYTES
from ml.errors import InputError
from ml.markup import Markup, Mention, Span
from ml.schema import Schema
from ml.text.decoding import decoded_lines

_BUFFER = 1 << 16


class InputFile(msgspec.Struct, frozen=True):
    """A file, which a reader may open as often as it likes."""

    # With its folders, as far as they are inside what the user gave.
    name: str
    content: bytes | Callable[[], IO[bytes]]
    # In bytes, or 0 if that is not known.
    size: int = 0
    # The files that came with it, by name, for formats that keep text and annotations apart.
    beside: Mapping[str, "InputFile"] = {}
    # For a table: the header that the user picked for "text", "document", "title" or "year", or "" for none.
    columns: Mapping[str, str] = {}

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content()

    @property
    def data(self) -> bytes:
        data = io.BytesIO()
        with self.open() as file:
            # In blocks, since the size may not be known.
            while max(self.size, data.tell()) <= MAX_WHOLE_BYTES:
                if not data.write(file.read(_BUFFER)):
                    return data.getvalue()
        raise InputError(f"a file of this kind can be {MAX_WHOLE_BYTES >> 20} MB at most. Divide it into parts")

    def share(self, position: int) -> float:
        """How far through the file this byte is, from 0 to 1."""
        size = len(self.content) if isinstance(self.content, bytes) else self.size
        return min(position / size, 1) if size else 0

    def lines(self) -> Iterator[str]:
        """Each with its own line end, and without holding the whole file."""
        with self.open() as file:
            yield from decoded_lines(io.BufferedReader(_BoundedLines(file), _BUFFER))


class _BoundedLines(io.RawIOBase):
    """A file's bytes, which end in an error before one line can fill the memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._line_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        self._line_bytes = 0 if b"\n" in data else self._line_bytes + len(data)
        if self._line_bytes > MAX_WHOLE_BYTES:
            raise InputError(f"a line can be {MAX_WHOLE_BYTES >> 20} MB at most. Divide the file, or add line breaks")
        buffer[: len(data)] = data
        return len(data)


class SetAside(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Something that an import or an export could not take."""

    where: str
    why: str
    # For an export's counts: how much of what it was given is missing from the file because of this.
    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    # How many records, papers, labels or the like this one line stands for. Every total is a sum of these.
    count: int = 1


ReportSetAside = Callable[[SetAside], None]
# The ids of the mentions that may be a relation's one end, and of those that may be its other.
RelationEnds = tuple[frozenset[str], frozenset[str]]


class FileAnnotation(msgspec.Struct, frozen=True, gc=False):
    """One person's annotation, or gold."""

    markup: Markup
    # Empty if the file does not say.
    annotator: str = ""
    comment: str = ""
    unsure: bool = False
    unusable: str = ""
    # Of each relation that was set aside. Its pairs are not judged, whatever is assumed of the rest.
    unjudged: tuple[RelationEnds, ...] = ()
    # A mention in this sentence was set aside.
    lacks_mentions: bool = False


class RunningTextAnnotation(FileAnnotation, frozen=True, gc=False):
    """Work on running text. Each note becomes a comment on the sentence that its mention falls in."""

    notes: Mapping[str, str] = {}
    # Where the mentions that were set aside may have been.
    lost: tuple[Span, ...] = ()


def sentence_annotation(text: str, work: FileAnnotation, markup: Markup, span: Span | None = None) -> FileAnnotation:
    """The part of a work that is on one sentence. `span` is the sentence's place, if the work is on a longer text."""
    notes, lost = (work.notes, work.lost) if isinstance(work, RunningTextAnnotation) else ({}, ())
    remarks = [f"{mention.surface(text)}: {notes[mention.id]}" for mention in markup.mentions if mention.id in notes]
    comment = "\n".join(filter(None, [work.comment, *remarks]))
    here = frozenset(mention.id for mention in markup.mentions)
    unjudged = tuple((here & heads, here & tails) for heads, tails in work.unjudged if here & heads and here & tails)
    lacks = any(span is None or (start < span[1] and span[0] < end) for start, end in lost)
    return FileAnnotation(markup, work.annotator, comment, work.unsure, work.unusable, unjudged, lacks)


class Record(msgspec.Struct, kw_only=True, gc=False):
    # Its place in the file, for messages.
    where: str
    # How far through the file it starts, from 0 to 1.
    reached: float = 0
    # Its PMID, PMCID or DOI, or else a name. Several records may be parts of one document.
    document: str
    title: str = ""
    year: int | None = None
    licence: str = ""
    section: str = ""
    # In an export: training, validation or test.
    split: str = ""
    text: str
    # False for running text, which is split into sentences. Its mentions and works count from the start of it.
    is_sentence: bool = True
    # Marked by a machine; None if the vocabulary is to find them.
    mentions: tuple[Mention, ...] | None = None
    works: tuple[FileAnnotation, ...] = ()
    # Programs write this format too, and the file does not show that a person made its works.
    unattributed: bool = False
    # The file says that its `mentions` are a model's, so naming an annotator does not make them work.
    predicted: bool = False
    # Set once it is checked: the file marked nothing here, and the mentions are the vocabulary's.
    found: bool = False
    before: str = ""
    after: str = ""
    set_aside: tuple[SetAside, ...] = ()

    @property
    def is_unmarked(self) -> bool:
        return self.mentions is None and not self.works


class Reader(NamedTuple):
    # Whether this is such a file, from the start of its text.
    recognises: Callable[[str], bool]
    read: Callable[[InputFile, ReportSetAside], Iterator[Record]]
    # The names of the files in `beside` that it reads with this one, which are not imported on their own.
    companions: Callable[[InputFile], Iterable[str]] = lambda source: ()


class ExportMetadata(msgspec.Struct, frozen=True):
    """What a writer may need besides the records."""

    schema: Schema
    name: str = ""
    # Markdown for a data set's card: guidelines and agreement. Called only by a writer that needs it.
    card: Callable[[], str] = str
    # The export was asked for training, validation or test alone.
    one_split: bool = False


class Writer(NamedTuple):
    """Writes one file, piece by piece."""

    write: Callable[[Iterable[Record], ReportSetAside, ExportMetadata], Iterator[bytes]]
    suffix: str


class FolderWriter(NamedTuple):
    """Writes several files: each path with its content, piece by piece. A download gets them as a zip."""

    write: Callable[[Iterable[Record], ReportSetAside, ExportMetadata], Iterator[tuple[str, Iterable[bytes]]]]
