"""Keeps the workers running beside the web server."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)

RESTART_SECONDS = 2
STOP_SECONDS = 5


def spawn(*arguments: str, process_group: int | None = None) -> subprocess.Popen[bytes]:
    """Starts a command of this same installation."""
    # -P: a folder named ml or annotator where the user happens to stand must not be imported.
    command = [sys.executable, "-P", "-m", "annotator", *arguments]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, process_group=process_group)


class Supervisor(threading.Thread):
    def __init__(self, queue: str, stopping: threading.Event) -> None:
        super().__init__(daemon=True)
        self.queue = queue
        self.stopping = stopping

    def run(self) -> None:
        while not self.stopping.is_set():
            # In a group of its own, so that Ctrl-C reaches the launcher alone, which stops it in good order. Not a
            # session: Linux shares the processor evenly between sessions, however nice the worker is.
            worker = spawn("worker", "--queue", self.queue, "--parent", str(os.getpid()), process_group=0)
            while worker.poll() is None:
                if self.stopping.wait(0.5):
                    _stop(worker)
                    return
            logger.warning("The %s worker ended with status %s. Starting it again.", self.queue, worker.returncode)
            self.stopping.wait(RESTART_SECONDS)


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.terminate()
    try:
        worker.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        worker.kill()
        worker.wait()


@contextmanager
def workers(queues: list[str]) -> Iterator[None]:
    stopping = threading.Event()
    supervisors = [Supervisor(queue, stopping) for queue in queues]
    for supervisor in supervisors:
        supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        for supervisor in supervisors:
            supervisor.join()
