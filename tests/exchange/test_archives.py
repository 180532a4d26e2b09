"""Files come plain, packed or in folders, with the same result."""

import gzip
import io
import tarfile
import zipfile

import pytest
from django.core.management import CommandError

from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports import input_files, unpack
from annotator.exchange.imports.for_models import sentences_in
from ml.errors import InputError
from tests.exchange.support import add_terms, everything, jsonl, labelled_lines
from tests.lab import command

PROSE = b"The vagus nerve supplies the stomach."
BRAT = b"T1\tstructure 4 15\tvagus nerve\nT2\tstructure 29 36\tstomach\nR1\tanatomical Arg1:T1 Arg2:T2\n"
FILES = {
    "set/a.txt": PROSE,
    "set/a.ann": BRAT,
    "set/unread.txt": b"The heart lies above the stomach.",
    "set/unread.ann": b"",
    "set/annotation.conf": b"[entities]\nstructure\n",
    "set/more.jsonl.gz": gzip.compress(jsonl(labelled_lines(3))),
    "README.txt": b"The heart and the vagus are in this set.",
    "__MACOSX/set/._a.txt": b"\0\5\x16\7",
}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, mode="w:gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


PACKED = {
    "zip": zipped(FILES),
    "tar": tarred(FILES, "w"),
    "tar.gz": tarred(FILES),
    "zip in a zip": zipped({"inner.zip": zipped(FILES)}),
    "tar.gz in a zip": zipped({"inner.tgz": tarred(FILES)}),
    "folder": None,
}


@pytest.mark.parametrize("kind", PACKED)
def test_companions_are_read_together_and_ignored_files_are_listed(lab, tmp_path, kind):
    add_terms(lab)
    folder(tmp_path, {"given": PACKED[kind]}) if PACKED[kind] else folder(tmp_path / "given", FILES)
    added = command("import_corpus", "lab", tmp_path / "given")
    assert (added["documents"], added["sentences"], added["labels"], added["repeats"]) == (5, 5, 4, 0)
    readme, ignored = (item["where"] for item in added["set_aside"])
    assert readme.endswith("/README.txt")
    assert "/__MACOSX" in ignored


def test_a_chosen_format_still_reads_companions_together(lab):
    added = lab.load(zipped({"a.txt": PROSE, "a.ann": BRAT}), format="brat")
    assert (added["labels"], added["errors"]) == (1, [])


def test_notes_given_by_themselves_are_imported(lab, tmp_path):
    folder(tmp_path, {"README.md": PROSE})
    assert command("import_corpus", "lab", tmp_path / "README.md", "--keep-all")["sentences"] == 1


def test_files_of_one_name_in_two_folders_keep_their_own_companions(lab, tmp_path):
    other = {"y/a.txt": PROSE.replace(b"supplies", b"excites,"), "y/a.ann": BRAT.replace(b"anatomical", b"functional")}
    files = {"x/a.txt": PROSE, "x/a.ann": BRAT} | other
    folder(tmp_path, files)
    assert command("import_corpus", "lab", *(tmp_path / name for name in files))["labels"] == 2


def test_many_small_files_are_one_import_and_a_broken_one_leaves_no_trace(lab, django_assert_max_num_queries):
    files = {f"{n}.jsonl": jsonl([each]) for n, each in enumerate(labelled_lines(200))}
    files["bad.jsonl"] = jsonl(labelled_lines(300, "inhibits")[-2:]) + b'{"text": '
    with django_assert_max_num_queries(80):
        added = lab.load(zipped(files), "all.zip", extend_schema=True)
    [error] = added["errors"]
    assert error.startswith("all.zip/bad.jsonl: line 3")
    assert (added["sentences"], lab.sentences.count()) == (200, 200)
    assert lab.project.imports.get(published=True).name == "all.zip (201 files)"
    lab.project.refresh_from_db()
    assert "inhibits" not in lab.project.schema.label_names


def test_a_gzip_cut_near_its_end_adds_nothing(lab):
    before = everything(lab)
    [error] = lab.load(gzip.compress(jsonl(labelled_lines(9000)))[:-40], "a.jsonl.gz")["errors"]
    assert "a.jsonl: the archive is damaged or cut short" in error
    assert everything(lab) == before


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: gzip.compress(files["a"])])
def test_more_than_the_unpacked_limit_is_refused_before_any_reading(lab, monkeypatch, pack):
    monkeypatch.setattr(unpack, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(InputError, match="can unpack to 4 GB at most"):
        lab.load(pack({"a": PROSE * 10_000}))
    assert not lab.project.imports.exists()


def test_too_many_files_and_too_deep_a_nesting_are_refused(lab, tmp_path, monkeypatch):
    content = PROSE
    for _ in range(6):
        content = gzip.compress(content)
    assert "4 deep at most" in lab.load(content)["errors"][0]
    monkeypatch.setattr(input_files, "MAX_FILES", 3)
    with pytest.raises(InputError, match="3 files at most"):
        lab.load(zipped(FILES))
    with pytest.raises(CommandError, match="3 files at most"):
        command("import_corpus", "lab", folder(tmp_path, FILES))


def test_an_archive_with_no_data_is_no_success(lab):
    assert lab.load(zipped({}), "a.zip")["errors"] == ["a.zip: the archive is empty"]
    with pytest.raises(InputError, match="there is no file there"):
        lab.load(zipped({"LICENSE": PROSE}))


def test_models_read_the_same_sentences_without_importing_them(lab):
    add_terms(lab)
    records = list(sentences_in(lab.project, [InputFile("a.zip", zipped(FILES | {"one.txt": b"The heart beats."}))]))
    assert [len(record.mentions) for record in records] == [1, 2, 2, 2, 2, 2]
    assert not lab.project.imports.exists()
