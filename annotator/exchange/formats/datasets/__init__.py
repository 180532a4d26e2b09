"""Formats that are only written: for spreadsheets, and for training."""

from annotator.exchange.records import FolderWriter, Writer

WRITERS: dict[str, Writer | FolderWriter] = {}
