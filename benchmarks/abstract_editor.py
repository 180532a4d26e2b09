"""Replays BioRED's development set in Chromium, from its mentions: python -m benchmarks.abstract_editor [--mouse]

Every key is really pressed, or every button clicked, and what the server stored is checked against the gold.
"""

import json
import statistics
import string
import tempfile
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from playwright.sync_api import Page, Response

from benchmarks.editor import PASSWORD, STOPWATCH
from benchmarks.support.browser import chromium, sign_in
from benchmarks.support.data import SHARED
from benchmarks.support.site import Site
from ml.entities import entities_of
from ml.markup import Mention
from ml.schema import NO_RELATION

DEVELOPMENT_SET = SHARED / "corpora" / "biored" / "Dev.PubTator"
LETTERS = [*string.ascii_lowercase[:24], *(first + second for first in "yz" for second in string.ascii_lowercase)]
NOVELTY = ["Novel", "No"]


class GoldRelation(NamedTuple):
    ends: frozenset[str]
    label: str
    novelty: str


class Step(NamedTuple):
    """The entities to choose, and then the relation to give. The first entity is left out if it is still chosen."""

    entities: list[str]
    relation: GoldRelation


def split_gold(lines: list[str]) -> tuple[list[str], dict[str, set[GoldRelation]]]:
    """The file without its relations, and those by PMID."""
    kept, gold = [], defaultdict(set)
    for line in lines:
        pmid, *fields = line.split("\t")
        if len(fields) == 4 and not fields[0].isdigit():
            gold[pmid].add(GoldRelation(frozenset(fields[1:3]), fields[0], fields[3]))
        else:
            kept.append(line)
    return kept, gold


def steps_for(relations: set[GoldRelation], order: list[str]) -> Iterator[Step]:
    """An entity at a time, the one with most relations first, and a relation at a time."""
    left = set(relations)
    while left:
        counts = Counter(end for relation in left for end in relation.ends)
        anchor = max(order, key=counts.__getitem__)
        partners = {min(each.ends - {anchor}, default=anchor): each for each in left if anchor in each.ends}
        for at, partner in enumerate(sorted(partners, key=order.index)):
            yield Step([partner] if at and partner != anchor else [anchor, partner], partners[partner])
        left -= set(partners.values())


def type_step(page: Page, step: Step, order: list[str], labels: list[str]) -> int:
    entities = ("," if len(step.relation.ends) == 1 else "").join(LETTERS[order.index(each)] for each in step.entities)
    keys = f"{entities}{labels.index(step.relation.label) + 1}{'.' * (NOVELTY.index(step.relation.novelty) + 1)}"
    page.keyboard.type(keys)
    return len(keys)


def click_step(page: Page, step: Step, order: list[str], labels: list[str]) -> int:
    for at, entity in enumerate(step.entities):
        with_itself = at and len(step.relation.ends) == 1
        page.locator("#entities button").nth(order.index(entity)).click(modifiers=["Control"] if with_itself else [])
    page.locator("#legend button").nth(labels.index(step.relation.label)).click()
    page.locator("#attributes button").nth(NOVELTY.index(step.relation.novelty)).click()
    return len(step.entities) + 2


def claims_after(submitted: int, response: Response) -> bool:
    """While a round is waiting, the page also polls its claims, and a poll may still list the submitted abstract."""
    return response.url.endswith("/claims/") and all(each["id"] != submitted for each in response.json()["sentences"])


def replay(page: Page, url: str, gold: dict[str, set[GoldRelation]], *, mouse: bool) -> tuple[int, list[float]]:
    """The number of actions, and the milliseconds of CPU that the page took to show each next abstract."""
    page.add_init_script(STOPWATCH)
    with page.expect_response("**/claims/") as claims:
        page.goto(url)
    page.wait_for_selector("#workspace")
    labels = page.locator("#legend b").all_inner_texts()
    give = click_step if mouse else type_step
    submit = page.locator("#submit").click if mouse else lambda: page.keyboard.press("Enter")
    actions, costs = 0, []
    # Unlike the stopwatch, CPU time does not depend on what else the machine is doing.
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_once_painted() -> float:
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    while held := claims.value.json()["sentences"]:
        order = [entity.id for entity in entities_of(msgspec.convert(held[0]["mentions"], list[Mention]))]
        actions += sum(give(page, step, order, labels) for step in steps_for(gold[held[0]["document"]], order))
        # A person never answers before the look-ahead is there, so the replay waits for it too.
        with page.expect_response(partial(claims_after, held[0]["id"])) as claims:
            page.wait_for_selector("#submit[aria-disabled=false]")
            while True:
                before = cpu_once_painted()
                submit()
                cost = cpu_once_painted() - before
                actions += 1
                if "Enter again" not in page.locator("#message").inner_text():
                    break
        costs.append(cost)
    return actions, costs


def stored_relations(site: Site) -> dict[str, set[GoldRelation]]:
    path = site.folder / "stored.jsonl"
    site.run("export_corpus", "biored", "--format", "jsonl", "--output", path)

    def novelty(relation: dict[str, Any]) -> str:
        return relation.get("attributes", {}).get("novelty", "")

    return {
        line["document"]: {
            GoldRelation(frozenset((each["head"], each["tail"])), each["label"], novelty(each))
            for each in line["relations"]
            if each["label"] != NO_RELATION
        }
        for line in map(json.loads, path.read_bytes().splitlines())
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--mouse", action="store_true")
    parser.add_argument("--abstracts", type=int)
    options = parser.parse_args()
    mouse, abstracts = options.mouse, DEVELOPMENT_SET.read_text().split("\n\n")[: options.abstracts]
    lines, gold = split_gold("\n\n".join(abstracts).splitlines())
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site, chromium() as browser:
        site.start("--no-worker")
        site.run("create_project", "biored", "--template", "abstract-relations", "--overlap-share", 0)
        site.run("add_member", "biored", "curator", "--role", "curator", "--password-stdin", stdin=PASSWORD)
        (pool := site.folder / "pool.pubtator").write_text("\n".join(lines))
        site.run("import_corpus", "biored", pool, "--keep-all")
        page = sign_in(browser, site.url, "curator", PASSWORD)
        actions, costs = replay(page, f"{site.url}/projects/biored/curate/", gold, mouse=mouse)
        stored, relations = stored_relations(site), sum(map(len, gold.values()))
        wrong = [pmid for pmid, wanted in gold.items() if stored.get(pmid) != wanted]
        for pmid in wrong:
            print(f"{pmid} differs in {stored.get(pmid, set()) ^ gold[pmid]}")
        print(f"{len(wrong)} of {len(gold)} stored abstracts differ from the gold")
        print(f"Actions for each of {relations} relations: {actions / relations:.2f}")
        timings = {"CPU": costs} if mouse else {"CPU": costs, "stopwatch": page.evaluate("window.waits")}
        for name, values in timings.items():
            cuts = statistics.quantiles(values, n=20)
            print(f"To the next abstract painted, {name}: median {cuts[9]:.1f} ms, 95th percentile {cuts[18]:.1f} ms")


if __name__ == "__main__":
    main()
