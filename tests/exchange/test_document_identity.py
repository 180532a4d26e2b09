"""Two records are one document only if a real identifier or their content says so."""

import io
import zipfile

import pytest

from annotator.corpus.models import Description, Import
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.options import ImportOptions
from models_app.causal.extract import SetAsideSummary, read_sentences
from tests.exchange.support import add_terms, everything, exported, jsonl, preview
from tests.exchange.test_undo import undo
from tests.lab import Lab, line

SHARED = "All rights reserved."
GUT = f"The vagus reaches the stomach. Rats were fed. {SHARED}"
HEART = f"The nodose ganglion serves the heart. Mice were not. {SHARED}"


def ris(title, text, year=2001, more=""):
    return f"TY  - JOUR\nTI  - {title}\nPY  - {year}\n{more}AB  - {text}\nER  - \n"


def brat(text, start=4, end=9):
    return {"1.txt": text, "1.ann": f"T1\tstructure {start} {end}\t{text[start:end]}\n"}


def bioc(text):
    passage = f"<passage><offset>0</offset><text>{text}</text></passage>"
    return f"<collection><source/><date/><key/><document><id>1</id>{passage}</document></collection>"


NAMESAKES = {
    "text": lambda text: {"abstract.txt": text},
    "count": lambda text: {"papers.csv": f"id,abstract\n1,{text}\n"},
    "own id": lambda text: {"papers.csv": f"id,text\nA1,{text}\n"},
    "no id": lambda text: {"papers.csv": f"abstract,year\n{text},2001\n"},
    "sentences": lambda text: {"s.csv": "id,sentence\n" + "".join(f"1,{each}\n" for each in text.split(". "))},
    "title": lambda text: {"refs.ris": ris("Editorial", text)},
    "json": lambda text: {"papers.jsonl": f'{{"id": 1, "abstract": "{text}"}}'},
    "brat": brat,
    "bioc": lambda text: {"a.xml": bioc(text)},
    "pubtator": lambda text: {"a.txt": f"1|t|Editorial\n1|a|{text}\n"},
}


def packed(**folders):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for folder, files in folders.items():
            for name, text in files.items():
                archive.writestr(f"{folder}/{name}", text)
    return data.getvalue()


def load(lab, content, name="all.zip", **options):
    added = lab.load(content.encode() if isinstance(content, str) else content, name, **{"keep_all": True} | options)
    assert not added["errors"]
    return added["documents"], added["sentences"]


def documents(lab):
    return list(lab.project.documents.order_by("pk").values_list("name", "title", "year", "licence"))


def home_of(lab, words):
    return lab.sentences.get(text__contains=words).document


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("kind", NAMESAKES)
def test_papers_that_only_share_a_name_stay_apart_and_a_repeat_adds_nothing(lab, kind, together):
    a, b = NAMESAKES[kind](GUT), NAMESAKES[kind](HEART)
    for archive in [packed(a=a, b=b)] if together else [packed(a=a), packed(a=b)]:
        load(lab, archive)
    assert home_of(lab, "nodose").name == f"{home_of(lab, 'vagus').name} (2)"
    before = everything(lab)
    assert load(lab, packed(c=b, d=a)) == (0, 0)
    assert everything(lab) == before


@pytest.mark.parametrize("kind", NAMESAKES)
def test_a_causal_run_counts_them_as_two_papers(kind):
    archive = packed(a=NAMESAKES[kind](GUT), b=NAMESAKES[kind](HEART), again=NAMESAKES[kind](GUT))
    read = read_sentences([InputFile("all.zip", archive)], ImportOptions(), SetAsideSummary(), lambda *stage: None)
    assert len({each.document for each in read.sentences}) == 2


def test_each_keeps_its_own_details_and_side_of_the_split(lab):
    lab.configure(salt="fixed")
    table = "id,title,year,licence,abstract\n1,Paper {0},{0},L{0},Rat {0} ate. Mouse {0} slept.\n"
    load(lab, packed(**{f"f{n}": {"papers.csv": table.format(n)} for n in range(1980, 2020)}))
    assert [each[1:] for each in documents(lab)] == [(f"Paper {n}", n, f"L{n}") for n in range(1980, 2020)]
    sides = set(lab.sentences.values_list("document", "split"))
    assert sides == set(lab.project.documents.values_list("pk", "split"))
    assert len({side for _, side in sides}) == 3


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ris", ris("Editorial", GUT) + ris("Editorial", HEART) + ris("Editorial", GUT)),
        ("a.ris", ris("Editorial", "") + ris("Editorial", "", 2020)),
        ("a.ris", ris("Long title " * 40, GUT) + ris("Long title " * 40, HEART)),
        ("a.csv", f"title,text\nEditorial,{GUT}\nEditorial,{HEART}\n"),
        ("a.csv", f"id,abstract\n1,{GUT}\n1,{HEART}\n"),
        ("a.jsonl", jsonl([line(GUT) | {"title": "Gut"}, line(HEART) | {"title": "Heart"}, line("More.")])),
    ],
)
def test_namesakes_within_one_file(lab, name, content):
    assert load(lab, content, name)[0] == 2
    assert load(lab, content, name) == (0, 0)


