"""Keeping the split that an import names, without letting anything leak between training and test.

A split that came from the hash gives way to a named one, for as long as nothing rests on it. All copies of a text are
in one split, so they move together or not at all.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.core.bulk_insert import insert_rows
from annotator.core.chunks import chunks
from annotator.corpus.models import Document, Import, NamedSplit, Sentence, Split
from annotator.curation.models import Claim, Exposure, Help, Rank, Revision, Source, Suggestion
from annotator.curation.queue_lock import lock_queue
from annotator.exchange.formats.records import Record, ReportSetAside, SetAside
from annotator.exchange.imports.rows import ExistingRows, KnownDocument, KnownSentence
from annotator.projects.models import Project
from ml.errors import InputError

# The jobs that learn from labels, choose by them, or put them in a prompt.
_LEARNING_JOBS = ("round", "idle-round", "tuning", "causal-training", "suggest")
STAYS = "a sentence is not imported, since its document cannot change its split"


class _Copy(NamedTuple):
    id: int
    split: str
    is_fixed: bool


def _is_used(project: Project) -> Q:
    """The sentences that a curator has worked on, or whose labels a model has learnt from or been scored on."""
    own = Q(sentence=OuterRef("pk"))
    used = Q(Exists(Revision.objects.filter(own, source=None))) | Q(Exists(Claim.objects.filter(own)))
    used |= Q(Exists(Exposure.objects.filter(own).exclude(help=Help.OTHERS)))
    if job := project.jobs.filter(kind__in=_LEARNING_JOBS).exclude(started=None).order_by("started").last():
        learnt = job.finished or timezone.now()
        used |= Q(Exists(Revision.objects.filter(own, source__created__lt=learnt)))
        others = Q(imported__created__lt=learnt) | Q(source__kind=Source.Kind.LANGUAGE_MODEL)
        used |= Q(Exists(Suggestion.objects.filter(own, others)), split=Split.TRAINING)
    return used


def _named() -> QuerySet[NamedSplit]:
    return NamedSplit.objects.filter(source__published=True)


def _copies(project: Project, digests: Iterable[int]) -> dict[int, list[_Copy]]:
    is_fixed = _is_used(project) | Q(Exists(_named().filter(sentence=OuterRef("pk"))))
    copies = defaultdict(list)
    for chunk in chunks(digests):
        # With the project in the query, SQLite would not use the index on the digest.
        same = Sentence.objects.filter(digest__in=chunk).annotate(is_fixed=is_fixed)
        for project_id, digest, pk, split, fixed in same.values_list("project", "digest", "pk", "split", "is_fixed"):
            if project_id == project.pk:
                copies[digest].append(_Copy(pk, split, bool(fixed)))
    return copies


def _fixed_documents(project: Project, ids: Collection[int]) -> dict[int, str]:
    """Why each of these documents must stay in its split, for those that must."""
    used = Sentence.objects.filter(_is_used(project), document__in=ids, split=F("document__split"))
    why = dict.fromkeys(used.values_list("document", flat=True), "where curators or a model have used it")
    named = _named().filter(document__in=ids).values_list("document", "source__name")
    return why | {pk: f"where the import of {name} put it" for pk, name in named}


class SplitPlanner:
    """Decides the splits of one import's records. What it moves stays where it is until `publish_splits`."""

    def __init__(self, project: Project, set_aside: ReportSetAside) -> None:
        # How many of the project's sentences change their split.
        self.moved = 0
        # The split that each document and text will have, by name and by digest.
        self.documents: dict[str, str] = {}
        self._texts: dict[int, str] = {}
        self._why: dict[str, str] = {}
        self._project = project
        self._set_aside = set_aside
        # What is not yet saved, each with its named split and its previous one.
        self._document_rows: list[tuple[KnownDocument, str, str]] = []
        self._sentence_rows: list[tuple[KnownSentence | _Copy, str, str]] = []

    def plan(
        self, records: Sequence[tuple[Record, int]], parts: Sequence[Record], known: ExistingRows
    ) -> Sequence[tuple[Record, int]]:
        """Takes records with their digests, and returns those that can go in. `known` gets the planned splits.

        `parts` name the split of documents that may have no sentence in the pool yet.
        """
        named = [each for each in (*(record for record, _ in records), *parts) if each.split]
        if not (self._texts or named):
            return records
        wanted = self._plan_documents(named, known)
        kept = [(record, digest) for record, digest in records if self._can_go_in(record)]
        self._plan_texts(wanted | {digest: record.split for record, digest in reversed(kept) if record.split})
        for record, digest in kept:
            if digest in self._texts:
                known.splits[digest] = self._texts[digest]
            if record.split and record.split != self._texts[digest]:
                why = f"kept, but in {self._texts[digest]} and not in {record.split}, since the same sentence is there"
                self._set_aside(SetAside(record.where, f"{why} already: {record.text[:100]}"))
        for name, document in known.documents.items():
            document.split = self.documents.get(name, document.split)
        return kept

    def _plan_documents(self, records: Sequence[Record], known: ExistingRows) -> dict[int, str]:
        """Returns the wanted split for each text of the stored documents that get a named split."""
        named = {each.document: each.split for each in reversed(records) if each.split and each.document}
        named = {name: split for name, split in named.items() if name not in self.documents}
        stored = {name: known.documents[name] for name in named if name in known.documents}
        fixed = _fixed_documents(self._project, [each.id for name, each in stored.items() if each.split != named[name]])
        self.documents |= named
        wanted = {}
        for name, document in stored.items():
            if document.id in fixed:
                self.documents[name], self._why[name] = document.split, fixed[document.id]
            else:
                wanted[document.id] = named[name]
                self._document_rows.append((document, named[name], document.split))
        texts = Sentence.objects.filter(document__in=wanted).values_list("digest", "document")
        return {digest: wanted[document] for digest, document in texts}

    def _can_go_in(self, record: Record) -> bool:
        """Labels that are meant for test must not go into training instead, nor the other way round."""
        split = self.documents.get(record.document, record.split)
        if record.split in ("", split):
            return True
        why = self._why.get(record.document, "where an earlier line put it")
        self._set_aside(SetAside(record.where, f"{STAYS}: {record.document} stays in {split}, {why}", sentences=1))
        return False

    def _plan_texts(self, wanted: dict[int, str]) -> None:
        wanted = {digest: split for digest, split in wanted.items() if digest not in self._texts}
        self._texts |= wanted
        for digest, copies in _copies(self._project, wanted).items():
            split = wanted[digest]
            if fixed := [each for each in copies if each.is_fixed and each.split != split]:
                self._texts[digest] = fixed[0].split
            else:
                self._sentence_rows += [(each, split, each.split) for each in copies]
                self.moved += sum(each.split != split for each in copies)

    def add_document(self, document: KnownDocument) -> None:
        self._document_rows.append((document, document.split, document.split))

    def add_sentence(self, sentence: KnownSentence, split: str) -> None:
        self._sentence_rows.append((sentence, split, split))

    def save(self, source: Import) -> None:
        """Call it once the chunk's new documents and sentences have their ids."""
        for kind, rows in (("document", self._document_rows), ("sentence", self._sentence_rows)):
            if rows:
                values = [(each.id, split, previous) for each, split, previous in rows]
                insert_rows(NamedSplit(source=source), (kind, "split", "previous"), values)
                rows.clear()


