"""File reading and span helpers that the corpus readers share."""

import csv
import gzip
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from ml.errors import InputError
from ml.markup import Span
from ml.text.decoding import decode

Row = TypeVar("Row", bound=msgspec.Struct)

# Ten times the largest published file.
MAX_BYTES = 32 << 20
# Three of SCITE's tags are mistyped: one lacks its ampersand, and two their slash.
_TAG = re.compile(r"(?:</?|^lt;)(e\d+|ARG\d)>")
# Corpora differ on whether articles, quotes and punctuation belong to a phrase, so they are always trimmed.
_TRIMMED = re.compile(r"(?:[\s\"']|(?:the|an?)\s)*(.+?)[\s\"'.,;:]*", re.IGNORECASE | re.DOTALL)


def altered_corpus_error(place: Path, why: object) -> InputError:
    return InputError(
        f"{place} does not hold the corpus as it was published: {why}. "
        "Put the published files back, or train with no folder of corpora to have them downloaded."
    )


def read_text(folder: Path, name: str) -> str:
    """Reads the file, or its gzipped copy. An absent file gives ""."""
    plain, gzipped = folder / name, folder / f"{name}.gz"
    if not plain.exists() and not gzipped.exists():
        return ""
    with plain.open("rb") if plain.exists() else gzip.open(gzipped) as file:
        if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise altered_corpus_error(plain, f"it is over {MAX_BYTES >> 20} MB")
    return io.StringIO(decode(data, str(plain)), newline=None).read()


def read_records(folder: Path, name: str, record: re.Pattern[str]) -> list[tuple[str, str]]:
    """Refuses a file that has text but no record: it is the wrong file, and must not pass for an absent one."""
    text = read_text(folder, name)
    if not (found := record.findall(text)) and text.strip():
        raise altered_corpus_error(folder / name, "no line has the form of its records")
    return found


def read_rows(folder: Path, name: str, row_type: type[Row], delimiter: str = ",") -> Iterator[Row]:
    table = csv.reader(io.StringIO(read_text(folder, name)), delimiter=delimiter, skipinitialspace=delimiter == ";")
    rows = (row for row in table if "".join(row).strip())
    headings = [each.strip() for each in next(rows, [])]
    if headings and (missing := [each for each in row_type.__struct_encode_fields__ if each not in headings]):
        why = f"its first row lacks {' and '.join(map(repr, missing))}, among headings separated by {delimiter!r}"
        raise altered_corpus_error(folder / name, why)
    for row in rows:
        try:
            yield msgspec.convert(dict(zip(headings, row, strict=False)), row_type, strict=False)
        except msgspec.ValidationError as error:
            raise altered_corpus_error(folder / name, f"line {table.line_num}: {error}") from None


def strip_tags(tagged: str) -> tuple[str, dict[str, Span]]:
    """Turns "<e1>Rain</e1> fell" into the plain text and each tag's span."""
    removed, starts, spans = 0, dict[str, int](), {}
    for tag in _TAG.finditer(tagged):
        spans[tag[1]] = starts.setdefault(tag[1], tag.start() - removed), tag.start() - removed
        removed += len(tag[0])
    return _TAG.sub("", tagged), spans


def trim_span(text: str, span: Span) -> Span:
    """Drops an opening article and closing punctuation."""
    core = _TRIMMED.fullmatch(text, *span)
    return core.span(1) if core else span


def find_phrase(words: str, text: str) -> list[Span]:
    """Every occurrence of `words`, for corpora that quote a phrase and give no offsets."""
    pattern = rf"(?<!\w){re.escape(words.strip(' .'))}(?!\w)"
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE) if match[0]]
