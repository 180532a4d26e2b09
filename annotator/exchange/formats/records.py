"""The types that every format shares: a reader turns an `InputFile` into `Record`s, and a writer does the reverse."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, Any, Literal, NamedTuple

import msgspec

from annotator.exchange.formats.limits import MAX_WHOLE_BYTES
from ml.errors import InputError
from ml.markup import Attributes, Markup, Mention, Span
from ml.schema import Schema
from ml.text.decoding import decoded_lines
from ml.text.passages import Passage

_BUFFER = 1 << 16
# What corpora call their splits, and our name for each.
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "training"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "devel", "development"), "validation"),
    "test": "test",
}


class InputFile(msgspec.Struct, frozen=True):
    """A file, which a reader may open as often as it likes."""

    # Its path within the folder or archive that the user gave.
    name: str
    content: bytes | Callable[[], IO[bytes]]
    # In bytes, or 0 if that is not known.
    size: int = 0
    # The files that came with it, by name, for formats that keep text and annotations apart.
    beside: Mapping[str, "InputFile"] = {}
    # For a table: the header that the user picked for "text", "document", "title" or "year", or "" for none.
    columns: Mapping[str, str] = {}
    # The name of a source, if the file is read for its predictions. They then come as annotations, with confidences.
    suggestions: str = ""
    # It is read for a document project, which keeps relations across sentences and between concepts.
    whole_documents: bool = False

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
        """The decoded lines with their line ends, without holding the whole file in memory."""
        with self.open() as file:
            yield from decoded_lines(io.BufferedReader(_BoundedLines(file), _BUFFER))


class _BoundedLines(io.RawIOBase):
    """A file's bytes. Raises before one endless line can fill the memory."""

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
    # In an export: how many sentences, mentions and labels the file lacks because of this.
    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    # How many records, papers, labels or the like this one line stands for. Every total is a sum of these.
    count: int = 1


ReportSetAside = Callable[[SetAside], None]


class SetAsideCounter:
    """Counts what recurs, so that a large file's report has a line for each reason, not for each record."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, where: str, what: str, count: int = 1) -> None:
        if count:
            self._counts[what] += count
            self._first.setdefault(what, where)

    def report(self, set_aside: ReportSetAside) -> None:
        for what, count in self._counts.items():
            set_aside(self._item(self._first[what], what, count))

    def _item(self, first: str, what: str, count: int) -> SetAside:
        return SetAside(f"from {first}", f"{what}: {count:,}", count=count)


class UnkeptCounter(SetAsideCounter):
    """For the parts of records that are dropped, such as an unknown field."""

    def _item(self, first: str, what: str, count: int) -> SetAside:
        return SetAside(first, f"{what[:200]} is not kept: {count:,} in this file", count=count)


# The ids of a relation's possible heads, and of its possible tails.
RelationEnds = tuple[frozenset[str], frozenset[str]]


class FileAnnotation(msgspec.Struct, frozen=True, gc=False):
    """One person's annotation, or gold."""

    markup: Markup
    # Empty if the file does not say.
    annotator: str = ""
    comment: str = ""
    unsure: bool = False
    unusable: str = ""
    # The ends of each relation that was set aside. These pairs stay not judged, even with --exhaustive.
    unjudged: tuple[RelationEnds, ...] = ()
    # A mention in this sentence was set aside.
    lacks_mentions: bool = False
    # This person's attributes of the whole document. Until the mark step, all attributes are as the file spells them.
    attributes: Attributes = {}


class RunningTextAnnotation(FileAnnotation, frozen=True, gc=False):
    """An annotation of a text with several sentences. A mention's note becomes a comment on its sentence."""

    notes: Mapping[str, str] = {}
    # Where the mentions that were set aside may have been.
    lost: tuple[Span, ...] = ()


def sentence_annotation(
    text: str, annotation: FileAnnotation, markup: Markup, span: Span | None = None
) -> FileAnnotation:
    """The part of an annotation that is on one sentence. `span` is the sentence's place in a longer annotated text."""
    notes, lost = (annotation.notes, annotation.lost) if isinstance(annotation, RunningTextAnnotation) else ({}, ())
    remarks = [f"{mention.surface(text)}: {notes[mention.id]}" for mention in markup.mentions if mention.id in notes]
    comment = "\n".join(filter(None, [annotation.comment, *remarks]))
    here = frozenset(mention.id for mention in markup.mentions)
    unjudged = tuple(
        (here & heads, here & tails) for heads, tails in annotation.unjudged if here & heads and here & tails
    )
    lacks = any(span is None or (start < span[1] and span[0] < end) for start, end in lost)
    flags = annotation.unsure, annotation.unusable
    return FileAnnotation(markup, annotation.annotator, comment, *flags, unjudged, lacks, annotation.attributes)


class WholeText(NamedTuple):
    """A document's text, exactly as its file has it."""

    text: str
    passages: tuple[Passage, ...]


class Record(msgspec.Struct, kw_only=True, gc=False):
    """A sentence or a stretch of running text, with its document's details and any annotations."""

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
    # Training, validation or test. A reader leaves it empty unless the file names the split.
    split: str = ""
    # In an export: an import named the split. Otherwise it is from this project's hash, and means nothing elsewhere.
    split_is_named: bool = False
    text: str
    # False for running text, which is split into sentences later. Offsets count from the start of `text`.
    is_sentence: bool = True
    # Where `text` starts in its document, if the file says.
    offset: int | None = None
    # Its document's text, if the reader has all of it. The document's records share one, and each has its `offset`.
    whole: WholeText | None = None
    # For a text with several sections, such as a whole document. Otherwise all of it is in `section`.
    passages: tuple[Passage, ...] = ()
    # It is in a full paper's body. A section there may have the same name as one of the abstract's.
    in_body: bool = False
    # Marked by a machine; None if the vocabulary is to find them.
    mentions: tuple[Mention, ...] | None = None
    annotations: tuple[FileAnnotation, ...] = ()
    # Programs write this format too, and the file does not show that a person made its annotations.
    unattributed: bool = False
    # The file says that `mentions` are a model's, so --annotator does not make them a person's work.
    predicted: bool = False
    # Whose conventions its attributes follow. Another tool's are interpreted, and ours are taken as they are.
    origin: Literal["tool", "export", "jsonl"] = "tool"
    # Set by the mark step: the file marked nothing here, and the mentions are the vocabulary's.
    found: bool = False
    # Set by the split step: its place in the running text that it came out of.
    span: Span | None = None
    # Set by the mark step: the filters keep it out of the pool, or it is in the pool even with no pair of mentions.
    left_out: bool = False
    exempt: bool = False
    # Set by the mark step, with --suggestions: what the source made of this sentence, if it read it.
    suggestion: Markup | None = None
    before: str = ""
    after: str = ""
    set_aside: tuple[SetAside, ...] = ()

    @property
    def named_split(self) -> str:
        return self.split if self.split_is_named else ""

    @property
    def is_unmarked(self) -> bool:
        return self.mentions is None and not self.annotations


class Reader(NamedTuple):
    # Whether a file is in this format, judged by the start of its text.
    recognises: Callable[[str], bool]
    read: Callable[[InputFile, ReportSetAside], Iterator[Record]]
    # The names of the files in `beside` that are read with this file, and so are not imported by themselves.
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
