"""The training format of the SPARC corpus: a sentence with a pair masked, and 1 for a target label or else 0."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec.structs import replace

from annotator.exchange.formats.attribute_losses import AttributeLosses
from annotator.exchange.formats.datasets.rows import Cell, delimited, report_unpaired
from annotator.exchange.formats.records import ExportMetadata, FileAnnotation, Record, ReportSetAside, SetAside
from ml.markup import Markup, Mention, Relation
from ml.schema import Schema
from ml.text.spreadsheets import escape_formula

NOT_IN_FORMAT = "documents, label names, direction and notes: a row has only the masked text, and 1 or 0"
_BREAKS = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def write(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    return delimited(_rows(records, set_aside, about), delimiter="\t", lineterminator="\n")


def _rows(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[tuple[Cell, ...]]:
    # The split column can be left out, as in the paper, only if all rows are of one split.
    width = 2 if about.one_split else 3
    yield ("sentence", "label", "split")[:width]
    masks = {name: f"${'_'.join(name.upper().split())}$" for name in about.schema.type_names}
    targets = about.schema.targets
    set_aside(SetAside("every row", NOT_IN_FORMAT))
    losses = AttributeLosses(about.schema, set_aside, "a row has no place for them")
    for whole in records:
        record = _without_negated(whole, about.schema, set_aside) if about.schema.attributes else whole
        losses.report(record)
        # Each break becomes one space, so that the offsets stay valid.
        text, breaks = _BREAKS.subn(" ", record.text)
        if breaks:
            set_aside(SetAside(record.where, "its tabs and line breaks, which became spaces"))
        written = []
        for annotation in record.annotations:
            rows = _masked_pairs(text, annotation, masks, record.where, set_aside)
            written.append([pair for pair, _ in rows])
            if any(escape_formula(masked) != masked for _, masked in rows):
                set_aside(SetAside(record.where, "its exact start: an apostrophe keeps a spreadsheet from running it"))
            yield from (
                (escape_formula(masked), int(pair.label in targets), record.split)[:width] for pair, masked in rows
            )
        report_unpaired(record, written, set_aside)


def _without_negated(record: Record, schema: Schema, set_aside: ReportSetAside) -> Record:
    annotations = []
    for each in record.annotations:
        asserted = tuple(pair for pair in each.markup.relations if not schema.is_negated(pair))
        if lost := len(each.markup.relations) - len(asserted):
            why = "negated relations, which a row could only show as asserted"
            set_aside(SetAside(record.where, why, labels=lost, count=lost))
        annotations.append(replace(each, markup=Markup(each.markup.mentions, asserted)))
    return replace(record, annotations=tuple(annotations))


def _masked_pairs(
    text: str, annotation: FileAnnotation, masks: dict[str, str], where: str, set_aside: ReportSetAside
) -> list[tuple[Relation, str]]:
    pairs = annotation.markup.relations
    if pairs and (annotation.unusable or ("$" in text and any(mask in text for mask in masks.values()))):
        why = "it is marked unusable" if annotation.unusable else "its text already holds what would be read as a mask"
        set_aside(SetAside(where, why, labels=len(pairs), count=len(pairs)))
        return []
    mentions = {mention.id: mention for mention in annotation.markup.mentions}
    rows = [
        (pair, masked) for pair in pairs if (masked := _mask(text, mentions[pair.head], mentions[pair.tail], masks))
    ]
    if lost := len(pairs) - len(rows):
        why = "pairs whose two mentions overlap, and so cannot both be masked"
        set_aside(SetAside(where, why, labels=lost, count=lost))
    return rows


def _mask(text: str, head: Mention, tail: Mention, masks: dict[str, str]) -> str:
    """The masked text, or "" if the mentions overlap.

    A mention with gaps is masked at its first part, and loses the others.
    """
    cuts = [(*span, "" if later else masks[end.type]) for end in (head, tail) for later, span in enumerate(end.spans)]
    cuts.sort()
    masked = text[: cuts[0][0]]
    for (_, end, mask), (start, _, _) in pairwise([*cuts, (len(text), 0, "")]):
        if end > start:
            return ""
        masked += mask + text[end:start]
    return masked
