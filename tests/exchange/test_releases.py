import hashlib

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from tests.exchange.support import PAIR, exported, labelled_lines
from tests.lab import Lab, command, line


def freeze(person, name="v1", **options):
    return person.api("POST", "releases/", {"name": name, "format": "jsonl"} | options)


def fetch(person, name="v1"):
    response = person.api("GET", f"releases/{name}/file/")
    return b"".join(response.streaming_content) if response.status_code == 200 else response.status_code


def test_a_release_stays_the_same_when_the_project_moves_on(lab):
    lab.load(labelled_lines(3), annotator="first")
    lab.load(labelled_lines(1, "general"), annotator="second")
    then, made = exported(lab), freeze(lab.lead, "V1.0").json()
    report = lab.lead.api("GET", "export/report/?format=jsonl").json()
    lab.load(labelled_lines(5, "general"), annotator="third")
    assert fetch(lab.lead, "v1.0") == then != exported(lab)
    assert (made["sha256"], made["size"], made["losses"]) == (hashlib.sha256(then).hexdigest(), len(then), 1)
    assert lab.lead.api("GET", "releases/v1.0/report/").json() == report
    assert made["sha256"] in lab.lead.get("exports/releases/v1.0/").text
    assert "never changes" in freeze(lab.lead, "v1.0").json()["detail"]


def test_roles_hold_for_releases(lab):
    lab.load(labelled_lines(1), annotator="first")
    viewer, curator, outsider = lab.person("viewer", "viewer"), lab.person("second"), Lab("other").lead
    outsider.pages = lab.lead.pages
    freeze(lab.lead)
    freeze(lab.lead, "everyone", all_annotators=True)
    assert [each["name"] for each in viewer.api("GET", "releases/").json()["results"]] == ["v1"]
    assert fetch(viewer) == exported(lab)
    assert (fetch(viewer, "everyone"), fetch(curator), fetch(outsider)) == (404, 403, 404)
    assert viewer.get("exports/releases/everyone/file/").status_code == 404
    assert freeze(viewer, "v2").status_code == viewer.post("exports/?format=jsonl", name="v2").status_code == 403


def test_a_release_is_closed_to_a_lead_who_has_still_to_label_part_of_it(lab):
    lab.configure(overlap_share=1)
    first, _ = lab.person("first"), lab.person("second")
    lab.load([line(PAIR)])
    first.label(1)
    command("export_corpus", "lab", "--format", "jsonl", "--all-annotators", "--release", "v1")
    assert fetch(lab.lead) == lab.lead.api("GET", "releases/v1/report/").status_code == 403
    assert lab.lead.get("exports/releases/v1/file/").status_code == 403
    assert not lab.lead.member.exposures.exists()
    lab.lead.label(1)
    assert b'"first"' in fetch(lab.lead)
    assert lab.lead.member.exposures.count() == 1


def test_the_command_freezes_and_writes_again(lab, tmp_path):
    lab.load(labelled_lines(3))
    made = command("export_corpus", "lab", "--format", "dataset", "--release", "v1", "--output", tmp_path / "then")
    lab.load(labelled_lines(5))
    for name in ("now", "now.zip"):
        assert command("export_corpus", "lab", "--from-release", "v1", "--output", tmp_path / name) == made
    assert hashlib.sha256((tmp_path / "now.zip").read_bytes()).hexdigest() == made["sha256"]
    assert (tmp_path / "now/README.md").read_text() == (tmp_path / "then/README.md").read_text()
    with pytest.raises(CommandError, match="takes --output alone"):
        command("export_corpus", "lab", "--from-release", "v1", "--output", tmp_path / "x", "--split", "test")


def test_an_empty_or_damaged_release_is_refused(lab):
    assert "no sentence" in freeze(lab.lead).json()["detail"]
    lab.load(labelled_lines(1))
    assert "letters, digits" in lab.lead.post("exports/?format=jsonl", name="a b").text
    assert "is frozen" in lab.lead.post("exports/?format=jsonl", name="v1").text
    with default_storage.open(lab.project.releases.get().file.name, "ab") as file:
        file.write(b" ")
    assert "damaged" in lab.lead.api("GET", "releases/v1/file/").json()["detail"]
