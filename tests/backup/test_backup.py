import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection

from annotator.corpus.models import Sentence
from annotator.curation.models import Revision
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue
from annotator.jobs.recovery import deregister_worker, report_alive, this_process
from annotator.projects.models import Project
from benchmarks.support.site import PATIENCE
from models_app.operations.backup import restore
from models_app.operations.backup.create import back_up
from tests.backup.support import DEMO, all_files, all_rows, entries_of, manifest_of
from tests.causal.runs import drugs, finished, upload
from tests.lab import command, pool_lines


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.zip"


def refusal(*arguments):
    with pytest.raises(CommandError) as refused:
        command(*arguments)
    return str(refused.value)


def release(lab):
    assert lab.lead.api("POST", "releases/", {"name": "v1", "format": "jsonl"}).status_code == 201
    return lab.project.releases.get().file.name


def queue_upload(lab):
    content = upload("\n".join(map(json.dumps, pool_lines(2, 50))), "more.jsonl")
    return Job.objects.get(pk=lab.lead.client.post("/api/projects/lab/imports/", {"files": content}).json()["id"])


def test_everything_comes_back_but_sessions_on_any_storage(lab, path, settings):
    lab.fill(4)
    lab.lead.label(2)
    Revision.objects.update(seconds=float("inf"))
    release(lab)
    finished(lab, drugs(2))
    lab.lead.post("imports/", uploads=upload())
    assert lab.project.uploads.exists()
    queue_upload(lab)
    dropped = enqueue(lab.project, "upkeep", "Dropped").pk
    Job.objects.filter(pk=dropped).delete()
    rows, files = all_rows(), all_files()
    default_storage.save("uploads/forgotten", ContentFile(b"No row refers to this."))
    assert command("backup", path)["missing"] == []
    assert path.stat().st_mode & 0o777 == 0o600
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    lab.fill(1)
    assert "--overwrite" in refusal("restore", path)
    assert lab.sentences.count() == 5
    command("restore", path, "--overwrite")
    assert (all_rows(), all_files()) == (rows, files)
    assert not Session.objects.exists()
    assert enqueue(lab.project, "upkeep", "Next").pk == dropped + 1


def test_a_backup_is_one_moment_and_holds_no_curator_up(lab, path):
    lab.fill(30)
    labelled = lab.lead.label(1)

    def label():
        try:
            labelled.extend(lab.lead.label(1))
        finally:
            connection.close()

    def meanwhile(stage, done, total):
        if stage == "Copying the tables" and done % 4 == 0:
            with ThreadPoolExecutor(1) as curator:
                curator.submit(label).result(PATIENCE)

    back_up(path, meanwhile)
    assert len(labelled) > 5
    command("restore", path, "--overwrite")
    assert list(Revision.objects.values_list("sentence", flat=True)) == labelled[:1]
    assert list(Sentence.objects.exclude(state="open").values_list("pk", flat=True)) == labelled[:1]


def test_a_file_that_is_pruned_meanwhile_is_copied_or_named(lab, path):
    lab.fill(1)
    lab.lead.label(1)
    name = release(lab)

    def pruning_at(moment):
        return lambda stage, *_: stage == moment and default_storage.delete(name)

    assert list(back_up(path, pruning_at("Copying the tables")).files) == [name]
    default_storage.save(name, ContentFile(b""))
    manifest = back_up(path, pruning_at("Copying the files"), allow_missing=True)
    assert (manifest.files, manifest.missing) == ({}, [name])


def test_jobs_that_were_running_run_again_or_end(lab, path):
    importing = queue_upload(lab)
    Job.objects.update(state="running", process=this_process())
    in_a_command = lab.project.jobs.create(kind="round", queue="training", state="running", foreground=True)
    command("backup", path)
    default_storage.delete(importing.arguments["files"][0][1])
    report_alive("short", ["short"])
    assert "Stop `serve`" in refusal("restore", path, "--overwrite")
    deregister_worker("short")
    command("restore", path, "--overwrite")
    lab.work()
    assert dict(Job.objects.values_list("pk", "state")) == {importing.pk: "done", in_a_command.pk: "failed"}
    assert lab.sentences.count() == 2


