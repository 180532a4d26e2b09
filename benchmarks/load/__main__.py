"""Curators at work, beside the rivals: python -m benchmarks.load [SETUP...] [--rivals FOLDER]

A setup is DATABASE:SENTENCES[:PERCENT LABELLED], such as postgres:100000:50. PostgreSQL is the server of DATABASE_URL,
with the Redis of CELERY_BROKER_URL if that is set.
One server runs at a time. installations.py and rivals.py say what is kept between runs, and how to install the rivals.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.load import axonote
from benchmarks.load.axonote import Measured
from benchmarks.load.installations import Setup, note
from benchmarks.load.rivals import RIVALS, SIZE
from benchmarks.load.tables import table

SETUPS = [
    "sqlite:1000",
    "sqlite:100000",
    "sqlite:100000:50",
    "postgres:1000",
    "postgres:100000",
    "postgres:100000:50",
    "postgres:1000000",
]
# Every page is opened in projects up to this size.
PAGES_UP_TO = 100_000
NAMES = {"doccano": "doccano", "label-studio": "Label Studio"}


def speed_rows(runs: Sequence[dict[str, Measured]], rivals: Sequence[str]) -> Iterable[Sequence[str]]:
    """Medians over the runs. A ratio is taken within each run, since a machine's pace drifts."""
    for name in runs[0]:
        own = [run[name] for run in runs]
        one, rate, p95 = np.median([_speeds(each) for each in own], axis=0)
        cpu = np.median([each.cpu_milliseconds for each in own])
        errors = sum(each.one.errors + each.eight.errors for each in own)
        row = [name, f"{one:.1f}", f"{cpu:.1f}", f"{rate:.1f}", f"{p95:.0f}", str(errors)]
        for rival in rivals:
            ratios = np.median([_speeds(run[name]) / _speeds(run[rival]) for run in runs], axis=0)
            row.append("" if name == rival else " / ".join(f"{ratio:.2f}×" for ratio in ratios))
        yield row


def _speeds(measured: Measured) -> np.ndarray:
    return np.array([measured.one.median, measured.eight.rate, measured.eight.p95])


def crowd_rows(results: dict[str, Measured]) -> Iterable[Sequence[object]]:
    for name, each in results.items():
        if crowd := each.crowd:
            timing, stages = crowd.timing, " → ".join(dict.fromkeys(stage or "none running" for stage in crowd.stages))
            times = f"{timing.median:.0f}", f"{timing.p95:.0f}"
            yield name, len(timing.milliseconds), *times, timing.errors, crowd.given_twice, stages


def memory_rows(results: dict[str, Measured]) -> Iterable[Sequence[str]]:
    for name, each in results.items():
        yield name, f"{each.megabytes:.0f}", f"{each.megabytes_after_pages:.0f}" if each.megabytes_after_pages else ""


def run_of(options: Namespace, *, whole: bool) -> dict[str, Measured]:
    """Only a `whole` run has the 50 curators, and opens every page."""
    results = {}
    for setup in options.setups:
        note(f"Axonote: {setup}")
        usual = whole and setup.labelled <= 10
        results[f"Axonote, {setup}"] = axonote.measure(
            setup,
            sentences=options.sentences,
            seconds=options.seconds if usual else 0,
            pace=options.pace,
            pages=usual and setup.size <= PAGES_UP_TO,
        )
    for folder, measure in RIVALS.items() if options.rivals else ():
        note(name := NAMES[folder])
        results[f"{name}, SQLite, {SIZE:,}"] = measure(options.rivals.resolve() / folder, options.sentences)
    return results


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("setups", nargs="*", type=Setup.parse, default=list(map(Setup.parse, SETUPS)))
    parser.add_argument("--rivals", type=Path, help="the folder that holds their venvs")
    parser.add_argument("--sentences", type=int, default=72, help="for one curator; 100 or more empty a pool of 1,000")
    parser.add_argument("--seconds", type=float, default=20, help="for 50 curators while a round trains; 0 for none")
    parser.add_argument("--pace", type=float, default=8, help="seconds that each of those spends on a sentence")
    parser.add_argument("--runs", type=int, default=3, help="of save and next, on every server in turn")
    options = parser.parse_args()
    runs = [run_of(options, whole=number == 0) for number in range(options.runs)]
    results, rivals = runs[0], [name for name in runs[0] if not name.startswith("Axonote")]
    heads = ["One curator, median ms", "Web CPU ms", "Eight, sentences a second", "Eight, p95 ms", "Errors"]
    table(
        ["Save and next", *heads, *(f"Against {name}: median / rate / p95" for name in rivals)],
        speed_rows(runs, rivals),
    )
    heads = ["Saves", "Median ms", "p95 ms", "Errors", "Given twice", "The round's stage"]
    table([f"50 curators, {options.pace:g} s a sentence", *heads], crowd_rows(results))
    table(["Largest web process", "MB after curating", "MB after every page"], memory_rows(results))


if __name__ == "__main__":
    main()
