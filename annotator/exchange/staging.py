"""Writes one file's sentences a few hundred at a time, under an import that nobody sees yet."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from annotator.corpus.models import Document, Import, Sentence, Split
from annotator.corpus.splits import digest_of, split_of
from annotator.curation.gold import Annotation, outcome_of
from annotator.curation.models import Revision
from annotator.exchange.annotators import Annotators
from annotator.exchange.known import Known, KnownSentence, look_up
from annotator.exchange.records import Lose, Record, SetAside, Work
from annotator.jobs.run import Run
from annotator.projects.models import Member
from ml.agreement.consensus import common_ground, is_whole
from ml.markup import Markup, load_markup
from ml.schema import Schema


class Counts(msgspec.Struct):
    documents: int = 0
    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    annotations: int = 0
    # Sentences that the project, or an earlier part of the file, already had.
    repeats: int = 0


@dataclass
class _NewRows:
    documents: list[Document] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    revisions: list[Revision] = field(default_factory=list)

    def save(self) -> None:
        Document.objects.bulk_create(self.documents)
        Sentence.objects.bulk_create(self.sentences)
        # A curator may have submitted one of these since the look-up. Their own save stands.
        Revision.objects.bulk_create(self.revisions, ignore_conflicts=True)


class Stager:
    def __init__(self, run: Run, source: Import, annotators: Annotators, lose: Lose) -> None:
        self.counts = Counts()
        self._run = run
        self._project = run.project
        self._source = source
        self._annotators = annotators
        self._lose = lose
        self._has_documents = run.project.documents.exists()
        # These three belong to the chunk in hand.
        self._schema = run.project.schema
        self._known = Known()
        self._new = _NewRows()

    def write(self, records: Sequence[Record], schema: Schema) -> None:
        """Works out the rows first, so that the transaction lasts only as long as the inserts."""
        self._schema = schema
        self._known = look_up(self._project, records, with_gold=not self._annotators.default)
        self._new = _NewRows()
        for record in records:
            self._stage(record)
        with self._run.writing():
            self._new.save()

    def _stage(self, record: Record) -> None:
        known = self._known.sentences.get((record.document, record.text))
        sentence = known or self._add_sentence(record)
        added = [work for work in record.works if self._offer(sentence, work, record.where)]
        if known and not added:
            self.counts.repeats += 1
            return
        for item in record.set_aside:
            self._lose(item)

    def _add_sentence(self, record: Record) -> KnownSentence:
        document = self._known.documents.get(record.document) or self._add_document(record.document)
        # A sentence that names no document is a document to itself.
        own_side = document.split if document.name else split_of(self._project, record.text)
        digest = digest_of(record.text)
        row = Sentence(
            project=self._project,
            source=self._source,
            document=document,
            text=record.text,
            digest=digest,
            before=record.before,
            after=record.after,
            start_json=Markup(record.mentions or ()).dumps(),
            split=self._known.sides.setdefault(digest, own_side),
            rank=random.random(),
        )
        self._new.sentences.append(row)
        self.counts.sentences += 1
        if not record.works:
            self.counts.mentions += len(record.mentions or ())
        sentence = self._known.sentences[record.document, record.text] = KnownSentence(row)
        return sentence

    def _add_document(self, name: str) -> Document:
        # The first always trains. Otherwise a project of one long text could be held out whole.
        split = split_of(self._project, name) if self._has_documents else Split.TRAINING
        self._has_documents = True
        document = self._known.documents[name] = Document(
            project=self._project, source=self._source, name=name, split=split
        )
        self._new.documents.append(document)
        self.counts.documents += 1
        return document

    def _offer(self, sentence: KnownSentence, work: Work, where: str) -> bool:
        """Whether the work went in. Each person has one annotation of a sentence, and an import never alters it."""
        if sentence.gold and not work.annotator and self._same_markup(sentence.gold, work.markup):
            # The project's own gold, back from an export, is nobody's second opinion.
            return False
        member = self._annotators.author_of(work)
        earlier = sentence.annotations.get(member.pk)
        if earlier is None:
            self._add_annotation(sentence, member, work)
            return True
        if not self._repeats(earlier, work):
            why = f"{member.name} already has a different annotation of this sentence, which an import never alters"
            self._lose(SetAside(where, why))
        return False

    def _add_annotation(self, sentence: KnownSentence, member: Member, work: Work) -> None:
        markup_json = work.markup.dumps()
        self._new.revisions.append(
            Revision(
                sentence=sentence.row,
                member=member,
                source=self._source,
                number=1,
                markup_json=markup_json,
                unusable=work.unusable,
                unsure=work.unsure,
                comment=work.comment,
            )
        )
        sentence.annotations[member.pk] = Annotation(
            0, member.pk, markup_json, work.unusable, work.unsure, work.comment
        )
        # A sentence that is saved already gets its new state once the import is published.
        if sentence.row.pk is None:
            sentence.row.state = outcome_of(list(sentence.annotations.values()), None, 1, self._schema).state
        self.counts.annotations += 1
        self.counts.mentions += len(work.markup.mentions)
        self.counts.labels += len(work.markup.relations)

    def _repeats(self, earlier: Annotation, work: Work) -> bool:
        return (
            self._same_markup(load_markup(earlier.markup_json), work.markup)
            and work.unusable == earlier.unusable
            and work.comment in ("", earlier.comment)
        )

    def _same_markup(self, first: Markup, second: Markup) -> bool:
        both = [self._schema.resolve(first), self._schema.resolve(second)]
        return is_whole(common_ground(both, self._schema.directed), both)
