"""The objects of a JSON or JSONL file, one at a time."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import msgspec

from annotator.exchange.formats.document_names import name_from_text
from annotator.exchange.formats.records import InputFile, Record
from annotator.exchange.formats.sniffing import HEADER_WITHIN
from ml.errors import InputError

T = TypeVar("T")

_COMMENT_MARKS = ("//", "#", "```")
_COMMENTS = re.compile(r"\A(?:(?://|#|```).*\s*)+")
_PIECE = 1 << 16
_HEAD = 1 << 16
_DOCUMENT_KEYS = ("document", "pmid", "pmcid", "doi", "doc_id", "document_id")
PAPER_KEYS = frozenset((*_DOCUMENT_KEYS, "title", "year", "licence", "section"))


class JsonItem(NamedTuple):
    where: str
    reached: float
    value: Any

    def read_as(self, shape: type[T]) -> T:
        try:
            # Not strict, so that 12.0 and "12" are the offset 12.
            return msgspec.convert(self.value, shape, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"{self.where}: {error}") from None


def has_json_lines(head: str) -> bool:
    # Several lines are tried. Otherwise JSON lines under a title would be taken for prose.
    return any(re.match(r'\{[ \t]*"', line) for line in head.splitlines()[:HEADER_WITHIN])


def has_key(head: str, names: str, value: str = "") -> bool:
    """Whether the text is JSON with one of these keys. Text inside a string cannot match, as its quotes are escaped."""
    is_json = re.match(r'(?:\[\s*)?\{\s*"', _COMMENTS.sub("", head)) or has_json_lines(head)
    return bool(is_json and re.search(rf'[{{,]\s*"(?:{names})"\s*:\s*{value}', head))


def start_of(source: InputFile) -> str:
    head = ""
    for line in source.lines():
        if head or not line.startswith(_COMMENT_MARKS):
            head = (head + line[:_HEAD]).lstrip()
        if len(head) >= _HEAD:
            break
    return head


def json_lines(source: InputFile) -> Iterator[JsonItem]:
    """Each line that should be an object, as text."""
    position = 0
    for number, line in enumerate(source.lines(), 1):
        if line.strip() and not line.startswith(_COMMENT_MARKS):
            yield JsonItem(f"line {number}", source.share(position), line)
        position += len(line)


def broken_line(where: str, error: Exception) -> InputError:
    return InputError(f"{where}: broken JSON ({error}). Each line must be one whole JSON object")


def objects(source: InputFile) -> Iterator[JsonItem]:
    """The file's objects, whether they are in an array, one on each line, or pretty-printed one after another."""
    head = start_of(source)
    if re.match(r"\[|\{\s*[\r\n]", head):
        yield from nested(source, "item" if head.startswith("[") else "")
        return
    for where, reached, line in json_lines(source):
        try:
            yield JsonItem(where, reached, msgspec.json.decode(line))
        except (msgspec.DecodeError, RecursionError) as error:
            raise broken_line(where, error) from None


def nested(source: InputFile, path: str) -> Iterator[JsonItem]:
    """The values at an ijson path, such as "documents.item"."""
    import ijson

    found = ijson.sendable_list()
    parser = ijson.items_coro(found, path, use_float=True, multiple_values=True)
    position = count = number = 0
    try:
        for number, line in enumerate(source.lines(), 1):  # noqa: B007
            for at in range(0, 0 if line.startswith(_COMMENT_MARKS) else len(line), _PIECE):
                parser.send(line[at : at + _PIECE].encode())
                for value in found:
                    count += 1
                    yield JsonItem(f"item {count}", source.share(position + at), value)
                found.clear()
            position += len(line)
        parser.close()
    except (ijson.JSONError, UnicodeError) as error:
        raise InputError(f"line {number}: broken JSON ({str(error).splitlines()[0]})") from None


def task_record(item: JsonItem, text: str, fields: Mapping[str, Any]) -> Record:
    """The record for an annotation tool's task, whose text may be a sentence or a whole paper."""
    given = {key.lower(): str(value) for key, value in fields.items() if value and isinstance(value, str | int)}
    name = next((given[key] for key in _DOCUMENT_KEYS if key in given), None)
    year = given.get("year", "")
    return Record(
        where=item.where,
        reached=item.reached,
        # Not the tool's task number, which restarts in each project.
        document=name or name_from_text(text),
        title=given.get("title", ""),
        year=year_in(year),
        licence=given.get("licence", ""),
        section=given.get("section", ""),
        text=text,
        is_sentence=False,
    )


def year_in(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[12]\d{3}", text) else None


def json_array(values: Iterator[Any]) -> Iterator[bytes]:
    """A JSON array with one value on each line."""
    yield b"["
    for index, value in enumerate(values):
        yield (b",\n" if index else b"\n") + msgspec.json.encode(value)
    yield b"\n]"
