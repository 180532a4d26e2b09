"""The training format of the SPARC corpus: a sentence with a pair masked, and 1 for a target label or else 0."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from annotator.exchange.formats.datasets.rows import Cell, delimited, lose_unpaired
from annotator.exchange.records import About, Lose, Record, SetAside, Work
from ml.markup import Mention, Relation
from ml.text.spreadsheets import guarded

REDUCED = "documents, label names, direction and notes: a row has only the masked text, and 1 or 0"
_BREAKS = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def write(records: Iterable[Record], lose: Lose, about: About) -> Iterator[bytes]:
    return delimited(_rows(records, lose, about), delimiter="\t", lineterminator="\n")


def _rows(records: Iterable[Record], lose: Lose, about: About) -> Iterator[tuple[Cell, ...]]:
    # The paper's two columns will do only where no test row can lie among training rows.
    width = 2 if about.one_split else 3
    yield ("sentence", "label", "split")[:width]
    masks = {name: f"${'_'.join(name.upper().split())}$" for name in about.schema.type_names}
    targets = about.schema.targets
    lose(SetAside("every row", REDUCED))
    for record in records:
        # One character for one, so the offsets hold.
        text, breaks = _BREAKS.subn(" ", record.text)
        if breaks:
            lose(SetAside(record.where, "its tabs and line breaks, which became spaces"))
        written = []
        for work in record.works:
            rows = _masked_pairs(text, work, masks, record.where, lose)
            written.append([pair for pair, _ in rows])
            if any(guarded(masked) != masked for _, masked in rows):
                lose(SetAside(record.where, "its exact start: an apostrophe keeps a spreadsheet from running it"))
            yield from ((guarded(masked), int(pair.label in targets), record.split)[:width] for pair, masked in rows)
        lose_unpaired(record, written, lose)


def _masked_pairs(text: str, work: Work, masks: dict[str, str], where: str, lose: Lose) -> list[tuple[Relation, str]]:
    pairs = work.markup.relations
    if pairs and (work.unusable or ("$" in text and any(mask in text for mask in masks.values()))):
        why = "it is marked unusable" if work.unusable else "its text already holds what would be read as a mask"
        lose(SetAside(where, why, labels=len(pairs), count=len(pairs)))
        return []
    mentions = {mention.id: mention for mention in work.markup.mentions}
    rows = [
        (pair, masked) for pair in pairs if (masked := _mask(text, mentions[pair.head], mentions[pair.tail], masks))
    ]
    if lost := len(pairs) - len(rows):
        why = "pairs whose two mentions overlap, and so cannot both be masked"
        lose(SetAside(where, why, labels=lost, count=lost))
    return rows


def _mask(text: str, head: Mention, tail: Mention, masks: dict[str, str]) -> str:
    """Empty if they overlap. A mention with gaps has its mask on its first part, and its other parts removed."""
    cuts = [(*span, "" if later else masks[end.type]) for end in (head, tail) for later, span in enumerate(end.spans)]
    cuts.sort()
    masked = text[: cuts[0][0]]
    for (_, end, mask), (start, _, _) in pairwise([*cuts, (len(text), 0, "")]):
        if end > start:
            return ""
        masked += mask + text[end:start]
    return masked
