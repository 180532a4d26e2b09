"""Writes sentences a few hundred at a time, under an import that nobody sees yet."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from annotator.corpus.models import Import, Split
from annotator.corpus.splits import split_of, text_digest
from annotator.curation.gold import Annotation
from annotator.curation.starting_mentions import load_starting_mentions
from annotator.exchange.formats.document_names import titles_differ
from annotator.exchange.formats.records import FileAnnotation, Record, ReportSetAside, SetAside
from annotator.exchange.imports.annotators import Annotators
from annotator.exchange.imports.rows import (
    DETAIL_FIELDS,
    ExistingRows,
    KnownDocument,
    KnownSentence,
    NewRows,
    look_up_existing,
)
from annotator.jobs.context import JobContext
from ml.agreement.consensus import agreed_markup, is_unanimous
from ml.markup import Markup, load_markup
from ml.schema import Schema


class AddedCounts(msgspec.Struct):
    documents: int = 0
    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    annotations: int = 0
    # Sentences that the project, or an earlier part of the file, already had.
    repeats: int = 0


def _brings_other_marks(record: Record, known: KnownSentence) -> bool:
    if record.works or record.found or not known.start_json:
        return False
    return {each.spans for each in record.mentions or ()} != {
        each.spans for each in load_starting_mentions(known.start_json).given
    }


class SentenceStager:
    def __init__(self, run: JobContext, source: Import, annotators: Annotators, set_aside: ReportSetAside) -> None:
        self.counts = AddedCounts()
        # The imports that brought sentences or annotations which this one also holds.
        self.builds_on: set[int | None] = set()
        # How many annotations went to each person, by name.
        self.authors: Counter[str] = Counter()
        self._run = run
        self._project = run.project
        self._source = source
        self._annotators = annotators
        self._lose = set_aside
        self._has_documents = run.project.documents.exists()
        self._unsaved = False
        self._listed: set[int] = set()
        # These three belong to the chunk in hand.
        self._schema = run.project.schema
        self._known = ExistingRows()
        self._new = NewRows()

    def write(self, records: Sequence[Record], schema: Schema) -> None:
        self.count(records, schema)
        if self._unsaved:
            self._project.save(update_fields=["always_trained"])
            self._unsaved = False
        self._new.save(self._run, self._source, schema)

    def count(self, records: Sequence[Record], schema: Schema) -> None:
        """Counts what is new in them, and writes nothing."""
        digests = [text_digest(record.text) for record in records]
        self._schema = schema
        self._known = look_up_existing(self._project, records, digests, with_gold=not self._annotators.default)
        self._new = NewRows()
        for record, digest in zip(records, digests, strict=True):
            self._stage(record, digest)

    def _stage(self, record: Record, digest: int) -> None:
        document = self._known.documents.get(record.document) or self._add_document(record.document)
        if record.document and (record.title or record.year or record.licence):
            self._complete(document, record)
        known = self._known.sentences.get((record.document, record.text))
        sentence = known or self._add_sentence(record, document, digest)
        self.builds_on.add(sentence.source_id)
        added = [work for work in record.works if self._offer(sentence, work, record.where)]
        if record.set_aside:
            self._list_losses(record)
        if known and not added:
            self.counts.repeats += 1
            if _brings_other_marks(record, known):
                why = "the sentence is in the pool already, with other mentions; to use these, undo that import first"
                self._lose(SetAside(record.where, why))

    def _list_losses(self, record: Record) -> None:
        """Those of a repeated sentence too, unless it is a mere copy of a record whose losses are listed."""
        key = hash((record.document, record.text, repr(record.works), *(item.why for item in record.set_aside)))
        if key not in self._listed:
            self._listed.add(key)
            for item in record.set_aside:
                self._lose(item)

    def _add_sentence(self, record: Record, document: KnownDocument, digest: int) -> KnownSentence:
        # A sentence that names no document is a document to itself.
        own_side = document.split if record.document else split_of(self._project, record.text).value
        sentence = self._known.sentences[record.document, record.text] = KnownSentence(0, self._source.pk)
        self._new.add_sentence(sentence, document, record, digest, self._known.sides.setdefault(digest, own_side))
        self.counts.sentences += 1
        if not record.works:
            self.counts.mentions += len(record.mentions or ())
        return sentence

    def _add_document(self, name: str) -> KnownDocument:
        # The first always trains. Otherwise a project of one long text could be held out whole.
        if not self._has_documents and name not in self._project.always_trained:
            self._project.always_trained.append(name)
            self._unsaved = True
        self._has_documents = True
        split = Split.TRAINING if name in self._project.always_trained else split_of(self._project, name)
        document = self._known.documents[name] = self._new.documents[name] = KnownDocument(0, split.value, "", None, "")
        self.counts.documents += 1
        return document

    def _complete(self, document: KnownDocument, record: Record) -> None:
        """The first title, year and licence that a document is given stand."""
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

    def _offer(self, sentence: KnownSentence, work: FileAnnotation, where: str) -> bool:
        """Whether the work went in. Each person has one annotation of a sentence, and an import never alters it."""
        if sentence.gold and not work.annotator and self._same_markup(sentence.gold, work.markup):
            # The project's own gold, back from an export, is nobody's second opinion.
            self.builds_on.update(self._known.sources.get(each.id) for each in sentence.annotations.values())
            return False
        member = self._annotators.author_of(work)
        earlier = sentence.annotations.get(member.pk)
        if earlier is None:
            self._add_annotation(sentence, member.pk, work)
            self.authors[member.name] += 1
            return True
        if self._repeats(earlier, work):
            self.builds_on.add(self._known.sources.get(earlier.id))
        else:
            why = f"{member.name} already has a different annotation of this sentence, which an import never alters"
            if not (work.annotator or self._annotators.default):
                why += ". If it is someone else's, import each person's files with their name in the option --annotator"
            self._lose(SetAside(where, why, mentions=len(work.markup.mentions), labels=len(work.markup.relations)))
        return False

    def _add_annotation(self, sentence: KnownSentence, member_id: int, work: FileAnnotation) -> None:
        annotation = Annotation(0, member_id, work.markup.dumps(), work.unusable, work.unsure, work.comment)
        sentence.annotations[member_id] = annotation
        self._new.annotations.append((sentence, annotation))
        self.counts.annotations += 1
        self.counts.mentions += len(work.markup.mentions)
        self.counts.labels += len(work.markup.relations)

    def _repeats(self, earlier: Annotation, work: FileAnnotation) -> bool:
        return (
            self._same_markup(load_markup(earlier.markup_json), work.markup)
            and work.unusable == earlier.unusable
            and work.comment in ("", earlier.comment)
        )

    def _same_markup(self, first: Markup, second: Markup) -> bool:
        if first == second:
            return True
        both = [self._schema.resolve(first), self._schema.resolve(second)]
        return is_unanimous(agreed_markup(both, self._schema.directed), both)
