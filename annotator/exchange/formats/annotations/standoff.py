"""Turning a tool's standoff annotations, with its own ids and offsets, into markup. What does not fit is set aside."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from annotator.exchange.formats.annotations import offsets
from annotator.exchange.formats.annotations.attributes import HOW_TO_TAKE_PREDICTIONS
from annotator.exchange.formats.annotations.mention_quotes import is_quoted
from annotator.exchange.formats.records import RelationEnds, ReportSetAside, RunningTextAnnotation, SetAside
from ml.markup import UNKNOWN_CONCEPTS, Attributes, Markup, Mention, Place, Relation, Span
from ml.schema import NO_RELATION
from ml.validation import MAX_ID, joined_spans, means_no_relation

# In a tool that has no gaps, a relation of this name joins the first piece of a mention to each later one.
GAP = "_gap"
# PubTator's ways of saying that there is none.
NO_CONCEPT = ("", "-", "-1", "None")
USUAL_UNITS = (offsets.code_points, offsets.utf16, offsets.utf8, offsets.line_ends_as_one, offsets.line_ends_as_two)
JAVA_UNITS = (offsets.utf16, offsets.code_points, offsets.line_ends_as_one, offsets.line_ends_as_two)


class RawMention(msgspec.Struct, gc=False):
    """A mention, in the file's own ids and offsets."""

    where: str
    id: str
    spans: tuple[Span, ...]
    type: str
    # Its text, if the file repeats it.
    quote: str | None = None
    concept: str | None = None
    note: str = ""
    attributes: Attributes = {}
    # See `Mention.parts`.
    parts: str = ""


class RawRelation(msgspec.Struct, gc=False):
    where: str
    head: str
    tail: str
    label: str
    # A field that cannot be kept negates the relation, so its label alone would claim the opposite.
    negated: bool = False
    # It has a score, and the file is not being read for its predictions.
    predicted: bool = False
    confidence: float | None = None
    attributes: Attributes = {}


@dataclass
class Standoff:
    """One person's mentions and relations on one text, as the file gives them."""

    marks: list[RawMention] = field(default_factory=list)
    links: list[RawRelation] = field(default_factory=list)
    annotator: str = ""
    # For each relation that the reader set aside: the ids of its possible heads, and of its possible tails.
    unjudged: list[tuple[Collection[str], Collection[str]]] = field(default_factory=list)
    # The reader set aside a mention, which may have been anywhere in the text.
    lacks_mentions: bool = False
    # Of the whole document.
    attributes: Attributes = field(default_factory=dict)
    # Whether "-1" and "-" stay as the file wrote them. A document project gives them back in an export.
    keeps_unknown_concepts: bool = False

    def leave_all_unjudged(self) -> None:
        """For a file that may relate any of these mentions in a way that the reader cannot read."""
        everything = [mark.id for mark in self.marks]
        self.unjudged.append((everything, everything))

    def to_annotation(
        self,
        text: str,
        set_aside: ReportSetAside,
        units: Sequence[offsets.OffsetUnit] = USUAL_UNITS,
        *,
        is_own_export: bool = False,
    ) -> RunningTextAnnotation:
        """`units` are the offset units to try, the likeliest first.

        Spans in our own exports are not trimmed or joined.
        """
        marks, links = _with_gaps_joined(self.marks, self.links)
        mentions: dict[Place, Mention] = {}
        # Two marks may have one id.
        ids: defaultdict[str, set[str]] = defaultdict(set)
        lost = [(0, len(text))] if self.lacks_mentions else []
        notes: dict[str, str] = {}
        for mark, fitted in zip(marks, locate_mentions(text, marks, units), strict=True):
            spans = fitted if is_own_export else joined_spans(text, _trimmed(text, fitted))
            if not spans:
                why = "a mention of nothing but space" if fitted else _why_mismatched(text, mark)
                set_aside(SetAside(mark.where, why, mentions=1))
                lost += () if fitted else _possible_places(text, mark)
                continue
            name = f"m{len(mentions) + 1}"
            is_verbatim = self.keeps_unknown_concepts and mark.concept in UNKNOWN_CONCEPTS
            concept = mark.concept if is_verbatim else _concept(mark, set_aside)
            mention = mentions.setdefault(
                (spans, mark.type),
                Mention(name, spans, mark.type, concept, attributes=mark.attributes, parts=mark.parts),
            )
            if mention.id != name:
                why = f"the mention {mention.surface(text)[:60]!r} is there twice, and is kept once"
                set_aside(SetAside(mark.where, why, mentions=1))
            ids[mark.id].add(mention.id)
            if mark.note:
                notes[mention.id] = f"{notes.get(mention.id, '')} {mark.note}".strip()
        relations, unkept = _relations(links, ids, set_aside)
        markup = Markup(tuple(mentions.values()), relations if is_own_export else _negatives_last(relations))
        # An id that the reader has dealt with, such as an event's, does not count as an unknown end.
        known = {mark.id for mark in marks}.union(*(end for ends in self.unjudged for end in ends))
        unjudged = [(_mentions(heads, ids), _mentions(tails, ids)) for heads, tails in self.unjudged]
        unjudged += [_possible_ends(link, ids, known) for link in unkept]
        return RunningTextAnnotation(
            markup, self.annotator, unjudged=tuple(unjudged), attributes=self.attributes, notes=notes, lost=tuple(lost)
        )


