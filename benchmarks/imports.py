"""Imports through the command: python -m benchmarks.imports [--formats F...] [--sizes N...] [--parts P...]

Times include the command's start, which the first row gives alone.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import requests

from benchmarks.support.data import SPARC
from benchmarks.support.site import CHECKOUT, PATIENCE, Site

# The first is jsonl with mentions and no labels.
ANNOTATED = ["pre-marked", "jsonl", "sparc", "brat", "bioc-xml", "bioc-json", "label-studio", "doccano"]
ANNOTATED += ["pubtator", "prodigy", "webanno-tsv", "ehost"]
LITERATURE = ["text", "csv", "xlsx", "literature-jsonl", "pubmed-xml", "jats", "medline", "ris"]
LITERATURE += ["pubmed-text", "pubmed-csv"]
PARTS = ("formats", "suggestions", "mining", "saving")


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    added: dict[str, Any]

    def row(self, name: str, size: int) -> str:
        kept = f"{self.added['sentences']:,} | {self.added['labels']:,} | {len(self.added['set_aside']):,}"
        return f"| {name} | {size:,} | {kept} | {self.wall:.1f} | {self.cpu:.1f} | {self.megabytes:.0f} |"


@contextmanager
def fresh_site() -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.run("migrate")
        site.run("create_project", "lab", "--overlap-share", 0)
        site.run("import_vocabulary", "lab", SPARC / "vocabulary.txt")
        yield site


def made_up(site: Site, name: str, size: int) -> Path:
    """In a process of its own: a child's peak memory starts from its parent's."""
    path = site.folder / f"{name}-{size}"
    command = [sys.executable, "-m", "benchmarks.import_files", name, str(size), str(path)]
    env = site.env | {"DJANGO_SETTINGS_MODULE": "annotator.config.settings", "AXONOTE_SHARED": str(SPARC.parents[1])}
    subprocess.run(command, env=env, cwd=CHECKOUT, check=True)
    return path


def measure(site: Site, path: Path, *options: str) -> Cost:
    command = [*site.program, "import_corpus", "lab", str(path), "--json", *options]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, env=site.env, stdout=output, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        log.seek(0)
        output.seek(0)
        if process.returncode:
            raise SystemExit(log.read().decode())
        # Only the length of the list is wanted, and holding it would count towards the next child's memory.
        added = json.load(output, object_hook=lambda fields: fields if "set_aside" in fields else None)
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, added)


def formats(names: list[str], sizes: list[int]) -> None:
    for name, size in [("pre-marked", 1), *((name, size) for name in names for size in sizes)]:
        with fresh_site() as site:
            print(measure(site, made_up(site, name, size)).row(name, size), flush=True)


def suggestions(sizes: list[int]) -> None:
    """The second import of the file finds every sentence there, and replaces its suggestions."""
    for size in sizes:
        with fresh_site() as site:
            path = made_up(site, "jsonl", size)
            for name in ("suggestions", "suggestions, again"):
                print(measure(site, path, "--suggestions", "tool").row(name, size), flush=True)


def mining(abstracts: int) -> None:
    """Nine sentences in ten have had all but one of their mentions struck out, as most real ones name no pair."""
    size = 10 * abstracts
    with fresh_site() as site:
        print(measure(site, made_up(site, "mining", size)).row(f"mining {abstracts:,} abstracts", size), flush=True)


def saving(size: int) -> None:
    with fresh_site() as site:
        token = site.json("add_member", "lab", "first", "--role", "curator", "--password-stdin", stdin="a-password-1")
        site.run("import_corpus", "lab", SPARC / "pool.xml")
        path = made_up(site, "jsonl", size)
        site.start("--no-worker")
        session = requests.Session()
        session.headers["Authorization"] = f"Token {token['token']}"
        quiet = [_save(session, site) for _ in range(40)][1:]
        process, busy = site.spawn("import_corpus", "lab", path), []
        while process.poll() is None:
            busy.append(_save(session, site))
        if process.returncode:
            raise SystemExit(site.log)
    print("\n| Save and next | Saves | p50, ms | p95, ms | Slowest, ms |\n|---|---|---|---|---|")
    for name, waits in (("Alone", quiet), (f"During an import of {size:,}", busy)):
        cuts = statistics.quantiles(waits, n=20, method="inclusive")
        print(f"| {name} | {len(waits)} | {cuts[9]:.0f} | {cuts[18]:.0f} | {max(waits):.0f} |")


def _save(session: requests.Session, site: Site) -> float:
    time.sleep(0.1)
    url, start = f"{site.url}/api/projects/lab", time.perf_counter()
    sentence = session.post(f"{url}/next/", timeout=PATIENCE).json()
    body = {"mentions": sentence["mentions"], "relations": [], "revision": sentence["revision"]}
    session.put(f"{url}/sentences/{sentence['id']}/annotation/", json=body, timeout=PATIENCE).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", choices=ANNOTATED + LITERATURE, default=ANNOTATED + LITERATURE)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--abstracts", type=int, default=30_000)
    options = parser.parse_args()
    if set(options.parts) != {"saving"}:
        print("| File | Sentences | Kept | Labels | Set aside | Wall, s | CPU, s | Peak, MB |\n" + "|---" * 8 + "|")
    if "formats" in options.parts:
        formats(options.formats, options.sizes)
    if "suggestions" in options.parts:
        suggestions(options.sizes)
    if "mining" in options.parts:
        mining(options.abstracts)
    if "saving" in options.parts:
        saving(max(options.sizes))


if __name__ == "__main__":
    main()
