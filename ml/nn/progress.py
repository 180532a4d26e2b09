"""How long work reports on itself."""

from collections.abc import Callable

# Called with the work done and the work in all. It may raise to cancel.
Progress = Callable[[int, int], None]

RESOLUTION = 1000


def stage_progress(progress: Progress | None, start: float, stop: float) -> Progress:
    """For a stage that fills `progress` from one fraction of the whole to another."""

    def report(done: int, total: int) -> None:
        if progress:
            progress(round(RESOLUTION * (start + (stop - start) * done / max(total, 1))), RESOLUTION)

    return report
