"""Two sharded jobs on one worker and on two: python -m benchmarks.shards [--jobs J...] [--scale X]

It starts a PostgreSQL and a Redis of its own. Each worker has its own home, one core and one thread, and has done a
small job of each kind before it is timed. The database shares those cores if the machine has only two.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import msgspec
import psutil

from benchmarks.load.tables import table
from benchmarks.support.servers import Postgres, Redis
from benchmarks.support.site import Site
from ml.markup import Example

# In sentences.
SIZES = {"scoring": 3000, "extraction": 2000}
# Just enough for a worker to load all that it needs, int8 included.
WARMING = {"scoring": 400, "extraction": 501}
TITLES = {
    "scoring": "Predicting over a pool of {:,} sentences",
    "extraction": "Causal extraction from {:,} sentences",
}
THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


def run_jobs(site: Site, folder: Path, names: Iterable[str], *, workers: int) -> dict[str, dict[str, Any]]:
    """The storage must hold relations.zip and causal.zip, and `folder` what `write_inputs` writes."""
    call = f"from benchmarks.shard_jobs import main; main({str(folder)!r}, {list(names)}, {workers})"
    outcomes = json.loads(site.run("shell", "--no-imports", "--command", call).stdout.splitlines()[-1])
    for outcome in outcomes.values():
        outcome["helped"] = len(re.findall(rf"Shard \d+ of job {outcome['job']} was done here", site.log))
    return outcomes


@contextmanager
def suspended(worker: subprocess.Popen[bytes]) -> Iterator[None]:
    psutil.Process(worker.pid).suspend()
    try:
        yield
    finally:
        psutil.Process(worker.pid).resume()


def write_inputs(
    folder: Path, sizes: Mapping[str, int], pool: Sequence[Example], abstracts: Sequence[Sequence[str]]
) -> Path:
    """The pool and the abstracts are repeated under new names, as far as the sizes need."""
    folder.mkdir()
    marked = (
        {"document": f"doc{number}", "text": each.text, "mentions": each.markup.mentions}
        for number, each in enumerate(islice(cycle(pool), sizes["scoring"]))
    )
    plain = ({"document": f"doc{n}", "text": text} for n, texts in enumerate(cycle(abstracts)) for text in texts)
    for name, lines in (("pool", marked), ("causal", islice(plain, sizes["extraction"]))):
        (folder / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(lines))
    return folder


def _material(site: Site, causal: Path | None, sizes: Mapping[str, int]) -> tuple[Path, Path]:
    from benchmarks.causal.inputs import abstracts
    from benchmarks.learner import cache, corpus
    from ml.pipeline import Pipeline

    storage = site.folder / "storage"
    storage.mkdir()
    site.env["AXONOTE_STORAGE"] = str(storage)
    Pipeline(corpus.SCHEMA, [], cache.trained("fold0", corpus.fold(0))).save(storage / "relations.zip")
    if causal:
        shutil.copy(causal, storage / "causal.zip")
    documents = defaultdict(list)
    for sentence in abstracts():
        documents[sentence.document].append(sentence.text)
    texts = corpus.pool(), list(documents.values())
    return write_inputs(site.folder / "small", WARMING, *texts), write_inputs(site.folder / "large", sizes, *texts)


def _compare(site: Site, names: Sequence[str], causal: Path | None, sizes: Mapping[str, int]) -> Iterator[list[object]]:
    small, large = _material(site, causal, sizes)
    site.run("migrate")
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(site.add_worker().pid, cores[:1])
    run_jobs(site, small, names, workers=1)
    alone = run_jobs(site, large, names, workers=1)
    with suspended(site.workers[0]):
        os.sched_setaffinity(site.add_worker().pid, cores[-1:])
        run_jobs(site, small, names, workers=1)
    both = run_jobs(site, large, names, workers=2)
    if re.search("Traceback|without int8", site.log):
        raise SystemExit(site.log)
    for name in names:
        one, two = alone[name], both[name]
        times = f"{one['seconds']:.1f}", f"{two['seconds']:.1f}", f"{one['seconds'] / two['seconds']:.2f}"
        equal = f"yes, all {one['rows']:,} rows" if one["digest"] == two["digest"] else "NO"
        yield [TITLES[name].format(sizes[name]), *times, two["helped"], equal]


def main() -> None:
    from benchmarks.causal.inputs import HOME

    newest = max((HOME / "files" / "causal" / "models").glob("*.zip"), key=os.path.getmtime, default=None)
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of each job")
    parser.add_argument("--causal-model", type=Path, default=newest, metavar="ZIP")
    options = parser.parse_args()
    if "extraction" in options.jobs and not options.causal_model:
        parser.error("Run `python -m benchmarks.causal train` first, or give --causal-model.")
    sizes = {name: round(size * options.scale) for name, size in SIZES.items()}
    with (
        Postgres() as postgres,
        Redis() as redis,
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder), postgres=postgres.url) as site,
    ):
        site.env |= {"CELERY_BROKER_URL": redis.url} | dict.fromkeys(THREADS, "1")
        heads = ["Job", "One worker, s", "Two, s", "Times as fast", "Shards done by the helper", "Same result"]
        table(heads, _compare(site, options.jobs, options.causal_model, sizes))


if __name__ == "__main__":
    main()
