"""JSON lines with a paper each: a title or an abstract, and no "text"."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from annotator.exchange.formats.literature.paper_fields import find_fields, heading_key, paper_of
from annotator.exchange.formats.literature.papers import Paper, numbered_lines, records_of
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside
from annotator.exchange.formats.sniffing import HEADER_WITHIN
from ml.errors import InputError


def _decode(line: str) -> dict[str, Any]:
    # pandas writes a missing abstract as NaN, which stricter parsers refuse.
    value = json.loads(line, parse_constant=lambda name: None)
    if not isinstance(value, dict):
        raise ValueError("it is a list or a single value")
    return value


def recognises(head: str) -> bool:
    for line in [line for line in re.split("[\r\n]", head) if line.strip()][:HEADER_WITHIN]:
        with suppress(ValueError, RecursionError):
            keys = list(_decode(line))
            return "text" not in keys and not {"text", "title"}.isdisjoint(find_fields(keys))
    # The first line may be longer than the head, or broken.
    return head.startswith('{"') and bool(re.search(r'"abstract"\s*:', head, re.IGNORECASE)) and '"text"' not in head


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    return records_of(_papers(source, set_aside), source, set_aside)


def _papers(source: InputFile, set_aside: ReportSetAside) -> Iterator[Paper]:
    met: set[str] = set()
    for number, reached, line in numbered_lines(source):
        if not line.strip() or line.startswith(("//", "#", "```")):
            continue
        where = f"line {number}"
        try:
            given = _decode(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{where}: not a JSON object ({getattr(error, 'msg', error)})") from None
        if "text" in given:
            raise InputError(f'{where}: a line with "text" is a sentence. Keep sentences and papers in separate files')
        keys = list(given)
        fields = {field: keys[at] for field, at in find_fields(keys).items()}
        if unread := sorted(given.keys() - fields.values() - met):
            met.update(unread)
            why = f"fields that are not read, here or on later lines: {', '.join(unread)[:200]}"
            set_aside(SetAside(where, why, count=len(unread)))
        values = {field: _text(given[key]).strip() for field, key in fields.items()}
        yield paper_of(where, reached, values, source, heading_key(fields.get("text", "")))


def _text(value: Any) -> str:
    """An abstract may come as a list of sentences or paragraphs, or by section."""
    if isinstance(value, list):
        return "\n\n".join(map(_text, value))
    if isinstance(value, dict):
        fields = {heading_key(key): inner for key, inner in value.items()}
        if "text" in fields:
            value = {_text(fields.get("label") or fields.get("section")): fields["text"]}
        return "\n\n".join(f"{label.upper()}: " * bool(label) + _text(inner) for label, inner in value.items())
    # JSON can spell half of a surrogate pair, which no database stores.
    return "" if value is None else str(value).encode(errors="replace").decode()
