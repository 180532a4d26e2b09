import os
from unittest import mock

import pytest
from hypothesis import settings

from annotator.jobs import wake
from benchmarks.support.browser import CHROMIUM, chromium
from benchmarks.support.site import Site
from tests.lab import Lab

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# Playwright keeps an event loop running in the main thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"


@pytest.fixture(autouse=True, scope="session")
def _no_broker_in_this_process():
    """Tests here run their jobs with Lab.work(). Those in tests/system start real workers."""
    with mock.patch.object(wake, "_sender"):
        yield


@pytest.fixture(autouse=True)
def _no_ranking_on_import(settings):
    """Otherwise every test that imports would load an encoder. Tests of the first ranking turn it on again."""
    settings.RANK_ON_IMPORT = False


@pytest.fixture(scope="session")
def browser():
    """One for all folders, since a thread has room for one Playwright."""
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def lab(transactional_db):
    """Not `db`: a job reports from a second connection, which cannot see into that fixture's open transaction."""
    return Lab()


@pytest.fixture
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as made:
        yield made
    # pytest shows this when the test has failed.
    print(made.log)


def pytest_runtest_setup(item):
    servers = os.environ.get("DATABASE_URL", "").startswith("postgres") and os.environ.get("CELERY_BROKER_URL")
    if item.get_closest_marker("team") and not servers:
        pytest.skip("it needs PostgreSQL in DATABASE_URL and Redis in CELERY_BROKER_URL")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report
