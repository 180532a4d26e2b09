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
from annotator.corpus.models import Sentence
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

# These hold some sentences of each document, and say which document in so many words.
_SENTENCE_FORMATS = ("jsonl", "sparc")
# A task may be any passage of the document that it names.
_TASK_FORMATS = ("doccano", "label-studio", "prodigy")
_COUNT = re.compile(r"(?:abstract )?\d+")
_TITLE_START = 200
# Documents. A folder that is imported again brings them in the order in which they were stored.
_READ_AHEAD = 50
# How well a document fits on other grounds than most of its text. That gives more than either.
_BY_NAME, _BY_SIGNS = 0.6, 0.5


@dataclass(slots=True)
class _Given:
    """All that one file has under a name and a title."""

    fingerprint: Fingerprint
    only_sentences: bool = True


class _Place(NamedTuple):
    file: RecognisedFile
    name: str
    title: str


@dataclass(slots=True, eq=False)
class _Document:
    name: str
    fingerprint: Fingerprint
    # Where the text is that its fingerprint still lacks: under this id in the project, and in these files.
    unread_id: int = 0
    unread: list[_Place] = field(default_factory=list)
    compared: bool = True


@dataclass(slots=True)
class _Namesakes:
    """The documents that were given one name. Thousands of folders may each hold an abstract.txt, hence the index."""

    by_name: dict[str, _Document] = field(default_factory=dict)
    # Those with text that the index lacks.
    changed: list[_Document] = field(default_factory=list)
    index: dict[int, list[_Document]] = field(default_factory=dict)

    def like(self, given: Fingerprint, name: str) -> list[_Document]:
        """The one with this name first, and then those that have anything in common with the text."""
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
        # By the identity of the file's source, which is held so that no other takes its place.
        self._surveys: dict[int, tuple[RecognisedFile, dict[str, dict[str, _Given]]]] = {}

    @cached_property
    def _namesakes(self) -> defaultdict[str, _Namesakes]:
        namesakes: defaultdict[str, _Namesakes] = defaultdict(_Namesakes)
        if self._project:
            stored = self._project.documents.filter(source__published=True).order_by("pk")
            for pk, name, title, year, compared in stored.values_list("pk", "name", "title", "year", "compared"):
                if not is_identifier(name):
                    own = namesakes[name_key(name)]
                    document = _Document(name, Fingerprint(title, year), pk, compared=compared)
                    own.by_name[name] = self._stored[pk] = document
                    own.changed.append(document)
        return namesakes

    def _documents_called(self, name: str) -> Iterable[_Document]:
        return namesakes.by_name.values() if (namesakes := self._namesakes.get(name_key(name))) else ()

    def identified(self, file: RecognisedFile, records: Iterable[Record]) -> Iterator[Record]:
        """The file's records, each with the name of its document in the project."""
        names: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for record in records:
            if _is_local(record.document, file) or (record.document and self._has_titled_twin(record, file)):
                by_title = names[record.document]
                if (title := _title_among(by_title, record.title)) not in by_title:
                    by_title[title] = self._name(_Place(file, record.document, title), record)
                record.document = by_title[title]
            yield record

    def _has_titled_twin(self, record: Record, file: RecognisedFile) -> bool:
        """Some RIS files have a DOI that was once not read, so a project may hold the paper under its title."""
        if file.format != "ris" or not record.document.startswith("10."):
            return False
        return any(not each.compared for each in self._documents_called(record.title))

    def _name(self, place: _Place, record: Record) -> str:
        if is_identifier(place.name):
            twin = self._best(place, self._namesakes[name_key(record.title)])
            return twin.name if twin and not twin.compared else place.name
        namesakes = self._namesakes[name_key(place.name)]
        if not (document := self._match(place, record, namesakes)):
            name = namesakes.free_name(place.name)
            document = namesakes.by_name[name] = _Document(name, Fingerprint())
        document.fingerprint.absorb(Fingerprint(record.title, record.year))
        document.unread.append(place)
        if document not in namesakes.changed[-1:]:
            namesakes.changed.append(document)
        return document.name

    def _match(self, place: _Place, record: Record, namesakes: _Namesakes) -> _Document | None:
        if not namesakes.by_name:
            return None
        if self._is_stated(place):
            if not (named := namesakes.by_name.get(place.name)):
                return None
            if len(namesakes.by_name) == 1 and not named.fingerprint.conflicts(Fingerprint(record.title, record.year)):
                return named
        return self._best(place, namesakes)

    def _is_stated(self, place: _Place) -> bool:
        """Whether someone chose the name, for parts of a document that may have no text in common."""
        file, name = place.file, unnumbered(place.name)
        if file.format in _SENTENCE_FORMATS:
            return True
        if file.format == "webanno-tsv" or (file.format != "ehost" and _COUNT.fullmatch(name)):
            return False
        if file.format in literature.READERS and (_is_title(place) or name.startswith(local_name(file.source, ""))):
            return False
        return file.format in _TASK_FORMATS or self._given(place).only_sentences

    def _best(self, place: _Place, namesakes: _Namesakes) -> _Document | None:
        given, stated = self._given(place).fingerprint, self._is_stated(place)
        if any(each.unread_id for each in namesakes.changed):
            self._read_stored(namesakes.changed, place.file)
        for document in namesakes.changed:
            while document.unread:
                # A file that has turned out to be broken gave the document nothing.
                with suppress(*FILE_ERRORS):
                    document.fingerprint.absorb(self._given(document.unread.pop()).fingerprint)
        fits = {each: _fit(place, given, each, stated=stated) for each in namesakes.like(given, place.name)}
        return max(fits, key=fits.__getitem__) if any(fits.values()) else None

    def _given(self, place: _Place) -> _Given:
        by_title = self._survey(place.file)[place.name]
        return by_title.get(_title_among(by_title, place.title)) or next(iter(by_title.values()))

    def _survey(self, file: RecognisedFile) -> dict[str, dict[str, _Given]]:
        if id(file.source) not in self._surveys:
            survey: defaultdict[str, dict[str, _Given]] = defaultdict(dict)
            for record in read_records(file):
                if _is_local(name := record.document.strip(), file) or self._has_titled_twin(record, file):
                    title = _title_among(survey[name], record.title)
                    _add(record, survey[name].setdefault(title, _Given(Fingerprint())))
            self._surveys[id(file.source)] = file, survey
        return self._surveys[id(file.source)][1]

    def _read_stored(self, wanted: list[_Document], file: RecognisedFile) -> None:
        """Also reads those that the rest of the file, and the next files, are likely to need, to save queries."""
        last = max(each.unread_id for each in wanted)
        following = filter(None, map(self._stored.get, range(last + 1, last + _READ_AHEAD)))
        later = (each for name in self._survey(file) for each in self._documents_called(name))
        unread = {each.unread_id: each for each in (*wanted, *later, *following) if each.unread_id}
        for ids in chunks(unread):
            rows = Sentence.objects.filter(document__in=ids, source__published=True)
            for pk, section, text, *neighbours in rows.values_list("document", "section", "text", "before", "after"):
                for sentence in neighbours if section == "Title" and unread[pk].compared else (text, *neighbours):
                    unread[pk].fingerprint.add(sentence)
        for document in unread.values():
            document.unread_id = 0


