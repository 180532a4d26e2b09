"""What the formats of literature have in common: a paper, its name, and the records that it becomes."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from lxml import etree

from annotator.exchange.formats.document_names import is_identifier, numbered
from annotator.exchange.formats.limits import MAX_DOCUMENT_NAME
from annotator.exchange.formats.literature.abstracts import TextPart
from annotator.exchange.formats.math_notation import from_mathml, without_script_tags
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAsideCounter
from ml.errors import InputError
from ml.validation import MAX_SENTENCE

_PMID = re.compile(r"(?:PMID:? ?|\S*pubmed(?:\.ncbi\.nlm\.nih\.gov)?/)?0*([1-9]\d{0,8})(?:\.0+|/)?", re.IGNORECASE)
_PMCID = re.compile(r"(?:PMCID:? ?|\S*/articles/)?(?:PMC ?)?(\d{1,9})(?:\.\d+)?/?", re.IGNORECASE)
_DOI = re.compile(r"\b10\.\d{4,9}/\S+")
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|2[01])\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))")
_INLINE_TAG = re.compile(r"</?(?:jats:)?(?:i|b|u|em|strong|italic|bold|sc|scp|inline-formula|alternatives)>", re.I)
_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:p|br|sec)\s?/?>", re.IGNORECASE)
_ESCAPED_SCRIPT = re.compile(r"&lt;(/?(?:su[bp]|inf))&gt;", re.IGNORECASE)
_MATHML = re.compile(r"<(?:\w+:)?math\b[^<>]*>.{0,20000}?</(?:\w+:)?math>", re.DOTALL)
_MINUS = re.compile("&(?:minus|#8722|#x2212);")
# Terminal colour codes, which would hide the tag at the start of a line.
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_ENTITY = re.compile(r"&#?\w{2,8};")
_NOTHING = re.compile(r"\W*(?:na|n/a|nan|null|none|(?:no (?:abstract|title) |not )available|no abstract)?\W*", re.I)


class Paper(NamedTuple):
    where: str
    reached: float
    # Empty if the file gives no id.
    name: str
    title: str
    parts: Sequence[TextPart] = ()
    year: int | None = None
    licence: str = ""
    # False for a row that may be one of several passages of its paper.
    whole: bool = True


def records_of(
    papers: Iterable[Paper], source: InputFile, set_aside: ReportSetAside, counter: SetAsideCounter | None = None
) -> Iterator[Record]:
    counter = counter or SetAsideCounter()
    titled = ""
    same_name: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for number, paper in enumerate(papers, 1):
        name = paper.name or paper.title[:MAX_DOCUMENT_NAME] or local_name(source, str(number))
        if not is_identifier(name) and not paper.name.isdecimal():
            met = same_name[name]
            name = numbered(name, met.setdefault(_variant(paper), len(met) + 1))
        parts = [part for part in paper.parts if part.text]
        if not parts:
            only = "no abstract, of which only the title is read" if paper.title else "no title and no text"
            counter.add(paper.where, f"records with {only}")
        # A table with a row for each sentence repeats the title.
        if paper.title and titled != (titled := f"{name}\n{paper.title}"):
            parts.insert(0, TextPart("Title", paper.title, is_sentence=True))
        for part in parts:
            yield Record(
                where=", ".join(filter(None, [paper.where, part.section[:40]])),
                reached=paper.reached,
                document=name,
                title=paper.title,
                year=paper.year,
                licence=paper.licence,
                section=part.section,
                text=part.text,
                in_body=part.in_body,
                is_sentence=part.is_sentence and len(part.text) <= MAX_SENTENCE,
            )
    counter.report(set_aside)


def _variant(paper: Paper) -> int:
    """A hash that tells apart two papers of one file that have the same name and no real identifier."""
    if paper.whole:
        return hash((paper.title, paper.year, *paper.parts))
    # Each sheet of a workbook numbers its rows afresh.
    return hash(paper.where.rpartition(" ")[0] if paper.name else paper.year)


def local_name(source: InputFile, number: str) -> str:
    """A document name for a number that is unique only in its file, and would otherwise be taken for a PMID."""
    return f"{PurePath(source.name.removesuffix('.gz')).stem[-200:]}-{number}"


def identifier_of(*, pmid: str = "", pmcid: str = "", doi: str = "") -> str:
    """The first id that is given, in one spelling however the file writes it."""
    if found := _PMID.fullmatch(pmid.strip()):
        return found[1]
    if found := _PMCID.fullmatch(pmcid.strip()):
        return f"PMC{found[1]}"
    found = _DOI.search(unquote(doi))
    return found[0].rstrip(".,;").lower() if found else ""


def year_of(date: str) -> int | None:
    return int(found[0]) if (found := _YEAR.search(date)) else None


def without_html(text: str) -> str:
    """Removes the HTML that databases leave in their exports. A placeholder such as "N/A" becomes ""."""
    if "&lt;" in text:
        text = _ESCAPED_SCRIPT.sub(r"<\1>", text)
    if "<" in text:
        text = _MATHML.sub(_formula, text) if "math>" in text else text
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n\n", text))
        text = without_script_tags(_MINUS.sub("−", text))
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return "" if is_blank(text) else normalize("NFC", text.strip())


def _formula(found: re.Match[str]) -> str:
    # The parser of HTML needs no namespace or entity declared.
    formula = etree.HTML(found[0].encode(errors="replace"), etree.HTMLParser(encoding="utf-8")).find("body")[0]
    return from_mathml(formula)


def is_blank(text: str) -> bool:
    return not text or (len(text) < 30 and bool(_NOTHING.fullmatch(text)))


class Line(NamedTuple):
    number: int
    reached: float
    text: str


def numbered_lines(source: InputFile) -> Iterator[Line]:
    position = 0
    for number, text in enumerate(source.lines(), 1):
        if "\0" in text:
            raise InputError(f"line {number}: a NUL character, so this is a binary or a damaged file")
        # Files that were joined end to end keep their byte-order marks.
        yield Line(number, source.share(position), _COLOUR.sub("", text.lstrip("\ufeff")))
        position += len(text)
