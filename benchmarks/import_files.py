"""Files of any size in every readable format, made up from the SPARC corpus: python -m benchmarks.import_files"""

import csv
import io
import json
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, groupby, islice
from operator import attrgetter
from pathlib import Path
from xml.sax.saxutils import escape

import django
from msgspec.structs import replace

from annotator.exchange.formats import WRITERS
from annotator.exchange.formats.annotations import sparc
from annotator.exchange.formats.records import ExportMetadata, InputFile, Record, Writer
from benchmarks.support.data import SPARC
from ml.markup import Markup

# A title and nine sentences, as in an average abstract.
A_DOCUMENT = 10
Paper = tuple[str, list[Record]]


def _ignore(item: object) -> None:
    pass


def records(count: int, name: str = "base.xml", every: int = 1) -> Iterator[Record]:
    """Each with a text of its own. With `every`, all but one sentence in so many lose their terms."""
    read = sparc.read(InputFile(name, (SPARC / name).read_bytes()), _ignore)
    real = [each for each in read if each.text[0].isupper() and each.text.endswith(".") and "\n" not in each.text]
    real = [each for each in real if all(mention.end < len(each.text) for mention in markup_of(each).mentions)]
    for n, record in enumerate(islice(cycle(real), count)):
        text = f"{record.text[:-1]} in case {n}."
        for mention in markup_of(record).mentions[1:] if n % every else ():
            text = text[: mention.start] + "x" * (mention.end - mention.start) + text[mention.end :]
        yield replace(record, document=str(10_000_000 + n // A_DOCUMENT), text=text, set_aside=(), before="", after="")


def markup_of(record: Record) -> Markup:
    return record.annotations[0].markup if record.annotations else Markup(record.mentions or ())


def papers(given: Iterable[Record]) -> Iterator[Paper]:
    return ((name, list(own)) for name, own in groupby(given, attrgetter("document")))


def _parts(own: list[Record]) -> tuple[str, str]:
    return own[0].text, " ".join(each.text for each in own[1:])


def _spans(own: list[Record]) -> Iterator[tuple[int, int, str]]:
    """In the sentences joined by spaces."""
    offset = 0
    for record in own:
        yield from ((offset + m.start, offset + m.end, m.surface(record.text)) for m in markup_of(record).mentions)
        offset += len(record.text) + 1


def _row(*cells: str) -> str:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue()


def _pubmed_xml(name: str, own: list[Record]) -> str:
    title, abstract = map(escape, _parts(own))
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{name}</PMID><Article><ArticleTitle>{title}</ArticleTitle><Abstract>"
        f"<AbstractText>{abstract}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>\n"
    )


def _jats(name: str, own: list[Record]) -> str:
    title, body = map(escape, _parts(own))
    return (
        f'<article><front><article-meta><article-id pub-id-type="pmc">{name}</article-id><title-group><article-title>'
        f"{title}</article-title></title-group></article-meta></front><body><p>{body}</p></body></article>\n"
    )


def _pubtator(name: str, own: list[Record]) -> str:
    marks = "".join(f"{name}\t{start}\t{end}\t{words}\tstructure\t-\n" for start, end, words in _spans(own))
    return "{0}|t|{1}\n{0}|a|{2}\n{3}\n".format(name, *_parts(own), marks)


def _prodigy(name: str, own: list[Record]) -> str:
    def task(record: Record) -> str:
        markup = markup_of(record)
        spans = {each.id: {"start": each.start, "end": each.end, "label": "structure"} for each in markup.mentions}
        links = [{"head_span": spans[r.head], "child_span": spans[r.tail], "label": r.label} for r in markup.relations]
        fields = {"spans": list(spans.values()), "relations": links, "answer": "accept", "meta": {"pmid": name}}
        return json.dumps({"text": record.text} | fields) + "\n"

    return "".join(map(task, own))


def _webanno(name: str, own: list[Record]) -> Iterator[tuple[str, str]]:
    lines, offset = ["#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Span|value\n"], 0
    for number, record in enumerate(own, 1):
        lines.append(f"\n#Text={record.text}")
        mentions = markup_of(record).mentions
        for place, word in enumerate(re.finditer(r"\w+|\S", record.text), 1):
            inside = next((n for n, each in enumerate(mentions) if each.start <= word.start() < each.end), None)
            value = "_" if inside is None else f"structure[{100 * number + inside}]"
            lines.append(f"{number}-{place}\t{offset + word.start()}-{offset + word.end()}\t{word[0]}\t{value}\t")
        offset += len(record.text) + 1
    yield f"{name}.tsv", "\n".join(lines)


def _ehost(name: str, own: list[Record]) -> Iterator[tuple[str, str]]:
    marks = "".join(
        f'<annotation><mention id="m{n}"/><annotator id="a">first</annotator><span start="{start}" end="{end}"/>'
        f'<spannedText>{escape(words)}</spannedText></annotation><classMention id="m{n}">'
        '<mentionClass id="structure"/></classMention>\n'
        for n, (start, end, words) in enumerate(_spans(own))
    )
    yield f"corpus/{name}.txt", " ".join(_parts(own))
    yield f"saved/{name}.txt.knowtator.xml", f'<annotations textSource="{name}.txt">\n{marks}</annotations>'


# The start of the file, each paper's part, and the end.
_ONE_FILE: dict[str, tuple[str, Callable[[str, list[Record]], str], str]] = {
    "pubtator": ("", _pubtator, ""),
    "prodigy": ("", _prodigy, ""),
    "pubmed-xml": ("<PubmedArticleSet>\n", _pubmed_xml, "</PubmedArticleSet>"),
    "jats": ("<pmc-articleset>\n", _jats, "</pmc-articleset>"),
    "literature-jsonl": (
        "",
        lambda name, own: (
            json.dumps(dict(zip(("pmid", "title", "abstract"), (name, *_parts(own)), strict=True))) + "\n"
        ),
        "",
    ),
    "medline": ("", lambda name, own: "PMID- {}\nTI  - {}\nAB  - {}\n\n".format(name, *_parts(own)), ""),
    "ris": (
        "",
        lambda name, own: "TY  - JOUR\nDO  - 10.1000/{}\nTI  - {}\nAB  - {}\nER  - \n".format(name, *_parts(own)),
        "",
    ),
    "pubmed-text": (
        "",
        lambda name, own: "1. J Anat. 2020 Jan;1:1.\n\n{1}\n\nAuthor A.\n\n{2}\n\nPMID: {0}\n\n\n".format(
            name, *_parts(own)
        ),
        "",
    ),
    "pubmed-csv": (
        "PMID,Title,Citation,Journal/Book\n",
        lambda name, own: "".join(
            _row(f"{name}{n}"[1:].rjust(8, "1"), each.text, "", "") for n, each in enumerate(own)
        ),
        "",
    ),
    "csv": ("pmid,title,abstract\n", lambda name, own: _row(name, *_parts(own)), ""),
}
_MANY_FILES: dict[str, Callable[[str, list[Record]], Iterable[tuple[str, str]]]] = {
    "webanno-tsv": _webanno,
    "ehost": _ehost,
    "text": lambda name, own: [(f"{name}.txt", " ".join(_parts(own)))],
}


def write(name: str, count: int, path: Path) -> None:
    if name == "mining":
        name, given = "pubmed-xml", records(count, "pool.xml", every=10)
    elif name == "pre-marked":
        name, given = "jsonl", records(count, "pool.xml")
    else:
        given = records(count)
    if name in _ONE_FILE:
        start, part, end = _ONE_FILE[name]
        with path.open("w") as file:
            file.write(start)
            file.writelines(part(*paper) for paper in papers(given))
            file.write(end)
    elif name in _MANY_FILES:
        _zip(path, (each for paper in papers(given) for each in _MANY_FILES[name](*paper)))
    elif name == "xlsx":
        _workbook(path, given)
    else:
        _by_writer(name, path, given)


def _by_writer(name: str, path: Path, given: Iterable[Record]) -> None:
    from annotator.projects.schemas import template

    writer, about = WRITERS[name], ExportMetadata(template("connectivity"))
    if isinstance(writer, Writer):
        with path.open("wb") as file:
            file.writelines(writer.write(given, _ignore, about))
    else:
        _zip(path, ((inner, b"".join(pieces)) for inner, pieces in writer.write(given, _ignore, about)))


def _zip(path: Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files:
            archive.writestr(name, content)


def _workbook(path: Path, given: Iterable[Record]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ("pmid", "title", "abstract"))
        for number, (name, own) in enumerate(papers(given), 1):
            sheet.write_row(number, 0, (name, *_parts(own)))


if __name__ == "__main__":
    django.setup()
    write(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
