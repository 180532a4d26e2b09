"""A paper from named fields: the columns of a table, or the keys of a JSON line."""

import re
from collections.abc import Mapping, Sequence
from unicodedata import normalize

from annotator.exchange.formats.document_names import is_distinctive_title
from annotator.exchange.formats.literature.abstracts import ABSTRACT, TextPart, sections, split_copyright, squeeze
from annotator.exchange.formats.literature.papers import (
    Paper,
    identifier_of,
    is_blank,
    local_name,
    without_html,
    year_of,
)
from annotator.exchange.formats.records import InputFile
from ml.errors import InputError

_SENTENCE = "sentence sentences sentencetext"
_ABSTRACT = "abstract abstracts abstracttext abstractnote paperabstract ab"
# The headings that each field goes by, the likeliest first: PubMed's, Scopus's, Web of Science's, Zotero's and others.
HEADINGS = {
    "text": f"{_SENTENCE} {_ABSTRACT} text fulltext body bodytext content contents passage paragraph summary",
    "title": "title articletitle documenttitle papertitle primarytitle ti",
    "year": "year publicationyear pubyear yearpublished py publicationdate pubdate published date shortdetails",
    "pmid": "pmid pmids pubmedid pubmed medlinepmid entrezuid pm",
    "pmcid": "pmcid pmc",
    "doi": "doi di",
    "document": "document documentid docid doc paperid articleid abstractid id recordid uid key",
    "abstract number": "abstractno",
    "section": "section",
    "licence": "licence license copyright rights",
}
IDS = ("pmid", "pmcid", "doi", "document", "abstract number")
# A shorter number under a heading such as "id" is far more often a count than a PMID from before 1976.
_COUNT = re.compile(r"(\d{1,6})(?:\.0+)?")
_GROUPED = re.compile(r"\d{1,3}(?:[,.'’\s]\d{3})+")
_POWER = re.compile(r"(\d)[.,](\d+)E\+?(\d\d?)", re.IGNORECASE)
_ERROR_CELL = re.compile(r"#[A-Z/0]+[!?]")


def heading_key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))


def find_fields(headings: Sequence[str], known: Mapping[str, str] = HEADINGS) -> dict[str, int]:
    """The column of each field that has one of its usual headings."""
    keys = [heading_key(heading) for heading in headings]
    places = {field: [keys.index(key) for key in usual.split() if key in keys] for field, usual in known.items()}
    return {field: found[0] for field, found in places.items() if found}


def paper_of(where: str, reached: float, values: Mapping[str, str], source: InputFile, text_heading: str) -> Paper:
    """`text_heading` is a `heading_key`, and says whether the text is a sentence, an abstract or other prose."""
    text, section, notice = values.get("text", ""), squeeze(values.get("section", "")), ""
    if text_heading in _SENTENCE.split():
        parts = [] if is_blank(text) else [TextPart(section, re.sub(r"\s*[\r\n]\s*", " ", text), is_sentence=True)]
    elif text_heading in _ABSTRACT.split():
        text, notice = split_copyright(squeeze(without_html(text)))
        parts = sections(text, section or ABSTRACT)
    else:
        parts = sections(without_html(text), section)
    title, licence = (squeeze(without_html(values.get(field, ""))) for field in ("title", "licence"))
    name = _name(where, values, source)
    is_prose = not section and text_heading not in _SENTENCE.split()
    whole = is_prose and (text_heading in _ABSTRACT.split() or not (name or is_distinctive_title(title)))
    return Paper(where, reached, name, title, parts, year_of(values.get("year", "")), licence or notice, whole)


def _name(where: str, values: Mapping[str, str], source: InputFile) -> str:
    pmid, pmcid, doi, other, abstract = (_id(where, values.get(field, "")) for field in IDS)
    # Scripts write 0 for a paper that has none.
    pmid, pmcid, doi = ("" if re.fullmatch(r"0+(?:\.0+)?", each) else each for each in (pmid, pmcid, doi))
    if name := identifier_of(pmid=pmid, pmcid=pmcid, doi=doi):
        return name
    if not other and (number := _COUNT.fullmatch(abstract)):
        # The eHOST reader gives the Sjögren's corpus these names too, so that both reach one document.
        return f"abstract {number[1]}"
    if count := _COUNT.fullmatch(other):
        return local_name(source, count[1])
    other = other or abstract or pmid or pmcid or doi
    return identifier_of(pmid=other, pmcid=other if "PMC" in other.upper() else "", doi=other) or other


def _id(where: str, cell: str) -> str:
    """The id as it was before a spreadsheet formatted it as a number."""
    cell = squeeze(normalize("NFKC", cell))
    if power := _POWER.fullmatch(cell):
        if len(power[2]) < int(power[3]):
            raise InputError(f"{where}: a spreadsheet has rounded the id to {cell}. Format the column as text")
        return power[1] + power[2][: int(power[3])]
    if is_blank(cell) or _ERROR_CELL.fullmatch(cell):
        return ""
    return re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) else cell
