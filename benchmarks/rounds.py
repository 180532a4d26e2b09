"""A round as a curator meets it, with `serve` and its workers: python -m benchmarks.rounds [--large]

The labels are base.xml and the iterations, and the pool is pool.xml; with --large, then ten times the labels and a
hundred times the pool. Weights do not change what a round costs, so a model of 25 sentences stands in for the last one.
"""

import statistics
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec
import requests

from benchmarks.learner.corpus import labelled, pool
from benchmarks.support.data import SPARC
from benchmarks.support.site import Site
from ml.markup import Example
from ml.nn.encoders import FALLBACK_ENCODER

HAS_SEEN_ALL = """
from annotator.projects.models import Project
from models_app.learning.datasets import fingerprints, labelled
project = Project.objects.get()
project.versions.update(data=fingerprints(labelled(project, "training").examples))
"""


def lines(examples: list[Example], copies: range) -> Iterator[bytes]:
    for copy in copies:
        for example in examples:
            line = {"document": f"{example.document}-{copy}", "text": example.text + f" {copy}" * bool(copy)}
            yield msgspec.json.encode(line | msgspec.structs.asdict(example.markup)) + b"\n"


def load(site: Site, examples: list[Example], copies: range) -> None:
    with (site.folder / "lines.jsonl").open("wb") as file:
        file.writelines(lines(examples, copies))
    site.run("import_corpus", "lab", "lines.jsonl", "--annotator", "earlier")


class Curator:
    def __init__(self, site: Site) -> None:
        self.url = f"{site.url}/api/projects/lab/"
        self.session = requests.Session()
        token = site.json("add_member", "lab", "curator", "--role", "curator")["token"]
        self.session.headers["Authorization"] = f"Token {token}"

    def call(self, method: str, path: str, body: Any = None) -> Any:
        response = self.session.request(method, self.url + path, json=body)
        response.raise_for_status()
        return response.json()

    def batch(self) -> Any:
        return self.call("POST", "claims/")["batch"]

    def label(self) -> float:
        began = time.perf_counter()
        sentence = self.call("POST", "next/")
        pairs = enumerate(combinations((mention["id"] for mention in sentence["mentions"]), 2), sentence["id"])
        relations = [{"head": a, "tail": b, "label": "no-relation" if n % 5 else "anatomical"} for n, (a, b) in pairs]
        self.call("PUT", f"sentences/{sentence['id']}/annotation/", sentence | {"relations": relations})
        return time.perf_counter() - began


def time_round(site: Site, curator: Curator, name: str) -> float:
    [worker] = [each for each in site.processes() if "training" in each.cmdline()]
    before, idle = curator.batch(), []
    busy: list[float] = []
    while curator.batch()["number"] == before["number"]:
        idle.append(curator.label())
    began, used = time.perf_counter(), sum(worker.cpu_times()[:2])
    while curator.batch()["model"] == before["model"]:
        time.sleep(0.25)
        if len(busy) < (time.perf_counter() - began) / 2 and len(busy) < 10:
            busy.append(curator.label())
    seconds, used = time.perf_counter() - began, sum(worker.cpu_times()[:2]) - used
    status = dict(line.split(":", 1) for line in Path(f"/proc/{worker.pid}/status").read_text().splitlines())
    print(
        f"{name}: {seconds:.1f} s ({used:.1f} CPU s), worker's peak {int(status['VmHWM'].split()[0]) / 1024:.0f} MB; "
        f"save and next {1000 * statistics.median(busy):.0f} ms meanwhile, "
        f"{1000 * statistics.median(idle):.0f} ms idle",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--encoder", default=FALLBACK_ENCODER)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.start()
        site.run("create_project", "lab", "--encoder", options.encoder, "--overlap-share", 0)
        site.run("import_vocabulary", "lab", SPARC / "vocabulary.txt")
        load(site, labelled()[:25], range(1))
        site.run("train", "lab")
        load(site, labelled() + pool(), range(1))
        site.run("shell", "-c", HAS_SEEN_ALL)
        curator = Curator(site)
        time_round(site, curator, "The worker's first round, which imports torch")
        usual = time_round(site, curator, "A round")
        if options.large:
            load(site, labelled(), range(1, 10))
            load(site, pool(), range(1, 100))
            site.run("shell", "-c", HAS_SEEN_ALL)
            print(f"{time_round(site, curator, 'A large round') / usual:.2f} times as long")


if __name__ == "__main__":
    main()
