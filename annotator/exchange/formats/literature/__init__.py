"""The formats that papers and abstracts come in."""

from annotator.exchange.formats.literature import jats, json_lines, medline_ris, pubmed_text, pubmed_xml, tables
from annotator.exchange.formats.records import Reader

# A workbook is recognised by its first rows, as text, and one reader takes every kind of table.
_TABLE = Reader(tables.recognises, tables.read)

READERS: dict[str, Reader] = {
    "pubmed-xml": Reader(pubmed_xml.recognises, pubmed_xml.read),
    "jats": Reader(jats.recognises, jats.read),
    "literature-jsonl": Reader(json_lines.recognises, json_lines.read),
    "medline": Reader(medline_ris.recognises_medline, medline_ris.read_medline),
    "ris": Reader(medline_ris.recognises_ris, medline_ris.read_ris),
    "pubmed-csv": Reader(tables.recognises_pubmed, tables.read),
    "csv": _TABLE,
    "xlsx": _TABLE,
    "pubmed-text": Reader(pubmed_text.recognises, pubmed_text.read),
}
