"""PubTator: a title and an abstract, their mentions, and relations between concepts of the whole document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from annotator.exchange.formats.annotations.attributes import HOW_TO_TAKE_PREDICTIONS, checked_confidence
from annotator.exchange.formats.annotations.concept_index import (
    NO_SHARED_SENTENCE,
    ConceptIndex,
    pairs_in_one_sentence,
    with_concept_relations,
)
from annotator.exchange.formats.annotations.standoff import NO_CONCEPT, RawMention, RawRelation, Standoff
from annotator.exchange.formats.records import (
    InputFile,
    Record,
    ReportSetAside,
    SetAside,
    UnkeptCounter,
    WholeText,
    sentence_annotation,
)
from ml.errors import InputError
from ml.markup import Markup
from ml.text.passages import Passage
from ml.text.sentences import sentence_spans

_TEXT = re.compile(r"([^\s|]+)\|([taTA])\|(.*)", re.DOTALL)
# An id that tmVar adds in a further column: RSID:113488022, or rs113488022.
_IDENTIFIER = re.compile(r"[\w#]+:\S+|rs\d+")
_SCORE = re.compile(r"[-+]?[\d.,]+(?:e[-+]?\d+)?%?|nan", re.IGNORECASE)
_SECTIONS = {"t": "title", "a": "abstract"}
# BioRED's last column says whether a relation is the paper's own finding.
NOVELTY = "novelty"
NOVELTY_VALUES = ("novel", "no")
# The labels of PubTator 3's own relation extractor, under its older and its newer names.
_PUBTATOR_3_LABELS = re.compile(
    r"associat\w+|(?:positive|negative)_correlat\w+|bind|co_?treat\w*|compar\w+|conver\w+|(?:drug_)?interact\w*"
    r"|cause|inhibit|prevent|stimulate|treat",
    re.IGNORECASE,
)


@dataclass
class _Document:
    where: str
    reached: float
    name: str
    texts: dict[str, str] = field(default_factory=dict)
    marks: list[RawMention] = field(default_factory=list)
    # The place and the columns of each relation: its label, its two concepts, and perhaps novelty or a score.
    related: list[tuple[str, list[str]]] = field(default_factory=list)


def recognises(head: str) -> bool:
    return bool(re.search(r"\A[^\s|]+\|[tT]\||^([^\s|]+)\|[tT]\|.*\s+\1\|[aA]\|", head, re.MULTILINE))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    counter = UnkeptCounter()
    is_curated = source.whole_documents and _is_curated(source)
    for document in _documents(source, set_aside, counter):
        if source.whole_documents:
            record = _abstract(document, set_aside, counter, predictions=bool(source.suggestions))
            record.unattributed = not is_curated
            yield from [record] if record.text.strip() else []
        else:
            yield from _records(document, set_aside, counter, predictions=bool(source.suggestions))
    counter.report(set_aside)


def _is_curated(source: InputFile) -> bool:
    """Whether it relates concepts as corpora do. PubTator's own output has scores, or its labels and no novelty."""
    has_relations = False
    for line in source.lines():
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if len(cells) < 4 or cells[1].isdecimal() or line.startswith("#") or _TEXT.match(line):
            continue
        has_novelty = any(cell.casefold() in NOVELTY_VALUES for cell in cells[4:])
        if any(map(_SCORE.fullmatch, cells[4:])) or (_PUBTATOR_3_LABELS.fullmatch(cells[1]) and not has_novelty):
            return False
        has_relations = True
    return has_relations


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
            _add_line(document, where, line, counter, verbatim=source.whole_documents)
    yield from filter(None, [document])


def _add_line(document: _Document, where: str, line: str, counter: UnkeptCounter, *, verbatim: bool) -> None:
    name, *cells = line.rstrip("\t ").split("\t")
    if name.strip() != document.name or len(cells) < 3:
        raise InputError(
            f"{where}: a mention or relation of document {document.name} was expected, with tabs between its "
            f"columns, not {line[:60]!r}"
        )
    if not cells[0].strip().isdecimal():
        document.related.append((where, cells))
        return
    if not all(re.fullmatch(r"\s*\d{1,9}\s*", cell) for cell in cells[:2]):
        raise InputError(f"{where}: a mention's offsets are whole numbers, not {cells[0][:20]!r} and {cells[1][:20]!r}")
    start, end, quote, kind, concept = [*cells, "", ""][:5]
    concepts, parts = [concept.strip()], ""
    for more in filter(None, map(str.strip, cells[5:])):
        if _IDENTIFIER.fullmatch(more):
            concepts.append(more)
        elif verbatim and "|" in more and not parts:
            parts = more
        else:
            counter.add(
                where, "the list of a composite mention's parts" if "|" in more else "a mention's further column"
            )
    if not verbatim or len(concepts) > 1:
        concept = ";".join(each for each in concepts if each not in NO_CONCEPT)
    spans = ((int(start), int(end)),)
    document.marks.append(RawMention(where, where, spans, kind.strip(), quote, concept, parts=parts))


