"""Writing PubTator: a title and an abstract, their mentions, and relations between concepts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from annotator.exchange.formats.annotations.document_layout import UNWRITABLE, DocumentLayout, laid_out
from annotator.exchange.formats.annotations.pubtator import NOVELTY, NOVELTY_VALUES
from annotator.exchange.formats.annotations.round_trip import annotations_to_write, documents_of
from annotator.exchange.formats.records import ExportMetadata, Record, ReportSetAside, SetAside
from ml.entities import named_concepts
from ml.markup import Markup, Mention, Relation
from ml.schema import NO_RELATION, Schema
from ml.text.sentences import sentence_spans

# Each of these is a label that the file lacks.
_NEGATIVE = "no-relation: PubTator lists only the pairs that are related"
_NEGATED = "negated relations, which PubTator could only show as asserted"
_UNLINKED = "relations of a mention that has no concept: PubTator relates only concepts"
_REPEATED = "relations that another sentence of the document gives too: PubTator has each once"


def write(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    for document in documents_of(records):
        name = re.sub(r"[\s|]|^#", "_", UNWRITABLE.sub(" ", document[0].document)) or "unnamed"
        layout = laid_out(document, " ")
        text = UNWRITABLE.sub(" ", layout.text)
        border = _end_of_title(text, layout, document[0].title)
        losses = _document_losses(document, layout, name)
        for markups in _by_annotator(layout, set_aside):
            mentions = (_mention_cells(each, text) for markup in markups for each in markup.mentions)
            rows = (*mentions, *_relation_rows(markups, about.schema, losses))
            lines = ["\t".join(UNWRITABLE.sub(" ", cell) for cell in (name, *cells)) for cells in rows]
            yield "\n".join([f"{name}|t|{text[:border]}", f"{name}|a|{text[border + 1 :]}", *lines, "\n"]).encode()
        for why, count in (+losses).items():
            labels = count if why in (_NEGATIVE, _NEGATED, _UNLINKED, _REPEATED) else 0
            set_aside(SetAside(f"document {name}", why, labels=labels, count=count))


def _end_of_title(text: str, layout: DocumentLayout, title: str) -> int:
    """Offsets count one character between the two lines. So a text that lacks its title gives its first sentence."""
    first, *others = layout.passages
    if first.section.lower() == "title" and others and text[others[0].start - 1] == " ":
        return others[0].start - 1
    if title and text.startswith(f"{title} "):
        return len(text) - len(text[len(title) :].lstrip(" ")) - 1
    if text.startswith(" "):
        return 0
    return next((end for _, end in sentence_spans(text) if text[end : end + 1] == " "), len(text))


def _by_annotator(layout: DocumentLayout, set_aside: ReportSetAside) -> Iterator[list[Markup]]:
    markups: defaultdict[str, list[Markup]] = defaultdict(list)
    for unit in layout.units:
        for each in annotations_to_write(unit.record):
            if each.unusable:
                lost = {"mentions": len(each.markup.mentions), "labels": len(each.markup.relations)}
                set_aside(SetAside(unit.record.where, "an annotation that is marked unusable", **lost))
            else:
                markups[each.annotator].append(unit.in_document(each.markup, layout.text))
    return (markups[name] for name in sorted(markups))


def _mention_cells(mention: Mention, text: str) -> list[str]:
    place = [str(mention.start), str(mention.end), text[mention.start : mention.end]]
    return [*place, mention.type, mention.concept or "-", *filter(None, [mention.parts])]


def _relation_rows(markups: Sequence[Markup], schema: Schema, losses: Counter[str]) -> Iterable[list[str]]:
    rows: dict[tuple[str, ...], list[str]] = {}
    for markup in markups:
        entities = schema.entities_by_id(markup.mentions)
        for relation in markup.relations:
            ends = (entities[relation.head], entities[relation.tail])
            concepts = (
                [*filter(None, [end.concept])] if schema.whole_documents else named_concepts(end) for end in ends
            )
            if relation.label == NO_RELATION or schema.is_negated(relation):
                losses[_NEGATIVE if relation.label == NO_RELATION else _NEGATED] += 1
                continue
            pairs, before, novelty = list(product(*concepts)), len(rows), _novelty(relation)
            for pair in pairs:
                key = (relation.label, *(pair if relation.label in schema.directed else sorted(pair)))
                rows.setdefault(key, [relation.label, *pair, *novelty])
            if len(rows) == before:
                losses[_REPEATED if pairs else _UNLINKED] += 1
            else:
                losses[_no_place("attributes of relations, but for novelty")] += len(relation.attributes) - len(novelty)
    return rows.values()


def _novelty(relation: Relation) -> list[str]:
    given = (value for name, value in relation.attributes.items() if name.casefold() == NOVELTY)
    return [value for value in given if isinstance(value, str) and value.casefold() in NOVELTY_VALUES]


def _document_losses(document: Sequence[Record], layout: DocumentLayout, name: str) -> Counter[str]:
    first, annotations = document[0], [each for record in document for each in record.annotations]
    mentions = [mention for each in annotations for mention in each.markup.mentions]
    sections = {each.section.lower() for each in layout.passages} - {"", "title", "abstract"}
    counts = {
        "a document's exact name": name != first.document,
        "a document's title, year, licence, sections and split": bool(
            sections or first.year or first.licence or first.named_split or not layout.text.startswith(first.title)
        ),
        "curators' names: a document is written once for each": len({each.annotator for each in annotations} - {""}),
        "comments and unsure flags": sum(bool(each.comment or each.unsure) for each in annotations),
        "attributes of documents": sum({each.annotator: len(each.attributes) for each in annotations}.values()),
        "attributes of mentions": sum(len(each.attributes) for each in mentions),
        "groups of mentions": sum(bool(each.group) for each in mentions),
        "the gap in a mention, which is written from its start to its end": sum(len(m.spans) > 1 for m in mentions),
        "tabs and line breaks, which became spaces": bool(UNWRITABLE.search(layout.text)),
        "saying that a part of the text is unlabelled, so it looks as if it had no mention": len(layout.unlabelled),
    }
    return Counter({_no_place(what): int(count) for what, count in counts.items()})


def _no_place(what: str) -> str:
    return f"the format has no place for {what}"
