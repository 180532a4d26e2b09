"""A file has one encoding. One that mixes two is refused with its line."""

import pytest

from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.for_models import sentences_in
from annotator.exchange.imports.vocabulary import entries_in
from annotator.projects.schemas import read_schema
from ml.errors import InputError
from ml.text import decoding

PUBMED = (
    "<PubmedArticleSet><MedlineCitation><PMID>31000001</PMID><Article>\n<ArticleTitle>{0}</ArticleTitle>\n"
    "<Abstract><AbstractText>{1}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticleSet>"
)
# Each has its two texts on lines 2 and 3.
FILES = {
    "a.txt": "Rats ate.\n{0}\n{1}\n",
    "mac.txt": "Rats ate.\r{0}\r{1}\r",
    "a.csv": "id,abstract\r\n1,{0}\r\n2,{1}\r\n",
    "a.ris": "TY  - JOUR\nTI  - {0}\nAB  - {1}\nER  - \n",
    "a.nbib": "PMID- 31000001\nTI  - {0}\nAB  - {1}\n",
    "a.jsonl": '{{"text": "Rats ate."}}\n{{"text": "{0}"}}\n{{"text": "{1}"}}\n',
    "a.pubtator": "\n31000001|t|{0}\n31000001|a|{1}\n",
    "a.xml": PUBMED,
    "latin.xml": '<?xml version="1.0" encoding="ISO-8859-1"?>' + PUBMED,
}


def mixed(template, stray):
    texts = ["Sjögren fell.", "Sjögren fell."]
    texts[stray - 2] = "CrohnQs rose."
    return template.format(*texts).encode().replace(b"Q", b"\x92")


def texts_of(name, data):
    return [record.text for record in sentences_in(None, [InputFile(name, data)])]


@pytest.mark.parametrize("block", [8, decoding.BLOCK])
@pytest.mark.parametrize("stray", [2, 3])
@pytest.mark.parametrize("name", FILES)
def test_a_mixed_file_is_refused_with_its_line(name, stray, block, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK", block)
    with pytest.raises(InputError, match=f"{name}: line {stray}: .*Crohn�s.* mixes two encodings"):
        texts_of(name, mixed(FILES[name], stray))


@pytest.mark.parametrize("template", ["gut\n{0}\n{1}\n", "term,id\n{0},A\n{1},B\n", "[Term]\nname: {0}\nid: {1}\n"])
def test_so_is_a_vocabulary(template):
    with pytest.raises(InputError, match=r"line 3: .* mixes"):
        entries_in(InputFile("terms", mixed(template, 3)), None, print)


def test_so_is_a_schema():
    with pytest.raises(InputError, match=r"line 3: .* mixes"):
        read_schema(mixed('{{\n"a": "{0}",\n"b": "{1}"}}', 3), "schema.json")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.ris", "a.jsonl"])
def test_a_file_in_one_encoding_reads_as_a_clean_one(name, encoding, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK", 8)
    # In Windows-1252, every sign in the second is valid UTF-8 by chance.
    texts = ["Sjögren’s fell.", "It is 20 Å² or 5 ×\xa010 in a café\xa0» too."]
    read = texts_of(name, FILES[name].format(*texts).encode(encoding))
    assert [text.split() for text in read[-2:]] == [text.split() for text in texts]


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be", "utf-32le"])
def test_wide_text_is_read_in_blocks_of_whole_lines(encoding, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK", 8)
    # Ċ and ਅ each have the byte of a line end.
    lines = ["aĊbਅĀ🧠c\r\n", "\n", "ਅĊĊ d\n", "end"]
    assert list(InputFile("a", "".join(["\ufeff", *lines]).encode(encoding)).lines()) == lines


def test_a_character_across_the_end_of_the_head_is_no_fault():
    assert texts_of("a.txt", b"\xc3\xb6" + b"\n" * 65533 + "ö is here.".encode())[-1] == "ö is here."


@pytest.mark.parametrize("data", [b"\xef\xbb\xbfa\n\x92", b"a\n\x81\x8d", "a\nb".encode("utf-16")[:-1]])
def test_no_other_encoding_is_guessed(data):
    with pytest.raises(InputError, match="UTF-8"):
        decoding.decode(data)
