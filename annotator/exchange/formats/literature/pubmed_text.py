"""PubMed's "Abstract (text)": wrapped paragraphs, known only by their order and their first words."""

import re
from collections.abc import Iterator
from itertools import groupby

from annotator.exchange.formats.literature.abstracts import sections, split_copyright, squeeze
from annotator.exchange.formats.literature.papers import Line, Paper, numbered_lines, records_of, without_html, year_of
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAsideCounter
from ml.errors import InputError

_PMID = re.compile(r"(?:\A|[\r\n])PMID: (\d+)[ \t]*(?:\[[^\]\n]*\][ \t]*)?(?:[\r\n]|\Z)")
_PMID_LINE = re.compile(r"PMID: \d+[ \t]*(?:\[[^\]]*\])?")
_NUMBERED = re.compile(r"\d+[.:] ")
_CITATION = re.compile(r"(?:\d+[.:] )?.{2,250}?\.\s+(?:1[6-9]|20)\d\d\b[ ;:.]")
_BOOK = re.compile(r"In: .*(?:\[Internet\]|editors?\.)|.{0,200}\([A-Z]{2}\): .*; (?:19|20)\d\d")
_METADATA_PARAGRAPH = re.compile(
    r"""Author\ information: | Collaborators?: | \[Article\ in\ | Conflict\ of\ interest\ statement:
    | (?:Comment|Erratum|Update|Retraction|Republished|Corrected\ and\ republished|Expression\ of\ concern|Reprint
      |Summary\ for\ patients|Original\ report|Dataset\ (?:described|use\ reported)|Retracted\ and\ republished)
      \ (?:in|on|of|for|from)[ ]*\n""",
    re.VERBOSE,
)
_OTHER_ABSTRACT = re.compile(r"Publisher:|plain.language.summary:", re.IGNORECASE)
_NOTICE = re.compile(r"©|\([cC]\) ?\d{4}|(?:Crown )?Copyright\b|Published by |This article is protected by copyright")
_LEGAL = re.compile(r"©|copyright|rights reserved|licen[cs]e|published by|Thieme|public domain", re.IGNORECASE)


def recognises(head: str) -> bool:
    # A consortium's list of authors may be longer than the head.
    listed = _PMID.search(head) or re.search(r"[\r\n]Author information: ?[\r\n]+\(1\)", head)
    opening = re.search(r"(?:\A|[\r\n])\d+\. \S", head[:500]) or _CITATION.match(squeeze(head[:300]))
    return bool(listed and opening and re.search(r"\n\s*\n|\r\s*\r", head))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    counter = SetAsideCounter()
    return records_of(_papers(source, counter), source, set_aside, counter)


def _papers(source: InputFile, counter: SetAsideCounter) -> Iterator[Paper]:
    start: Line | None = None
    paragraphs: list[str] = []
    for filled, group in groupby(_lines(source), key=lambda line: bool(line.text.strip())):
        if not filled:
            continue
        lines = list(group)
        text = "\n".join(line.text.strip() for line in lines)
        if start is None and text.startswith("PMCID: "):
            continue
        # What follows a record's PMID, such as its conflicts of interest, is not the start of the next.
        if (
            start is None
            and not _NUMBERED.match(text)
            and (_METADATA_PARAGRAPH.match(text) or not _CITATION.match(squeeze(text)))
        ):
            if not _METADATA_PARAGRAPH.match(text):
                counter.add(f"line {lines[0].number}", "paragraphs outside any record")
            continue
        start = start or lines[0]
        if pmid := _PMID.search(text):
            yield _paper(start, pmid[1], paragraphs, counter)
            start, paragraphs = None, []
        else:
            paragraphs.append(text)
    if start:
        raise InputError(f"line {start.number}: this record has no PMID line to end it. Was the file cut short?")


def _lines(source: InputFile) -> Iterator[Line]:
    """Separates joined downloads.

    PubMed ends a file with no line end, so the next record starts on the last PMID's line.
    """
    for line in numbered_lines(source):
        if not (found := _PMID_LINE.match(line.text)):
            yield line
        elif (rest := line.text[found.end() :].lstrip("\ufeff")).startswith(". "):
            raise InputError(f"line {line.number}: a PMID runs into the next record's number. Start a new line there")
        elif not rest.strip() or _NUMBERED.match(rest):
            yield from (line._replace(text=text) for text in (found[0], "", rest))
        else:
            yield line


def _paper(start: Line, pmid: str, paragraphs: list[str], counter: SetAsideCounter) -> Paper:
    where = f"line {start.number}"
    kept = [squeeze(text) for text in paragraphs if not _METADATA_PARAGRAPH.match(text) and text != "RETRACTED ARTICLE"]
    if len(kept) < 2:
        raise InputError(
            f"{where}: this record has no title. Save it as Abstract (text), or use the option --format text"
        )
    # A book's citation comes after its title and authors, and an article's before them.
    if book := next((at for at, text in enumerate(kept[1:3], 1) if _BOOK.match(text)), 0):
        citation, title, rest = kept[book], _NUMBERED.sub("", kept[0], count=1), kept[book + 1 :]
    else:
        citation, title, *rest = kept
        citation = citation.partition(". ")[2] if _NUMBERED.match(citation) else citation
        rest = rest[1:] if rest and _is_authors(rest[0]) else rest
    others = next((at for at, text in enumerate(rest) if at and _OTHER_ABSTRACT.match(text)), len(rest))
    notices = [text for at, text in enumerate(rest) if _is_notice(text, after_abstract=at > 0)]
    counter.add(where, "translated or plain-language abstracts", others < len(rest))
    abstract, notice = split_copyright(without_html(" ".join(text for text in rest[:others] if text not in notices)))
    year = year_of(citation.partition(". ")[2]) or year_of(citation)
    return Paper(where, start.reached, pmid, without_html(title), sections(abstract), year, " ".join(notices) or notice)


def _is_notice(text: str, *, after_abstract: bool) -> bool:
    return bool(_NOTICE.match(text) or (after_abstract and len(text) < 500 and _LEGAL.search(text)))


def _is_authors(text: str) -> bool:
    """Names and groups have capitals, and most words of an abstract have none."""
    words = text.split()
    return text == "[No authors listed]" or len(words) < 12 or sum(map(str.islower, words)) < len(words) / 2
