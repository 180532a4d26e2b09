"""Readers for the corpora of PubMed text.

ADE, PubMedCausal and BC5CDR mark only some kinds of causal statement. So their unmarked sentences count as negatives
only if they have no causal wording at all, and otherwise have no known class.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import msgspec
from python_calamine import CalamineWorkbook

from ml.causal.corpora.labelled_sentence import (
    NOT_CAUSAL,
    RELATED,
    Causality,
    CorpusSplit,
    LabelledSentence,
    markup_of_pairs,
    split_by_hash,
)
from ml.causal.corpora.parsing import altered_corpus_error, find_phrase, read_records, read_rows, read_text, trim_span
from ml.causal.wording.cues import has_cue
from ml.markup import Markup, Mention, Span
from ml.text.sentences import split_sentences

_NEGATIVE = re.compile(r"^(\d+) NEG (.*\S)", re.MULTILINE)


def _causality_if_unmarked(text: str) -> tuple[Causality, ...]:
    return () if has_cue(text) else NOT_CAUSAL


class _Conclusion(msgspec.Struct):
    sentence: str
    label: int


def causal_language(folder: Path) -> Iterator[LabelledSentence]:
    for row in read_rows(folder, "pubmed_causal_language_use.csv", _Conclusion):
        text = row.sentence.strip()
        yield LabelledSentence(text, split_by_hash(text, test=0.2), "", (Causality(row.label),))


def ade(folder: Path) -> Iterator[LabelledSentence]:
    sentences: defaultdict[tuple[str, str], list[list[str]]] = defaultdict(list)
    for line in filter(str.strip, read_text(folder, "DRUG-AE.rel").split("\n")):
        pmid, text, *cells = line.split("|")
        sentences[pmid, text].append(cells)
    for (pmid, text), rows in sentences.items():
        if pairs := [pair for row in rows for pair in _ade_pair(text, *row)]:
            yield LabelledSentence(
                text, split_by_hash(pmid, test=0.3, validation=0.05), pmid, RELATED, markup_of_pairs(pairs)
            )
    for pmid, text in read_records(folder, "ADE-NEG.txt", _NEGATIVE):
        if causality := _causality_if_unmarked(text):
            yield LabelledSentence(text, split_by_hash(pmid, test=0.3, validation=0.05), pmid, causality)


def _ade_pair(
    text: str, effect: str, effect_start: str, _: str, drug: str, drug_start: str, __: str
) -> list[tuple[Span, Span]]:
    """ADE's offsets count from the abstract's start, so this picks the two occurrences that are as far apart."""
    drugs, effects = ([m.span() for m in re.finditer(re.escape(words), text)] for words in (drug, effect))
    apart = int(effect_start) - int(drug_start)
    return sorted(product(drugs, effects), key=lambda pair: abs(pair[1][0] - pair[0][0] - apart))[:1]


class _Pair(msgspec.Struct):
    cause: str | None = None
    effect: str | None = None


class _Passage(msgspec.Struct):
    sentence: str
    pairs: list[_Pair]


def pubmedcausal(folder: Path) -> Iterator[LabelledSentence]:
    """Keeps only the pairs whose cause and effect are both quoted word for word from one sentence."""
    for passage in msgspec.json.decode(read_text(folder, "train.json") or "[]", type=list[_Passage]):
        split = split_by_hash(passage.sentence, test=0.15, validation=0.05)
        for start, end in split_sentences(passage.sentence):
            text = passage.sentence[start:end]
            pairs = [found for pair in passage.pairs for found in _quoted_spans(pair, text)]
            if causality := RELATED if pairs else _causality_if_unmarked(text):
                yield LabelledSentence(text, split, passage.sentence[:80], causality, markup_of_pairs(pairs))


def _quoted_spans(pair: _Pair, text: str) -> list[tuple[Span, Span]]:
    places = product(find_phrase(pair.cause or "", text), find_phrase(pair.effect or "", text))
    apart = [
        (trim_span(text, one), trim_span(text, other))
        for one, other in places
        if min(one, other)[1] <= max(one, other)[0]
    ]
    return sorted(apart, key=lambda pair: abs(pair[0][0] - pair[1][0]))[:1]


def bc5cdr(folder: Path) -> Iterator[LabelledSentence]:
    for name in ("Training", "Development", "Test"):
        for block in filter(str.strip, re.split(r"\n\s*\n", read_text(folder, f"CDR_{name}Set.PubTator.txt"))):
            yield from _bc5cdr_abstract(block.strip("\n").split("\n"), test=name == "Test")


def _bc5cdr_abstract(lines: list[str], *, test: bool) -> Iterator[LabelledSentence]:
    """BC5CDR relates concepts per abstract. A sentence states a relation if it has both ends, and causal wording."""
    (pmid, _, title), (_, _, abstract) = (line.rstrip().split("|", 2) for line in lines[:2])
    rows = [line.rstrip(" ").split("\t")[1:] for line in lines[2:]]
    induced = {(row[1], row[2].strip()) for row in rows if row[0] == "CID"}
    marks = [(int(row[0]), int(row[1]), row[3].lower(), row[4].split("|")) for row in rows if row[0] != "CID"]
    whole, origin = f"{title} {abstract}", len(title) + 1
    for start, end in [(0, len(title)), *((a + origin, b + origin) for a, b in split_sentences(abstract))]:
        text = whole[start:end]
        inside = {(a - start, b - start): (kind, ids) for a, b, kind, ids in marks if start <= a and b <= end}
        pairs = [(a, b) for a, b in product(inside, inside) if induced & set(product(inside[a][1], inside[b][1]))]
        causality = _causality_if_unmarked(text) if not pairs else RELATED if has_cue(text) else ()
        markup = markup_of_pairs(pairs, {span: kind for span, (kind, _) in inside.items()})
        split = CorpusSplit.TEST if test else split_by_hash(pmid, validation=0.05)
        yield LabelledSentence(text, split, pmid, causality, markup if causality else Markup(markup.mentions))


class _Sentence(msgspec.Struct, rename={"number": ""}):
    number: int
    abstract_no: int
    sentence: str


def disease_factors(folder: Path) -> Iterator[LabelledSentence]:
    """Reads the Sjögren corpus's eHOST sheets. A sentence with no row may never have been read, so it is left out."""
    table = "pubmed_data_cleaned.csv"
    sentences = {f"sentence_{row.number}": row for row in read_rows(folder, table, _Sentence)}
    marked: defaultdict[str, dict[tuple[Span, ...], str]] = defaultdict(dict)
    for path in sorted(folder.glob("Annotations*.xlsx")):
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        for name, _, term, place, kind, *_ in ([str(cell) for cell in row] for row in sheet.to_python()[1:]):
            if name and name not in sentences:
                raise altered_corpus_error(path, f"its first column has {name!r}, which is no sentence of {table}")
            if name and (spans := _factor_spans(sentences[name].sentence, term, place)):
                marked[name].setdefault(spans, kind.strip().lower())
    for name, factors in marked.items():
        abstract, text = sentences[name].abstract_no, sentences[name].sentence
        mentions = tuple(Mention(f"m{n}", spans, kind) for n, (spans, kind) in enumerate(sorted(factors.items()), 1))
        document = f"abstract {abstract}"
        yield LabelledSentence(text, split_by_hash(document, test=0.25, validation=0), document, (), Markup(mentions))


def _factor_spans(text: str, term: str, place: str) -> tuple[Span, ...]:
    spans = sorted((int(start), int(end)) for start, end in re.findall(r"(\d+)\s*,\s*(\d+)", place))
    if len(spans) == 1 and text[slice(*spans[0])].strip() != term.strip():
        spans = sorted(find_phrase(term, text), key=lambda span: abs(span[0] - spans[0][0]))[:1] or spans
    return tuple(trim_span(text, span) for span in spans if span[0] < span[1] <= len(text))
