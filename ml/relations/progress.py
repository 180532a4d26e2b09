"""How long work reports on itself."""

from collections.abc import Callable

# Called with the work done and the work in all. It may raise to cancel.
Progress = Callable[[int, int], None]

GRAIN = 1000


def part_of(progress: Progress | None, start: float, stop: float) -> Progress:
    """For a stage that fills `progress` from one fraction of the whole to another."""

    def report(done: int, total: int) -> None:
        if progress:
            progress(round(GRAIN * (start + (stop - start) * done / max(total, 1))), GRAIN)

    return report
