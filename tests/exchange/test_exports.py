import io
import random
import zipfile
from unittest.mock import ANY

import pytest
from django.core.management import CommandError

from annotator.curation.gold import annotations_fingerprint, read_annotated, refresh_states
from annotator.curation.models import Verdict
from annotator.exchange.exports.disk import MANIFEST
from annotator.exchange.exports.export import Export
from annotator.exchange.exports.forms import EVERYONE
from annotator.exchange.exports.selection import ExportSelection
from annotator.exchange.exports.streaming import BLOCK, zipped
from annotator.exchange.formats import WRITERS
from tests.exchange.support import PAIR, exported, labelled_lines, parsed, upload
from tests.lab import Lab, command, line


def download(person, **query):
    response = person.get("exports/", format="jsonl", **query)
    return parsed(b"".join(response.streaming_content)) if response.status_code == 200 else response.status_code


@pytest.fixture
def disputed(lab):
    """Two sentences, of which the first is in dispute."""
    lab.load(labelled_lines(2), annotator="first")
    lab.load(labelled_lines(1, "general"), annotator="second")
    return lab.sentences.first()


def test_each_role_gets_what_it_may_see(lab, disputed):
    viewer, curator, outsider = lab.person("viewer", "viewer"), lab.person("first"), Lab("other").lead
    outsider.pages = lab.lead.pages
    assert [each["document"] for each in download(lab.lead)] == ["doc1"]
    assert download(viewer) == download(lab.lead)
    assert "first" not in str(download(viewer))
    assert [len(each["annotations"]) for each in download(lab.lead, all_annotators="on")] == [2, 1]
    for check in ({}, {"check": 1}):
        assert download(viewer, all_annotators="on", **check) == download(curator, **check) == 403
    assert download(outsider) == 404
    for person, status in ((viewer, 403), (curator, 403), (outsider, 404)):
        assert upload(person, {"a.txt": b"a"}).status_code == status
        assert person.post("vocabulary/upload/", starter="").status_code == status
        assert person.get(f"imports/{disputed.source_id}/").status_code == status


def test_a_lead_is_blind_until_they_have_labelled(lab):
    lab.configure(overlap_share=1)
    first, _, viewer = lab.person("first"), lab.person("second"), lab.person("viewer", "viewer")
    lab.load([line(PAIR)])
    first.label(1)
    assert download(lab.lead, all_annotators="on") == download(viewer) == []
    assert "may still have to label" in lab.lead.get("exports/").text
    assert "may still have to label" not in viewer.get("exports/").text
    lab.lead.label(1)
    assert len(download(lab.lead, all_annotators="on")[0]["annotations"]) == 2


def test_a_lead_is_blind_to_work_imported_onto_their_claim(lab):
    lab.load([line(PAIR)])
    lab.lead.next()
    lab.load([line(PAIR, (1, 2, "general"))], annotator="first")
    assert download(lab.lead) == download(lab.lead, all_annotators="on") == []


def test_what_is_left_out_is_listed_by_the_command_and_the_page(lab, disputed, tmp_path):
    report = command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "gold.jsonl")
    [item] = report["left_out"]
    assert (report["sentences"], item["where"]) == (1, f"sentence {disputed.pk} of doc0")
    assert item["why"] in lab.lead.get("exports/", format="sparc", check=1).text


def test_an_adjudication_is_gold_and_is_listed_where_it_is_not_exported(lab, disputed, tmp_path):
    [case] = read_annotated([disputed.pk])
    Verdict.objects.create(
        sentence=disputed,
        member=lab.lead.member,
        markup_json=case.annotations[1].markup_json,
        basis=annotations_fingerprint(case.annotations),
    )
    refresh_states(lab.project, [disputed.pk])
    assert download(lab.lead)[0]["relations"][0]["label"] == "general"
    lab.load(download(lab.lead))
    assert lab.sentences.first().state == "gold"
    report = command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "all", "--all-annotators")
    assert ["adjudication" in item["why"] for item in report["left_out"]] == [True]


def test_an_output_that_cannot_be_written_is_named(lab, tmp_path):
    with pytest.raises(CommandError, match="Cannot write"):
        command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "missing" / "out")


def documents(lab, **filters):
    return [each["document"] for each in parsed(exported(lab, **filters))]


@pytest.fixture
def varied(lab):
    other = "Fibres of the [nodose ganglion] reach the [heart] and [lung]."
    lab.load([line(PAIR, (1, 2, "anatomical"), document="a"), line(other, (1, 2, "general"), document="b, c")])
    lab.project.documents.filter(name="a").update(title="On nerves", year=1999, licence="CC BY 4.0")
    lab.project.documents.exclude(name="a").update(year=2020)
    lab.sentences.update(split="training")
    lab.sentences.filter(document__name="a").update(split="test", section="Results")


