"""PubTator: a title and an abstract, their mentions, and relations between concepts of the whole document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from annotator.exchange.formats.annotations.concept_index import ConceptIndex
from annotator.exchange.formats.annotations.standoff import NO_CONCEPT, RawMention, Standoff
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside, UnkeptCounter
from ml.errors import InputError

_TEXT = re.compile(r"([^\s|]+)\|([taTA])\|(.*)", re.DOTALL)
# An id that tmVar adds in a further column: RSID:113488022, or rs113488022.
_IDENTIFIER = re.compile(r"[\w#]+:\S+|rs\d+")
_SECTIONS = {"t": "title", "a": "abstract"}


@dataclass
class _Document:
    where: str
    reached: float
    name: str
    texts: dict[str, str] = field(default_factory=dict)
    marks: list[RawMention] = field(default_factory=list)
    # The two concepts of each relation.
    related: list[list[str]] = field(default_factory=list)


def recognises(head: str) -> bool:
    return bool(re.search(r"\A[^\s|]+\|[tT]\||^([^\s|]+)\|[tT]\|.*\s+\1\|[aA]\|", head, re.MULTILINE))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    counter = UnkeptCounter()
    for document in _documents(source, set_aside, counter):
        yield from _records(document, set_aside)
    counter.report(set_aside)


def _documents(source: InputFile, set_aside: ReportSetAside, counter: UnkeptCounter) -> Iterator[_Document]:
    document, position = None, 0
    for number, whole in enumerate(source.lines(), 1):
        where, line = f"line {number}", whole.rstrip("\r\n")
        position += len(whole)
        if match := _TEXT.match(line):
            name, section = match[1], _SECTIONS[match[2].lower()]
            if document is None or document.name != name or section in document.texts:
                yield from filter(None, [document])
                document = _Document(where, source.share(position), name)
            document.texts[section] = match[3]
        elif line.strip() and (document is None or line.startswith("#")):
            set_aside(SetAside(where, f"it is not part of a document: {line[:60]}"))
        elif line.strip() and document:
            _add_line(document, where, line, set_aside, counter)
    yield from filter(None, [document])


def _add_line(document: _Document, where: str, line: str, set_aside: ReportSetAside, counter: UnkeptCounter) -> None:
    name, *cells = line.rstrip("\t ").split("\t")
    if name.strip() != document.name or len(cells) < 3:
        raise InputError(
            f"{where}: a mention or relation of document {document.name} was expected, with tabs between its "
            f"columns, not {line[:60]!r}"
        )
    if not cells[0].strip().isdecimal():
        set_aside(SetAside(where, f"a relation between whole-document concepts: {' '.join(cells)[:100]}", labels=1))
        document.related.append(cells[1:3])
        return
    if not all(re.fullmatch(r"\s*\d{1,9}\s*", cell) for cell in cells[:2]):
        raise InputError(f"{where}: a mention's offsets are whole numbers, not {cells[0][:20]!r} and {cells[1][:20]!r}")
    start, end, quote, kind, concept = [*cells, "", ""][:5]
    concepts = [concept.strip()]
    for more in filter(None, map(str.strip, cells[5:])):
        if _IDENTIFIER.fullmatch(more):
            concepts.append(more)
        else:
            counter.add(
                where, "the list of a composite mention's parts" if "|" in more else "a mention's further column"
            )
    concept = ";".join(each for each in concepts if each not in NO_CONCEPT)
    document.marks.append(RawMention(where, where, ((int(start), int(end)),), kind.strip(), quote, concept))


def _standoff(document: _Document) -> Standoff:
    standoff, concepts = Standoff(document.marks), ConceptIndex(document.marks if document.related else ())
    for ends in document.related:
        heads, tails = ([mark.id for mark in concepts.named(end) or concepts.unlinked] for end in ends)
        standoff.unjudged.append((heads, tails))
    return standoff


def _records(document: _Document, set_aside: ReportSetAside) -> Iterator[Record]:
    title, abstract = document.texts.get("title", ""), document.texts.get("abstract", "")
    # Space after the title may be part of it, or have been added by an editor since.
    readings = dict.fromkeys(
        [f"{title} {abstract}", f"{title.rstrip()} {abstract}"] if title else [f" {abstract}", abstract]
    )
    text = max(readings, key=lambda each: sum(each[slice(*mark.spans[0])] == mark.quote for mark in document.marks))
    annotation = _standoff(document).to_annotation(text, set_aside)
    whole = Record(where=document.where, reached=document.reached, document=document.name, title=title.strip(), text="")
    # PubTator's own taggers write the same lines as a corpus that people annotated.
    whole.unattributed = True
    border = len(text) - len(abstract)
    parts = [("title", 0, border), ("abstract", border, len(text))]
    if any(mention.start < border <= mention.end for mention in annotation.markup.mentions):
        parts = [("abstract", 0, len(text))]
    for section, start, end in parts:
        mentions = tuple(
            replace(mention, spans=((mention.start - start, mention.end - start),))
            for mention in annotation.markup.mentions
            if start <= mention.start < end
        )
        lost = tuple((first - start, last - start) for first, last in annotation.lost)
        part = replace(annotation, markup=replace(annotation.markup, mentions=mentions), lost=lost)
        annotations = (part,) if annotation.markup.mentions else ()
        if text[start:end].strip():
            where = f"{document.where}, {section}"
            yield replace(
                whole, where=where, section=section, text=text[start:end], is_sentence=False, annotations=annotations
            )
