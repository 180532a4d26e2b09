"""Formats that are only written: for spreadsheets, and for training."""

from annotator.exchange.formats.datasets import dataset, masked, pairs
from annotator.exchange.records import FolderWriter, Writer

WRITERS: dict[str, Writer | FolderWriter] = {
    "pairs": Writer(pairs.write_csv, "csv"),
    "pairs-xlsx": Writer(pairs.write_xlsx, "xlsx"),
    "masked-tsv": Writer(masked.write, "tsv"),
    "dataset": FolderWriter(dataset.write),
}
