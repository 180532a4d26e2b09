"""PubMed's XML, from E-utilities or the baseline and update files."""

import re
from collections.abc import Iterator

from annotator.exchange.formats.literature.abstracts import section_name, sections, split_copyright
from annotator.exchange.formats.literature.papers import Paper, identifier_of, records_of, without_html, year_of
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAsideCounter
from annotator.exchange.formats.xml import Element, elements_with_progress, text_of
from ml.errors import InputError


def recognises(head: str) -> bool:
    return head.startswith("<") and bool(re.search(r"<(?:Pubmed(?:Book)?Article(?:Set)?|MedlineCitation)[\s>/]", head))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    counter = SetAsideCounter()
    return records_of(_papers(source, counter), source, set_aside, counter)


def _papers(source: InputFile, counter: SetAsideCounter) -> Iterator[Paper]:
    tags = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation", "BookDocument", "DeleteCitation", "DeleteDocument")
    for reached, element in elements_with_progress(source, *tags):
        where = f"line {element.sourceline}"
        if element.tag.startswith("Delete"):
            counter.add(where, "citations that PubMed has deleted", len(element))
        # The wrapper elements are requested only so that the parser frees them.
        elif not element.tag.startswith("Pubmed"):
            yield _paper(element, where, reached, counter)


def _paper(citation: Element, where: str, reached: float, counter: SetAsideCounter) -> Paper:
    if not (name := identifier_of(pmid=citation.findtext("PMID", ""))):
        raise InputError(f"{where}: this citation has no PMID")
    article = next(citation.iterchildren("Article"), citation)
    titles = (
        without_html(text_of(article.find(path))) for path in ("ArticleTitle", "VernacularTitle", "Book/BookTitle")
    )
    others = citation.findall("OtherAbstract")
    english = (other for other in others if other.get("Language", "eng") == "eng")
    abstract = next(article.iterchildren("Abstract"), next(english, None))
    parts, licence = [], ""
    for piece in () if abstract is None else abstract:
        if piece.tag == "AbstractText":
            text, notice = split_copyright(without_html(text_of(piece)))
            parts += sections(text, section_name(piece.get("Label", "")))
            licence = notice or licence
        else:
            licence = text_of(piece)
    where = f"PMID {name}"
    counter.add(where, "translated or plain-language abstracts", sum(other is not abstract for other in others))
    return Paper(where, reached, name, next(filter(None, titles), ""), parts, _year(article), licence)


def _year(article: Element) -> int | None:
    paths = ("Journal/JournalIssue/PubDate", "ContributionDate", "Book/PubDate", "ArticleDate")
    dates = (date for path in paths for date in article.iterfind(path))
    return next(filter(None, (year_of(" ".join(date.itertext())) for date in dates)), None)
