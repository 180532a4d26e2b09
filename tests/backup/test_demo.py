"""The backup that every later version must restore whole, and the home folder that it was taken from."""

import hashlib
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client

from annotator.curation.models import Revision, Verdict
from annotator.projects.models import Project
from models_app.learning.storage import active_version, load_pipeline
from models_app.operations.backup import database, sqlite_copies
from tests.backup.support import DEMO, all_files, all_rows, check_every_row, entries_of, manifest_of, restore_unmigrated
from tests.lab import PASSWORD, Person, command

ROWS = {
    "auth_user": 4,
    "corpus_document": 75,
    "corpus_import": 2,
    "corpus_sentence": 150,
    "corpus_term": 293,
    "curation_exposure": 1,
    "curation_queue": 1,
    "curation_rank": 67,
    "curation_ranking": 1,
    "curation_revision": 55,
    "curation_verdict": 1,
    "exports_release": 1,
    "jobs_job": 2,
    "learning_modelversion": 1,
    "projects_guidelines": 1,
    "projects_member": 5,
    "projects_project": 1,
    "projects_token": 1,
}
# Label, curator, sentence, number, whether it stands, comment, seconds and whether they were unsure.
HISTORY = [
    ("general", "first", 53, 1, False, "", None, False),
    ("anatomical", "first", 53, 2, True, "Corrected: “α” fibres 🧠\n\tsee \\N", None, False),
    ("anatomical", "first", 54, 1, True, "", 7.25, False),
    ("functional", "second", 54, 1, True, "", None, True),
    ("no-relation", "second", 57, 1, True, "", None, False),
]
RELEASE = "df1d4a18f6c78b46432335a3e2663c1d25a317624b8e6a53a2d04ca44294d798"


def check_the_demo():
    assert {name: len(rows) for name, rows in all_rows().items() if name in ROWS} == ROWS
    check_every_row(DEMO)
    project = Project.objects.get()
    assert (project.slug, project.demo, project.archived) == ("demo", True, None)
    assert list(project.members.order_by("pk").values_list("name", "role", "user__is_superuser")) == [
        ("model-labelled", "curator", None),
        ("lead", "lead", True),
        ("first", "curator", False),
        ("second", "curator", False),
        ("viewer", "viewer", False),
    ]
    revisions = Revision.objects.filter(source=None).order_by("pk")
    columns = revisions.values_list("member__name", "sentence", "number", "current", "comment", "seconds", "unsure")
    assert [(each.markup.relations[0].label, *row) for each, row in zip(revisions, columns, strict=True)] == HISTORY
    verdict = Verdict.objects.get()
    assert (verdict.sentence_id, verdict.member.name, verdict.markup.relations[0].label) == (54, "lead", "functional")
    assert verdict.created == datetime(2027, 1, 1, 8, 34, 20, 780120, UTC)
    client = Client(headers={"Authorization": "Token token-of-the-demo-backup"})
    release = client.get("/api/projects/demo/releases/v1/file/")
    assert hashlib.sha256(b"".join(release.streaming_content)).hexdigest() == RELEASE
    assert client.get("/api/projects/demo/export/report/?format=jsonl").json()["sentences"] == 53
    return project


def test_the_demo_backup_restores_whole_and_work_goes_on(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    assert hashlib.sha256(DEMO.read_bytes()).hexdigest().startswith("9a4ecd8382c1c1f7")
    assert command("restore", DEMO)["files"] == 2
    project = check_the_demo()
    assert Client().post("/accounts/login/", {"username": "first", "password": PASSWORD}).url == "/"
    [read] = load_pipeline(active_version(project)).read("The vagus nerve supplies the stomach.")
    assert [each["concept"] for each in read["mentions"]] == ["vagus nerve", "stomach"]
    assert Person(project.members.get(name="first")).label(1)
    assert Revision.objects.latest("pk").pk == 56


@pytest.fixture
def released_home():
    """The database and the files as version 0.1.0 has them, before any later migration."""
    restore_unmigrated(DEMO)
    yield
    call_command("migrate", verbosity=0)


def test_a_released_home_is_copied_and_migrates_forward_whole(released_home, tmp_path):
    released = database.applied_migrations()
    assert ("projects", "0002_archiving") not in released
    # A backup can be taken between upgrading and migrating.
    command("backup", tmp_path / "before.zip")
    assert manifest_of(tmp_path / "before.zip")["tables"].keys() == manifest_of(DEMO)["tables"].keys()
    copy = sqlite_copies.copy_before_migrating()
    call_command("migrate", verbosity=0)
    check_the_demo()
    assert {f"files/{path}": content for path, content in all_files().items()}.items() < entries_of(DEMO).items()
    assert sqlite_copies.copy_before_migrating() is None
    assert (copy is None) == (connection.vendor == "postgresql")
    if copy:
        with closing(sqlite3.connect(copy)) as old:
            assert set(old.execute("SELECT app, name FROM django_migrations")) == released
            assert old.execute("SELECT count(*) FROM curation_revision").fetchall() == [(55,)]


def test_a_backup_crosses_to_a_new_sqlite_home_and_back(site, tmp_path):
    """With PostgreSQL in DATABASE_URL, this goes from it to SQLite, and from SQLite to it."""
    site.env.pop("DATABASE_URL", None)
    command("restore", DEMO)
    before = all_rows()
    command("backup", tmp_path / "there.zip")
    site.run("restore", tmp_path / "there.zip")
    site.run("backup", tmp_path / "back.zip")
    command("restore", tmp_path / "back.zip", "--overwrite")
    assert all_rows() == before


def test_serve_copies_the_database_before_it_migrates_and_keeps_the_last_few(site):
    site.env.pop("DATABASE_URL", None)
    site.run("migrate", "contenttypes")
    folder = site.home / "copies"
    folder.mkdir()
    for number in range(100, 105):
        (folder / f"before-migrating-{number}.sqlite3").touch()
    site.start("--no-worker")
    copy = folder / "before-migrating-2.sqlite3"
    assert f"copied to {copy}" in site.log
    assert copy.stat().st_mode & 0o777 == 0o600
    assert len(list(folder.iterdir())) == sqlite_copies.COPIES_KEPT
