"""Times the reading view in Chromium, on a long paper in a large project: python -m benchmarks.reading"""

import statistics
import tempfile
import time
from argparse import ArgumentParser
from itertools import pairwise
from pathlib import Path

import requests
from playwright.sync_api import Page

from annotator.exchange.formats.annotations import sparc
from annotator.exchange.formats.records import InputFile
from benchmarks.editor import PASSWORD, STOPWATCH
from benchmarks.support.browser import chromium, sign_in
from benchmarks.support.data import SPARC
from benchmarks.support.site import PATIENCE, Site

SENTENCES_A_PAPER = 1000
SENTENCES_A_PARAGRAPH = 8
REPEATS = 5
STEPS = 20
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def write_papers(folder: Path, count: int) -> None:
    """SPARC's sentences, each numbered so that no two are alike."""
    records = sparc.read(InputFile("base.xml", (SPARC / "base.xml").read_bytes()), lambda set_aside: None)
    texts = [record.text.rstrip(". ") for record in records]
    for paper in range(count):
        numbers = range(paper * SENTENCES_A_PAPER, (paper + 1) * SENTENCES_A_PAPER)
        ends = (" " if (n + 1) % SENTENCES_A_PARAGRAPH else "\n\n" for n in numbers)
        sentences = (f"In rat {n}, {texts[n % len(texts)]}.{end}" for n, end in zip(numbers, ends, strict=True))
        (folder / f"PMC{paper + 1}.txt").write_text("".join(sentences))


def label(api: str, token: str, ids: list[int]) -> None:
    with requests.Session() as session:
        session.headers["Authorization"] = f"Token {token}"
        for pk in ids:
            url = f"{api}sentences/{pk}/annotation/"
            mentions = session.get(url).json()["mentions"]
            related = [
                {"head": head["id"], "tail": tail["id"], "label": "anatomical"} for head, tail in pairwise(mentions[:2])
            ]
            session.put(url, json={"mentions": mentions, "relations": related, "revision": 0}).raise_for_status()


def time_page(site: Site, page: Page, name: str, url: str) -> None:
    """The server's processor time is given too, since it depends less on what else the machine is doing."""

    def used() -> float:
        return 1000 * sum(sum(each.cpu_times()[:2]) for each in site.processes())

    loads = []
    for _ in range(REPEATS):
        before = used()
        page.goto(url)
        loads.append((page.evaluate(PAINTED), used() - before))
    drawn, server = map(statistics.median, zip(*loads, strict=True))
    print(f"{name}: drawn in {drawn:.0f} ms, with {server:.0f} ms of the server's processor time")


def time_next(page: Page, name: str, url: str) -> None:
    with page.expect_response("**/claims/"):
        page.goto(url)
    page.wait_for_selector("#workspace")
    for _ in range(STEPS):
        # As long as the editor takes a second Enter for a doubled key.
        time.sleep(0.35)
        with page.expect_response("**/claims/"):
            page.keyboard.press("Enter")
            if "Enter again" in page.locator("#message").inner_text():
                page.keyboard.press("Enter")
    print(f"{name}: Enter to the next sentence painted, {statistics.median(page.evaluate('window.waits')):.1f} ms")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=100)
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site, chromium() as browser:
        (papers := site.folder / "papers").mkdir()
        write_papers(papers, parser.parse_args().papers)
        site.start("--no-worker")
        site.run("create_project", "lab", "--overlap-share", 0)
        tokens = {
            role: site.json("add_member", "lab", role, "--role", role, "--password-stdin", stdin=PASSWORD)["token"]
            for role in ("curator", "lead")
        }
        site.run("import_vocabulary", "lab", SPARC / "vocabulary.txt")
        print(site.run("import_corpus", "lab", papers, "--keep-all").stdout)
        api, pages = f"{site.url}/api/projects/lab/", f"{site.url}/projects/lab/"
        headers = {"Authorization": f"Token {tokens['curator']}"}
        found = requests.get(f"{api}documents/1/", headers=headers, timeout=PATIENCE).json()
        ids = [each["id"] for each in found["sentences"] if each["id"]]
        print(f"The paper has {len(ids)} sentences, of which half are labelled")
        label(api, tokens["curator"], ids[::2])
        for role in ("lead", "curator"):
            page = sign_in(browser, site.url, role, PASSWORD)
            time_page(site, page, f"The paper, for a {role}", f"{pages}corpus/papers/1/")
        time_page(site, page, "Searching the papers", f"{pages}corpus/papers/?text=vagus")
        page.add_init_script(STOPWATCH)
        time_next(page, "The queue", f"{pages}curate/")
        page.keyboard.press("Shift+C")
        time_next(page, "The queue, with the paragraph", f"{pages}curate/")
        time_next(page, "In order, with the paragraph", f"{pages}curate/?document=1")


if __name__ == "__main__":
    main()
