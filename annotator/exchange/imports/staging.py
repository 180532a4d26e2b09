"""Staging, for the store step: working out what is new in a chunk of sentences, and writing it unpublished."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from annotator.corpus.models import Import, Sentence, Split
from annotator.corpus.splits import exact_digest, split_of, text_digest
from annotator.curation.gold import Annotation
from annotator.curation.starting_mentions import load_starting_mentions
from annotator.exchange.formats.document_names import is_nameless, titles_differ
from annotator.exchange.formats.records import FileAnnotation, Record, ReportSetAside, SetAside
from annotator.exchange.imports.annotators import Annotators
from annotator.exchange.imports.document_attributes import DocumentAttributeStager
from annotator.exchange.imports.named_splits import SplitPlanner
from annotator.exchange.imports.parts import PartRecord
from annotator.exchange.imports.rows import (
    DETAIL_FIELDS,
    ExistingRows,
    KnownDocument,
    KnownSentence,
    NewRows,
    look_up_existing,
    stored_parts,
)
from annotator.exchange.imports.suggestions import SuggestionStager
from annotator.jobs.context import JobContext
from ml.agreement.consensus import consensus
from ml.markup import Markup, load_markup
from ml.schema import Schema


class AddedCounts(msgspec.Struct):
    # Those with a sentence in the pool.
    documents: int = 0
    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    annotations: int = 0
    # Sentences that the project, or an earlier part of the file, already had.
    repeats: int = 0
    # With --suggestions: the sentences that the source read, and the pairs that it relates.
    suggested: int = 0
    suggested_relations: int = 0
    # The project's sentences that went to the split that the import names.
    moved: int = 0
    # The documents whose text it stored, with or without a sentence in the pool.
    texts: int = 0


def _has_other_mentions(record: Record, known: KnownSentence) -> bool:
    if record.annotations or record.suggestion or record.found or not known.start_json:
        return False
    return {each.spans for each in record.mentions or ()} != {
        each.spans for each in load_starting_mentions(known.start_json).given
    }


class SentenceStager:
    def __init__(
        self, run: JobContext, source: Import, annotators: Annotators, set_aside: ReportSetAside, suggestions: str
    ) -> None:
        self.counts = AddedCounts()
        # The imports that brought sentences or annotations which this one also holds.
        self.builds_on: set[int | None] = set()
        # The sentences that a filter had taken out of the pool, and that this import's filters let in.
        self.returning: dict[int, bool] = {}
        # How many annotations went to each person, by name.
        self.authors: Counter[str] = Counter()
        self._run = run
        self._project = run.project
        self._source = source
        self._annotators = annotators
        self._lose = set_aside
        self._splits = SplitPlanner(run.project, set_aside)
        self._suggestions = SuggestionStager(run.project, source, suggestions, set_aside)
        self._document_attributes = DocumentAttributeStager(annotators, set_aside)
        self._has_training = Sentence.objects.filter(project=run.project, document__split=Split.TRAINING).exists()
        self._project_changed = False
        self._listed: set[int] = set()
        # New documents that have no sentence in the pool so far.
        self._uncounted: set[str] = set()
        self._with_text: set[str] = set()
        # These three are reset for each chunk.
        self._schema = run.project.schema
        self._known = ExistingRows()
        self._new = NewRows()

    def write(self, records: Sequence[Record], schema: Schema) -> None:
        self.count(records, schema)
        states = self._new.states(schema)
        if self._project_changed:
            self._project.save(update_fields=["always_trained"])
            self._project_changed = False
        with self._run.writing():
            self._new.save(self._run.project, self._source, states)
            self._splits.save(self._source)
            self._suggestions.save()
            self._document_attributes.save(self._source)

    def count(self, chunk: Sequence[Record], schema: Schema) -> None:
        """Works out what is new in the records and counts it. It writes nothing, so previews use it too."""
        parts = [each for each in chunk if isinstance(each, PartRecord)]
        records = [each for each in chunk if not isinstance(each, PartRecord)] if parts else chunk
        digests = [text_digest(record.text) for record in records]
        self._schema = schema
        self._known = look_up_existing(self._project, chunk, digests, with_gold=not self._annotators.default)
        self._new = NewRows()
        named = [(each, digest) for given, digest in zip(records, digests, strict=True) for each in self._placed(given)]
        staged = []
        for record, digest in self._splits.plan(named, parts, self._known):
            self._stage(record, digest)
            staged.append(record)
        self._stage_parts(parts)
        if schema.attribute_names["document"]:
            self._document_attributes.add(staged, self._known.documents.__getitem__, schema)
        self.counts.moved = self._splits.moved

    def _stage_parts(self, parts: Sequence[PartRecord]) -> None:
        known = self._known.documents
        stored = stored_parts([known[each.document] for each in parts if each.document in known])
        staged = set()
        for part in parts:
            if is_nameless(part.document) and " ".join(part.text.split()) in self._known.documents_with:
                continue
            if not (document := known.get(part.document)):
                document = self._add_document(part.document, has_sentences=False)
            if part.document and (part.title or part.year or part.licence) and not document.is_described:
                self._add_details(document, part)
            layout_json = part.layout.dumps()
            digest = exact_digest(f"{part.text}\0{layout_json}\0{self._source.filters}")
            if (document.id, digest) in stored:
                self.builds_on.add(stored[document.id, digest])
            elif (part.document, digest) not in staged:
                staged.add((part.document, digest))
                self._new.add_part(document, part, layout_json, digest)
                self._with_text.add(part.document)
        self.counts.texts = len(self._with_text)

    def _placed(self, record: Record) -> Sequence[Record]:
        """Many tools drop the documents' names. Such a suggestion is for each of the project's copies of its text."""
        if (
            record.suggestion
            and is_nameless(record.document)
            and (names := self._known.documents_with.get(record.text))
        ):
            return [msgspec.structs.replace(record, document=name) for name in names]
        return [record]

    def _stage(self, record: Record, digest: int) -> None:
        document = self._known.documents.get(record.document) or self._add_document(record.document)
        if record.document in self._uncounted:
            self._uncounted.remove(record.document)
            self.counts.documents += 1
        if record.document and (record.title or record.year or record.licence):
            self._add_details(document, record)
        known = self._known.sentences.get((record.document, record.text))
        sentence = known or self._add_sentence(record, document, digest)
        self.builds_on.add(sentence.source_id)
        added = [
            annotation
            for annotation in record.annotations
            if self._stage_annotation(sentence, annotation, record.where)
        ]
        if record.suggestion and self._suggestions.add(sentence, record, record.suggestion, self._schema):
            self.counts.suggested += 1
        self.counts.suggested_relations = self._suggestions.relations
        if record.set_aside:
            self._report_set_aside(record)
        if known and known.filtered_out:
            self.counts.sentences += known.id not in self.returning
            self.returning[known.id] = record.exempt
        elif known and not added:
            self.counts.repeats += 1
            if _has_other_mentions(record, known):
                why = "is in the pool already, with other mentions; to use these, undo that import first"
                self._lose(SetAside(record.where, f"the {self._schema.noun} {why}"))

    def _report_set_aside(self, record: Record) -> None:
        """Lists what was set aside from a record, unless an identical record has been listed already."""
        key = hash((record.document, record.text, repr(record.annotations), *(item.why for item in record.set_aside)))
        if key not in self._listed:
            self._listed.add(key)
            for item in record.set_aside:
                self._lose(item)

    def _add_sentence(self, record: Record, document: KnownDocument, digest: int) -> KnownSentence:
        # A sentence with no document is assigned to a split by its own text.
        own_split = document.split if record.document else split_of(self._project, record.text).value
        sentence = self._known.sentences[record.document, record.text] = KnownSentence(0, self._source.pk)
        split = self._known.splits.setdefault(digest, own_split)
        self._new.add_sentence(sentence, document, record, digest, split)
        if record.split == split:
            self._splits.add_sentence(sentence, split)
        self.counts.sentences += 1
        if not record.annotations:
            self.counts.mentions += len(record.mentions or ())
        return sentence

    def _add_document(self, name: str, *, has_sentences: bool = True) -> KnownDocument:
        named = self._splits.documents.get(name)
        document = KnownDocument(0, named or self._unnamed_split(name, has_sentences).value, "", None, "")
        self._known.documents[name] = self._new.documents[name] = document
        self._has_training |= has_sentences and document.split == Split.TRAINING
        if named:
            self._splits.add_document(document)
        self._uncounted.add(name)
        return document

    def _unnamed_split(self, name: str, has_sentences: bool) -> Split:
        # The first document trains, unless another does. Otherwise a project of one long text could be all test data.
        if has_sentences and not self._has_training and name not in self._project.always_trained:
            self._project.always_trained.append(name)
            self._project_changed = True
        return Split.TRAINING if name in self._project.always_trained else split_of(self._project, name)

    def _add_details(self, document: KnownDocument, record: Record) -> None:
        """A document keeps the first title, year and licence that it is given."""
        document.is_described = True
        if document.id:
            description = document.id, record.title, record.year, record.licence
            if description not in self._new.descriptions and titles_differ(document.title, record.title):
                titles = f"{record.document} keeps {document.title[:80]!r}, not {record.title[:80]!r}"
                why = f"another title for a document: {titles}. To change it, undo the import that gave the first"
                self._lose(SetAside(record.where, why))
            self._new.descriptions[description] = None
        else:
            for name in DETAIL_FIELDS:
                setattr(document, name, getattr(document, name) or getattr(record, name))

    def _stage_annotation(self, sentence: KnownSentence, annotation: FileAnnotation, where: str) -> bool:
        """Whether the annotation was added.

        A person has one annotation of a sentence, and an import never alters it.
        """
        if sentence.gold and not annotation.annotator and self._same_markup(sentence.gold, annotation.markup):
            # The project's own gold, imported back from an export, is not a second opinion.
            self.builds_on.update(self._known.sources.get(each.id) for each in sentence.annotations.values())
            return False
        member = self._annotators.author_of(annotation)
        earlier = sentence.annotations.get(member.pk)
        if earlier is None:
            self._add_annotation(sentence, member.pk, annotation)
            self.authors[member.name] += 1
            return True
        if self._repeats(earlier, annotation):
            self.builds_on.add(self._known.sources.get(earlier.id))
        else:
            noun = self._schema.noun
            why = f"{member.name} already has a different annotation of this {noun}, which an import never alters"
            if not (annotation.annotator or self._annotators.default):
                why += ". If it is someone else's, import each person's files with their name in the option --annotator"
            self._lose(
                SetAside(where, why, mentions=len(annotation.markup.mentions), labels=len(annotation.markup.relations))
            )
        return False

    def _add_annotation(self, sentence: KnownSentence, member_id: int, annotation: FileAnnotation) -> None:
        row = Annotation(
            0, member_id, annotation.markup.dumps(), annotation.unusable, annotation.unsure, annotation.comment
        )
        sentence.annotations[member_id] = row
        self._new.annotations.append((sentence, row))
        self.counts.annotations += 1
        self.counts.mentions += len(annotation.markup.mentions)
        self.counts.labels += len(annotation.markup.relations)

    def _repeats(self, earlier: Annotation, annotation: FileAnnotation) -> bool:
        return (
            self._same_markup(load_markup(earlier.markup_json), annotation.markup)
            and annotation.unusable == earlier.unusable
            and annotation.comment in ("", earlier.comment)
        )

    def _same_markup(self, first: Markup, second: Markup) -> bool:
        if first == second:
            return True
        both = [self._schema.resolve(first), self._schema.resolve(second)]
        return consensus(both, self._schema).unanimous
