"""The SPARC sentences, and five folds of them by document."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from annotator.exchange.formats.annotations import sparc
from annotator.exchange.formats.records import InputFile
from benchmarks.support.data import SPARC
from ml.markup import Example, Markup
from ml.schema import Schema

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = msgspec.json.decode((ROOT / "fixtures/templates/connectivity.json").read_bytes(), type=Schema)
FOLDS = 5


class Fold(NamedTuple):
    training: list[Example]
    validation: list[Example]
    test: list[Example]


def read(path: Path) -> list[Example]:
    records = sparc.read(InputFile(path.name, path.read_bytes()), lambda set_aside: None)
    return [
        Example(
            record.text,
            record.annotations[0].markup if record.annotations else Markup(record.mentions or ()),
            0,
            record.document,
        )
        for record in records
    ]


@cache
def labelled() -> list[Example]:
    """base.xml and the ten iterations, each text once, so that none can be on two sides of a fold."""
    paths = [SPARC / "base.xml", *sorted((SPARC / "iterations").glob("*.xml"))]
    by_text: dict[str, Example] = {}
    for path in paths:
        for example in read(path):
            by_text.setdefault(example.text, example)
    return [replace(by_text[text], id=number) for number, text in enumerate(sorted(by_text))]


def _tenth(example: Example) -> int:
    return int.from_bytes(hashlib.sha256(example.document.encode()).digest()[:8]) % 10


def fold(number: int) -> Fold:
    """70% training, 10% validation and 20% test, as in a project. The five test parts cover the corpus."""
    parts = Fold([], [], [])
    for example in labelled():
        place = (_tenth(example) - 2 * number) % 10
        (parts.test if place < 2 else parts.validation if place == 2 else parts.training).append(example)
    return parts


@cache
def pool() -> list[Example]:
    return read(SPARC / "pool.xml")
