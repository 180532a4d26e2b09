"""The Language model page's speed, with its prompt and estimate: python -m benchmarks.language_model_page [SIZE...]

Each project has SPARC's base set as gold, and a made-up pool of that size. Nothing is sent to the stand-in.
"""

import json
import statistics
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.support.browser import chromium, sign_in
from benchmarks.support.data import SPARC
from benchmarks.support.language_model_stand_in import StandIn
from benchmarks.support.site import Site

PASSWORD = "ganglion-and-plexus"
VISITS = 7


def pool_line(number: int) -> str:
    mentions = [{"id": "m1", "spans": [[4, 15]]}, {"id": "m2", "spans": [[29, 36]]}]
    text = f"The vagus nerve supplies the stomach in rat {number}."
    return json.dumps({"document": f"paper{number // 20}", "text": text, "mentions": mentions})


def measure(site: Site, size: int) -> None:
    slug = f"pool-{size}"
    (site.folder / "pool.jsonl").write_text("\n".join(map(pool_line, range(size))))
    site.run("create_project", slug)
    site.run("add_member", slug, slug, "--role", "lead", "--password-stdin", stdin=PASSWORD)
    site.run("import_corpus", slug, SPARC / "base.xml", "--annotator", "base")
    site.run("import_corpus", slug, "pool.jsonl", "--as-pool")
    with chromium() as browser:
        page, seconds = sign_in(browser, site.url, slug, PASSWORD), []
        for _ in range(VISITS):
            began = time.perf_counter()
            assert "Estimate" in page.request.get(f"{site.url}/projects/{slug}/model/language-model/").text()
            seconds.append(time.perf_counter() - began)
    print(f"{size:,} sentences: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1_000, 100_000])
    with tempfile.TemporaryDirectory() as folder, StandIn() as server, Site(Path(folder)) as site:
        site.env |= {"AXONOTE_LLM_URL": server.url, "AXONOTE_LLM_MODEL": "stand-in"}
        site.start("--no-worker")
        for size in parser.parse_args().sizes:
            measure(site, size)


if __name__ == "__main__":
    main()