def _standoff(
    document: _Document, starts: list[int] | None, set_aside: ReportSetAside, counter: UnkeptCounter
) -> Standoff:
    """With the `starts` of its sentences, a relation is suggested for each pair of its concepts in one sentence."""
    standoff, concepts = Standoff(document.marks), ConceptIndex(document.marks if document.related else ())
    for where, cells in document.related:
        label, *ends = cells[:3]
        heads, tails = ([mark.id for mark in concepts.named(end) or concepts.unlinked] for end in ends)
        standoff.unjudged.append((heads, tails))
        said = " ".join(cells)[:100]
        if starts is None:
            advice = f"A project of whole abstracts would keep it. {HOW_TO_TAKE_PREDICTIONS}"
            why = f"a relation between whole-document concepts: {said}. {advice}"
            set_aside(SetAside(where, why, labels=1))
            continue
        confidence = _confidence(where, cells[3:], counter)
        pairs = pairs_in_one_sentence(concepts.named(ends[0]), concepts.named(ends[1]), starts)
        standoff.links += [RawRelation(where, *pair, label.strip(), confidence=confidence) for pair in pairs]
        if not pairs:
            set_aside(SetAside(where, f"{NO_SHARED_SENTENCE}: {said}", labels=1))
    return standoff


def _confidence(where: str, further: list[str], counter: UnkeptCounter) -> float | None:
    scores = [cell for cell in further if _SCORE.fullmatch(cell.strip())]
    counter.add(where, "a relation's further column, such as its novelty,", len(further) - len(scores[:1]))
    return checked_confidence(scores[0], where) if scores else None


def _paper(document: _Document) -> tuple[Record, WholeText]:
    title, abstract = document.texts.get("title", ""), document.texts.get("abstract", "")
    # Space after the title may be part of it, or have been added by an editor since.
    readings = dict.fromkeys(
        [f"{title} {abstract}", f"{title.rstrip()} {abstract}"] if title else [f" {abstract}", abstract]
    )
    text = max(readings, key=lambda each: sum(each[slice(*mark.spans[0])] == mark.quote for mark in document.marks))
    border = len(text) - len(abstract)
    text = text if abstract or not title else text[:-1]
    passages = (Passage("title", 0, max(border - 1, 0)), Passage("abstract", border, len(text)))
    whole = WholeText(text, tuple(each for each in passages if text[each.start : each.end].strip()))
    paper = Record(where=document.where, reached=document.reached, document=document.name, title=title.strip(), text="")
    # PubTator's own taggers write the same lines as a corpus that people annotated.
    return replace(paper, whole=whole, offset=0, unattributed=True), whole


def _abstract(document: _Document, set_aside: ReportSetAside, counter: UnkeptCounter, *, predictions: bool) -> Record:
    """For a document project: the title with its abstract, and the relations between their concepts."""
    paper, whole = _paper(document)
    links = []
    for where, (label, head, tail, *further) in document.related:
        novelty = [cell for cell in further if cell.strip().casefold() in NOVELTY_VALUES][:1]
        score = _confidence(where, [cell for cell in further if cell.strip() and cell not in novelty], counter)
        link = RawRelation(
            where, head, tail, label.strip(), attributes={NOVELTY: novelty[0].strip()} if novelty else {}
        )
        links.append(replace(link, confidence=score) if predictions else replace(link, predicted=score is not None))
    marked = Standoff(document.marks, keeps_unknown_concepts=True).to_annotation(whole.text, set_aside)
    annotation = with_concept_relations(marked, links, set_aside)
    annotations = (sentence_annotation(whole.text, annotation, annotation.markup),) if document.marks else ()
    return replace(paper, text=whole.text, section="abstract", passages=whole.passages, annotations=annotations)


def _records(
    document: _Document, set_aside: ReportSetAside, counter: UnkeptCounter, *, predictions: bool
) -> Iterator[Record]:
    paper, whole = _paper(document)
    text, parts = whole.text, [(each.section, each.start, each.end) for each in whole.passages]
    border = parts[-1][1] if parts else 0
    starts = [at + start for _, at, end in parts for start, _ in sentence_spans(text[at:end])] if predictions else None
    annotation = _standoff(document, starts, set_aside, counter).to_annotation(text, set_aside)
    if any(mention.start < border <= mention.end for mention in annotation.markup.mentions):
        parts = [("abstract", 0, len(text))]
    for section, start, end in parts:
        mentions = tuple(
            replace(mention, spans=((mention.start - start, mention.end - start),))
            for mention in annotation.markup.mentions
            if start <= mention.start < end
        )
        lost = tuple((first - start, last - start) for first, last in annotation.lost)
        ids = {mention.id for mention in mentions}
        relations = tuple(each for each in annotation.markup.relations if each.head in ids and each.tail in ids)
        part = replace(annotation, markup=Markup(mentions, relations), lost=lost)
        annotations = (part,) if annotation.markup.mentions else ()
        where, words = f"{document.where}, {section}", text[start:end]
        yield replace(
            paper, where=where, section=section, text=words, offset=start, is_sentence=False, annotations=annotations
        )
