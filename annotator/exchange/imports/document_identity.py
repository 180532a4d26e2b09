"""Which document a record belongs to.

Two records are one document only if a PMID, PMCID or DOI says so, or their content does. A file's name, a row's number
or a title only says where to look. Nothing is compared until a name comes twice, and then the files are read again,
since an import may keep only a few sentences of each document.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

from annotator.core.chunks import chunks
from annotator.corpus.layout import load_layout
from annotator.corpus.models import DocumentPart, Sentence
from annotator.exchange.formats import literature
from annotator.exchange.formats.document_names import (
    is_distinctive_title,
    is_identifier,
    name_key,
    numbered,
    unnumbered,
)
from annotator.exchange.formats.literature.papers import local_name
from annotator.exchange.formats.records import Record
from annotator.exchange.imports.fingerprints import Fingerprint
from annotator.exchange.imports.read import FILE_ERRORS, read_records
from annotator.exchange.imports.recognise import RecognisedFile
from annotator.projects.models import Project
from ml.text.sentences import sentence_spans

# These formats hold single sentences, and name each one's document explicitly.
_SENTENCE_FORMATS = ("jsonl", "sparc")
# A task may be any passage of the document that it names.
_TASK_FORMATS = ("doccano", "label-studio", "prodigy")
_COUNT = re.compile(r"(?:abstract )?\d+")
_TITLE_START = 200
# How many stored documents to read at once. A folder that is imported again brings them in their stored order.
_READ_AHEAD = 50
# Match scores for a document whose text does not overlap enough. Any real overlap scores higher than these.
_SCORE_BY_NAME, _SCORE_BY_HINTS = 0.6, 0.5


@dataclass(slots=True)
class _FileText:
    """All that one file has under a name and a title."""

    fingerprint: Fingerprint
    only_sentences: bool = True


class _Occurrence(NamedTuple):
    file: RecognisedFile
    name: str
    title: str


@dataclass(slots=True, eq=False)
class _Document:
    name: str
    fingerprint: Fingerprint
    # Text that is not yet in the fingerprint: the stored document with this id, and these occurrences in files.
    unread_id: int = 0
    unread: list[_Occurrence] = field(default_factory=list)
    compared: bool = True


@dataclass(slots=True)
class _SameName:
    """The documents that were given one name. Thousands of folders may each hold an abstract.txt, hence the index."""

    by_name: dict[str, _Document] = field(default_factory=dict)
    # The documents with text that is not yet in the index.
    changed: list[_Document] = field(default_factory=list)
    index: dict[int, list[_Document]] = field(default_factory=dict)

    def candidates(self, given: Fingerprint, name: str) -> list[_Document]:
        """The document with exactly this name first, and then those that share any text with `given`."""
        if len(self.by_name) == 1:
            return list(self.by_name.values())
        for document in self.changed:
            for key in document.fingerprint.hashes():
                self.index.setdefault(key, []).append(document)
        self.changed.clear()
        alike = {each for key in given.hashes() for each in self.index.get(key, ())}
        named = [self.by_name[name]] if name in self.by_name else []
        return named + sorted(alike, key=lambda each: (len(each.name), each.name))

    def free_name(self, name: str) -> str:
        names = chain([name], (numbered(name, number) for number in count(max(2, len(self.by_name) + 1))))
        return next(each for each in names if each not in self.by_name)


class DocumentMatcher:
    """Serves all the files of one job, so that they are compared with each other as well as with the project."""

    def __init__(self, project: Project | None) -> None:
        self._project = project
        self._stored: dict[int, _Document] = {}
        # By `id(file.source)`. The file is stored too, so that its id is not reused.
        self._file_texts: dict[int, tuple[RecognisedFile, dict[str, dict[str, _FileText]]]] = {}

    @cached_property
    def _by_name_key(self) -> defaultdict[str, _SameName]:
        same_name: defaultdict[str, _SameName] = defaultdict(_SameName)
        if self._project:
            stored = self._project.documents.filter(source__published=True).order_by("pk")
            for pk, name, title, year, compared in stored.values_list("pk", "name", "title", "year", "compared"):
                if not is_identifier(name):
                    own = same_name[name_key(name)]
                    document = _Document(name, Fingerprint(title, year), pk, compared=compared)
                    own.by_name[name] = self._stored[pk] = document
                    own.changed.append(document)
        return same_name

    def _documents_called(self, name: str) -> Iterable[_Document]:
        return same_name.by_name.values() if (same_name := self._by_name_key.get(name_key(name))) else ()

    def identified(self, file: RecognisedFile, records: Iterable[Record]) -> Iterator[Record]:
        """The file's records, each with the name of its document in the project."""
        names: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for record in records:
            if _is_local(record.document, file) or (record.document and self._may_be_stored_under_title(record, file)):
                by_title = names[record.document]
                if (title := _title_among(by_title, record.title)) not in by_title:
                    by_title[title] = self._name(_Occurrence(file, record.document, title), record)
                record.document = by_title[title]
            yield record

    def _may_be_stored_under_title(self, record: Record, file: RecognisedFile) -> bool:
        """Version 0.1.0 missed the DOI in some RIS files, so the project may have this paper under its title."""
        if file.format != "ris" or not record.document.startswith("10."):
            return False
        return any(not each.compared for each in self._documents_called(record.title))

    def _name(self, occurrence: _Occurrence, record: Record) -> str:
        if is_identifier(occurrence.name):
            stored = self._best_match(occurrence, self._by_name_key[name_key(record.title)])
            return stored.name if stored and not stored.compared else occurrence.name
        same_name = self._by_name_key[name_key(occurrence.name)]
        if not (document := self._match(occurrence, record, same_name)):
            name = same_name.free_name(occurrence.name)
            document = same_name.by_name[name] = _Document(name, Fingerprint())
        document.fingerprint.merge(Fingerprint(record.title, record.year))
        document.unread.append(occurrence)
        if document not in same_name.changed[-1:]:
            same_name.changed.append(document)
        return document.name

    def _match(self, occurrence: _Occurrence, record: Record, same_name: _SameName) -> _Document | None:
        if not same_name.by_name:
            return None
        if self._is_explicit_name(occurrence):
            if not (named := same_name.by_name.get(occurrence.name)):
                return None
            if len(same_name.by_name) == 1 and not named.fingerprint.conflicts(Fingerprint(record.title, record.year)):
                return named
        return self._best_match(occurrence, same_name)

    def _is_explicit_name(self, occurrence: _Occurrence) -> bool:
        """Whether someone chose the name on purpose.

        Then records with that name are one document even with no shared text.
        """
        file, name = occurrence.file, unnumbered(occurrence.name)
        if file.format in _SENTENCE_FORMATS:
            return True
        if file.format == "webanno-tsv" or (file.format != "ehost" and _COUNT.fullmatch(name)):
            return False
        if file.format in literature.READERS and (
            _is_title(occurrence) or name.startswith(local_name(file.source, ""))
        ):
            return False
        return file.format in _TASK_FORMATS or self._file_text(occurrence).only_sentences

    def _best_match(self, occurrence: _Occurrence, same_name: _SameName) -> _Document | None:
        given, explicit = self._file_text(occurrence).fingerprint, self._is_explicit_name(occurrence)
        if any(each.unread_id for each in same_name.changed):
            self._read_stored(same_name.changed, occurrence.file)
        for document in same_name.changed:
            while document.unread:
                # A file that turned out to be broken adds nothing to the fingerprint.
                with suppress(*FILE_ERRORS):
                    document.fingerprint.merge(self._file_text(document.unread.pop()).fingerprint)
        scores = {
            each: _match_score(occurrence, given, each, explicit=explicit)
            for each in same_name.candidates(given, occurrence.name)
        }
        return max(scores, key=scores.__getitem__) if any(scores.values()) else None

    def _file_text(self, occurrence: _Occurrence) -> _FileText:
        by_title = self._texts_in(occurrence.file)[occurrence.name]
        return by_title.get(_title_among(by_title, occurrence.title)) or next(iter(by_title.values()))

    def _texts_in(self, file: RecognisedFile) -> dict[str, dict[str, _FileText]]:
        if id(file.source) not in self._file_texts:
            texts: defaultdict[str, dict[str, _FileText]] = defaultdict(dict)
            for record in read_records(file):
                if _is_local(name := record.document.strip(), file) or self._may_be_stored_under_title(record, file):
                    title = _title_among(texts[name], record.title)
                    _add(record, texts[name].setdefault(title, _FileText(Fingerprint())))
            self._file_texts[id(file.source)] = file, texts
        return self._file_texts[id(file.source)][1]

    def _read_stored(self, wanted: list[_Document], file: RecognisedFile) -> None:
        """Adds the stored text to these fingerprints, and, to save queries, to those likely to be needed next."""
        last = max(each.unread_id for each in wanted)
        following = filter(None, map(self._stored.get, range(last + 1, last + _READ_AHEAD)))
        later = (each for name in self._texts_in(file) for each in self._documents_called(name))
        unread = {each.unread_id: each for each in (*wanted, *later, *following) if each.unread_id}
        for ids in chunks(unread):
            rows = Sentence.objects.filter(document__in=ids, source__published=True)
            for pk, section, text, *neighbours in rows.values_list("document", "section", "text", "before", "after"):
                for sentence in neighbours if section == "Title" and unread[pk].compared else (text, *neighbours):
                    unread[pk].fingerprint.add(sentence)
            parts = DocumentPart.objects.filter(document__in=ids, source__published=True)
            for pk, text, layout_json in parts.values_list("document", "text", "layout_json"):
                for passage in load_layout(layout_json).passages:
                    _add_text(unread[pk].fingerprint, text[passage.start : passage.end])
        for document in unread.values():
            document.unread_id = 0


