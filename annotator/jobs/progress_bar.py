"""Showing a command's progress on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from annotator.jobs.context import ProgressDisplay


@contextmanager
def progress_bar() -> Iterator[ProgressDisplay]:
    # In a log file, a line for each stage; on a terminal, a bar.
    with tqdm(total=1, bar_format="{desc} {percentage:3.0f}% {bar:30} {elapsed}", leave=False, disable=None) as bar:
        last = ""

        def display(stage: str, fraction: float | None) -> None:
            nonlocal last
            if not bar.disable:
                bar.set_description_str(stage, refresh=stage != last)
                bar.update((fraction or 0) - bar.n)
            elif stage != last:
                print(stage, file=sys.stderr)
            last = stage

        yield display


@contextmanager
def command_progress() -> Iterator[Callable[[str, float, float], None]]:
    """Like `JobContext.progress`, for a command's work that belongs to no project."""
    with progress_bar() as display:
        yield lambda stage, done, total: display(stage, min(done / total, 1) if total else None)