def test_a_doi_in_l3_names_the_paper(lab):
    load(
        lab, ris("Editorial", GUT, more="L3  - 10.1000/a1\n") + ris("Editorial", HEART, 2020, "L3  - 10.1000/B2\n"), "a"
    )
    assert [(name, year) for name, _, year, _ in documents(lab)] == [("10.1000/a1", 2001), ("10.1000/b2", 2020)]


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("{}.jsonl", '{{"document": "7", "text": "{}"}}'),
        ("{}.csv", "document,sentence\nsmith2019,{}\n"),
        ("papers.csv", "pmid,text\n123,{}\n"),
        ("papers.csv", "id,title,text\n1,Nerves of the gut,{}\n"),
        ("PMC7.txt", "{}"),
    ],
)
def test_parts_of_one_document_may_come_in_several_files(lab, name, part):
    for number, text in enumerate(["Rats ate.", "Mice slept."]):
        load(lab, part.format(text), name.format(number))
    assert len(documents(lab)) == 1


def test_a_text_is_known_again_whatever_was_kept_of_it_or_corrected(lab):
    add_terms(lab)
    assert load(lab, packed(a={"x.txt": GUT}, b={"x.txt": HEART}), keep_all=False) == (2, 2)
    assert load(lab, HEART.replace(" ", "\n", 2), "x.txt") == (0, 2)
    assert load(lab, HEART.replace("not", "too"), "x.txt") == (0, 1)
    assert home_of(lab, "too") == home_of(lab, "nodose")


def test_a_sample_is_drawn_from_namesakes_once(lab):
    add_terms(lab, focus=True)
    archive = packed(a={"x.txt": GUT}, b={"x.txt": HEART})
    assert [load(lab, archive, keep_all=False, per_focus=1) for _ in range(2)] == [(2, 2), (0, 0)]


def test_two_annotators_meet_on_the_same_sentences(lab):
    load(lab, packed(a=brat(GUT), b=brat(HEART, 4, 10)), annotator="first")
    assert load(lab, packed(a=brat(HEART, 11, 19), b=brat(GUT)), annotator="second") == (0, 0)
    assert {lab.sentences.get(text__contains=word).revisions.count() for word in ("vagus", "nodose")} == {2}


@pytest.mark.parametrize("name", ["jsonl", "sparc", "brat", "bioc-xml", "bioc-json", "label-studio", "doccano"])
def test_namesakes_come_back_from_an_export(lab, name):
    load(lab, packed(a=brat(GUT), b=brat(HEART, 4, 10)))
    data, other = exported(lab, name), Lab("other")
    assert load(lab, data, "export") == (0, 0)
    load(other, data, "export")
    assert documents(other) == documents(lab)


def test_the_preview_shows_the_name_that_a_namesake_will_have(lab):
    load(lab, GUT, "abstract.txt")
    add_terms(lab)
    path = preview(lab.lead, {"abstract.txt": HEART.encode()})
    lab.work()
    assert "abstract (2)" in lab.lead.get(path).text


@pytest.mark.parametrize("more", ["", "L3  - 10.1000/{}\n"])
def test_papers_that_were_once_stored_as_one_do_not_go_in_twice(lab, more):
    add_terms(lab)
    texts = [f"{text} " + " ".join(f"Filler {text[4]}{n} is long." for n in range(9)) for text in (GUT, HEART)]
    load(lab, "document,title,text\n" + f"Editorial,Editorial,{' '.join(texts)}\n", "old.csv", keep_all=False)
    lab.project.documents.update(compared=False)
    again = "".join(ris("Editorial", text, 2001 + n, more.format(n)) for n, text in enumerate(texts))
    assert load(lab, again, "a.ris", keep_all=False) == (0, 0)


def described(title, year, licence, text="Rats ate."):
    return f"pmid,title,year,licence,abstract\n31000001,{title},{year},{licence},{text}\n"


@pytest.mark.parametrize("undo_first", [True, False])
def test_undo_takes_back_wrong_details_and_a_correct_import_repairs_them(lab, undo_first):
    load(lab, described("", 2001, ""), "pool")
    before = everything(lab)
    load(lab, described("Gut Journal", 1999, "Wrong"), "wrong")
    assert documents(lab) == [("31000001", "Gut Journal", 2001, "Wrong")]
    if undo_first:
        undo(lab, "wrong")
        assert everything(lab) == before
    load(lab, described("Gut nerves", 2002, "CC BY"), "right")
    if not undo_first:
        undo(lab, "wrong")
    assert documents(lab) == [("31000001", "Gut nerves", 2001, "CC BY")]


@pytest.mark.parametrize(("given", "left"), [(("", "", ""), ("", None, "")), (("Gut", 2002, ""), ("Gut", 2002, ""))])
def test_a_document_that_outlives_its_import_loses_what_that_import_said(lab, given, left):
    load(lab, described("Gut Journal", 1999, "Wrong"), "wrong")
    load(lab, described(*given, "Mice slept."), "later")
    undo(lab, "wrong")
    assert documents(lab) == [("31000001", *left)]
    undo(lab, "later")
    assert (documents(lab), Description.objects.count(), Import.objects.count()) == ([], 0, 0)


def test_a_title_that_is_not_taken_is_listed(lab):
    load(lab, described("Gut Journal", "", ""), "wrong")
    [item] = lab.load(described("Gut nerves", "", "").encode(), keep_all=True)["set_aside"]
    assert "31000001 keeps 'Gut Journal', not 'Gut nerves'" in item["why"]