def _mentions(marks: Iterable[str], ids: Mapping[str, set[str]]) -> frozenset[str]:
    return frozenset(mention for mark in marks for mention in ids.get(mark, ()))


def _possible_ends(link: RawRelation, ids: Mapping[str, set[str]], known: Collection[str]) -> RelationEnds:
    """The mentions that a relation's ends may be. An end with an unknown id may be any mention."""
    heads, tails = (_mentions([end] if end in known else ids, ids) for end in (link.head, link.tail))
    return heads, tails


def _possible_places(text: str, mark: RawMention) -> Iterator[Span]:
    """Where a mismatched mention may be: at its offsets, wherever its words occur, or failing both, anywhere."""
    stated = [(start, end) for start, end in mark.spans if 0 <= start < min(end, len(text))]
    quoted = [each.span() for each in re.finditer(re.escape(mark.quote), text)] if mark.quote else []
    yield from stated + quoted or [(0, len(text))]


def locate_mentions(
    text: str, marks: Sequence[RawMention], units: Sequence[offsets.OffsetUnit]
) -> list[tuple[Span, ...]]:
    """Each mention's spans in code points, or () if it does not fit. Uses the unit that fits the most mentions."""
    best: list[tuple[Span, ...]] = []
    best_score = -1
    for unit in units:
        convert = unit(text)
        placed = [_fitted(text, mark, convert) for mark in marks]
        score = sum(_is_plausible(text, mark, spans) for mark, spans in zip(marks, placed, strict=True))
        if score == len(marks):
            return placed
        if score > best_score:
            best, best_score = placed, score
    return best


def _fitted(text: str, mark: RawMention, convert: offsets.ConvertOffset) -> tuple[Span, ...]:
    given = [(convert(start), convert(end)) for start, end in mark.spans]
    spans = tuple(sorted(given))
    reached = 0
    for start, end in spans:
        if not reached <= start < end <= len(text):
            return ()
        reached = end
    if not spans or mark.quote is None:
        return spans
    pieces = [text[start:end] for start, end in given]
    return spans if pieces == [mark.quote] or is_quoted(mark.quote, pieces, text[spans[0][0] : reached]) else ()


def _is_plausible(text: str, mark: RawMention, spans: tuple[Span, ...]) -> bool:
    """With no quote to go by, the right unit is the one that gives whole words."""
    if not spans or mark.quote is not None:
        return bool(spans)
    start, end = spans[0][0], spans[-1][1]
    cuts_a_word = any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))
    return not (cuts_a_word or text[start].isspace() or text[end - 1].isspace())


