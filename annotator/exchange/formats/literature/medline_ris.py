"""MEDLINE (.nbib) and RIS, in which each line is a tag and a value."""

import re
from collections.abc import Iterator

from annotator.exchange.formats.literature.abstracts import sections, split_copyright, squeeze
from annotator.exchange.formats.literature.papers import (
    Line,
    Paper,
    identifier_of,
    numbered_lines,
    records_of,
    without_html,
    year_of,
)
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside
from ml.errors import InputError

# A word processor may have changed the spaces and the hyphen.
_MEDLINE_TAG = re.compile(r"(?=.{4}[-–])([A-Z]{2,4})\s*[-–](?:\s|$)(.*)")
_RIS_TAG = re.compile(r"(?:\s+(?=..  - ))?([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)(.*)")
# EBSCO puts the DOI in L3, and some others in DI or M3.
_RIS_DOI = ("DO", "DI", "L3", "M3")
_RIS_TITLE = ("TI", "T1", "CT", "BT")
_RIS_READ = (*_RIS_DOI, *_RIS_TITLE, "AB", "N2", "PY", "Y1", "DA", "UR", "L2", "AN", "C2", "C5", "PM", "DB", "DP")


def recognises_medline(head: str) -> bool:
    return bool(re.search(r"(?:\A|[\r\n])PMID- *\d+\s*[\r\n][A-Z]{2,4} *- ", head))


def recognises_ris(head: str) -> bool:
    return bool(re.search(r"(?:\A|[\r\n])TY {1,2}- \w+\s*[\r\n][A-Z][A-Z0-9] {1,2}-", head))


def read_medline(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    papers = (_medline_paper(start, lines) for start, lines in _entries(source, _MEDLINE_TAG, "PMID"))
    return records_of(papers, source, set_aside)


def read_ris(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    return records_of(
        (_ris_paper(start, lines) for start, lines in _entries(source, _RIS_TAG, "TY")), source, set_aside
    )


def _entries(source: InputFile, tagged: re.Pattern[str], first_tag: str) -> Iterator[tuple[Line, list[str]]]:
    """Each record's lines, in the strict layout that the parsers need. They silently skip lines in any other layout."""
    start: Line | None = None
    lines: list[str] = []
    for line in numbered_lines(source):
        text = line.text.rstrip()
        found = tagged.match(text)
        if found and found[1] == first_tag:
            if start:
                yield start, lines
            start, lines = line, []
        if start and text:
            lines.append(f"{found[1]:4}- {found[2].strip()}" if found else f"      {text.strip()}")
    if not start:
        raise InputError(f"no line starts a record with the tag {first_tag}")
    yield start, lines


def _medline_paper(start: Line, lines: list[str]) -> Paper:
    from Bio import Medline

    entry = Medline.read(iter(lines))

    def field(tag: str) -> str:
        value = entry.get(tag, "")
        return squeeze(value if isinstance(value, str) else " ".join(value))

    where = f"line {start.number}"
    if not (name := identifier_of(pmid=field("PMID"))):
        raise InputError(f"{where}: {field('PMID')[:40]!r} is not a PMID")
    title = without_html(field("TI")) or without_html(field("TT") or field("BTI"))
    abstract, notice = split_copyright(without_html(field("AB")))
    return Paper(where, start.reached, name, title, sections(abstract), year_of(field("DP")), field("CI") or notice)


def _ris_paper(start: Line, lines: list[str]) -> Paper:
    from rispy import RisParser

    where = f"line {start.number}"
    mapping = {tag: tag for tag in ("TY", *_RIS_READ)}
    parser = RisParser(mapping=mapping, list_tags=list(_RIS_READ), skip_unknown_tags=True)
    entries = parser.parse_lines(iter(lines))
    if not entries:
        raise InputError(f"{where}: this record has no ER line to end it. Was the file cut short?")
    entry = {tag: squeeze(" ".join(map(_flat, values))) for tag, values in entries[0].items() if tag != "TY"}

    def first(*tags: str) -> str:
        return next(filter(None, (without_html(entry.get(tag, "")) for tag in tags)), "")

    abstract, notice = split_copyright(squeeze(first("AB", "N2")))
    title, year = squeeze(first(*_RIS_TITLE)), year_of(first("PY", "Y1", "DA"))
    return Paper(where, start.reached, _ris_name(entry), title, sections(abstract), year, notice)


def _flat(value: str | list[str]) -> str:
    return value if isinstance(value, str) else " ".join(value)


def _ris_name(entry: dict[str, str]) -> str:
    """RIS has no tag for a PMID. Scopus uses C2, Embase C5, and EndNote AN, as it does for other databases' ids."""
    links = f"{entry.get('UR', '')} {entry.get('L2', '')}".split()
    database = f"{entry.get('DB', '')} {entry.get('DP', '')}".lower()
    from_pubmed = re.search(r"pubmed|nlm", database) or ("medline" in database and "embase" not in database)
    numbers = [entry.get(tag, "") for tag in ("PM", "C2")]
    numbers += [entry.get("C5", "")] if "embase" in database else []
    unnamed = not database.strip() and re.fullmatch(r"\d{7,8}", entry.get("AN", ""))
    numbers += [entry.get("AN", "")] if from_pubmed or unnamed else []
    names = [identifier_of(pmid=each) for each in (*numbers, *links)]
    names += [identifier_of(pmcid=each) for each in (*entry.get("C2", "").split(), *links) if "PMC" in each]
    dois = [entry.get("DO", ""), *(link for link in links if "doi.org/" in link)]
    names += [identifier_of(doi=each) for each in (*dois, *(entry.get(tag, "") for tag in _RIS_DOI))]
    return next(filter(None, names), "")
