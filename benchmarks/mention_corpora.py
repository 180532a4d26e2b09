"""Corpora of mentions, each in three parts that share no document, with the mentions that a vocabulary gives."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from annotator.exchange.imports.input_files import files_at
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.read import read_records
from annotator.exchange.imports.recognise import recognise
from annotator.exchange.imports.split import split_record
from annotator.exchange.imports.unpack import unpack
from benchmarks.support.data import SHARED, SPARC
from ml.markup import Example, Markup
from ml.text.tagger.cases import Case
from ml.text.vocabulary import Matcher, VocabularyEntry

CACHE = Path(__file__).resolve().parents[1] / ".cache" / "tagger"
CORPORA = SHARED / "corpora"
FOLDS = 5


class Corpus(NamedTuple):
    training: list[Case]
    validation: list[Case]
    test: list[Case]

    @property
    def types(self) -> list[str]:
        return sorted({mention.type for case in self.training for mention in case.gold})


def _sentences(*paths: Path, form: str | None = None) -> Iterator[tuple[str, Example]]:
    """Each with the name of its file. A document with no mention is there too: its annotators found none."""
    with unpack(files_at(paths)) as unpacked:
        for file in recognise(unpacked, ImportOptions(format=form)).files:
            for record in read_records(file):
                for each in split_record(record):
                    markup = Markup(each.annotations[0].markup.mentions) if each.annotations else Markup()
                    yield file.source.name, Example(each.text, markup, 0, each.document)


def _cases(examples: Iterable[Example], matcher: Matcher) -> list[Case]:
    return [Case(each.text, matcher.find(each.text), each.markup.mentions, each.document) for each in examples]


def _tenth(document: str) -> int:
    return int.from_bytes(hashlib.sha256(document.encode()).digest()[:8]) % 10


def sparc_terms() -> list[str]:
    return [term.strip() for term in (SPARC / "vocabulary.txt").read_text(encoding="utf-8").splitlines()]


def _sparc(*paths: Path) -> list[Case]:
    examples = {example.text: example for _, example in _sentences(*paths)}
    cases = _cases(examples.values(), Matcher(VocabularyEntry(term, None, "structure") for term in sparc_terms()))
    return [replace(case, gold=tuple(replace(each, type="structure") for each in case.gold)) for case in cases]


def sparc() -> Corpus:
    """All of base.xml, which `folds` divides. Validation is the ten iterations, less the documents of base.xml."""
    base = _sparc(SPARC / "base.xml")
    seen = {case.document for case in base} | {case.text for case in base}
    later = _sparc(*sorted((SPARC / "iterations").glob("*.xml")))
    return Corpus(base, [case for case in later if not {case.document, case.text} & seen], [])


def folds(cases: list[Case]) -> Iterator[tuple[list[Case], list[Case]]]:
    """Training and test sentences. Each document is in one test part."""
    for fold in range(FOLDS):
        held_out = {case.document for case in cases if _tenth(case.document) // 2 == fold}
        yield [c for c in cases if c.document not in held_out], [c for c in cases if c.document in held_out]


def _without_vocabulary(parts: Iterable[Iterable[Example]]) -> Corpus:
    return Corpus(*(_cases(part, Matcher([])) for part in parts))


def anatem() -> Corpus:
    read = list(_sentences(CORPORA / "anatem" / "standoff.tar.gz", form="brat"))
    folders = ("train/", "devel/", "test/")
    return _without_vocabulary([each for name, each in read if folder in name] for folder in folders)


def bc5cdr() -> Corpus:
    paths = (CORPORA / "bc5cdr" / f"CDR_{part}Set.PubTator.txt.gz" for part in ("Training", "Development", "Test"))
    return _without_vocabulary([each for _, each in _sentences(path)] for path in paths)


def dictionary_of(cases: Iterable[Case]) -> Matcher:
    """For a corpus that comes with no vocabulary: each training mention as a term, with its commonest type."""
    uses = Counter((mention.surface(case.text), mention.type) for case in cases for mention in case.gold)
    return Matcher(VocabularyEntry(text, None, kind) for (text, kind), _ in uses.most_common())


READERS: dict[str, Callable[[], Corpus]] = {"sparc": sparc, "anatem": anatem, "bc5cdr": bc5cdr}


def corpus(name: str) -> Corpus:
    path = CACHE / f"{name}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(READERS[name]()))
    return msgspec.json.decode(path.read_bytes(), type=Corpus)
