"""Reads a folder of corpora, and keeps held-out sentences out of training."""

import csv
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from lxml import etree
from msgspec.structs import replace
from python_calamine import CalamineError

from ml.causal.corpora import biomedical, general
from ml.causal.corpora.labelled_sentence import Corpora, CorpusSplit, LabelledSentence, SpanStyle
from ml.causal.corpora.parsing import altered_corpus_error
from ml.errors import InputError

# The corpora that the two mention taggers learn from, and the names that projects' gold goes under.
ENTITY_CORPUS, FACTOR_CORPUS = "bc5cdr", "sjogren"
PROJECT_PAIRS, PROJECT_FACTORS = "cause-effect projects", "disease-factors projects"


class CorpusSpec(NamedTuple):
    """How to read a corpus, and how much of it to use in training."""

    style: SpanStyle
    # The most positive and negative sentences that one epoch draws.
    positives: int
    negatives: int
    read: Callable[[Path], Iterator[LabelledSentence]] | None = None
    # How many times an epoch repeats each positive.
    repeats: int = 1


# These sizes keep a training within 40 minutes on two cores. If two corpora share a sentence, the one that is listed
# first gives its class.
CORPUS_SPECS = {
    PROJECT_PAIRS: CorpusSpec(SpanStyle.PHRASE, 5000, 5000),
    "semeval2010_task8": CorpusSpec(SpanStyle.WORD, 1000, 4000, general.semeval, repeats=2),
    "scite": CorpusSpec(SpanStyle.PHRASE, 1100, 1000, general.scite),
    "pubmed_causal_language": CorpusSpec(SpanStyle.PHRASE, 1500, 1000, biomedical.causal_language),
    "ade_v2": CorpusSpec(SpanStyle.ENTITY, 3000, 900, biomedical.ade),
    "pubmedcausal": CorpusSpec(SpanStyle.PHRASE, 1500, 500, biomedical.pubmedcausal),
    ENTITY_CORPUS: CorpusSpec(SpanStyle.ENTITY, 400, 300, biomedical.bc5cdr),
    "causal_timebank": CorpusSpec(SpanStyle.WORD, 200, 200, general.causal_timebank),
    "fincausal2020": CorpusSpec(SpanStyle.CLAUSE, 200, 200, general.fincausal),
    FACTOR_CORPUS: CorpusSpec(SpanStyle.ENTITY, 0, 0, biomedical.disease_factors),
    PROJECT_FACTORS: CorpusSpec(SpanStyle.ENTITY, 0, 0),
}
FOLDERS = [name for name, spec in CORPUS_SPECS.items() if spec.read]

_PARSE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, EOFError, OSError, csv.Error, zlib.error)
# SCITE corrects the spelling of some of SemEval's sentences, so two sentences count as the same if they share this many
# letters at either end.
_END_LETTERS = 40


def read_corpora(data: Path) -> Corpora:
    if not data.is_dir():
        raise InputError(f"{data} is not a folder.")
    corpora = {}
    for name, spec in CORPUS_SPECS.items():
        if spec.read and (data / name).is_dir():
            try:
                corpora[name] = [each for each in spec.read(data / name) if each.text.strip()]
            except (*_PARSE_ERRORS, msgspec.DecodeError, etree.XMLSyntaxError, CalamineError) as error:
                raise altered_corpus_error(data / name, repr(error)) from None
            if not corpora[name]:
                raise InputError(f"{data / name} has none of the corpus's files under their names, or they are empty.")
    if not corpora:
        raise InputError(f"{data} has none of the corpus folders: {', '.join(FOLDERS)}.")
    return corpora


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _leakage_keys(sentence: LabelledSentence) -> set[str]:
    letters = _letters(sentence.text)
    return {f"<{letters[:_END_LETTERS]}", f">{letters[-_END_LETTERS:]}", sentence.document} - {""}


def without_leakage(corpora: Corpora) -> Corpora:
    """Drops from training each sentence whose text or document any corpus holds out.

    A sentence that several corpora share keeps its class only in the first, so that the classifier sees it once.
    """
    everything = [each for sentences in corpora.values() for each in sentences]
    test, validation = (
        {key for each in everything if each.split == split for key in _leakage_keys(each)}
        for split in (CorpusSplit.TEST, CorpusSplit.VALIDATION)
    )
    excluded = {CorpusSplit.TRAINING: test | validation, CorpusSplit.VALIDATION: test}
    classified: set[str] = set()
    kept: dict[str, list[LabelledSentence]] = {name: [] for name in CORPUS_SPECS if corpora.get(name)}
    for name, sentences in kept.items():
        earlier = frozenset(classified)
        for each in corpora[name]:
            if each.split == CorpusSplit.TEST:
                sentences.append(each)
            elif excluded[each.split].isdisjoint(_leakage_keys(each)):
                letters = _letters(each.text)
                sentences.append(replace(each, causality=()) if letters in earlier else each)
                classified.update([letters] if each.causality else [])
    return kept
