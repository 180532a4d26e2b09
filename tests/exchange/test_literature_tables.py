"""Tables of papers and of terms, and ontologies, as plain functions."""

import gzip
import io

import pytest
import xlsxwriter

from annotator.exchange import formats
from annotator.exchange.formats.literature.tables import columns_of, guess_columns
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.vocabulary import entries_in
from benchmarks.support.data import SHARED
from ml.errors import InputError
from ml.schema import Schema, SchemaTerm
from tests.shared import needs_corpora


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def read(data, **columns):
    return [(each.document, each.text) for each in formats.read(InputFile("t.csv", data, columns=columns), print)]


def entries(data):
    lost = []
    found = entries_in(InputFile("terms", data), Schema((SchemaTerm("structure"),)), lost.append)
    return [(entry.text, entry.concept) for entry in found], [item.why for item in lost]


@pytest.mark.parametrize(
    "data",
    [
        b'pmid,abstract\n31234567,"""Up"", we said."\n',
        b'sep=;\r\nMy papers\r\n;\r\n PMID ;ABSTRACT;\r\n\r\n31.234.567;"""Up"", we said.";\r\n',
        'Abstract\tPubMed_ID\n"Up", we said.\tPMID: 31234567'.encode("utf-16"),
        workbook(notes=[["Read me"]], papers=[[], ["My papers"], ["PMID", "Abstract"], [31234567, '"Up", we said.']]),
    ],
    ids=["plain", "semicolons", "unquoted", "workbook"],
)
def test_a_table_however_it_is_saved(data):
    assert read(data) == [("31234567", '"Up", we said.')]


def test_columns_are_guessed_listed_and_picked():
    data = b"id,Words,Title\nPMC12,The gut.,Guts\n"
    assert columns_of(InputFile("t.csv", data)) == ["id", "Words", "Title"]
    assert guess_columns(InputFile("t.csv", data)) == {"document": "id", "title": "Title"}
    with pytest.raises(InputError, match=r"'id', 'Words', 'Title'.*--column text=NAME"):
        read(data)
    with pytest.raises(InputError, match="no column 'prose'"):
        read(data, text="prose")
    assert read(data, text="words") == [("PMC12", "Guts"), ("PMC12", "The gut.")]


@pytest.mark.parametrize("prose", [b"Abstract\nThe gut ends.", b"Title, abstract, and keywords.\nOne, two, and three."])
def test_prose_has_no_columns(prose):
    source = InputFile("paper.txt", prose)
    assert (formats.recognise(source), columns_of(source), guess_columns(source)) == ("text", [], {})


def test_sentences_stay_whole_and_a_count_is_not_a_pmid():
    data = b"id,title,sentence\n1234,Guts,It ends. Here.\n1234,Guts,It starts.\n1235,,Other.\n"
    records = list(formats.read(InputFile("t.csv", data), print))
    assert [(each.document, each.text, each.after) for each in records if each.is_sentence] == [
        ("t-1234", "Guts", "It ends. Here."),
        ("t-1234", "It ends. Here.", "It starts."),
        ("t-1234", "It starts.", ""),
        ("t-1235", "Other.", ""),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [(b"1,One, two.", "more than 2 cells"), (b'1,"One.\n2,Two.', "a quotation mark"), (b"3.12E+07,One.", "rounded")],
)
def test_a_row_that_could_be_misread_is_an_error(row, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read(b"pmid,text\n5,Fine.\n" + row)


def test_a_sheet_of_terms_with_synonyms():
    rows = [
        ["Class ID", "Preferred Label", "Synonyms", "Obsolete"],
        ["http://purl.obolibrary.org/obo/UBERON_1", "vagus nerve", "nerve, vagus|CN X", False],
        ["U:2", "old nerve", "", True],
    ]
    assert entries(workbook(terms=rows)) == (
        [("vagus nerve", "UBERON:1"), ("nerve, vagus", "UBERON:1"), ("CN X", "UBERON:1")],
        ["obsolete terms: 1"],
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_ontology_gives_names_before_synonyms(pack):
    ontology = rb"""format-version: 1.2
[Term]
id: U:1
name: vagus nerve ! a remark
synonym: "vagus" RELATED []
synonym: "\"wandering\" nerve (body structure)" EXACT [a:b]
synonym: "nerve" BROAD []
synonym: "can" RELATED ABBREVIATION []
[Term]
id: U:2
name: old nerve
is_obsolete: true
[Typedef]
id: part_of
name: part of
[Term]
id: U:3
name: gut
"""
    assert entries(pack(ontology)) == (
        [("vagus nerve", "U:1"), ("gut", "U:3"), ('"wandering" nerve', "U:1"), ("vagus", "U:1")],
        [
            "synonyms that are broader, narrower or marked as doubtful: 1",
            "short synonyms that would match ordinary words: 1",
            "obsolete terms: 1",
        ],
    )


@needs_corpora
@pytest.mark.parametrize(
    ("path", "concepts"),
    [("formats/obo/uberon_nervous-minimal.obo.gz", 2884), ("corpora/disease_ontology/doid-2016-09-01.obo.gz", 6971)],
)
def test_real_ontologies_give_every_current_concept(path, concepts):
    assert len({concept for _, concept in entries((SHARED / path).read_bytes())[0]}) == concepts
