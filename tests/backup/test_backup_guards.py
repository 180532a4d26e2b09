"""A scheduled `backup` that lacks the server's variables fails, says why, and leaves the good backup."""

import json
import shutil
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection

from models_app.operations.backup.source_checks import record_variables
from tests.backup.support import DEMO, manifest_of
from tests.lab import Lab, command


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.zip"


def refused(path, why):
    before = path.exists() and path.read_bytes()
    with pytest.raises(CommandError, match=why):
        command("backup", path)
    assert (path.exists() and path.read_bytes()) == before


def release(lab, name):
    lab.fill(1)
    lab.lead.label(1)
    assert lab.lead.api("POST", "releases/", {"name": name, "format": "jsonl"}).status_code == 201
    return lab.project.releases.get(name=name).file.name


def test_the_database_that_a_lab_has_moved_out_of_replaces_no_backup(site, path):
    """The site's home keeps the old SQLite file. The lab has moved to the tests' own database, and gone on."""
    site.env.pop("DATABASE_URL", None)
    site.run("restore", DEMO)
    site.run("backup", path)
    command("restore", path)
    Lab()
    command("backup", path)
    good = path.read_bytes()
    stale = site.run("backup", path, check=False)
    assert (stale.returncode, "DATABASE_URL" in stale.stderr, path.read_bytes()) == (1, True, good)
    assert str(connection.settings_dict["NAME"]) in stale.stderr


def test_a_backup_of_the_released_version_is_replaced_only_by_the_database_in_use(lab, path):
    # Ids of earlier tests are never given out again, so the demo's may not be ahead of this database's.
    manifest = manifest_of(DEMO)
    manifest["tables"]["curation_revision"]["last_id"] = 10**9
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("axonote-backup.json", json.dumps(manifest))
    refused(path, "DATABASE_URL")
    record_variables()
    assert command("backup", path)["files"] == 0


def test_backups_go_on_after_an_older_one_is_restored(lab, path, tmp_path):
    command("backup", tmp_path / "older.zip")
    lab.fill(1)
    command("backup", path)
    command("restore", tmp_path / "older.zip", "--overwrite")
    command("backup", path)
    assert manifest_of(path)["tables"]["corpus_sentence"]["rows"] == 0


@pytest.mark.parametrize("variable", ["DATABASE_URL", "AXONOTE_STORAGE"])
def test_a_variable_that_the_server_has_is_needed_even_under_a_new_name(lab, path, monkeypatch, variable):
    monkeypatch.setenv(variable, "given")
    record_variables()
    monkeypatch.delenv(variable)
    refused(path, f"lacks {variable}")
    # The server is started again without it.
    record_variables()
    assert command("backup", path)["missing"] == []


def test_another_storage_gives_no_backup(lab, path, settings, tmp_path):
    release(lab, "v1")
    shutil.copytree(settings.MEDIA_ROOT, tmp_path / "left-behind")
    command("backup", path)
    release(lab, "v2")
    settings.MEDIA_ROOT = tmp_path / "left-behind"
    refused(path, "lacks 1 file.*AXONOTE_STORAGE")
    settings.MEDIA_ROOT = tmp_path / "empty"
    refused(path, "lacks 2 files.*AXONOTE_STORAGE")
    refused(tmp_path / "new-name.zip", "AXONOTE_STORAGE")


def test_the_last_copy_of_a_lost_file_is_replaced_only_on_request(lab, path):
    release(lab, "v1")
    lost = release(lab, "v2")
    command("backup", path)
    default_storage.delete(lost)
    refused(path, lost)
    assert command("backup", path, "--allow-missing")["missing"] == [lost]
    assert command("backup", path)["missing"] == [lost]


def test_a_server_notes_its_variables_for_the_scheduled_backup(site, path):
    (site.folder / "storage").mkdir()
    site.env["AXONOTE_STORAGE"] = str(site.folder / "storage")
    site.start("--no-worker")
    del site.env["AXONOTE_STORAGE"]
    scheduled = site.run("backup", path, check=False)
    assert (scheduled.returncode, "lacks AXONOTE_STORAGE" in scheduled.stderr, path.exists()) == (1, True, False)