def _trimmed(text: str, spans: tuple[Span, ...]) -> tuple[Span, ...]:
    """A double click often takes a space along with the word."""
    pieces = ((start, end, text[start:end]) for start, end in spans)
    return tuple(
        (end - len(piece.lstrip()), start + len(piece.rstrip())) for start, end, piece in pieces if piece.strip()
    )


def _why_mismatched(text: str, mark: RawMention) -> str:
    places = ", ".join(f"{start} to {end}" for start, end in mark.spans[:5]) or "none"
    found = " ".join(text[max(start, 0) : end][:60] for start, end in mark.spans[:5])
    name = mark.id if mark.quote is None else mark.quote
    return f"the mention {name[:60]!r} does not match its offsets ({places}), where the text has {found!r}"


def _concept(mark: RawMention, set_aside: ReportSetAside) -> str | None:
    if mark.concept and len(mark.concept) > MAX_ID:
        set_aside(SetAside(mark.where, f"a concept id of over {MAX_ID} characters: {mark.concept[:60]}"))
        return None
    return None if mark.concept in NO_CONCEPT else mark.concept


def _with_gaps_joined(marks: list[RawMention], links: list[RawRelation]) -> tuple[list[RawMention], list[RawRelation]]:
    known = {mark.id: mark for mark in marks}
    gaps = [link for link in links if link.label == GAP]
    heads = {link.head for link in gaps}
    firsts = {link.tail: link.head for link in gaps if link.head in known and link.tail in known.keys() - heads}
    if not firsts:
        return marks, links
    for piece, first in firsts.items():
        whole, more = known[first], known[piece]
        quote = None if whole.quote is None or more.quote is None else f"{whole.quote} {more.quote}"
        known[first] = msgspec.structs.replace(whole, spans=whole.spans + more.spans, quote=quote)
    return [known[mark.id] for mark in marks if mark.id not in firsts], [
        msgspec.structs.replace(link, head=firsts.get(link.head, link.head), tail=firsts.get(link.tail, link.tail))
        for link in links
        if link.label != GAP or firsts.get(link.tail) != link.head
    ]


def _relations(
    links: list[RawRelation], ids: Mapping[str, set[str]], set_aside: ReportSetAside
) -> tuple[tuple[Relation, ...], list[RawRelation]]:
    """The relations that can be kept, and those that cannot but still show that their ends are related."""
    relations: dict[Relation, None] = {}
    unkept = []
    # A link to an id that two marks have could mean either.
    certain = {mark: next(iter(mentions)) for mark, mentions in ids.items() if len(mentions) == 1}
    for link in links:
        relation = Relation(
            certain.get(link.head, ""), certain.get(link.tail, ""), link.label, False, link.confidence, link.attributes
        )
        if not relation.head or not relation.tail:
            fault = "an end of it is not a mention that could be kept"
        elif relation.head == relation.tail:
            fault = "it joins a mention to itself"
        elif link.label in ("", GAP):
            fault = "it has no label"
        elif link.negated:
            fault = "the file marks it as negated"
        elif link.predicted:
            fault = "it has a score, and so is a model's prediction"
        elif relation in relations:
            fault = "it is there twice"
        else:
            relations[relation] = None
            continue
        what = f"{link.label[:80]!r} from {link.head[:40]} to {link.tail[:40]}"
        what += f". {HOW_TO_TAKE_PREDICTIONS}" if link.predicted else ""
        set_aside(SetAside(link.where, f"a relation is not kept, since {fault}: {what}", labels=1))
        if relation not in relations and not means_no_relation(link.label):
            unkept.append(link)
    return tuple(relations), unkept


def _negatives_last(relations: tuple[Relation, ...]) -> tuple[Relation, ...]:
    """A pair keeps its first label, and "no relation from B to A" must not push out a relation from A to B."""
    negative = {each.label for each in relations if means_no_relation(each.label)}
    stated = [each for each in relations if each.label not in negative]
    denied = (msgspec.structs.replace(each, label=NO_RELATION) for each in relations if each.label in negative)
    return (*stated, *denied)


def across_sentences(label: str, head: str, tail: str) -> str:
    return f"a relation across sentences: {label[:80]} from {head[:60]!r} to {tail[:60]!r}"
