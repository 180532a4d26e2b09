"""The corpora that the learner is measured on, beside SPARC: DDI-2013 and SemEval-2010 Task 8."""

import gzip
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks.learner import corpus as sparc
from benchmarks.learner.corpus import Fold
from benchmarks.support.data import SHARED, SPARC
from ml.markup import Example, Markup, Mention, Relation
from ml.schema import NO_RELATION, Label, Schema, SchemaTerm
from ml.text.sentences import split_sentences

CORPORA = ("sparc", "ddi", "semeval")
SEMEVAL_RECORD = re.compile(r'^(\d+)\t"(.*)<e1>(.*)</e1>(.*)<e2>(.*)</e2>(.*)"\s+([\w-]+)(?:\((e\d),(e\d)\))?', re.M)


def first(examples: Sequence[Example], size: int | None, seed: int) -> list[Example]:
    """A random sample, which holds every smaller one of the same seed. None takes them all."""
    return [examples[index] for index in np.random.default_rng(seed).permutation(len(examples))[:size]]


@cache
def load(name: str, fold: int = 0) -> tuple[Schema, Fold]:
    """Only SPARC has folds, and validation sentences."""
    if name == "sparc":
        return sparc.SCHEMA, sparc.fold(fold)
    read = _ddi if name == "ddi" else _semeval
    training, test = ([replace(each, id=n) for n, each in enumerate(read(test=test))] for test in (False, True))
    types = sorted({mention.type for each in training for mention in each.markup.mentions})
    names = sorted({relation.label for each in training for relation in each.markup.relations} - {NO_RELATION})
    labels = (*(Label(each, directed=name == "semeval", target=True) for each in names), Label(NO_RELATION))
    return Schema(tuple(map(SchemaTerm, types)), labels), Fold(training, [], test)


@cache
def recorded_suggestions() -> dict[str, Markup]:
    """A language model's labels for the SPARC sentences, by text."""
    lines = map(msgspec.json.decode, (SPARC / "suggestions" / "model-labelled.jsonl").read_bytes().splitlines())
    return {line["text"]: msgspec.convert(line, Markup) for line in lines}


def _semeval(*, test: bool) -> Iterator[Example]:
    folder = SHARED / "corpora" / "semeval2010_task8"
    file = folder / ("TEST_FILE_FULL.TXT" if test else "TRAIN_FILE.TXT.gz")
    content = file.read_bytes() if test else gzip.decompress(file.read_bytes())
    for number, *parts, label, head, tail in SEMEVAL_RECORD.findall(content.decode()):
        ends = np.cumsum([len(part) for part in parts]).tolist()
        mentions = Mention("e1", ((ends[0], ends[1]),), "nominal"), Mention("e2", ((ends[2], ends[3]),), "nominal")
        relation = Relation(head, tail, label) if head else Relation("e1", "e2", NO_RELATION)
        yield Example("".join(parts), Markup(mentions, (relation,)), document=number)


def _ddi(*, test: bool) -> Iterator[Example]:
    """Sentences with two drugs or more. The task's relation test is the documents of Test that have a relation."""
    with zipfile.ZipFile(SHARED / "corpora" / "ddi2013" / "DDICorpus-2013-brat.zip") as archive:
        for name in sorted(archive.namelist()):
            if name.endswith(".ann") and ("/Test/" in name) == test:
                rows = [line.split("\t")[:2] for line in archive.read(name).decode().splitlines() if "\t" in line]
                if not test or any(key.startswith("R") for key, _ in rows):
                    yield from _ddi_sentences(name, archive.read(name.removesuffix("ann") + "txt").decode(), rows)


def _ddi_sentences(document: str, text: str, rows: list[list[str]]) -> Iterator[Example]:
    drugs, labels = [], {}
    for key, fields in rows:
        kind, rest = fields.split(" ", 1)
        if key.startswith("T"):
            drugs.append((key, kind, np.array(re.findall(r"\d+", rest), int).reshape(-1, 2)))
        elif key.startswith("R"):
            labels[frozenset(re.findall(r"T\d+", rest))] = kind
    for start, end in split_sentences(text):
        mentions = tuple(
            Mention(key, tuple(map(tuple, (spans - start).tolist())), kind)
            for key, kind, spans in drugs
            if start <= spans.min() and spans.max() <= end
        )
        pairs = combinations((mention.id for mention in mentions), 2)
        if relations := tuple(Relation(*pair, labels.get(frozenset(pair), NO_RELATION)) for pair in pairs):
            yield Example(text[start:end], Markup(mentions, relations), document=document)
