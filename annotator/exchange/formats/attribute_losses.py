"""Listing the attributes that an export has no place for."""

from annotator.exchange.formats.records import Record, ReportSetAside, SetAside
from ml.schema import Schema


class AttributeLosses:
    """For one export. `fate` says what becomes of attributes, as in "a row has no place for them"."""

    def __init__(self, schema: Schema, set_aside: ReportSetAside, fate: str) -> None:
        self._schema = schema
        self._set_aside = set_aside
        self._fate = fate
        self._documents: set[tuple[str, str]] = set()

    def report(self, record: Record) -> None:
        for annotation in record.annotations if self._schema.attributes else ():
            markup, whose = annotation.markup, (record.document, annotation.annotator)
            negated = sum(map(self._schema.is_negated, markup.relations))
            counts = {
                "the negation of relations, without which they read as asserted": negated,
                "attributes of relations": sum(len(each.attributes) for each in markup.relations) - negated,
                "attributes of mentions": sum(len(each.attributes) for each in markup.mentions),
                "attributes of documents": 0 if whose in self._documents else len(annotation.attributes),
            }
            if annotation.attributes:
                self._documents.add(whose)
            for what, count in counts.items():
                if count:
                    self._set_aside(SetAside(record.where, f"{what}: {self._fate}", count=count))