def _match_score(occurrence: _Occurrence, given: Fingerprint, document: _Document, *, explicit: bool) -> float:
    known = document.fingerprint
    if overlap := known.overlap(given):
        return overlap
    if explicit and document.name == occurrence.name and not known.conflicts(given):
        return _SCORE_BY_NAME
    if not document.compared and known.shares_a_sentence(given):
        # An old document may hold parts of several papers, and none of them may be imported twice.
        return _SCORE_BY_HINTS
    no_text = not (known.pieces and given.pieces)
    id_and_title = not _is_title(occurrence) and (explicit or is_distinctive_title(given.title))
    return _SCORE_BY_HINTS if (no_text or id_and_title) and known.has_title_of(given) else 0


def _add(record: Record, given: _FileText) -> None:
    given.fingerprint.merge(Fingerprint(record.title.strip(), record.year))
    given.only_sentences &= record.is_sentence
    if record.is_sentence and not record.passages:
        given.fingerprint.add(record.text)
    else:
        for text in [record.text[each.start : each.end] for each in record.passages] or [record.text]:
            _add_text(given.fingerprint, text)


def _add_text(fingerprint: Fingerprint, text: str) -> None:
    for start, end in sentence_spans(text):
        fingerprint.add(text[start:end])


def _is_local(name: str, file: RecognisedFile) -> bool:
    # The readers of literature put the file's name before a number that is not a PMID.
    return bool(name) and not is_identifier(name) and not (name.isdecimal() and file.format in literature.READERS)


def _is_title(occurrence: _Occurrence) -> bool:
    return bool(occurrence.title) and unnumbered(occurrence.name)[:_TITLE_START].strip() == unnumbered(occurrence.title)


def _title_among(titles: Mapping[str, object], title: str) -> str:
    """One name with two titles is two documents, but a file may give the title in only some of its records."""
    title = title.strip()[:_TITLE_START].strip()
    if title in titles or not titles:
        return title
    return next(iter(titles)) if not title or "" in titles else title