def _fit(place: _Place, given: Fingerprint, document: _Document, *, stated: bool) -> float:
    known = document.fingerprint
    if overlap := known.overlap(given):
        return overlap
    if stated and document.name == place.name and not known.conflicts(given):
        return _BY_NAME
    if not document.compared and known.shares_a_sentence(given):
        # It may hold parts of several papers, and none of them may go in a second time.
        return _BY_SIGNS
    no_text = not (known.pieces and given.pieces)
    id_and_title = not _is_title(place) and (stated or is_distinctive_title(given.title))
    return _BY_SIGNS if (no_text or id_and_title) and known.has_title_of(given) else 0


def _add(record: Record, given: _Given) -> None:
    given.fingerprint.absorb(Fingerprint(record.title.strip(), record.year))
    given.only_sentences &= record.is_sentence
    for start, end in [(0, len(record.text))] if record.is_sentence else sentence_spans(record.text):
        given.fingerprint.add(record.text[start:end])


def _is_local(name: str, file: RecognisedFile) -> bool:
    # The readers of literature put the file's name before a number that is not a PMID.
    return bool(name) and not is_identifier(name) and not (name.isdecimal() and file.format in literature.READERS)


def _is_title(place: _Place) -> bool:
    return bool(place.title) and unnumbered(place.name)[:_TITLE_START].strip() == unnumbered(place.title)


def _title_among(titles: Mapping[str, object], title: str) -> str:
    """One name with two titles is two documents, but a file may give the title in only some of its records."""
    title = title.strip()[:_TITLE_START].strip()
    if title in titles or not titles:
        return title
    return next(iter(titles)) if not title or "" in titles else title
