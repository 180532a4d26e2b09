"""In a document project, recognising an abstract that another source gave with other spacing or headings.

As a second unit it would be labelled twice, and suggestions for one copy would not reach the curators of the other.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from annotator.corpus.models import Sentence
from annotator.exchange.formats.records import Record, SetAside
from annotator.exchange.imports.parts import PartRecord
from annotator.projects.models import Project
from ml.markup import Markup, Mention
from ml.text.alignment import Alignment, align

OTHER_COPY = (
    "another copy of an abstract's text, with other spacing, headings or symbols. Its marks go on the stored one"
)


class _NotInStoredCopy(Exception):
    """A mention that only the file's copy has a place for."""


def on_stored_copies(project: Project, given: Iterable[Record]) -> Iterator[Record]:
    """`given` has each document's part after its units. Only a one-unit document is moved, without its part."""
    records = iter(given)
    for record in records:
        if not (moved := _on_stored_copy(project, record)):
            yield record
        elif isinstance(part := next(records), PartRecord) and len(part.layout.exact) == 1:
            yield moved
        else:
            yield from (record, part)


def _on_stored_copy(project: Project, record: Record) -> Record | None:
    if isinstance(record, PartRecord) or not record.document:
        return None
    rows = Sentence.objects.filter(document__project=project, document__name=record.document, source__published=True)
    texts = list(rows.order_by("pk").values_list("text", flat=True))
    for text in () if record.text in texts else texts:
        if alignment := align(record.text, text):
            try:
                return _moved(record, text, alignment)
            except _NotInStoredCopy:
                continue
    return None


def _moved(record: Record, text: str, alignment: Alignment) -> Record:
    def mention(given: Mention) -> Mention:
        spans = tuple(filter(None, map(alignment.moved, given.spans)))
        if len(spans) < len(given.spans):
            raise _NotInStoredCopy
        return replace(given, spans=spans)

    def markup(given: Markup) -> Markup:
        return Markup(tuple(map(mention, given.mentions)), given.relations)

    return replace(
        record,
        text=text,
        # The stored copy has the vocabulary's mentions already.
        mentions=() if record.found else tuple(map(mention, record.mentions or ())),
        annotations=tuple(replace(each, markup=markup(each.markup)) for each in record.annotations),
        suggestion=record.suggestion and markup(record.suggestion),
        set_aside=(*record.set_aside, SetAside(record.where, OTHER_COPY)),
    )
