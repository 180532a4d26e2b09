"""Formats that are only written: for spreadsheets, and for training."""

from annotator.exchange.formats.annotations.drawn_relations import on_mentions
from annotator.exchange.formats.datasets import huggingface, masked_pairs, pairs
from annotator.exchange.formats.records import FolderWriter, Writer

WRITERS: dict[str, Writer | FolderWriter] = {
    "pairs": Writer(pairs.write_csv, "csv"),
    "pairs-xlsx": Writer(pairs.write_xlsx, "xlsx"),
    "masked-tsv": Writer(on_mentions(masked_pairs.write, has_extras=False), "tsv"),
    "dataset": FolderWriter(huggingface.write),
}
