"""Full text in JATS, as PMC gives it: the title, abstracts, body and captions."""

import re
from collections.abc import Iterator

from annotator.exchange.formats.literature.abstracts import ABSTRACT, TextPart, section_name, squeeze
from annotator.exchange.formats.literature.citations import citation_placeholder, without_citations
from annotator.exchange.formats.literature.papers import Paper, identifier_of, records_of, year_of
from annotator.exchange.formats.math_notation import from_tex
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAsideCounter
from annotator.exchange.formats.xml import Element, elements_with_progress, text_of

_FLOATS = {"fig", "fig-group", "table-wrap", "table-wrap-group", "boxed-text", "supplementary-material"}
_BLOCKS = {"p", "list", "def-list", "disp-quote", "statement"}
_NOT_PROSE = {
    *("title", "label", "ref-list", "table", "table-wrap-foot", "array", "fn", "fn-group", "ack", "glossary"),
    *("disp-formula", "disp-formula-group", "tex-math", "annotation", "graphic", "inline-graphic", "media"),
    *("object-id", "alt-text", "permissions", "sec-meta", "code", "preformat"),
}
_CITED = ("bibr", "ref", "fn", "table-fn")
_NUMBERING = re.compile(r"\A(?:\d+(?:\.\d+)*\.?|[IVX]+\.)\s+")


def recognises(head: str) -> bool:
    article = re.search(r"<article[\s>]", head) and re.search(r"<(?:front|article-meta)[\s>]", head)
    return head.startswith("<") and bool(article or "<pmc-articleset" in head)


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    counter = SetAsideCounter()
    papers = (_paper(article, reached, counter) for reached, article in elements_with_progress(source, "{*}article"))
    return records_of(papers, source, set_aside, counter)


def article_name(article: Element) -> str:
    ids = {each.get("pub-id-type"): text_of(each) for each in article.iterfind("front/article-meta/article-id")}
    pmcid = identifier_of(pmcid=ids.get("pmcid") or ids.get("pmc", ""))
    return pmcid or identifier_of(pmid=ids.get("pmid", ""), doi=ids.get("doi", ""))


def _paper(article: Element, reached: float, counter: SetAsideCounter) -> Paper:
    # PMC's OAI service puts the whole article in a namespace, and MathML has its own.
    for element in article.iter("{*}*"):
        element.tag = element.tag.rpartition("}")[2]
    name = article_name(article)
    where = name or f"line {article.sourceline}"
    abstracts = [part for each in article.iterfind("front/article-meta/abstract") for part in _parts(each, ABSTRACT)]
    body = [part for each in article.iterchildren("body", "floats-group", "floats-wrap") for part in _parts(each, "")]
    body = [part._replace(in_body=True) for part in body]
    counter.add(where, "articles with no full text in the file", not body)
    counter.add(where, "tables, of which only the caption is read", len(article.findall(".//table-wrap")))
    counter.add(where, "appendices and sub-articles", len(article.xpath("back//app | sub-article | response")))
    titles = article.iterfind("front/article-meta/title-group/article-title")
    title = next((_prose(each, []) for each in titles), "")
    years = filter(None, (year_of(text_of(year)) for year in article.iterfind("front/article-meta/pub-date/year")))
    return Paper(where, reached, name, title, abstracts + body, min(years, default=None), _licence(article))


def _licence(article: Element) -> str:
    """The licence's URL if there is one, or else its text."""
    for meta in article.iterfind("front/article-meta"):
        links = meta.xpath(".//license/@*[local-name()='href'] | .//license_ref/text()")
        links += meta.xpath(".//license//ext-link/@*[local-name()='href'][contains(., 'creativecommons')]")
        words = map(text_of, [*meta.iter("license"), *meta.iter("copyright-statement")])
        return next(filter(None, [*map(squeeze, links), *words]), "")
    return ""


def _parts(element: Element, section: str) -> Iterator[TextPart]:
    """A section is named by its outermost heading, which is the one that says Methods or Results."""
    if element.tag == "p" or (element.tag == "title" and element.getparent().tag == "caption"):
        inner: list[Element] = []
        yield TextPart(section, _prose(element, inner))
        for block in inner:
            yield from _parts(block, section)
    elif element.tag not in _NOT_PROSE:
        if element.tag == "caption":
            section = "Caption"
        elif element.tag == "sec" and section in ("", ABSTRACT):
            title = _NUMBERING.sub("", text_of(element.find("title"))).rstrip(":.")
            section = (section_name(title) if title.isupper() else title) or section
        for child in element.iterchildren("*"):
            yield from _parts(child, section)


def _prose(paragraph: Element, inner: list[Element]) -> str:
    """The paragraph's text. Figures and lists inside it are appended to `inner`, to be read after it."""

    def stand_in(element: Element) -> str | None:
        if element.tag in _FLOATS or element.tag in _BLOCKS:
            inner.append(element)
            return " "
        if element.tag == "xref" and _cites(element):
            return citation_placeholder(text_of(element))
        if element.tag == "tex-math" and element.getparent().find("math") is None:
            return from_tex(element.text or "")
        if element.tag == "inline-formula" and _is_picture(element):
            return "[formula]"
        if element.tag in _NOT_PROSE or element.tag == "break":
            return " " if element.tag in ("break", "disp-formula") else ""
        return " " if element is heading else None

    heading = _run_in_heading(paragraph)
    return without_citations(text_of(paragraph, stand_in))


def _is_picture(formula: Element) -> bool:
    return not "".join(formula.itertext()).strip() and formula.find(".//inline-graphic") is not None


def _cites(link: Element) -> bool:
    kind = link.get("ref-type")
    return kind in _CITED if kind else bool(re.match(r"(?:b|bib|r|ref|cr|cit)[-_]?\d", link.get("rid", ""), re.I))


def _run_in_heading(paragraph: Element) -> Element | None:
    """Bold or italic words that open a paragraph and end in a full stop or a colon: "Animals. Rats were..."."""
    if paragraph.tag != "p" or (paragraph.text or "").strip() or not len(paragraph):
        return None
    first = paragraph[0]
    words = text_of(first) if first.tag in ("bold", "italic") else ""
    # The length test keeps "E." in "E. coli" from being a heading.
    short = len(words) > 3 and len(words.split()) <= 5
    return first if short and words.endswith((".", ":")) and (first.tail or "").strip()[:1].isupper() else None