def _moves(source: Import) -> QuerySet[NamedSplit]:
    return source.named_splits.exclude(split=F("previous"))


def publish_splits(source: Import) -> None:
    """Call it in the transaction that publishes the import."""
    moves = _moves(source)
    if not moves.exists():
        return
    lock_queue(source.project)
    if Sentence.objects.filter(_is_used(source.project), pk__in=moves.values("sentence")).exists():
        raise InputError("a curator or a model began to use a sentence that it would move to another split. Try again")
    for split in Split.values:
        Document.objects.filter(pk__in=moves.filter(split=split).values("document")).update(split=split)
        Sentence.objects.filter(pk__in=moves.filter(split=split).values("sentence")).update(split=split)
    # Held-out sentences are served at random, never by a model's choice.
    Rank.objects.filter(sentence__in=moves.values("sentence")).delete()


def withdraw_splits(source: Import) -> None:
    """Moves back what an unpublished import moved, unless it has been used in its new split."""
    project, moves = source.project, _moves(source)
    texts = dict(moves.filter(sentence__split=F("split")).values_list("sentence__digest", "previous"))
    for chunk in chunks(list(moves.filter(document__split=F("split")).values_list("document", "previous"))):
        previous = dict(chunk)
        fixed = _fixed_documents(project, previous)
        # These include the sentences that later imports added to the documents.
        for digest, document in Sentence.objects.filter(document__in=previous).values_list("digest", "document"):
            if document in fixed:
                texts.pop(digest, None)
            else:
                texts.setdefault(digest, previous[document])
        for split in Split.values:
            free = [pk for pk in previous if previous[pk] == split and pk not in fixed]
            Document.objects.filter(pk__in=free).update(split=split)
    for digests in chunks(texts):
        with transaction.atomic():
            lock_queue(project)
            copies = [(texts[digest], same) for digest, same in _copies(project, digests).items()]
            free_copies = [(split, same) for split, same in copies if not any(each.is_fixed for each in same)]
            for split in Split.values:
                ids = [each.id for previous_split, same in free_copies if previous_split == split for each in same]
                Sentence.objects.filter(pk__in=ids).update(split=split)
                Rank.objects.filter(sentence__in=ids).delete()
