"""Every command fails with one clear line and a non-zero status."""

import socket

import pytest
from django.core.management import get_commands

from benchmarks.support.site import Site

OURS = sorted(name for name, app in get_commands().items() if app.startswith(("annotator.", "models_app.")))


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("commands"))
    site.run("migrate")
    site.run("create_project", "lab")
    yield site
    site.close()


def refusal(site, *arguments):
    """The last line, as one of progress may come before it."""
    done = site.run(*arguments, check=False)
    assert done.returncode != 0
    assert done.stdout == ""
    *progress, message = done.stderr.splitlines()
    assert progress in ([], ["Gathering the labels"]), done.stderr
    return message


@pytest.mark.parametrize("name", [*OURS, "migrate"])
def test_a_wrong_option(migrated, name):
    assert f"See `axonote {name} --help`" in refusal(migrated, name, "--no-such-option")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("trian lab", "Did you mean train?"),
        ("serve --port eighty", "invalid int value"),
        ("serve --port 70000", "Cannot listen"),
        ("create_project lab", "already a project"),
        ("add_member lab first --role chief", "invalid choice"),
        ("import_vocabulary lab absent.tsv", "absent.tsv"),
        ("import_corpus lab absent.xml", "absent.xml"),
        ("export_corpus other --format jsonl --output out.jsonl", "no project 'other'"),
        ("evaluate lab absent.jsonl", "absent.jsonl"),
    ],
)
def test_a_wrong_request(migrated, arguments, cause):
    assert cause in refusal(migrated, *arguments.split())


def test_a_database_that_is_not_set_up(site):
    assert "axonote migrate" in refusal(site, "train", "lab")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DATABASE_URL", "nonsense"),
        ("DATABASE_URL", "postgress://lab:hidden@127.0.0.1/lab"),
        ("DATABASE_URL", "postgres://lab:hidden@127.0.0.1:port/lab"),
        ("DATABASE_URL", "postgres://lab:hidden#1@127.0.0.1/lab"),
        ("DATABASE_URL", "postgres://lab:hidden@[::1/lab"),
        ("DATABASE_URL", "postgres://lab:hidden@127.0.0.1"),
        ("DATABASE_URL", "sqlite://:memory:"),
        ("CELERY_BROKER_URL", "127.0.0.1:6379"),
        ("AXONOTE_URL", "localhost"),
        ("AXONOTE_URL", "https://localhost/axonote"),
        ("AXONOTE_HOME", "site.log"),
        ("CELERY_BROKER_URL", "redis://:hidden@127.0.0.1:6379/first"),
        ("AXONOTE_STORAGE", "/no/such/share"),
        ("AXONOTE_STORAGE", "s3://key:hidden@bucket"),
        ("AXONOTE_PROXIES", "nginx"),
        ("AXONOTE_WEB_PROCESSES", "0"),
        ("AXONOTE_WEB_PROCESSES", "two"),
    ],
)
def test_a_malformed_variable_is_named_but_not_its_password(site, variable, value):
    site.env[variable] = value
    message = refusal(site, "migrate")
    assert variable in message
    assert "hidden" not in message


@pytest.mark.parametrize("arguments", ["migrate", "serve --port 0", "train lab"])
def test_a_database_that_does_not_answer(site, arguments):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        site.env["DATABASE_URL"] = f"postgres://lab:hidden@127.0.0.1:{closed.getsockname()[1]}/lab"
        message = refusal(site, *arguments.split())
    assert "refused" in message
    assert "DATABASE_URL" in message or arguments == "train lab"
    assert "hidden" not in message
