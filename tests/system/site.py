"""An installation of its own, driven through real processes."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest
import requests

CHECKOUT = Path(__file__).resolve().parents[2]
# Only a limit on hanging: a slow machine must not fail a test.
PATIENCE = 240


def wait_for(condition, explain=lambda: ""):
    """The first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"It never happened. {explain()}"
        time.sleep(0.1)
    return value


class Site:
    """Its database is on the server of DATABASE_URL if that is PostgreSQL, and otherwise in its home."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.program = [sys.executable, str(CHECKOUT / "manage.py")]
        dropped = ("AXONOTE_", "DATABASE_URL", "DJANGO_", "PYTHONPATH")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
        self.env["AXONOTE_HOME"] = str(self.home)
        self.server = self.url = self.link = None
        self._log = folder / "site.log"
        self._log.touch()
        self._database = f"test_site_{secrets.token_hex(6)}"
        self._postgres = urlsplit(os.environ.get("DATABASE_URL", ""))
        if self._administer(f"CREATE DATABASE {self._database}"):
            self.env["DATABASE_URL"] = self._postgres._replace(path=f"/{self._database}").geturl()

    def run(self, *arguments, stdin="", check=True):
        """Runs a command to its end. A new site needs `migrate`, or `start`, first."""
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, env=self.env, cwd=self.folder, timeout=PATIENCE
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *arguments, stdin=""):
        return json.loads(self.run(*arguments, "--json", stdin=stdin).stdout)

    def spawn(self, *arguments):
        """Starts a command that writes to `log`, as a terminal would: in a process group of its own."""
        with self._log.open("a") as log:
            return subprocess.Popen(
                [*self.program, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.env,
                cwd=self.folder,
                start_new_session=True,
            )

    def start(self, *arguments):
        """Runs `serve` on a free port. `link` is the address that it printed, and `url` that with no path."""
        earlier = len(self.log)
        self.server = self.spawn("serve", "--port", 0, *arguments)

        def printed():
            assert self.server.poll() is None, self.log
            return re.search(r"^ +((https?://[^/\s]+)\S*)\n", self.log[earlier:], re.MULTILINE)

        self.link, self.url = self.wait_for(printed).groups()
        assert self.get("/healthz").status_code == 200
        return self

    def stop(self):
        """Presses Ctrl-C, and returns the exit status."""
        server, self.server = self.server, None
        if server and server.poll() is None:
            os.killpg(server.pid, signal.SIGINT)
        return server and server.wait(PATIENCE)

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=PATIENCE, **options)

    def wait_for(self, condition):
        return wait_for(condition, lambda: self.log)

    @property
    def log(self):
        return self._log.read_text()

    def processes(self):
        """All that run in this site's home, whoever their parent is by now."""
        found = psutil.process_iter(["environ"])
        return [each for each in found if (each.info["environ"] or {}).get("AXONOTE_HOME") == str(self.home)]

    def close(self):
        try:
            self.stop()
        finally:
            for process in self.processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._administer(f"DROP DATABASE {self._database} WITH (FORCE)")

    def _administer(self, statement):
        if not self._postgres.scheme.startswith("postgres"):
            return False
        with psycopg.connect(self._postgres.geturl(), dbname="postgres", autocommit=True) as connection:
            connection.execute(statement)
        return True


@pytest.fixture
def site(tmp_path_factory):
    made = Site(tmp_path_factory.mktemp("site"))
    yield made
    made.close()
    # pytest shows this when the test has failed.
    print(made.log)