def test_filters_choose_whole_sentences(lab, varied):
    first = [{"split": ("test",)}, {"label": ("Anatomical",)}, {"text": "STOMACH vagus"}, {"document": ("A",)}]
    for filters in (*first, {"year_to": 2000}, {"section": "result"}, {"mention": "vagus"}):
        assert documents(lab, **filters) == ["a"], filters
    assert documents(lab, year_from=2020, year_to=2020) == ["b, c"]
    assert documents(lab, label=("general", "anatomical"), type=("structure",)) == ["a", "b, c"]
    assert documents(lab, mention="fibres") == documents(lab, split=("test",), label=("general",)) == []
    assert [each["document"] for each in download(lab.lead, document="b, c", split="training")] == ["b, c"]
    assert len(download(lab.lead, document="a")) == len(download(lab.lead, label="general")) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--label", "anatomic"], "unknown label 'anatomic'"),
        (["--document", "z"], "no document 'z'"),
        (["--annotator", "nobody"], "no member called 'nobody'"),
        (["--annotator", "lab-lead", "--all-annotators"], "not both"),
        (["--year-from", 2001, "--year-to", 2000], "earlier one first"),
        (["--year-from", 10**30], "year_from"),
    ],
)
def test_a_mistaken_filter_is_named_and_writes_nothing(lab, tmp_path, options, cause):
    with pytest.raises(CommandError, match=cause):
        command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "out", *options)
    assert list(tmp_path.iterdir()) == []


def test_one_curator_can_be_exported_by_a_lead_alone(lab, disputed):
    [only] = download(lab.lead, annotator="second")
    assert [(each["annotator"], each["relations"][0]["label"]) for each in only["annotations"]] == [
        ("second", "general")
    ]
    assert len(download(lab.lead, annotator=EVERYONE)) == 2
    viewer = lab.person("viewer", "viewer")
    assert download(viewer, annotator="second") == download(viewer, annotator="nobody") == 403


def test_a_download_is_recorded_as_sight_of_others_work_but_a_report_is_not(lab):
    lab.fill(1)
    lab.lead.label(1)
    lab.load([line(PAIR, (1, 2, "general"), document="theirs")], annotator="first")
    lab.lead.get("exports/", format="jsonl", check=1)
    assert not lab.lead.member.exposures.exists()
    assert len(download(lab.lead)) == 2
    assert list(lab.lead.member.exposures.values_list("sentence__document__name", "help")) == [("theirs", "others")]


def test_a_documents_sentences_come_together(lab):
    for number, name in enumerate("aba"):
        lab.load([line(f"{number}. {PAIR}", (1, 2, "general"), document=name)])
    assert documents(lab) == ["a", "a", "b"]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_counts_what_it_holds_and_streams_the_same_twice(lab, varied, name):
    export = Export(lab.project, ExportSelection(format=name))
    assert b"".join(export) == exported(lab, name)
    # PubTator relates only concepts, and these mentions have none.
    assert (export.report.sentences, export.report.labels) == (2, 0 if name == "pubtator" else 2)
    assert export.report.mentions == 5 - sum(item.mentions for item in export.report.left_out)
    assert Export(lab.project, ExportSelection(format=name, text="absent")).dry_run().sentences == 0


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write_dataset(output, *options):
    return command("export_corpus", "lab", "--format", "dataset", "--output", output, *options)


def test_a_folder_and_a_zip_hold_the_same(lab, varied, tmp_path):
    write_dataset(tmp_path / "folder")
    write_dataset(tmp_path / "all.ZIP")
    with zipfile.ZipFile(tmp_path / "all.ZIP") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} | {MANIFEST: ANY} == contents(
            tmp_path / "folder"
        )
    command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "one.zip")
    with zipfile.ZipFile(tmp_path / "one.zip") as archive:
        assert [archive.read(name) for name in archive.namelist()] == [exported(lab)]


def test_a_second_export_replaces_the_first_and_nothing_else(lab, varied, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_dataset(tmp_path)
    write_dataset(tmp_path, "--split", "test")
    assert set(contents(tmp_path)) == {"notes.txt", "test.jsonl", "sources.csv", "README.md", MANIFEST}


@pytest.mark.parametrize("earlier", [False, True])
def test_a_file_that_somebody_wrote_or_edited_is_never_replaced(lab, varied, tmp_path, earlier):
    if earlier:
        write_dataset(tmp_path, "--split", "test")
    (tmp_path / "README.md").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(CommandError, match=r"README\.md"):
        write_dataset(tmp_path)
    assert contents(tmp_path) == before


def test_a_zip_of_many_blocks_is_streamed_and_opens():
    files = {f"folder/{number}": random.Random(number).randbytes(BLOCK) for number in range(5)}
    pieces = list(zipped((name, [data]) for name, data in files.items()))
    with zipfile.ZipFile(io.BytesIO(b"".join(pieces))) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files
    assert len(pieces) > 2
