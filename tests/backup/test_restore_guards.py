"""`restore` replaces Axonote's data, and nothing else, and only while nobody is using it."""

import os
import signal

import pytest
from django.core.management import CommandError
from django.db import IntegrityError, connection
from django.db.migrations.recorder import MigrationRecorder

from annotator.projects.models import Project
from benchmarks.support.site import PATIENCE
from ml.errors import InputError
from models_app.operations.backup.restore_lock import ADVISORY_LOCK_ID, restore_lock, web_server_lock
from tests.backup.support import DEMO, all_rows
from tests.lab import Lab, command


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def create():
    """Makes a table or a view of the user's own."""
    made = []

    def create(kind, name, definition):
        sql(f"CREATE {kind} {name} {definition}")
        made.append(f"DROP {kind} IF EXISTS {name}")

    yield create
    for statement in reversed(made):
        sql(statement)


def test_tables_that_are_named_like_ours_stay_and_are_not_our_data(create):
    names = ["projects_notes", "auth_keys", "django_extras", "corpus_sentence_copy", "notes"]
    for name in names:
        create("TABLE", name, "(note text)")
        sql(f"INSERT INTO {name} VALUES ('mine')")
    command("restore", DEMO)
    command("restore", DEMO, "--overwrite")
    assert [sql(f"SELECT note FROM {name}") for name in names] == [[("mine",)]] * len(names)


def test_a_table_that_refers_to_ours_keeps_its_rows_and_its_key(create):
    command("restore", DEMO)
    create("TABLE", "projects_notes", "(id integer PRIMARY KEY, project bigint REFERENCES projects_project (id))")
    sql("INSERT INTO projects_notes VALUES (1, 1)")
    command("restore", DEMO, "--overwrite")
    assert sql("SELECT project FROM projects_notes") == [(1,)]
    with pytest.raises(IntegrityError):
        sql("INSERT INTO projects_notes VALUES (2, 99)")
    sql(f"INSERT INTO projects_notes VALUES (2, {Lab().project.pk})")
    before = all_rows()
    with pytest.raises(CommandError, match=r"Nothing was restored.*projects_notes"):
        command("restore", DEMO, "--overwrite")
    assert all_rows() == before


def test_a_view_of_our_tables_is_never_lost(lab, create):
    create("VIEW", "my_projects", "AS SELECT slug FROM projects_project")
    if connection.vendor == "sqlite":
        command("restore", DEMO, "--overwrite")
    else:
        with pytest.raises(CommandError, match="view my_projects depends on"):
            command("restore", DEMO, "--overwrite")
    assert sql("SELECT slug FROM my_projects") == [(Project.objects.get().slug,)]


def test_a_database_of_a_newer_version_is_left_alone(lab):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("projects", "9999_later")
    try:
        with pytest.raises(CommandError, match="newer version"):
            command("restore", DEMO, "--overwrite")
    finally:
        recorder.record_unapplied("projects", "9999_later")


@pytest.mark.parametrize("server", [("serve", "--no-worker"), ("web",)], ids=lambda words: words[0])
def test_restore_is_refused_under_a_web_server_and_works_once_it_is_killed(site, server):
    site.env["AXONOTE_WEB_PROCESSES"] = "1"
    site.run("migrate")
    site.start_server(*server, "--port", 0)
    if connection.vendor == "postgresql":
        holder = f"""SELECT pid FROM pg_locks JOIN pg_database ON database = oid WHERE locktype = 'advisory'
            AND objid = {ADVISORY_LOCK_ID % 2**32} AND datname = '{site.env["DATABASE_URL"].rpartition("/")[2]}'"""
        with site.database_away():
            assert sql(holder) == []
        site.wait_for(lambda: sql(holder))
        site.env |= site.new_home()
    refused = site.run("restore", DEMO, "--overwrite", check=False)
    assert (refused.returncode, "Axonote is running" in refused.stderr) == (1, True)
    os.killpg(site.server.pid, signal.SIGKILL)
    site.server.wait(PATIENCE)
    assert site.json("restore", DEMO)["rows"] == 857


def test_no_web_server_starts_during_a_restore():
    with restore_lock(), pytest.raises(InputError, match="being restored"), web_server_lock():
        pass
