"""Checks a file's records against the project, and decides which sentences go in. It writes nothing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import get_args

from msgspec.structs import replace

from annotator.curation.annotations.submission import MAX_COMMENT, Unusable
from annotator.exchange.formats.limits import MAX_ANNOTATOR_NAME, MAX_DOCUMENT_NAME
from annotator.exchange.formats.records import FileAnnotation, Record, ReportSetAside, SetAside
from annotator.exchange.imports.completeness import RelatedPairs, why_unfinished, with_implied_negatives
from annotator.exchange.imports.input_files import storable
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.split import split_sentences
from annotator.projects import schemas
from ml.errors import InputError
from ml.markup import Markup, Mention
from ml.schema import Label, Schema, SchemaTerm
from ml.text.vocabulary import Matcher, VocabularyEntry
from ml.validation import (
    MAX_MENTIONS,
    MAX_SENTENCE,
    UnknownName,
    check_text,
    means_no_relation,
    schema_name_key,
    validated_markup,
)

_QUOTED = 100
UNATTRIBUTED = (
    "its mentions are not taken as finished work: a program may have marked them, so curators start from them. "
    "If they are a person's work, import the file with that person's name in the option --annotator"
)


@dataclass
class Preparer:
    schema: Schema
    matcher: Matcher
    options: ImportOptions
    set_aside: ReportSetAside
    # Hears how far through the file each sentence is, whether or not it goes in.
    on_read: Callable[[float], None] = lambda reached: None
    # Why the corpus's recipe leaves an unlabelled sentence out, if it does.
    recipe: Callable[[Record], str | None] = lambda record: None
    _related: RelatedPairs = field(default_factory=RelatedPairs)

    def prepare(self, records: Iterable[Record]) -> Iterator[Record]:
        """Sentences whose `mentions` are those that curators start from."""
        document = ""
        defined: dict[str, VocabularyEntry] = {}
        explained = False
        if self.options.exhaustive:
            records = list(records)
            annotated = (record for record in records if record.works)
            self._related = RelatedPairs(each for record in annotated for each in split_sentences(record, self.matcher))
        for record in records:
            if not explained and self._is_nobodys(record):
                explained = True
                self.set_aside(SetAside("", UNATTRIBUTED))
            if not record.document or record.document != document:
                document, defined = record.document, {}
            for sentence in split_sentences(record, self.matcher, defined):
                self.on_read(sentence.reached)
                sentence.found = record.mentions is None and not record.works
                try:
                    self._check(sentence)
                except InputError as error:
                    if record.is_sentence or not _is_too_big(sentence):
                        raise InputError(f"{sentence.where}: {error}") from None
                    # Our own splitting made this one, from a table perhaps: the file is not at fault.
                    lost = ", so it and its annotations are left out" if sentence.works else ""
                    for item in (SetAside(sentence.where, f"{error}{lost}"), *sentence.set_aside):
                        self.set_aside(item)
                    continue
                if not self._reopen(sentence) and (why := self._left_out(sentence)):
                    self.set_aside(SetAside(sentence.where, f"{why}: {_start_of(sentence.text)}"))
                    for item in sentence.set_aside:
                        self.set_aside(item)
                else:
                    yield sentence

    def _is_nobodys(self, record: Record) -> bool:
        return record.unattributed and bool(record.works) and not (self.options.annotator or self.options.as_pool)

    def _reopen(self, record: Record) -> bool:
        """Gives a sentence to the pool if too little of its annotation could be kept, and says whether it did."""
        why = why_unfinished(record.works, with_relations=bool(self.schema.labels) or self.options.exhaustive)
        if why:
            marked = max((work.markup.mentions for work in record.works), key=len)
            comments = "".join(f" (comment: {work.comment})" for work in record.works if work.comment)
            what = f"a sentence is not taken as finished work, since {why}: {_start_of(record.text)}{comments}"
            record.set_aside += (SetAside(record.where, what),)
            record.works, record.mentions, record.found = (), marked or record.mentions, not marked
        return bool(why)

    def _check(self, record: Record) -> None:
        check_text(record.text)
        record.document = record.document.strip()
        if len(record.document) > MAX_DOCUMENT_NAME or "\0" in record.document:
            raise InputError(f"a document's name is text of at most {MAX_DOCUMENT_NAME} characters")
        _tidy_details(record)
        if self.options.as_pool or self._is_nobodys(record):
            _unlabel(record)
        elif (
            record.mentions and self.options.annotator and not (self.schema.labels or record.found or record.predicted)
        ):
            # Where there is nothing but mentions to mark, they are the named person's work.
            record.works, record.mentions = (FileAnnotation(Markup(record.mentions)),), None
        record.works = tuple(self._checked_work(record, work) for work in record.works)
        mentions = self.matcher.find(record.text) if record.mentions is None else record.mentions
        if record.mentions is None and self._fit(mentions):
            record.mentions = mentions
        else:
            record.mentions = self._checked_markup(record, Markup(mentions)).mentions if mentions else ()

    def _fit(self, found: tuple[Mention, ...]) -> bool:
        """What the vocabulary finds can be wrong only in its number, or in a type that has since been renamed."""
        return len(found) <= MAX_MENTIONS and all(each.type in self.schema.type_names for each in found)

    def _checked_work(self, record: Record, work: FileAnnotation) -> FileAnnotation:
        if work.unusable not in get_args(Unusable):
            raise InputError(f"unknown reason for being unusable, {work.unusable[:80]!r}")
        if len(work.comment) > MAX_COMMENT or "\0" in work.comment:
            raise InputError(f"a comment is text of at most {MAX_COMMENT:,} characters")
        if len(work.annotator) > MAX_ANNOTATOR_NAME or not work.annotator.isprintable():
            raise InputError(f"an annotator's name has at most {MAX_ANNOTATOR_NAME} characters, all printable")
        markup = self._checked_markup(record, work.markup)
        work = replace(self._related.add_to(work, record), annotator=work.annotator.strip(), markup=markup)
        return (
            with_implied_negatives(work)
            if self.options.exhaustive and self.schema.labels and not work.unusable
            else work
        )

    def _checked_markup(self, record: Record, markup: Markup) -> Markup:
        def clash(why: str) -> None:
            record.set_aside += (SetAside(record.where, why, labels=1),)

        if self.options.extend_schema:
            self.schema = extended_schema(
                self.schema, [m.type for m in markup.mentions], [r.label for r in markup.relations]
            )
        try:
            return validated_markup(record.text, markup, self.schema, on_clash=clash)
        except UnknownName as error:
            raise InputError(f"{error}; an import with the option --extend-schema adds it") from None

    def _left_out(self, record: Record) -> str | None:
        if record.works:
            return None
        # They may be a person's work after all, so not even a lone mention is dropped unless that is asked for.
        if record.unattributed and record.mentions and not (self.options.as_pool or self.options.distinct):
            return self.recipe(record)
        if self.options.distinct or (self.schema.labels and not self.options.keep_all):
            mentions = record.mentions or ()
            if len(mentions) < 2:
                return "fewer than two mentions"
            if (record.found or self.options.distinct) and _distinct(mentions, record.text) < 2:
                return "its mentions all name one thing"
        return self.recipe(record)


def _is_too_big(record: Record) -> bool:
    marked = [record.mentions or (), *(work.markup.mentions for work in record.works)]
    return len(record.text) > MAX_SENTENCE or max(map(len, marked)) > MAX_MENTIONS


def _start_of(text: str) -> str:
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…"


def _unlabel(record: Record) -> None:
    if labels := sum(len(work.markup.relations) for work in record.works):
        why = f"labels are not taken into the pool: {labels}"
        record.set_aside += (SetAside(record.where, why, labels=labels, count=labels),)
    if record.works:
        record.mentions = record.works[0].markup.mentions
        record.works = ()


def _tidy_details(record: Record) -> None:
    if record.title or record.licence or record.section:
        record.title, record.licence, record.section = (
            storable(each[:MAX_SENTENCE]).strip() for each in (record.title, record.licence, record.section)
        )
    if record.year is not None and not 0 < record.year < 10_000:
        record.set_aside += (SetAside(record.where, f"the year is not one: {record.year}"),)
        record.year = None


def _distinct(mentions: Iterable[Mention], text: str) -> int:
    return len({mention.concept or mention.surface(text).casefold() for mention in mentions})


def extended_schema(schema: Schema, types: Iterable[str], labels: Iterable[str]) -> Schema:
    """With the names that it lacks: labels as directed targets."""
    new_types, new_labels = _unknown(types, schema.type_names), _unknown(labels, schema.label_names)
    if not new_types and not new_labels:
        return schema
    return schemas.validated_schema(
        replace(
            schema,
            mention_types=(*schema.mention_types, *map(SchemaTerm, new_types)),
            labels=(
                *schema.labels,
                *(Label(name, directed=True, target=True) for name in new_labels if not means_no_relation(name)),
            ),
        )
    )


def _unknown(names: Iterable[str], known: dict[str, str]) -> list[str]:
    strange = {schema_name_key(name): name for name in names if name and name not in known}
    return [name for key, name in strange.items() if key not in map(schema_name_key, known)]
