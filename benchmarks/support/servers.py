"""A PostgreSQL and a Redis of one's own, on loopback, which may be killed without harm to anybody else."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg
import redis

from benchmarks.support.site import PATIENCE, free_port, wait_for

# Debian keeps the server's programs off the PATH.
_DEBIAN = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda each: float(each.parent.name))
INITDB = shutil.which("initdb", path=_DEBIAN[-1] if _DEBIAN else None)
REDIS = shutil.which("redis-server")


def kill_family(parent: subprocess.Popen[bytes]) -> None:
    """SIGKILL for a process and all that it started, with no chance for one to tidy up after another."""
    if parent.poll() is not None:
        return
    head = psutil.Process(parent.pid)
    head.suspend()
    family = [head, *head.children(recursive=True)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.send_signal(number)
    parent.wait(PATIENCE)
    wait_for(lambda: all(map(_has_ended, family)))


def _has_ended(process: psutil.Process) -> bool:
    try:
        # The other threads of a zombie may still hold its port.
        return not process.is_running() or (process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1)
    except psutil.NoSuchProcess:
        return True


class Server:
    """Keeps its port and its files from one start to the next."""

    stop_signal = signal.SIGTERM

    def __init__(self) -> None:
        self.port = free_port()
        # Not under TMPDIR, which the postgres user may be unable to enter.
        self.folder = Path(tempfile.mkdtemp(prefix="axonote-server-", dir="/tmp"))
        self.options: dict[str, Any] = {"cwd": self.folder, "stdin": subprocess.DEVNULL}
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        if self._process:
            self._process.send_signal(self.stop_signal)
            self._process.wait(PATIENCE)
        shutil.rmtree(self.folder)

    def prepare(self) -> None:
        pass

    def command(self) -> list[str]:
        raise NotImplementedError

    def answers(self) -> bool:
        raise NotImplementedError

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("a") as output:
            process = self._process = subprocess.Popen(self.command(), stdout=output, stderr=output, **self.options)
        wait_for(lambda: process.poll() is not None or self.answers(), log.read_text)
        assert process.poll() is None, log.read_text()

    def kill(self) -> None:
        assert self._process
        kill_family(self._process)


class Postgres(Server):
    stop_signal = signal.SIGQUIT

    @property
    def url(self) -> str:
        return f"postgres://axonote@127.0.0.1:{self.port}/postgres"

    def prepare(self) -> None:
        if os.geteuid() == 0:
            # It refuses to run as root.
            shutil.chown(self.folder, "postgres")
            self.options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        command = [str(INITDB), "-D", "data", "-U", "axonote", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=PATIENCE, **self.options)

    def command(self) -> list[str]:
        program = Path(str(INITDB)).with_name("postgres")
        # -F: a commit still waits for its write, and the system's cache outlives any process.
        return [str(program), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]

    def answers(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


class Redis(Server):
    """It keeps nothing on disk, so a kill loses every message."""

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self) -> list[str]:
        return [str(REDIS), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self) -> bool:
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False
