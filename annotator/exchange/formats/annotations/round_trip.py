"""What other tools have no place for. It rides along in an export, as data that they keep and do not show."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import Any

import msgspec
from msgspec.structs import replace

from annotator.exchange.formats.annotations.standoff import GAP, RawMention, RawRelation, Standoff
from annotator.exchange.formats.records import FileAnnotation, Record, sentence_annotation
from ml.markup import Markup, Mention
from ml.schema import NO_RELATION

KEY = "axonote"
_NAMELESS_RUN = 500


class AnnotationExtras(msgspec.Struct, omit_defaults=True, gc=False):
    annotator: str = ""
    comment: str = ""
    unsure: bool = False
    unusable: str = ""
    # Left out when they are m1, m2 and so on, with nothing to add. Only ids, concepts and `edited` are read back.
    marked: tuple[Mention, ...] = ()
    rest: tuple[tuple[str, str], ...] = ()


class Extras(msgspec.Struct, omit_defaults=True, gc=False):
    """Of one sentence. That it is there says that the text is a sentence, and is not to be split again."""

    document: str
    title: str = ""
    year: int | None = None
    licence: str = ""
    section: str = ""
    # Empty if nobody has labelled the sentence.
    works: tuple[AnnotationExtras, ...] = ()
    # The true text, where the tool had to be given another.
    text: str | None = None


def annotations_to_write(record: Record) -> tuple[FileAnnotation, ...]:
    """What there is to write: for an unlabelled sentence, its starting mentions."""
    return record.works or (FileAnnotation(Markup(record.mentions or ())),)


def extras_of(record: Record, works: Iterable[FileAnnotation]) -> Extras:
    kept = tuple(map(_work_extras, works)) if record.works else ()
    return Extras(record.document, record.title, record.year, record.licence, record.section, kept)


def _work_extras(work: FileAnnotation) -> AnnotationExtras:
    mentions = work.markup.mentions
    rest = tuple((relation.head, relation.tail) for relation in work.markup.relations if relation.rest)
    says_more = rest or any(m.concept or m.edited or m.id != f"m{number}" for number, m in enumerate(mentions, 1))
    return AnnotationExtras(
        work.annotator, work.comment, work.unsure, work.unusable, mentions if says_more else (), rest
    )


def restored_record(where: str, reached: float, text: str, extras: Extras, works: list[FileAnnotation]) -> Record:
    """A sentence back from an export. The tool's mentions and relations count, since they may have been edited."""
    record = Record(where=where, reached=reached, document=extras.document, text=text)
    record.title, record.year, record.licence, record.section = (
        extras.title,
        extras.year,
        extras.licence,
        extras.section,
    )
    if not extras.works and not any(work.markup.relations for work in works):
        record.mentions = works[0].markup.mentions if works else ()
        return record
    for index, work in enumerate(works):
        known = extras.works[index] if index < len(extras.works) else AnnotationExtras(work.annotator)
        noted = sentence_annotation(text, replace(work, comment=known.comment), work.markup)
        markup, ids = _markup(work.markup, known)
        unjudged = tuple((frozenset(map(ids, heads)), frozenset(map(ids, tails))) for heads, tails in noted.unjudged)
        notes = {"annotator": known.annotator, "unsure": known.unsure, "unusable": known.unusable}
        record.works += (replace(noted, markup=markup, unjudged=unjudged, **notes),)
    return record


def _markup(read: Markup, known: AnnotationExtras) -> tuple[Markup, Callable[[str], str]]:
    """With the ids that it was exported with, and the way from an id as read to those."""
    if not known.marked:
        return read, str
    earlier = {(mention.spans, mention.type): mention for mention in known.marked}
    taken = {mention.id for mention in known.marked}
    mentions = {}
    for mention in read.mentions:
        if same := earlier.get((mention.spans, mention.type)):
            mentions[mention.id] = replace(same, concept=mention.concept or same.concept)
        else:
            mentions[mention.id] = replace(mention, id=unused_name(mention.id, taken), edited=True)
    rest = set(known.rest)
    relations = []
    for relation in read.relations:
        pair = mentions[relation.head].id, mentions[relation.tail].id
        relations.append(
            replace(relation, head=pair[0], tail=pair[1], rest=pair in rest and relation.label == NO_RELATION)
        )
    return Markup(tuple(mentions.values()), tuple(relations)), lambda name: mentions[name].id


def unused_name(name: str, taken: set[str]) -> str:
    """A name that is not yet taken in any letter case, and now is."""
    free, number = name, len(taken)
    while free.lower() in taken:
        free, number = f"{name}-{number}", number + 1
    taken.add(free.lower())
    return free


def without_gaps(text: str, markup: Markup, ids: Iterator[Any]) -> Standoff:
    """For a tool that has no gaps: a mark for each piece of a mention, joined by links."""
    standoff = Standoff()
    firsts: dict[str, str] = {}
    for mention in markup.mentions:
        for start, end in mention.spans:
            name = str(next(ids))
            standoff.marks.append(RawMention("", name, ((start, end),), mention.type, text[start:end]))
            if firsts.setdefault(mention.id, name) != name:
                standoff.links.append(RawRelation("", firsts[mention.id], name, GAP))
    standoff.links += [RawRelation("", firsts[each.head], firsts[each.tail], each.label) for each in markup.relations]
    return standoff


def documents_of(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Each run of sentences from one document. Those with no document come a few hundred at a time."""
    for name, run in groupby(records, key=lambda record: record.document):
        while some := list(islice(run, None if name else _NAMELESS_RUN)):
            yield some
