"""How many pairs BioRED's sentences offer, with and without the labels' types: python -m benchmarks.typed_pairs"""

import gzip
from collections import defaultdict
from collections.abc import Iterator

from annotator.exchange import formats
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.split import split_record
from benchmarks.support.data import SHARED
from ml.markup import Mention, pairs_of
from ml.schema import Label, Schema

BIORED = SHARED / "corpora" / "biored"


def sentences(data: bytes) -> list[tuple[Mention, ...]]:
    """Each sentence's mentions."""
    records = formats.read(InputFile("BioRED", data), lambda item: None, "pubtator")
    split = (sentence for record in records for sentence in split_record(record))
    return [annotation.markup.mentions for each in split for annotation in each.annotations]


def related_types(data: bytes) -> Iterator[tuple[str, str, str]]:
    """The label of each relation, and the types of its two concepts."""
    types: dict[tuple[str, str], str] = {}
    for row in (line.split("\t") for line in data.decode().splitlines() if "\t" in line):
        if row[1].isdecimal():
            types |= {(row[0], concept.strip()): row[4] for concept in row[5].split(",")}
        elif (row[0], row[2]) in types and (row[0], row[3]) in types:
            yield row[1], types[row[0], row[2]], types[row[0], row[3]]


def main() -> None:
    files = {
        "Train": gzip.decompress((BIORED / "Train.PubTator.gz").read_bytes()),
        "Dev": (BIORED / "Dev.PubTator").read_bytes(),
    }
    between = defaultdict(set)
    for label, head, tail in related_types(files["Train"]):
        between[label].add((head, tail))
    typed = Schema((), tuple(Label(name, target=True, between=tuple(ends)) for name, ends in between.items()))
    untyped = Schema((), tuple(Label(name, target=True) for name in between))
    for name, data in files.items():
        found = sentences(data)
        counts = [sum(len(pairs(each)) for each in found) for pairs in (pairs_of, untyped.pairs, typed.pairs)]
        relations = list(related_types(data))
        missed = sum(not typed.labels_between(head, tail) for _, head, tail in relations)
        print(
            f"{name}: {len(found):,} sentences; all pairs {counts[0]:,}; of two concepts {counts[1]:,}; with types "
            f"{counts[2]:,}; relations whose pair is not offered {missed} of {len(relations):,}"
        )


if __name__ == "__main__":
    main()
