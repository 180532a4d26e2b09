"""Progress callbacks for long computations."""

from collections.abc import Callable

# Called with the amount done and the total. It may raise to cancel.
Progress = Callable[[int, int], None]

RESOLUTION = 1000


def stage_progress(progress: Progress | None, start: float, stop: float) -> Progress:
    """The callback for one stage, which fills `progress` from the fraction `start` to the fraction `stop`."""

    def report(done: int, total: int) -> None:
        if progress:
            progress(round(RESOLUTION * (start + (stop - start) * done / max(total, 1))), RESOLUTION)

    return report
