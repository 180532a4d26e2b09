"""An installation of its own, driven through real processes."""

import json
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import psutil
import psycopg
import requests

CHECKOUT = Path(__file__).resolve().parents[2]
# Only a limit on hanging: a slow machine must not fail a test.
PATIENCE = 240

T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], explain: Callable[[], str] = str) -> T:
    """The first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"It never happened. {explain()}"
        time.sleep(0.1)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


class Site:
    """Its database is on the server of `postgres` or DATABASE_URL if that is PostgreSQL, and otherwise in its home."""

    def __init__(self, folder: Path, *, postgres: str = "") -> None:
        self.folder = folder
        self.home = folder / "home"
        self.program = [sys.executable, str(CHECKOUT / "manage.py")]
        dropped = ("AXONOTE_", "DATABASE_URL", "DJANGO_", "PYTHONPATH")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        self.env["AXONOTE_HOME"] = str(self.home)
        # Otherwise a worker would load an encoder after every import.
        self.env["AXONOTE_RANK_ON_IMPORT"] = "false"
        self.server: subprocess.Popen[bytes] | None = None
        self.workers: list[subprocess.Popen[bytes]] = []
        self.url = self.link = ""
        self._homes = {str(self.home)}
        self._log = folder / "site.log"
        self._log.touch()
        self._database = f"test_site_{secrets.token_hex(6)}"
        self._postgres = urlsplit(postgres or os.environ.get("DATABASE_URL", ""))
        if self._administer(f"CREATE DATABASE {self._database}"):
            self.env["DATABASE_URL"] = self._postgres._replace(path=f"/{self._database}").geturl()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def run(self, *arguments: object, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        """Runs a command to its end. A new site needs `migrate`, or `start`, first."""
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, env=self.env, cwd=self.folder, timeout=PATIENCE
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *arguments: object, stdin: str = "") -> Any:
        return json.loads(self.run(*arguments, "--json", stdin=stdin).stdout)

    def spawn(self, *arguments: object, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        """Starts a command that writes to `log`, as a terminal would: in a process group of its own."""
        env = {**self.env, **(env or {})}
        self._homes.add(env["AXONOTE_HOME"])
        with self._log.open("a") as log:
            return subprocess.Popen(
                [*self.program, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=env,
                cwd=self.folder,
                process_group=0,
            )

    def start(self, *arguments: object) -> Self:
        """Runs `serve` on a free port."""
        return self.start_server("serve", "--port", 0, *arguments)

    def start_team(self, workers: int = 1, *, queues: Sequence[str] = (), web_processes: int = 2) -> Self:
        """Runs `web` and workers that share only the database, the broker and the folder `storage`."""
        (self.folder / "storage").mkdir(exist_ok=True)
        self.env.setdefault("AXONOTE_STORAGE", str(self.folder / "storage"))
        self.env["AXONOTE_WEB_PROCESSES"] = str(web_processes)
        self.run("migrate")
        self.start_server("web", "--port", 0)
        for _ in range(workers):
            self.add_worker(*queues)
        self.wait_for(lambda: max(self.living_workers().values()) >= workers)
        return self

    def add_worker(self, *queues: str) -> subprocess.Popen[bytes]:
        """In a new home of its own. With no queue, it serves all."""
        options = [f"--queue={queue}" for queue in queues]
        self.workers.append(self.spawn("worker", *options, env=self.new_home()))
        return self.workers[-1]

    def new_home(self) -> dict[str, str]:
        return {"AXONOTE_HOME": str(self.folder / f"home-{secrets.token_hex(4)}")}

    def living_workers(self) -> dict[str, int]:
        return self.get("/healthz").json()["workers"]

    def start_server(self, *command: object, env: Mapping[str, str] | None = None) -> Self:
        """`link` is the address that the command printed, and `url` that with no path."""
        earlier = len(self.log)
        server = self.server = self.spawn(*command, env=env)

        def printed() -> re.Match[str] | None:
            assert server.poll() is None, self.log
            return re.search(r"^ +((https?://[^/\s]+)\S*)\n", self.log[earlier:], re.MULTILINE)

        self.link, self.url = self.wait_for(printed).groups()
        assert self.get("/healthz").status_code == 200
        return self

    def stop(self) -> int | None:
        """Presses Ctrl-C, and returns the exit status."""
        server, self.server = self.server, None
        if server and server.poll() is None:
            os.killpg(server.pid, signal.SIGINT)
        return server.wait(PATIENCE) if server else None

    def get(self, path: str, **options: Any) -> requests.Response:
        return requests.get(self.url + path, timeout=PATIENCE, **options)

    def wait_for(self, condition: Callable[[], T | None]) -> T:
        return wait_for(condition, lambda: self.log)

    @property
    def log(self) -> str:
        return self._log.read_text()

    def processes(self) -> list[psutil.Process]:
        """All that run in this site's homes, whoever their parent is by now."""
        found = psutil.process_iter(["environ"])
        return [each for each in found if (each.info["environ"] or {}).get("AXONOTE_HOME") in self._homes]

    @contextmanager
    def database_away(self) -> Iterator[None]:
        """PostgreSQL drops this site's connections and refuses new ones. Other tests go on using the server."""
        assert self._administer(f"ALTER DATABASE {self._database} ALLOW_CONNECTIONS false"), "It needs PostgreSQL."
        self._administer(
            f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{self._database}'"
        )
        try:
            yield
        finally:
            self._administer(f"ALTER DATABASE {self._database} ALLOW_CONNECTIONS true")

    def close(self) -> None:
        try:
            self.stop()
        finally:
            for process in self.processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            for worker in self.workers:
                worker.wait(PATIENCE)
            self._administer(f"DROP DATABASE {self._database} WITH (FORCE)")

    def _administer(self, statement: str) -> bool:
        if not self._postgres.scheme.startswith("postgres"):
            return False
        with psycopg.connect(self._postgres.geturl(), dbname="postgres", autocommit=True) as connection:
            connection.execute(statement)
        return True