def test_a_backup_replaces_only_a_backup_and_only_with_a_whole_one(lab, path, tmp_path):
    path.write_text("A thesis")
    assert "not replaced" in refusal("backup", path)
    assert path.read_text() == "A thesis"
    assert "is a folder" in refusal("backup", tmp_path)
    assert "no folder" in refusal("backup", tmp_path / "absent" / "lab.zip")
    path.unlink()
    command("backup", path)
    earlier = path.read_bytes()
    lab.person("second")

    def disk_full(stage, done, total):
        if done == 5:
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        back_up(path, disk_full)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], earlier)
    command("backup", path)
    assert manifest_of(path)["tables"]["auth_user"]["rows"] == 2


def test_an_empty_database_replaces_no_backup(path):
    shutil.copy(DEMO, path)
    assert "nothing to back up" in refusal("backup", path)


def repacked(path, changes=(), **fields):
    entries = entries_of(DEMO) | dict(changes) | {"axonote-backup.json": json.dumps(manifest_of(DEMO) | fields)}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            if content is not None:
                archive.writestr(name, content)
    return path.read_bytes()


def test_a_bad_file_gets_one_line_before_anything_is_touched(lab, path):
    whole, manifest, before = DEMO.read_bytes(), manifest_of(DEMO), all_rows()
    model = next(content for name, content in entries_of(DEMO).items() if name.startswith("files/models"))
    cases = [
        (b"", "not an Axonote backup"),
        (b"SQLite format 3\0", "not an Axonote backup"),
        (model, "not an Axonote backup"),
        (whole[:-30], "cut short"),
        (whole[: len(whole) // 2], "cut short"),
        *((whole[:at] + bytes(20) + whole[at + 20 :], "damaged") for at in (0, 999, len(whole) // 2, len(whole) - 99)),
        (repacked(path, {"tables/auth_user.jsonl": b""}), "checksum of tables/auth_user.jsonl"),
        (repacked(path, {"tables/auth_user.jsonl": None}), "damaged"),
        (repacked(path, tables={}), "does not fit"),
        (repacked(path, migrations=[]), "damaged"),
        (repacked(path, migrations=[["corpus", "0001_initial"]]), "damaged"),
        (repacked(path, files={"../outside": ""}), "outside the storage"),
        (repacked(path, format=2, tables=None), "newer version"),
        (repacked(path, migrations=[*manifest["migrations"], ["projects", "9999_later"]]), "newer version"),
    ]
    for content, why in cases:
        path.write_bytes(content)
        assert why in refusal("restore", path, "--overwrite")
    assert "not a file" in refusal("restore", path.with_name("absent"))
    assert (all_rows(), list(path.parent.iterdir())) == (before, [path])


def test_a_restore_that_fails_at_its_last_step_changes_nothing(lab, monkeypatch):
    lab.fill(2)
    before = all_rows()

    def disk_full():
        assert Project.objects.get().slug == "demo"
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(restore, "requeue_abandoned", disk_full)
    assert "No space" in refusal("restore", DEMO, "--overwrite")
    assert (all_rows(), all_files()) == (before, {})


def test_a_damaged_sqlite_file_is_set_aside(site):
    site.env.pop("DATABASE_URL", None)
    site.home.mkdir()
    (site.home / "axonote.sqlite3").write_bytes(b"damaged" * 999)
    assert site.json("restore", DEMO, "--overwrite")["rows"] == 857
    [aside] = site.home.glob("axonote.sqlite3.damaged-*")
    assert aside.read_bytes() == b"damaged" * 999


def test_whatever_saves_to_storage_is_known_to_backups():
    """A new module here needs the column that holds its paths in COLUMNS, in models_app/operations/stored_files.py."""
    root = Path(__file__).parents[2]
    sources = [path for package in ("annotator", "models_app") for path in (root / package).rglob("*.py")]
    assert {str(path.relative_to(root)) for path in sources if "default_storage.save(" in path.read_text()} <= {
        "annotator/config/startup_checks.py",
        "annotator/exchange/exports/releases.py",
        "annotator/exchange/imports/uploads.py",
        "models_app/operations/backup/restore.py",
        "models_app/causal/runs.py",
        "models_app/causal/storage.py",
        "models_app/prediction/text_requests.py",
        "models_app/learning/storage.py",
    }
