"""Replays the SPARC curators' work in Chromium: python -m benchmarks.editor [--sentences N]

Every key is really pressed, and what the server stored is checked against the gold.
"""

import gzip
import json
import statistics
import tempfile
from argparse import ArgumentParser
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from playwright.sync_api import Page

from annotator.exchange.formats.annotations import sparc
from annotator.exchange.formats.records import InputFile
from benchmarks.support.browser import chromium, sign_in
from benchmarks.support.data import SPARC
from benchmarks.support.keystrokes import correct_mentions, label_pairs
from benchmarks.support.site import Site
from ml.markup import Markup, Mention, Span
from ml.schema import NO_RELATION

LABELS = ["anatomical", "functional", "structural", "topological", "general", NO_RELATION]
PASSWORD = "replay-the-gold"

# From the key going down until the frame that holds the next sentence has been painted.
STOPWATCH = """addEventListener("keydown", (event) => {
  const text = () => document.querySelector(".text").textContent, before = text();
  if (event.key === "Enter") requestAnimationFrame(() => setTimeout(() => {
    if (text() !== before) (window.waits ??= []).push(performance.now() - event.timeStamp);
  }));
}, true)"""


@dataclass
class Replay:
    actions: dict[str, int] = field(default_factory=dict)
    corrections: int = 0
    waits: list[float] = field(default_factory=list)
    script_bytes: int = 0


def comparable(markup: Markup) -> tuple[set[Span], set[tuple[frozenset[Span], str]]]:
    spans = {mention.id: mention.spans[0] for mention in markup.mentions}
    return set(spans.values()), {(frozenset((spans[r.head], spans[r.tail])), r.label) for r in markup.relations}


def load(site: Site, slug: str, gold: dict[str, Markup], *, given: bool) -> None:
    site.run("create_project", slug, "--overlap-share", 0)
    site.run("add_member", slug, "curator", "--role", "curator", "--password-stdin", stdin=PASSWORD)
    site.run("import_vocabulary", slug, SPARC / "vocabulary.txt")
    lines = ({"text": text, "mentions": markup.mentions if given else None} for text, markup in gold.items())
    path = site.folder / "pool.jsonl"
    path.write_bytes(b"\n".join(map(msgspec.json.encode, lines)))
    site.run("import_corpus", slug, path, "--keep-all")


def replay(page: Page, url: str, gold: dict[str, Markup]) -> Replay:
    result = Replay()
    page.add_init_script(STOPWATCH)
    with page.expect_response("**/claims/") as claims:
        page.goto(url)
    scripts = page.evaluate("performance.getEntriesByType('resource').map((e) => e.name).filter((n) => /js$/.test(n))")
    result.script_bytes = sum(len(gzip.compress(page.request.get(script).body())) for script in scripts)
    page.wait_for_selector("#workspace")
    while held := claims.value.json()["sentences"]:
        text, start = held[0]["text"], msgspec.convert(held[0]["mentions"], list[Mention])
        wanted = [mention.spans[0] for mention in gold[text].mentions]
        keys, letters, corrections = correct_mentions(text, [mention.spans[0] for mention in start], wanted)
        keys += [*label_pairs(gold[text], letters, LABELS), "Enter"]
        # A person never answers before the look-ahead is there, so the replay waits for it too.
        with page.expect_response("**/claims/") as claims:
            if keys == ["Enter"]:
                # Straight after the last sentence, the editor would take it for a doubled key.
                page.wait_for_selector("#submit[aria-disabled=false]")
            for key in keys:
                page.keyboard.press(key)
            if "Enter again" in page.locator("#message").inner_text():
                page.keyboard.press("Enter")
                keys.append("Enter")
        result.actions[text] = len(keys)
        result.corrections += corrections
    result.waits = page.evaluate("window.waits")
    return result


def count_wrong(site: Site, slug: str, gold: dict[str, Markup]) -> int:
    path = site.folder / "stored.jsonl"
    site.run("export_corpus", slug, "--format", "jsonl", "--output", path)
    lines = map(json.loads, path.read_bytes().splitlines())
    stored = {line["text"]: comparable(msgspec.convert(line, Markup)) for line in lines}
    return sum(stored.get(text) != comparable(markup) for text, markup in gold.items())


def report(gold: dict[str, Markup], given: Replay, found: Replay) -> None:
    def related(markup: Markup) -> int:
        return sum(relation.label != NO_RELATION for relation in markup.relations)

    six = [given.actions[text] for text, markup in gold.items() if len(markup.relations) == 6 and related(markup) == 2]
    extra = sum(found.actions.values()) - sum(given.actions.values())
    waits = statistics.quantiles(given.waits + found.waits, n=20)
    print(f"Actions a sentence, over {len(gold)}: {statistics.mean(given.actions.values()):.2f}")
    print(f"Six pairs with two related, over {len(six)}: at most {max(six)}, mean {statistics.mean(six):.2f}")
    print(f"From the vocabulary: {extra / found.corrections:.2f} more for each of {found.corrections} corrections")
    print(f"Enter to the next sentence painted: median {waits[9]:.1f} ms, 95th percentile {waits[18]:.1f} ms")
    print(f"JavaScript, gzipped file by file: {given.script_bytes / 1000:.1f} kB")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int)
    records = list(sparc.read(InputFile("base.xml", (SPARC / "base.xml").read_bytes()), lambda set_aside: None))
    gold = {record.text: record.annotations[0].markup for record in records[: parser.parse_args().sentences]}
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site, chromium() as browser:
        site.start("--no-worker")
        replays = []
        for slug in ("given", "found"):
            load(site, slug, gold, given=slug == "given")
            page = sign_in(browser, site.url, "curator", PASSWORD)
            replays.append(replay(page, f"{site.url}/projects/{slug}/curate/", gold))
            print(f"Mentions {slug}: {count_wrong(site, slug, gold)} stored sentences differ from the gold")
        report(gold, *replays)


if __name__ == "__main__":
    main()
