"""Step 5 of an import: mark the vocabulary's mentions, check each sentence, and decide which sentences go in.

It writes nothing, so previews and the models' commands use it too.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import get_args

from msgspec.structs import replace

from annotator.corpus.vocabulary import entries_of, has_listed_terms
from annotator.curation.annotations.submission import MAX_COMMENT, Unusable
from annotator.curation.pool.filters import PoolFilters, is_too_big
from annotator.curation.pool.settings import default_filters
from annotator.exchange.formats.limits import MAX_ANNOTATOR_NAME, MAX_DOCUMENT_NAME
from annotator.exchange.formats.records import SPLIT_NAMES, FileAnnotation, Record, ReportSetAside, SetAside
from annotator.exchange.imports.attributes import AttributeMatcher, has_attributes
from annotator.exchange.imports.completeness import (
    RelatedPairs,
    why_unfinished,
    with_implied_negatives,
    with_unknown_pairs,
)
from annotator.exchange.imports.focus_filter import FocusFilter
from annotator.exchange.imports.input_files import storable
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.parts import PartRecord
from annotator.exchange.imports.pubtator_names import has_biored_types, with_biored_names
from annotator.exchange.imports.schema_extension import with_names_in
from annotator.exchange.imports.suggestions import merged
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Attributes, Markup, Mention
from ml.schema import Schema, SchemaTerm
from ml.text.abbreviations import defined_abbreviations
from ml.text.vocabulary import Matcher, VocabularyEntry
from ml.validation import (
    MAX_SENTENCE,
    UnknownName,
    between_entities,
    check_text,
    known_name,
    validated_markup,
    within_limits,
)

_MAX_QUOTED = 100
UNATTRIBUTED = (
    "its mentions are not taken as finished work: a program may have marked them, so curators start from them. "
    "If they are a person's work, import the file with that person's name in the option --annotator"
)


class Marker:
    """Serves all the files of one job."""

    def __init__(self, project: Project | None, options: ImportOptions) -> None:
        """With no project there is no vocabulary, and the schema has one mention type."""
        self.options = options
        # With --extend-schema, this grows as files are read. The store step saves it with the sentences that need it.
        self.schema = project.schema if project else Schema((SchemaTerm("mention"),))
        self._project_schema = self.schema
        # Each sentence repeats its document's attributes. By document and annotator: as given, and as kept.
        self._documents: dict[tuple[str, str], tuple[Attributes, Attributes]] = {}
        self._project = project
        self._has_vocabulary = bool(project and has_listed_terms(project))
        own = options.filters()
        self.filters = filters = default_filters(project) if project and own == PoolFilters() else own
        self.focus_filter = (
            FocusFilter(project, self.matcher, filters.per_focus) if project and filters.needs_focus else None
        )
        self.related = RelatedPairs(options)

    @cached_property
    def matcher(self) -> Matcher:
        """Built when it is first needed, since a file that marks its own mentions needs none."""
        return Matcher(entries_of(self._project) if self._project else [])

    def mark(self, sentences: Iterable[tuple[Record, Record]], set_aside: ReportSetAside) -> Iterator[Record]:
        """One file's sentences that go in. Their `mentions` are those that curators start from."""
        explained, self._documents = False, {}
        for record, sentence in self._with_vocabulary_mentions(sentences):
            if isinstance(sentence, PartRecord):
                yield self._checked_part(sentence)
                continue
            if not explained and self._lacks_annotator(record):
                explained = True
                set_aside(SetAside("", UNATTRIBUTED))
            if why := self._why_invalid(sentence, record) or self._why_filtered_out(sentence, record):
                sentence.left_out = True
                for item in (SetAside(sentence.where, why), *sentence.set_aside):
                    set_aside(item)
            else:
                yield sentence

    def _with_vocabulary_mentions(self, sentences: Iterable[tuple[Record, Record]]) -> Iterator[tuple[Record, Record]]:
        """An abbreviation is marked from the record that defines it to the end of its document."""
        previous, document = None, ""
        abbreviations: dict[str, VocabularyEntry] = {}
        for record, sentence in sentences:
            if isinstance(sentence, PartRecord):
                yield record, sentence
                continue
            if record is not previous:
                if not record.document or record.document != document:
                    abbreviations = {}
                previous, document = record, record.document
                if record.is_unmarked:
                    abbreviations = defined_abbreviations(record.text, self.matcher) | abbreviations
            if record.is_unmarked:
                sentence.mentions, sentence.found = self.matcher.find(sentence.text, abbreviations), True
            yield record, sentence

    def _why_invalid(self, sentence: Record, record: Record) -> str | None:
        """An invalid sentence fails its file, unless it is too big and our own splitting made it, as from a table."""
        try:
            self._check(sentence)
        except InputError as error:
            if record.is_sentence or not _is_too_big(sentence, self.schema):
                raise InputError(f"{sentence.where}: {error}") from None
            return f"{error}, so it and its annotations are left out" if sentence.annotations else str(error)
        return None

    def _why_filtered_out(self, sentence: Record, record: Record) -> str | None:
        if sentence.annotations:
            sentence.exempt = True
            self._reopen_if_unfinished(sentence)
            return None
        if sentence.suggestion:
            # One that a source lists by itself is kept. One from a longer text needs a pair.
            sentence.exempt = _is_all_of(sentence, record)
        elif sentence.unattributed and sentence.mentions:
            # These mentions may be a person's work after all, so even a lone one is kept by default.
            sentence.exempt = not (self.options.as_pool or self.options.suggestions)
        why = self.filters.why_no_pair(
            self.schema,
            sentence.text,
            sentence.mentions or (),
            exempt=sentence.exempt,
            found=sentence.found,
            has_vocabulary=self._has_vocabulary,
        )
        if not why and self.focus_filter:
            why = self.focus_filter.why_left_out(sentence)
        return f"{why}: {_start_of(sentence.text)}" if why else None

    def _lacks_annotator(self, record: Record) -> bool:
        is_explained = self.options.annotator or self.options.as_pool or self.options.suggestions
        return record.unattributed and bool(record.annotations) and not is_explained

    def _reopen_if_unfinished(self, record: Record) -> None:
        """Gives a sentence to the pool if too little of its annotation could be kept."""
        why = why_unfinished(
            record.annotations, self.schema, with_relations=bool(self.schema.labels) or self.options.exhaustive
        )
        if why:
            marked = max((annotation.markup.mentions for annotation in record.annotations), key=len)
            comments = "".join(
                f" (comment: {annotation.comment})" for annotation in record.annotations if annotation.comment
            )
            what = (
                f"{self.schema.a_noun} is not taken as finished work, since {why}: {_start_of(record.text)}{comments}"
            )
            record.set_aside += (SetAside(record.where, what),)
            record.annotations, record.mentions, record.found = (), marked or record.mentions, not marked

    def _check(self, record: Record) -> None:
        check_text(record.text, self.schema)
        self._check_details(record)
        is_machines = record.predicted or (record.unattributed and not self.options.annotator)
        # A corpus that people made keeps its own names, so that it is exported as it came.
        if is_machines and has_biored_types(self.schema):
            record.mentions = record.mentions and with_biored_names(Markup(record.mentions), self.schema).mentions
            record.annotations = tuple(
                replace(each, markup=with_biored_names(each.markup, self.schema)) for each in record.annotations
            )
        if self.options.suggestions or self.options.as_pool or self._lacks_annotator(record):
            self._list_document_attributes(record)
        if self.options.suggestions:
            self._take_as_suggestion(record)
        elif self.options.as_pool or self._lacks_annotator(record):
            _keep_only_mentions(record)
        elif (
            record.mentions and self.options.annotator and not (self.schema.labels or record.found or record.predicted)
        ):
            # In a project with no labels, a file's mentions are the whole of the named person's annotation.
            record.annotations, record.mentions = (FileAnnotation(Markup(record.mentions)),), None
        record.annotations = tuple(self._checked_annotation(record, annotation) for annotation in record.annotations)
        mentions = self.matcher.find(record.text) if record.mentions is None else record.mentions
        if (record.mentions is None or record.found) and self._are_valid(mentions):
            record.mentions = mentions
        else:
            marked = self._with_matched_attributes(record, FileAnnotation(Markup(mentions))).markup
            record.mentions = self._checked_markup(record, marked).mentions if mentions else ()

    def _check_details(self, record: Record) -> None:
        record.document = record.document.strip()
        if len(record.document) > MAX_DOCUMENT_NAME or "\0" in record.document:
            raise InputError(f"a document's name is text of at most {MAX_DOCUMENT_NAME} characters")
        _clean_details(record)
        if self.options.split:
            record.split = SPLIT_NAMES[self.options.split]

    def _checked_part(self, part: PartRecord) -> PartRecord:
        """Its sentences have been checked, but not those that were too large, nor what lies between them."""
        self._check_details(part)
        part.text = storable(part.text.replace("\0", " "))
        part.layout.passages = [replace(each, section=_detail(each.section)) for each in part.layout.passages]
        return part

    def _list_document_attributes(self, record: Record) -> None:
        for each in record.annotations:
            if each.attributes and (key := (record.document, each.annotator)) not in self._documents:
                self._documents[key] = each.attributes, {}
                why = f"a document's attributes are kept only as a person's work: {', '.join(each.attributes)[:200]}"
                record.set_aside += (SetAside(record.where, why, count=len(each.attributes)),)

    def _with_matched_attributes(self, record: Record, annotation: FileAnnotation) -> FileAnnotation:
        if not (annotation.attributes or has_attributes(annotation.markup)):
            return annotation
        matcher = AttributeMatcher(record, self.schema, self._project_schema, extend=self.options.extend_schema)
        key, given = (record.document, annotation.annotator), annotation.attributes
        if given and self._documents.get(key, ({}, {}))[0] != given:
            self._documents[key] = given, matcher.matched(given, "document")
        annotation = replace(matcher.in_markup(annotation), attributes=given and self._documents[key][1])
        self.schema = matcher.schema
        record.set_aside += tuple(matcher.set_aside)
        return annotation

    def _oriented(self, record: Record, markup: Markup) -> Markup:
        """Turns the relations whose types fit only the other way. One that fits neither way is kept, and listed."""
        if not (disallowed := self.schema.disallowed(markup)):
            return markup
        mentions, turned = self.schema.entities_by_id(markup.mentions), {}
        for relation in disallowed:
            head, tail = mentions[relation.head], mentions[relation.tail]
            if record.origin != "export":
                turned[relation] = self.schema.oriented(relation, head.type, tail.type)
            if turned.get(relation, relation) is not relation:
                why = "a relation is turned round, since its label joins these types only the other way"
            elif self.schema.fits(relation.label, head.type, tail.type):
                why = "a relation is kept, but its pair is not offered to curators, since both ends name one concept"
            else:
                why = "a relation is kept, but flagged, since its label does not join these types"
            ends = (f"{end.surface(record.text)[:60]!r} ({end.type})" for end in (head, tail))
            record.set_aside += (SetAside(record.where, f"{why}: {relation.label} from {' to '.join(ends)}"),)
        return Markup(markup.mentions, tuple(turned.get(each, each) for each in markup.relations))

    def _take_as_suggestion(self, record: Record) -> None:
        """The source's mentions are also what curators start from, if the sentence is new and the source has any."""

        def clash(why: str) -> None:
            record.set_aside += (SetAside(record.where, why, labels=1),)

        given = record.annotations
        if not given and record.mentions is not None and not record.found:
            given = (FileAnnotation(Markup(record.mentions)),)
        if any(each.comment or each.unsure or each.unusable for each in given):
            record.set_aside += (SetAside(record.where, "a suggestion keeps no comment or flag"),)
        record.annotations = ()
        if markups := [self._checked_prediction(record, each) for each in given if not each.unusable]:
            record.suggestion = merged(record.text, markups, self.schema, clash)
            record.mentions, record.found = record.suggestion.mentions or None, not record.suggestion.mentions

    def _checked_prediction(self, record: Record, prediction: FileAnnotation) -> Markup:
        """Validation would drop the confidences, and so could not keep the likeliest of a pair's labels."""
        prediction = self._with_matched_attributes(record, replace(prediction, attributes={}))
        mentions = self._checked_markup(record, prediction.markup, report_clashes=False).mentions
        names = self.schema.label_names
        relations = tuple(
            each if each.label in names else replace(each, label=known_name(each.label, names, "label"))
            for each in prediction.markup.relations
        )
        if self.schema.whole_documents:
            relations = tuple(between_entities(relations, self.schema.entities_by_id(mentions)))
        markup = self._oriented(record, Markup(mentions, relations))
        return with_unknown_pairs(replace(prediction, markup=markup), self.schema)

    def _are_valid(self, found: tuple[Mention, ...]) -> bool:
        """A quick check: the vocabulary's mentions can only be too many, or have a type that has since been renamed."""
        return within_limits(found, self.schema) and all(each.type in self.schema.type_names for each in found)

    def _checked_annotation(self, record: Record, annotation: FileAnnotation) -> FileAnnotation:
        if annotation.unusable not in get_args(Unusable):
            raise InputError(f"unknown reason for being unusable, {annotation.unusable[:80]!r}")
        if len(annotation.comment) > MAX_COMMENT or "\0" in annotation.comment:
            raise InputError(f"a comment is text of at most {MAX_COMMENT:,} characters")
        if len(annotation.annotator) > MAX_ANNOTATOR_NAME or not annotation.annotator.isprintable():
            raise InputError(f"an annotator's name has at most {MAX_ANNOTATOR_NAME} characters, all printable")
        annotation = self._with_matched_attributes(record, annotation)
        markup = self._oriented(record, self._checked_markup(record, annotation.markup))
        annotation = replace(
            self.related.add_to(annotation, record, self.schema), annotator=annotation.annotator.strip(), markup=markup
        )
        return (
            with_implied_negatives(annotation, self.schema)
            if self.options.exhaustive and self.schema.labels and not annotation.unusable
            else annotation
        )

    def _checked_markup(self, record: Record, markup: Markup, *, report_clashes: bool = True) -> Markup:
        def clash(why: str) -> None:
            if report_clashes:
                record.set_aside += (SetAside(record.where, why, labels=1),)

        if self.options.extend_schema:
            self.schema = with_names_in(self.schema, markup)
        try:
            return validated_markup(record.text, markup, self.schema, on_clash=clash)
        except UnknownName as error:
            raise InputError(f"{error}; an import with the option --extend-schema adds it") from None


