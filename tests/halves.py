"""The pytest plugin with which .ci/run shares the suite between two processes, one on each database.

A test that uses the database runs in both. The rest come last, and whichever process gets to a file first runs it, so
the two end together.
"""

from contextlib import suppress
from itertools import chain, groupby, pairwise
from pathlib import Path

import pytest

# They start many processes, and are about `serve` on one machine.
SQLITE_ONLY = (
    "tests/system/test_faults.py",
    "tests/system/test_packaging.py",
    "tests/system/test_serve.py",
)
# They make a site, but never reach the database of DATABASE_URL. The longest come first.
ANY_DATABASE = (
    "tests/system/test_drills.py",
    "tests/system/test_commands.py::test_a_wrong_option",
    "tests/system/test_commands.py::test_a_malformed_variable",
    "tests/system/test_commands.py::test_a_database_that_does_not_answer",
)
DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "site"}


def pytest_addoption(parser):
    parser.addoption("--half", choices=["sqlite", "postgres"], required=True)
    parser.addoption("--claims", type=Path, required=True, help="an empty folder, the same for both halves")


def halves_of(item):
    """Empty for a test that either may run."""
    if item.get_closest_marker("team"):
        return {"postgres"}
    if item.nodeid.startswith(SQLITE_ONLY):
        return {"sqlite"}
    if item.nodeid.startswith(ANY_DATABASE):
        return set()
    in_process = DATABASE_FIXTURES & set(item.fixturenames) or item.get_closest_marker("django_db")
    in_a_site = item.nodeid.startswith("tests/system/") or hasattr(item.module, "Site")
    return {"sqlite", "postgres"} if in_process or in_a_site else set()


def place(item):
    listed = [number for number, start in enumerate(ANY_DATABASE) if item.nodeid.startswith(start)]
    return [*listed, len(ANY_DATABASE)][0], not item.nodeid.startswith("tests/ml/"), item.path


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    # After pytest-django has put them in its order.
    yield
    half = config.getoption("half")
    others = [item for item in items if halves_of(item) and half not in halves_of(item)]
    shared = sorted((item for item in items if not halves_of(item)), key=place)
    items[:] = [item for item in items if half in halves_of(item)] + shared
    config.hook.pytest_deselected(items=others)


def claimed(session):
    """Lazily, so that a file is claimed only when its turn has come."""
    for file, items in groupby(session.items, lambda item: None if halves_of(item) else item.nodeid.split("::")[0]):
        if file is None or claim(session.config.getoption("claims") / file, session.config.getoption("half")):
            yield from items
        else:
            session.config.hook.pytest_deselected(items=list(items))


def claim(path, half):
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.symlink_to(half)
    return path.readlink().name == half


def pytest_runtestloop(session):
    if session.testsfailed or session.config.option.collectonly:
        # pytest's own loop runs nothing then, and says why.
        return None
    for item, following in pairwise(chain(claimed(session), [None])):
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
    return True
