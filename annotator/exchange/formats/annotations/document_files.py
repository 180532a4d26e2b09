"""What the WebAnno and eHOST writers share: a file for each document and annotator, with no room for our extras."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from annotator.exchange.formats.annotations.brat_writer import SafeNames, safe_name
from annotator.exchange.formats.annotations.document_layout import UNWRITABLE, DocumentLayout, laid_out
from annotator.exchange.formats.annotations.round_trip import annotations_to_write, documents_of, unused_name
from annotator.exchange.formats.records import Record, ReportSetAside, SetAside
from ml.markup import Markup


class DocumentFile(NamedTuple):
    # Both are safe in a path. The annotator is empty for gold.
    name: str
    annotator: str
    layout: DocumentLayout
    # One for each unit of the layout, with offsets in the whole text.
    markups: list[Markup]
    # As the project has it.
    annotator_name: str


def document_files(records: Iterable[Record], set_aside: ReportSetAside, separator: str) -> Iterator[DocumentFile]:
    """`separator` goes between the sentences of a document whose whole text is not stored."""
    taken: set[str] = set()
    people = SafeNames(set())
    for document in documents_of(records):
        name = unused_name(safe_name(document[0].document), taken)
        by_annotator: defaultdict[str, list[Record]] = defaultdict(list)
        for record in document:
            for each in annotations_to_write(record):
                if each.unusable:
                    lost = {"mentions": len(each.markup.mentions), "labels": len(each.markup.relations)}
                    set_aside(SetAside(record.where, "an annotation that is marked unusable", **lost))
                else:
                    by_annotator[each.annotator].append(replace(record, annotations=(each,)))
        for what, count in _losses(document, name).items():
            set_aside(SetAside(f"document {name}", f"the format has no place for {what}", count=count))
        for who, own in by_annotator.items():
            layout = laid_out(own, separator)
            markups = [unit.in_document(unit.record.annotations[0].markup, layout.text) for unit in layout.units]
            yield DocumentFile(name, who and people[who], layout, markups, who)


def _losses(document: list[Record], name: str) -> Counter[str]:
    first, annotations = document[0], [each for record in document for each in record.annotations]
    counts = {
        "a document's exact name": name != first.document,
        "a document's title, year, licence, sections and split": any(
            each.title or each.year or each.licence or each.section or each.named_split for each in document
        ),
        "attributes of documents": sum({each.annotator: len(each.attributes) for each in annotations}.values()),
        "comments and unsure flags": sum(bool(each.comment or each.unsure) for each in annotations),
        "tabs and line breaks, which became spaces": sum(
            not each.whole and bool(UNWRITABLE.search(each.text)) for each in document
        ),
    }
    return Counter({what: int(count) for what, count in counts.items() if count})
