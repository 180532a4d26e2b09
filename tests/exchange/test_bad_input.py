import gzip
import io
import zipfile

import pytest
from django.core.management import CommandError, call_command

from tests.exchange.support import PAIR, add_terms, everything, jsonl, sparc, upload
from tests.lab import command, line

GOOD = line(PAIR, (1, 2, "anatomical"))
PROSE = "The vagus nerve supplies the stomach."
TEXT = f"<text>{PROSE}</text>"
MENTIONS = "<ne start='4' end='15'/><ne start='29' end='36'/>"
SLOTS = MENTIONS.replace("ne", "slot")


def second(**fields):
    return jsonl([GOOD, GOOD | {"document": "other"} | fields])


def spans(*spans):
    return second(mentions=[{"id": "m1", "spans": spans}], relations=[])


def workbook():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(zipfile.ZipInfo("xl/workbook.xml"), PROSE)
    return data.getvalue()


CASES = {
    "span past the end": (spans([4, 99]), "line 2: .*4 to 99, outside the text"),
    "negative span": (spans([-1, 4]), "line 2: .*outside the text"),
    "backwards span": (spans([9, 4]), "line 2: .*backwards"),
    "span of words": (spans(["a", 4]), r"line 2: Expected `int`.*spans"),
    "unknown label": (
        second(relations=[{"head": "m1", "tail": "m2", "label": "x"}]),
        "line 2: unknown label 'x'.*anatomical",
    ),
    "missing mention": (
        second(relations=[{"head": "m1", "tail": "m9", "label": "general"}]),
        "line 2: .*'m9', which is missing",
    ),
    "unknown type": (
        second(mentions=[{"id": "m1", "spans": [[0, 3]], "type": "gene"}]),
        "line 2: unknown mention type 'gene'",
    ),
    "long sentence": (second(text="a" * 5001), "line 2: .*limit is 5,000"),
    "NUL": (second(text=PROSE + "\0"), "line 2: .*NUL"),
    "bad annotator": (second(annotator="a\0"), "line 2: an annotator's name"),
    "two kinds of labels": (second(annotations=[{"annotator": "first"}]), "line 2: it has both"),
    "no text": (jsonl([GOOD, {"sentence": PROSE}]), "line 2: .*missing required field `text`"),
    "JSONL under a title": (b"My sentences\n" + second(), "line 1: broken JSON"),
    "cut JSON": (second()[:-20], "line 2: broken JSON"),
    "cut XML": (sparc(f"<sentence>{TEXT}</sentence>")[:-8], r"line \d: broken XML"),
    "bare ampersand": (sparc("<sentence><text>a & b</text></sentence>"), "line 3: broken XML"),
    "XML span": (sparc(f"<sentence>{TEXT}<ne start='4' end='99'/></sentence>"), "line 3: .*outside the text"),
    "XML offset": (
        sparc(f"<sentence>{TEXT}\n<ne start='x' end='9'/></sentence>"),
        "line 4: .*whole number for 'start'",
    ),
    "XML gaps": (sparc(f"<sentence>{TEXT}<ne spans='1-3 5'/></sentence>"), "line 3: spans are written"),
    "XML label": (
        sparc(f"<sentence>{TEXT}{MENTIONS}<base-frame type='x'>{SLOTS}</base-frame></sentence>"),
        "line 3: unknown label 'x'",
    ),
    "XML slots": (sparc(f"<sentence>{TEXT}<base-frame type='general'/></sentence>"), "line 3: .*two slots"),
    "XML with no sentence": (sparc(), "it holds no sentence"),
    "other XML": (f"<?xml version='1.0'?><papers>{PROSE}</papers>".encode(), "this is XML"),
    "HTML": (f"<!doctype html><p>{PROSE}".encode(), "this is XML or HTML"),
    "indented JSON": (b'{\n "text": "The vagus nerve supplies the stomach."\n}', "this is JSON"),
    "TSV": (f"{PROSE}\t1\n{PROSE}\t0\n".encode(), ".*column"),
    "spreadsheet": (workbook(), "the spreadsheet is damaged"),
    "old spreadsheet": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "this is an Excel"),
    "PDF": (f"%PDF-1.4\n({PROSE}) Tj".encode(), "this is a PDF"),
    "cut gzip": (gzip.compress(PROSE.encode())[:-12], "the archive is damaged"),
    "cut zip": (workbook()[:-30], "the archive is damaged"),
    "RTF": (b"{\\rtf1 " + PROSE.encode(), "this is rich text"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0", "this is a binary file"),
    "empty": (b"", "the file is empty"),
    "blank": (b"\xef\xbb\xbf \r\n", "the file is empty"),
}


def test_a_bad_file_is_named_with_the_place_and_the_cause_and_nothing_is_saved(lab, tmp_path, subtests):
    add_terms(lab)
    before = everything(lab)
    for case, (content, message) in CASES.items():
        with subtests.test(case):
            (tmp_path / "bad.txt").write_bytes(content)
            with pytest.raises(CommandError, match=f"bad.txt: {message}"):
                command("import_corpus", "lab", tmp_path / "bad.txt", "--keep-all", "--annotator", "new")
            assert everything(lab) == before


def test_the_page_names_a_bad_file_and_takes_the_others(lab):
    upload(lab.lead, {"bad.jsonl": CASES["unknown label"][0], "empty.txt": b"", "good.jsonl": jsonl([GOOD])})
    lab.work()
    page = lab.lead.get("imports/").text
    assert "line 2: unknown label" in page
    assert 'role="alert">Not imported. empty.txt: the file is empty' in page
    assert lab.sentences.get().source.name == "good.jsonl"


def test_choosing_text_overrules_the_look_of_a_table_but_not_a_pdf(lab):
    assert lab.load(PROSE.encode(), "one-column.csv", keep_all=True)["errors"]
    assert lab.load(PROSE.encode(), "one-column.csv", keep_all=True, format="text")["sentences"] == 1
    assert "PDF" in lab.load(CASES["PDF"][0], keep_all=True, format="text")["errors"][0]


def test_xml_never_reads_another_file(lab, tmp_path):
    (tmp_path / "other").write_text("from elsewhere")
    doctype = f'<!DOCTYPE index [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'.encode()
    [error] = lab.load(doctype + sparc("<sentence><text>a &e;</text></sentence>"), keep_all=True)["errors"]
    assert "line 3: broken XML" in error
    assert not lab.sentences


def test_the_command_says_what_it_added(lab, tmp_path):
    (path := tmp_path / "one.jsonl").write_bytes(jsonl([GOOD]))
    call_command("import_corpus", "lab", str(path), stdout=(said := io.StringIO()), stderr=io.StringIO())
    assert said.getvalue().startswith("Added 1 document, 1 sentence, 2 mentions and 1 label. Found 0 sentences there")


def test_a_path_with_no_file_is_named(lab, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git" / "HEAD").write_text(PROSE)
    for path, why in ((tmp_path, "hidden files and notes aside"), (tmp_path / "missing", r"there is no file there\.$")):
        with pytest.raises(CommandError, match=why):
            command("import_corpus", "lab", path, "--keep-all")
