"""Readers for the corpora of web, news and financial text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
from lxml import etree

from ml.causal.corpora.labelled_sentence import (
    CAUSAL,
    FACTOR,
    NOT_CAUSAL,
    CorpusSplit,
    LabelledSentence,
    markup_of_pairs,
    split_by_hash,
)
from ml.causal.corpora.parsing import find_phrase, read_records, read_rows, read_text, strip_tags, trim_span
from ml.markup import Span
from ml.text.sentences import split_sentences

_SEMEVAL = re.compile(r'^\d+\t"(.*)"\s*\n(\S+)', re.MULTILINE)
_PAIR = re.compile(r"\((e\d+),\s*(e\d+)\)")


def _from_tags(text: str, spans: dict[str, Span], label: str, *, test: bool) -> LabelledSentence:
    pairs = [(spans[cause], spans[effect]) for cause, effect in _PAIR.findall(label) if "Cause-Effect" in label]
    markup = markup_of_pairs(pairs, dict.fromkeys(spans.values(), FACTOR))
    # Hashing the letters alone puts a sentence that SemEval and SCITE share in the same split.
    split = CorpusSplit.TEST if test else split_by_hash(re.sub("[^a-z]", "", text.lower())[:40], validation=0.06)
    return LabelledSentence(text, split, "", CAUSAL if pairs else NOT_CAUSAL, markup)


def semeval(folder: Path) -> Iterator[LabelledSentence]:
    for name, test in (("TRAIN_FILE.TXT", False), ("TEST_FILE_FULL.TXT", True)):
        for tagged, label in read_records(folder, name, _SEMEVAL):
            yield _from_tags(*strip_tags(tagged), label, test=test)


def scite(folder: Path) -> Iterator[LabelledSentence]:
    parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
    for name, test in (("train-corpus.xml", False), ("test-corpus.xml", True)):
        for item in etree.fromstring((read_text(folder, name) or "<none/>").encode(), parser).iter("item"):
            text, spans = strip_tags(item.findtext("sentence"))
            yield _from_tags(
                text, {tag: trim_span(text, span) for tag, span in spans.items()}, item.get("label"), test=test
            )


class _EventPair(msgspec.Struct):
    doc_id: str
    text_w_pairs: str
    pair_label: int
    num_sents: int


def causal_timebank(folder: Path) -> Iterator[LabelledSentence]:
    for name, test in (("ctb_train.csv", False), ("ctb_test.csv", True)):
        sentences: defaultdict[tuple[str, str], list[tuple[Span, Span]]] = defaultdict(list)
        for row in read_rows(folder, name, _EventPair):
            if row.num_sents == 1:
                text, spans = strip_tags(row.text_w_pairs)
                sentences[row.doc_id, text] += [(spans["ARG0"], spans["ARG1"])] if row.pair_label == 1 else []
        for (document, text), pairs in sentences.items():
            split = CorpusSplit.TEST if test else split_by_hash(document)
            yield LabelledSentence(text, split, document, CAUSAL if pairs else NOT_CAUSAL, markup_of_pairs(pairs))


class _Passage(msgspec.Struct, rename="pascal"):
    index: str
    text: str

    @property
    def document(self) -> str:
        return self.index.partition(".")[0]


class _ClassifiedPassage(_Passage):
    gold: int


class _CausalPassage(_Passage):
    cause: str
    effect: str


def fincausal(folder: Path) -> Iterator[LabelledSentence]:
    """Keeps only the relations within one sentence, as VanSchaik et al. (2023) did."""
    for stem in ("trial_fnp2020-fincausal", "practice_fnp2020-fincausal2"):
        sentences: defaultdict[tuple[str, str], list[tuple[Span, Span]]] = defaultdict(list)
        for row in read_rows(folder, f"{stem}-task2.csv", _CausalPassage, ";"):
            for start, end in split_sentences(row.text):
                text = row.text[start:end]
                if (causes := find_phrase(row.cause, text)) and (effects := find_phrase(row.effect, text)):
                    sentences[row.document, text].append((causes[0], effects[0]))
        for passage in read_rows(folder, f"{stem}-task1.csv", _ClassifiedPassage, ";"):
            for start, end in split_sentences(passage.text)[:1] if passage.gold == 0 else ():
                sentences.setdefault((passage.document, passage.text[start:end]), [])
        for (document, text), pairs in sentences.items():
            name = f"{stem} {document}"
            yield LabelledSentence(
                text, split_by_hash(name, test=0.2), name, CAUSAL if pairs else NOT_CAUSAL, markup_of_pairs(pairs)
            )
