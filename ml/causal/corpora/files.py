"""What the corpus readers share."""

import gzip
import re
from pathlib import Path

from ml.markup import Span
from ml.text.decoding import decode

# Three of SCITE's tags are mistyped: one lacks its ampersand, and two their slash.
_TAG = re.compile(r"(?:</?|^lt;)(e\d+|ARG\d)>")
# Corpora differ on whether these belong to a phrase, and a node's name has no use for them.
_EDGES = re.compile(r"(?:[\s\"']|(?:the|an?)\s)*(.+?)[\s\"'.,;:]*", re.IGNORECASE | re.DOTALL)


def text_of(folder: Path, name: str) -> str:
    """Of the file as published, or gzipped. Empty if it is not there."""
    plain, packed = folder / name, folder / f"{name}.gz"
    data = plain.read_bytes() if plain.exists() else gzip.decompress(packed.read_bytes()) if packed.exists() else b""
    return decode(data).replace("\r\n", "\n")


def untagged(tagged: str) -> tuple[str, dict[str, Span]]:
    """From "<e1>Rain</e1> fell": the text, and the place of each tag."""
    removed, starts, spans = 0, dict[str, int](), {}
    for tag in _TAG.finditer(tagged):
        spans[tag[1]] = starts.setdefault(tag[1], tag.start() - removed), tag.start() - removed
        removed += len(tag[0])
    return _TAG.sub("", tagged), spans


def trimmed(text: str, span: Span) -> Span:
    """Without an opening article or closing punctuation."""
    core = _EDGES.fullmatch(text, *span)
    return core.span(1) if core else span


def places_of(words: str, text: str) -> list[Span]:
    """For corpora that quote a phrase and give no offsets in the sentence."""
    pattern = rf"(?<!\w){re.escape(words.strip(' .'))}(?!\w)"
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE) if match[0]]
