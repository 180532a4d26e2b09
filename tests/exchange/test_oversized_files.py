"""A file that would fill the memory is refused before it does, wherever files are read."""

import gzip
import tarfile
import tracemalloc

import pytest
from django.core.management import CommandError

from annotator.exchange.formats import records
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports import unpack
from annotator.exchange.imports.for_models import sentences_in
from ml.errors import InputError
from tests.exchange.support import preview
from tests.exchange.test_archives import PROSE, tarred, zipped
from tests.lab import command

# Gzip files can be joined, and the last one then states its own size alone.
PAST_THE_LIMIT = gzip.compress(PROSE * 30_000) * 4000
DENSE = PROSE * 1_000_000


def read(content, name="given"):
    return list(sentences_in(None, [InputFile(name, content)]))


def workbook(cells):
    sheet = f"<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>"
    return zipped({"xl/workbook.xml": "<workbook/>", "xl/worksheets/sheet1.xml": sheet})


def test_a_small_gzip_that_unpacks_past_the_limit_is_refused_in_little_memory():
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="4 GB at most"):
            read(PAST_THE_LIMIT)
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_commands_and_pages_refuse_it_alike(lab, tmp_path):
    (path := tmp_path / "a.txt.gz").write_bytes(PAST_THE_LIMIT)
    for name in ("import_corpus", "import_vocabulary"):
        with pytest.raises(CommandError, match=r"^a\.txt\.gz: It unpacks"):
            command(name, "lab", path)
    page = preview(lab.lead, {"a.txt.gz": PAST_THE_LIMIT})
    lab.work()
    assert "4 GB at most" in lab.lead.get(page).text
    assert not lab.project.imports.exists()


@pytest.mark.parametrize(
    "pack",
    [
        lambda: zipped({"a.txt": DENSE}),
        lambda: tarred({"a.txt": DENSE}),
        lambda: zipped({"a.gz": PAST_THE_LIMIT}),
        lambda: zipped({"xl/workbook.xml": DENSE}),
    ],
)
def test_other_archives_that_pack_too_well_are_refused(pack):
    with pytest.raises(InputError, match="over 200 times its size"):
        read(pack())


def test_a_gzip_is_measured_and_not_believed(monkeypatch):
    monkeypatch.setattr(unpack, "MAX_UNPACKED_BYTES", 100_000)
    with (
        pytest.raises(InputError, match="Import it in parts"),
        unpack.unpack([InputFile("a.gz", gzip.compress(PROSE * 1000) * 10)]),
    ):
        pass


def test_an_enormous_tar_header_is_refused():
    entry = tarfile.TarInfo("a")
    entry.type, entry.size = tarfile.GNUTYPE_LONGNAME, 1 << 30
    with pytest.raises(InputError, match="a header is too long"):
        read(entry.tobuf() + PROSE)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b'{"text": "%s"}' % (PROSE * 9000), "a line can be"), ((PROSE + b"\n") * 9000, "a file of this kind can be")],
    ids=["line", "text"],
)
def test_what_is_held_whole_has_a_limit(monkeypatch, content, message):
    monkeypatch.setattr(records, "MAX_WHOLE_BYTES", 100_000)
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_file_of_short_lines_may_be_larger(monkeypatch):
    monkeypatch.setattr(records, "MAX_WHOLE_BYTES", 100_000)
    assert len(list(InputFile("a", (PROSE + b"\n") * 9000).lines())) == 9000


def test_a_workbook_that_would_not_fit_is_refused(monkeypatch):
    with pytest.raises(InputError, match="column XFD and row 1,048,576"):
        read(workbook('<c r="A1"><v>1</v></c><c s="1" r="XFD1048576"><v>1</v></c>'))
    # A cell that is only formatted takes no room.
    formatted = InputFile("a", workbook('<c r="XFD1048576" s="1"/>'))
    with unpack.unpack([formatted]) as unpacked:
        assert unpacked.files == [formatted]
    monkeypatch.setattr(unpack, "MAX_WHOLE_BYTES", 1000)
    with pytest.raises(InputError, match="Save it as CSV"):
        read(workbook("<c><v>1</v></c>" * 100))
