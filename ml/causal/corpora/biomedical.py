"""The corpora of PubMed's text.

Three of them mark only some kinds of causal statement. Their other sentences are negatives only if they have no
causal wording at all, and are otherwise of unknown class.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import msgspec
from python_calamine import CalamineWorkbook

from ml.causal.certainty import has_cue
from ml.causal.corpora.files import altered, matches_of, places_of, rows_of, text_of, trimmed
from ml.causal.statements import NOTHING, RELATED, Claim, Part, Statement, paired, part_by_hash
from ml.markup import Markup, Mention, Span
from ml.text.sentences import split_sentences

_NEGATIVE = re.compile(r"^(\d+) NEG (.*\S)", re.MULTILINE)


def _unmarked(text: str) -> tuple[Claim, ...]:
    return () if has_cue(text) else NOTHING


class _Conclusion(msgspec.Struct):
    sentence: str
    label: int


def causal_language(folder: Path) -> Iterator[Statement]:
    for row in rows_of(folder, "pubmed_causal_language_use.csv", _Conclusion):
        text = row.sentence.strip()
        yield Statement(text, part_by_hash(text, test=0.2), "", (Claim(row.label),))


def ade(folder: Path) -> Iterator[Statement]:
    sentences: defaultdict[tuple[str, str], list[list[str]]] = defaultdict(list)
    for line in filter(str.strip, text_of(folder, "DRUG-AE.rel").split("\n")):
        pmid, text, *cells = line.split("|")
        sentences[pmid, text].append(cells)
    for (pmid, text), rows in sentences.items():
        if pairs := [pair for row in rows for pair in _adverse_effect(text, *row)]:
            yield Statement(text, part_by_hash(pmid, test=0.3, validation=0.05), pmid, RELATED, paired(pairs))
    for pmid, text in matches_of(folder, "ADE-NEG.txt", _NEGATIVE):
        if claims := _unmarked(text):
            yield Statement(text, part_by_hash(pmid, test=0.3, validation=0.05), pmid, claims)


def _adverse_effect(
    text: str, effect: str, effect_start: str, _: str, drug: str, drug_start: str, __: str
) -> list[tuple[Span, Span]]:
    """The offsets count from the start of the abstract, so only the distance between the two tells their places."""
    drugs, effects = ([m.span() for m in re.finditer(re.escape(words), text)] for words in (drug, effect))
    apart = int(effect_start) - int(drug_start)
    return sorted(product(drugs, effects), key=lambda pair: abs(pair[1][0] - pair[0][0] - apart))[:1]


class _Pair(msgspec.Struct):
    cause: str | None = None
    effect: str | None = None


class _Passage(msgspec.Struct):
    sentence: str
    pairs: list[_Pair]


def pubmedcausal(folder: Path) -> Iterator[Statement]:
    """Only pairs that are quoted word for word, from one sentence."""
    for passage in msgspec.json.decode(text_of(folder, "train.json") or "[]", type=list[_Passage]):
        part = part_by_hash(passage.sentence, test=0.15, validation=0.05)
        for start, end in split_sentences(passage.sentence):
            text = passage.sentence[start:end]
            pairs = [found for pair in passage.pairs for found in _quoted(pair, text)]
            if claims := RELATED if pairs else _unmarked(text):
                yield Statement(text, part, passage.sentence[:80], claims, paired(pairs))


def _quoted(pair: _Pair, text: str) -> list[tuple[Span, Span]]:
    places = product(places_of(pair.cause or "", text), places_of(pair.effect or "", text))
    apart = [
        (trimmed(text, one), trimmed(text, other)) for one, other in places if min(one, other)[1] <= max(one, other)[0]
    ]
    return sorted(apart, key=lambda pair: abs(pair[0][0] - pair[1][0]))[:1]


def bc5cdr(folder: Path) -> Iterator[Statement]:
    for name in ("Training", "Development", "Test"):
        for block in filter(str.strip, re.split(r"\n\s*\n", text_of(folder, f"CDR_{name}Set.PubTator.txt"))):
            yield from _abstract(block.strip("\n").split("\n"), test=name == "Test")


def _abstract(lines: list[str], *, test: bool) -> Iterator[Statement]:
    """Its relations join concepts of the whole abstract. A sentence states one if it has both, and causal wording."""
    (pmid, _, title), (_, _, abstract) = (line.rstrip().split("|", 2) for line in lines[:2])
    rows = [line.rstrip(" ").split("\t")[1:] for line in lines[2:]]
    induced = {(row[1], row[2].strip()) for row in rows if row[0] == "CID"}
    marks = [(int(row[0]), int(row[1]), row[3].lower(), row[4].split("|")) for row in rows if row[0] != "CID"]
    whole, origin = f"{title} {abstract}", len(title) + 1
    for start, end in [(0, len(title)), *((a + origin, b + origin) for a, b in split_sentences(abstract))]:
        text = whole[start:end]
        inside = {(a - start, b - start): (kind, ids) for a, b, kind, ids in marks if start <= a and b <= end}
        pairs = [(a, b) for a, b in product(inside, inside) if induced & set(product(inside[a][1], inside[b][1]))]
        claims = _unmarked(text) if not pairs else RELATED if has_cue(text) else ()
        markup = paired(pairs, {span: kind for span, (kind, _) in inside.items()})
        part = Part.TEST if test else part_by_hash(pmid, validation=0.05)
        yield Statement(text, part, pmid, claims, markup if claims else Markup(markup.mentions))


class _Sentence(msgspec.Struct, rename={"number": ""}):
    number: int
    abstract_no: int
    sentence: str


def disease_factors(folder: Path) -> Iterator[Statement]:
    """eHOST's review sheets. A sentence with no row may never have been read, so it is left out."""
    table = "pubmed_data_cleaned.csv"
    sentences = {f"sentence_{row.number}": row for row in rows_of(folder, table, _Sentence)}
    marked: defaultdict[str, dict[tuple[Span, ...], str]] = defaultdict(dict)
    for path in sorted(folder.glob("Annotations*.xlsx")):
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        for name, _, term, place, kind, *_ in ([str(cell) for cell in row] for row in sheet.to_python()[1:]):
            if name and name not in sentences:
                raise altered(path, f"its first column has {name!r}, which is no sentence of {table}")
            if name and (spans := _factor(sentences[name].sentence, term, place)):
                marked[name].setdefault(spans, kind.strip().lower())
    for name, factors in marked.items():
        abstract, text = sentences[name].abstract_no, sentences[name].sentence
        mentions = tuple(Mention(f"m{n}", spans, kind) for n, (spans, kind) in enumerate(sorted(factors.items()), 1))
        document = f"abstract {abstract}"
        yield Statement(text, part_by_hash(document, test=0.25, validation=0), document, (), Markup(mentions))


def _factor(text: str, term: str, place: str) -> tuple[Span, ...]:
    spans = sorted((int(start), int(end)) for start, end in re.findall(r"(\d+)\s*,\s*(\d+)", place))
    if len(spans) == 1 and text[slice(*spans[0])].strip() != term.strip():
        spans = sorted(places_of(term, text), key=lambda span: abs(span[0] - spans[0][0]))[:1] or spans
    return tuple(trimmed(text, span) for span in spans if span[0] < span[1] <= len(text))
