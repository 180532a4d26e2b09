"""Seeded installations, made once and copied for each run.

SQLite files stay in .cache/load. PostgreSQL databases stay on the server of DATABASE_URL, as axonote_load_*; its user
must be a superuser. Delete them to seed afresh.
"""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock
from urllib.parse import urlsplit

import psutil
import psycopg

from benchmarks.load.sentences import CACHE
from benchmarks.support.site import CHECKOUT, Site

DATABASES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}


class Setup(NamedTuple):
    database: str
    size: int
    # The percentage that is labelled.
    labelled: int = 10

    @classmethod
    def parse(cls, text: str) -> "Setup":
        database, *numbers = text.split(":")
        if database not in DATABASES:
            raise ValueError(database)
        return cls(database, *map(int, numbers))

    @property
    def name(self) -> str:
        return f"axonote_load_{self.size}_{self.labelled}"

    def __str__(self) -> str:
        return f"{DATABASES[self.database]}, {self.size:,}, {self.labelled}% labelled"


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def call(site: Site, function: str, *arguments: object) -> Any:
    """What a function of this package returns when it is run inside the site."""
    module, name = function.split(".")
    code = f"import json; from benchmarks.load.{module} import {name}; print(json.dumps({name}(*{arguments!r})))"
    return json.loads(site.run("shell", "-v0", "-c", code).stdout)


@contextmanager
def copy_of(setup: Setup) -> Iterator[Site]:
    server = os.environ.get("DATABASE_URL", "") if setup.database == "postgres" else ""
    if setup.database == "postgres" and not server:
        raise SystemExit("Set DATABASE_URL to a PostgreSQL server that may be filled with test data.")
    with tempfile.TemporaryDirectory() as folder:
        with mock.patch.dict(os.environ, DATABASE_URL=server):
            site = Site(Path(folder))
        with site:
            if not server:
                site.env.pop("CELERY_BROKER_URL", None)
            site.env["PYTHONPATH"] = str(CHECKOUT)
            (_copy_postgres if server else _copy_sqlite)(site, setup)
            # Or else the copy would be going to disk during the first measurements.
            os.sync()
            yield site


def _seed(site: Site, setup: Setup) -> None:
    note(f"Seeding {setup}")
    site.run("migrate")
    call(site, "seeding.seed", setup.size, setup.labelled / 100)


def _copy_sqlite(site: Site, setup: Setup) -> None:
    kept, used = CACHE / f"{setup.name}.sqlite3", site.home / "axonote.sqlite3"
    if kept.exists():
        site.home.mkdir()
        shutil.copy(kept, used)
    else:
        _seed(site, setup)
        Path(shutil.copy(used, kept.with_suffix(".part"))).rename(kept)


def _copy_postgres(site: Site, setup: Setup) -> None:
    url = site.env["DATABASE_URL"]
    used = urlsplit(url).path[1:]
    with psycopg.connect(url, dbname="postgres", autocommit=True) as server:
        if server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [setup.name]).fetchone():
            server.execute(f"DROP DATABASE {used}")
            server.execute(f"CREATE DATABASE {used} TEMPLATE {setup.name} STRATEGY FILE_COPY")
        else:
            _seed(site, setup)
            server.execute(f"CREATE DATABASE {setup.name} TEMPLATE {used} STRATEGY FILE_COPY")


def start_web(site: Site) -> int:
    """As people would run it: `serve` on SQLite and `web` on PostgreSQL, but with no workers. Gives the process id."""
    site.start_server(*(["web"] if "DATABASE_URL" in site.env else ["serve", "--no-worker"]), "--port", 0)
    assert site.server
    return site.server.pid


def family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in family(pid))


def megabytes(pid: int) -> float:
    """The resident memory of the largest of a server's processes. The one that `web` begins as only starts others."""
    parent, *children = family(pid)
    serving = children if "web" in parent.cmdline() else [parent, *children]
    return max(each.memory_info().rss for each in serving) / 2**20
