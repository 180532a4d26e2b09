"""The sentences and labels that every tool is given."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, TypeVar

import msgspec

from benchmarks.support.site import CHECKOUT

T = TypeVar("T")

CACHE = CHECKOUT / ".cache" / "load"
LABELS = ("anatomical", "no-relation")
CURATORS = 50


def pool() -> list[dict[str, Any]]:
    """The SPARC pool's sentences that have a pair to judge, each with its `text` and `mentions`."""
    path = CACHE / "pool.json"
    if not path.exists():
        from benchmarks.learner import corpus

        usable = {each.text: each.markup.mentions for each in corpus.pool() if len(each.markup.mentions) > 1}
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode([{"text": text, "mentions": marks} for text, marks in usable.items()]))
    return msgspec.json.decode(path.read_bytes())


def judged(text: str, mentions: Sequence[T]) -> Iterator[tuple[T, T, str]]:
    """Every pair with a label, a fifth of them related."""
    for number, (head, tail) in enumerate(combinations(mentions, 2), len(text)):
        yield head, tail, LABELS[number % 5 > 0]


def relations(sentence: dict[str, Any]) -> list[dict[str, str]]:
    pairs = judged(sentence["text"], sentence["mentions"])
    return [{"head": head["id"], "tail": tail["id"], "label": label} for head, tail, label in pairs]
