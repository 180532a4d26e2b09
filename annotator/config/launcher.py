"""Starting child processes and keeping them running: the workers of `serve`, and the web processes of `web`."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

logger = logging.getLogger(__name__)

RESTART_SECONDS = 2
STOP_SECONDS = 5
POLL_SECONDS = 0.5


def spawn(*arguments: str, **popen_options: Any) -> subprocess.Popen[bytes]:
    """Starts an `axonote` command of this same installation."""
    # -P: a folder named ml or annotator in the current directory must not be imported.
    command = [sys.executable, "-P", "-m", "annotator", *arguments]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, **popen_options)


@contextmanager
def supervised(commands: Mapping[str, Sequence[str]], *, pass_fds: Sequence[int] = ()) -> Iterator[None]:
    """Runs each command during the block, and restarts any that exits. The keys name them in the log.

    Each command is also given `--parent PID`, which it should hand to `exit_with_parent`.
    """
    stopping = threading.Event()
    supervisors = [
        threading.Thread(target=_supervise, args=(name, command, pass_fds, stopping), daemon=True)
        for name, command in commands.items()
    ]
    for supervisor in supervisors:
        supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        for supervisor in supervisors:
            supervisor.join()


def _supervise(name: str, command: Sequence[str], pass_fds: Sequence[int], stopping: threading.Event) -> None:
    while not stopping.is_set():
        # In a process group of its own, so that Ctrl-C reaches only the parent, which then stops it cleanly. Not in a
        # new session: Linux shares the processor evenly between sessions, whatever a worker's niceness.
        child = spawn(*command, "--parent", str(os.getpid()), process_group=0, pass_fds=pass_fds)
        while child.poll() is None:
            if stopping.wait(POLL_SECONDS):
                _stop(child)
                return
        logger.warning("The %s ended with status %s. Starting it again.", name, child.returncode)
        stopping.wait(RESTART_SECONDS)


def _stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def exit_with_parent(parent: int, stop_signal: signal.Signals) -> None:
    """Sends this process `stop_signal` once its parent is gone. A parent that is killed cannot stop its children."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(POLL_SECONDS)
        os.kill(os.getpid(), stop_signal)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def until_interrupted() -> Iterator[None]:
    """Ctrl-C or SIGTERM ends the block quietly."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
