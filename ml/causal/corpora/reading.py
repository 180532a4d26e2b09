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
from ml.causal.corpora.files import altered
from ml.causal.statements import Corpora, Part, Statement, Style
from ml.errors import InputError

# The corpora that the two mention taggers learn from, and the names that projects' gold goes under.
ENTITIES, FACTORS = "bc5cdr", "sjogren"
PROJECT_PAIRS, PROJECT_FACTORS = "cause-effect projects", "disease-factors projects"


class Kind(NamedTuple):
    style: Style
    # How many sentences with a pair, and how many that claim nothing, an epoch draws at most.
    positives: int
    negatives: int
    read: Callable[[Path], Iterator[Statement]] | None = None
    # How often an epoch shows each of those with a pair.
    repeats: int = 1


# The draws keep a training within 40 minutes on two cores. Of two corpora with one sentence, the first classes it.
KINDS = {
    PROJECT_PAIRS: Kind(Style.PHRASE, 5000, 5000),
    "semeval2010_task8": Kind(Style.WORD, 1000, 4000, general.semeval, repeats=2),
    "scite": Kind(Style.PHRASE, 1100, 1000, general.scite),
    "pubmed_causal_language": Kind(Style.PHRASE, 1500, 1000, biomedical.causal_language),
    "ade_v2": Kind(Style.ENTITY, 3000, 900, biomedical.ade),
    "pubmedcausal": Kind(Style.PHRASE, 1500, 500, biomedical.pubmedcausal),
    ENTITIES: Kind(Style.ENTITY, 400, 300, biomedical.bc5cdr),
    "causal_timebank": Kind(Style.WORD, 200, 200, general.causal_timebank),
    "fincausal2020": Kind(Style.CLAUSE, 200, 200, general.fincausal),
    FACTORS: Kind(Style.ENTITY, 0, 0, biomedical.disease_factors),
    PROJECT_FACTORS: Kind(Style.ENTITY, 0, 0),
}
FOLDERS = [name for name, kind in KINDS.items() if kind.read]

_BROKEN = (LookupError, TypeError, ValueError, AttributeError, EOFError, OSError, csv.Error, zlib.error)
# SCITE mends the spelling of some of SemEval's sentences, so either end is enough to make two sentences one.
_END = 40


def read_corpora(data: Path) -> Corpora:
    if not data.is_dir():
        raise InputError(f"{data} is not a folder.")
    corpora = {}
    for name, kind in KINDS.items():
        if kind.read and (data / name).is_dir():
            try:
                corpora[name] = [each for each in kind.read(data / name) if each.text.strip()]
            except (*_BROKEN, msgspec.DecodeError, etree.XMLSyntaxError, CalamineError) as error:
                raise altered(data / name, repr(error)) from None
            if not corpora[name]:
                raise InputError(f"{data / name} has none of the corpus's files under their names, or they are empty.")
    if not corpora:
        raise InputError(f"{data} has none of the corpus folders: {', '.join(FOLDERS)}.")
    return corpora


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _keys(statement: Statement) -> set[str]:
    letters = _letters(statement.text)
    return {f"<{letters[:_END]}", f">{letters[-_END:]}", statement.document} - {""}


def kept_apart(corpora: Corpora) -> Corpora:
    """Drops each sentence whose text or document any corpus holds out. A repeated sentence is classed only once."""
    everything = [each for statements in corpora.values() for each in statements]
    test, validation = (
        {key for each in everything if each.part == part for key in _keys(each)}
        for part in (Part.TEST, Part.VALIDATION)
    )
    barred = {Part.TRAINING: test | validation, Part.VALIDATION: test}
    classed: set[str] = set()
    kept: dict[str, list[Statement]] = {name: [] for name in KINDS if corpora.get(name)}
    for name, statements in kept.items():
        earlier = frozenset(classed)
        for each in corpora[name]:
            if each.part == Part.TEST:
                statements.append(each)
            elif barred[each.part].isdisjoint(_keys(each)):
                letters = _letters(each.text)
                statements.append(replace(each, claims=()) if letters in earlier else each)
                classed.update([letters] if each.claims else [])
    return kept
