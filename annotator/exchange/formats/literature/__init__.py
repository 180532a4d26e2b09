"""The formats that papers and abstracts come in."""

from annotator.exchange.records import Reader

READERS: dict[str, Reader] = {}