def _is_too_big(record: Record, schema: Schema) -> bool:
    marked = [record.mentions or (), *(annotation.markup.mentions for annotation in record.annotations)]
    return any(is_too_big(record.text, mentions, schema) for mentions in marked)


def _is_all_of(sentence: Record, record: Record) -> bool:
    return sentence is record or (not record.section and sentence.text.split() == record.text.split())


def _start_of(text: str) -> str:
    return text if len(text) <= _MAX_QUOTED else f"{text[:_MAX_QUOTED]}…"


def _keep_only_mentions(record: Record) -> None:
    if labels := sum(len(annotation.markup.relations) for annotation in record.annotations):
        why = f"labels are not taken into the pool: {labels}"
        record.set_aside += (SetAside(record.where, why, labels=labels, count=labels),)
    if record.annotations:
        record.mentions = record.annotations[0].markup.mentions
        record.annotations = ()


def _clean_details(record: Record) -> None:
    if record.title or record.licence or record.section:
        record.title, record.licence, record.section = map(_detail, (record.title, record.licence, record.section))
    if record.year is not None and not 0 < record.year < 10_000:
        record.set_aside += (SetAside(record.where, f"the year is not one: {record.year}"),)
        record.year = None


@lru_cache(maxsize=64)
def _detail(text: str) -> str:
    """Cached, since every sentence repeats its document's."""
    return storable(text[:MAX_SENTENCE]).strip()
