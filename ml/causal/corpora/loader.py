"""Every known corpus in a folder, with no sentence on both sides of a split."""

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
    style: SpanStyle
    # How many sentences with a pair, and how many that claim nothing, an epoch draws at most.
    positives: int
    negatives: int
    read: Callable[[Path], Iterator[LabelledSentence]] | None = None
    # How often an epoch shows each of those with a pair.
    repeats: int = 1


# The draws keep a training within 40 minutes on two cores. Of two corpora with one sentence, the first classes it.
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
FOLDERS = [name for name, kind in CORPUS_SPECS.items() if kind.read]

_BROKEN = (LookupError, TypeError, ValueError, AttributeError, EOFError, OSError, csv.Error, zlib.error)
# SCITE mends the spelling of some of SemEval's sentences, so either end is enough to make two sentences one.
_END = 40


def read_corpora(data: Path) -> Corpora:
    if not data.is_dir():
        raise InputError(f"{data} is not a folder.")
    corpora = {}
    for name, kind in CORPUS_SPECS.items():
        if kind.read and (data / name).is_dir():
            try:
                corpora[name] = [each for each in kind.read(data / name) if each.text.strip()]
            except (*_BROKEN, msgspec.DecodeError, etree.XMLSyntaxError, CalamineError) as error:
                raise altered_corpus_error(data / name, repr(error)) from None
            if not corpora[name]:
                raise InputError(f"{data / name} has none of the corpus's files under their names, or they are empty.")
    if not corpora:
        raise InputError(f"{data} has none of the corpus folders: {', '.join(FOLDERS)}.")
    return corpora


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _keys(statement: LabelledSentence) -> set[str]:
    letters = _letters(statement.text)
    return {f"<{letters[:_END]}", f">{letters[-_END:]}", statement.document} - {""}


def without_leakage(corpora: Corpora) -> Corpora:
    """Drops each sentence whose text or document any corpus holds out. A repeated sentence is classed only once."""
    everything = [each for statements in corpora.values() for each in statements]
    test, validation = (
        {key for each in everything if each.part == part for key in _keys(each)}
        for part in (CorpusSplit.TEST, CorpusSplit.VALIDATION)
    )
    barred = {CorpusSplit.TRAINING: test | validation, CorpusSplit.VALIDATION: test}
    classed: set[str] = set()
    kept: dict[str, list[LabelledSentence]] = {name: [] for name in CORPUS_SPECS if corpora.get(name)}
    for name, statements in kept.items():
        earlier = frozenset(classed)
        for each in corpora[name]:
            if each.part == CorpusSplit.TEST:
                statements.append(each)
            elif barred[each.part].isdisjoint(_keys(each)):
                letters = _letters(each.text)
                statements.append(replace(each, claims=()) if letters in earlier else each)
                classed.update([letters] if each.claims else [])
    return kept
