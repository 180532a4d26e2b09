"""Writes one file's sentences a few hundred at a time, under an import that nobody sees yet."""

import random
from collections import defaultdict
from collections.abc import Sequence

import msgspec
from django.db import transaction

from annotator.corpus.models import Document, Import, Sentence, Split, State
from annotator.corpus.splits import digest_of, split_of
from annotator.curation.gold import Annotation, outcome_of
from annotator.curation.models import Revision
from annotator.exchange.records import Record, SetAside, Work
from annotator.projects.members import annotator_named
from annotator.projects.models import Member
from ml.agreement.consensus import common_ground, is_whole
from ml.markup import Markup, load_markup
from ml.schema import Schema

UNNAMED_ANNOTATOR = "imported"


class Counts(msgspec.Struct):
    documents: int = 0
    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    annotations: int = 0
    # Sentences that the project, or an earlier part of the file, already had.
    repeats: int = 0


class Stager:
    def __init__(self, source: Import, annotator: str, set_aside: list[SetAside]) -> None:
        self.source = source
        self.project = source.project
        self.annotator = annotator
        self.set_aside = set_aside
        self.counts = Counts()
        self._members: dict[str, Member] = {}
        self._first_document = not self.project.documents.exists()

    def write(self, records: Sequence[Record], schema: Schema) -> None:
        """Looks up what is there without a lock, which the project's one import at a time makes safe."""
        documents = self._documents(records)
        digests = [digest_of(record.text) for record in records]
        sides, sentences = self._known_sentences(digests)
        work = self._known_work([sentence.pk for sentence in sentences.values()])
        new_sentences, revisions = [], []
        for record, digest in zip(records, digests, strict=True):
            document = documents[record.document]
            key = (document.name, record.text)
            is_new = key not in sentences
            if is_new:
                # A sentence that names no document is a document to itself.
                split = document.split if document.name else split_of(self.project, record.text)
                sentences[key] = self._sentence(record, document, digest, sides.setdefault(digest, split))
                new_sentences.append(sentences[key])
            sentence = sentences[key]
            theirs = work[sentence.pk or key]
            added = [each for given in record.works if (each := self._revision(record, given, theirs, schema))]
            for revision in added:
                revision.sentence = sentence
            revisions += added
            if added and not sentence.pk:
                annotations = [Annotation(0, pk, *saved, False, "") for pk, saved in theirs.items()]
                sentence.state = outcome_of(annotations, None, 1, schema).state
            self._count(record, is_new=is_new, added=len(added))
        used = {sentence.document.name for sentence in new_sentences}
        new_documents = [document for name, document in documents.items() if not document.pk and name in used]
        self.counts.documents += len(new_documents)
        with transaction.atomic():
            Document.objects.bulk_create(new_documents)
            Sentence.objects.bulk_create(new_sentences)
            # A curator may have submitted one of these since the look-up. Their own save stands.
            Revision.objects.bulk_create(revisions, ignore_conflicts=True)

    def _documents(self, records: Sequence[Record]) -> dict[str, Document]:
        names = dict.fromkeys(record.document for record in records)
        documents = {document.name: document for document in self.project.documents.filter(name__in=names)}
        for name in names:
            if name not in documents:
                # Otherwise a project of one long text could be held out whole, and never train.
                split = Split.TRAINING if self._first_document else split_of(self.project, name)
                self._first_document = False
                documents[name] = Document(project=self.project, source=self.source, name=name, split=split)
        return documents

    def _known_sentences(self, digests: list[int]) -> tuple[dict[int, str], dict[tuple[str, str], Sentence]]:
        sides, sentences = {}, {}
        # The project is checked here, not in SQL, where it tempts SQLite away from the digest's index.
        columns = ("pk", "project", "digest", "split", "document__name", "text")
        for pk, project, digest, split, name, text in Sentence.objects.filter(digest__in=digests).values_list(*columns):
            if project == self.project.pk:
                sides[digest] = split
                sentences[name, text] = Sentence(pk=pk)
        return sides, sentences

    def _known_work(self, ids: list[int]) -> defaultdict[object, dict[int, tuple[str, str]]]:
        work: defaultdict[object, dict[int, tuple[str, str]]] = defaultdict(dict)
        revisions = Revision.objects.filter(sentence__in=ids, current=True)
        for sentence, member, markup, unusable in revisions.values_list(
            "sentence", "member", "markup_json", "unusable"
        ):
            work[sentence][member] = markup, unusable
        return work

    def _sentence(self, record: Record, document: Document, digest: int, split: str) -> Sentence:
        return Sentence(
            project=self.project,
            source=self.source,
            document=document,
            text=record.text,
            digest=digest,
            before=record.before,
            after=record.after,
            start_json=Markup(record.mentions or ()).dumps(),
            split=split,
            rank=random.random(),
            state=State.OPEN,
        )

    def _revision(
        self, record: Record, work: Work, theirs: dict[int, tuple[str, str]], schema: Schema
    ) -> Revision | None:
        member = self._member(work.annotator or self.annotator or UNNAMED_ANNOTATOR)
        if member.pk in theirs:
            both = [schema.resolve(load_markup(theirs[member.pk][0])), schema.resolve(work.markup)]
            if not is_whole(common_ground(both, schema.directed), both) or theirs[member.pk][1] != work.unusable:
                why = f"{member.name} already has a different annotation of this sentence, which an import never alters"
                self.set_aside.append(SetAside(record.where, why))
            return None
        theirs[member.pk] = work.markup.dumps(), work.unusable
        self.counts.mentions += len(work.markup.mentions)
        self.counts.labels += len(work.markup.relations)
        return Revision(
            member=member,
            source=self.source,
            number=1,
            markup_json=theirs[member.pk][0],
            unusable=work.unusable,
            unsure=work.unsure,
            comment=work.comment,
        )

    def _member(self, name: str) -> Member:
        if name not in self._members:
            self._members[name] = annotator_named(self.project, name)
        return self._members[name]

    def _count(self, record: Record, *, is_new: bool, added: int) -> None:
        self.counts.sentences += is_new
        self.counts.annotations += added
        if is_new and not record.works:
            self.counts.mentions += len(record.mentions or ())
        if is_new or added:
            self.set_aside.extend(record.set_aside)
        else:
            self.counts.repeats += 1
