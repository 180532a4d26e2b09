"""A document project's relations join entities. Most tools can only draw a relation from one mention to another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import TypeVar

from msgspec.structs import asdict, replace

from annotator.exchange.formats.records import ExportMetadata, FileAnnotation, Record, ReportSetAside, SetAside
from ml.entities import named_concepts
from ml.markup import Markup, Mention, Relation
from ml.schema import NO_RELATION, Schema

_Output = TypeVar("_Output")
Write = Callable[[Iterable[Record], ReportSetAside, ExportMetadata], _Output]
# A relation between entities, after the ids of the mentions that it is drawn between. Both are "" if it is not drawn.
DrawnRelation = tuple[str, str, Relation]


class DrawnAnnotation(FileAnnotation, frozen=True, gc=False):
    """Its markup's relations join mentions."""

    originals: tuple[DrawnRelation, ...] = ()


def on_mentions(write: Write[_Output], *, has_extras: bool) -> Write[_Output]:
    """A writer that draws each relation once, between the nearest mentions of its two entities.

    With `has_extras`, the file keeps the true relations beside those, and no-relation is kept only there: an abstract
    has hundreds of such pairs, whose arrows would hide the others.
    """

    def drawing(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> _Output:
        if about.schema.whole_documents:
            records = (_drawn_record(record, about.schema, set_aside, has_extras) for record in records)
        return write(records, set_aside, about)

    return drawing


def _drawn_record(record: Record, schema: Schema, set_aside: ReportSetAside, has_extras: bool) -> Record:
    annotations = []
    for annotation in record.annotations:
        markup = annotation.markup
        originals = tuple(_drawn(markup, schema, with_negatives=not has_extras))
        drawn = tuple(replace(relation, head=head, tail=tail) for head, tail, relation in originals if head)
        if not has_extras:
            _list_losses(record.where, markup.mentions, originals, set_aside)
        copy = DrawnAnnotation(**asdict(annotation), originals=originals)
        annotations.append(replace(copy, markup=Markup(markup.mentions, drawn)))
    return replace(record, annotations=tuple(annotations))


def _drawn(markup: Markup, schema: Schema, *, with_negatives: bool) -> Iterator[DrawnRelation]:
    entities = schema.entities_by_id(markup.mentions)
    taken: set[frozenset[str]] = set()
    for relation in sorted(markup.relations, key=lambda each: each.label == NO_RELATION):
        is_shown = with_negatives or relation.label != NO_RELATION
        pairs = product(entities[relation.head].mentions, entities[relation.tail].mentions) if is_shown else ()
        free = [(a, b) for a, b in pairs if a.id != b.id and frozenset((a.id, b.id)) not in taken]
        if not free:
            yield "", "", relation
            continue
        head, tail = min(free, key=lambda pair: (sum(map(_is_composite, pair)), abs(pair[0].start - pair[1].start)))
        taken.add(frozenset((head.id, tail.id)))
        yield head.id, tail.id, relation


def _is_composite(mention: Mention) -> bool:
    return len(named_concepts(mention)) > 1


def _list_losses(
    where: str, mentions: Sequence[Mention], relations: Sequence[DrawnRelation], set_aside: ReportSetAside
) -> None:
    if lost := sum(not head for head, _, _ in relations):
        why = "labels whose two entities have no two mentions of their own to draw them between"
        set_aside(SetAside(where, why, labels=lost, count=lost))
    composite = {each.id for each in mentions if _is_composite(each)}
    counts = {
        "which concept a label is about, where its mention names several": sum(
            not composite.isdisjoint(ends) for *ends, _ in relations
        ),
        "groups of mentions, and the parts of composite mentions": sum(bool(m.group or m.parts) for m in mentions),
    }
    for what, count in counts.items():
        if count:
            set_aside(SetAside(where, f"the format has no place for {what}", count=count))
