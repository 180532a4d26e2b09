"""Every page, API route and command, slowest first: python -m benchmarks.load.sweep [SMALL LARGE]

SMALL and LARGE are setups, as benchmarks.load takes them. A lead does each thing once, so a time includes what the
first visitor pays for, such as imports. CPU time is the web process's, the workers' or the command's, without
PostgreSQL's. The model is tiny, and the causal findings and doubted labels are made up: see stand_ins.py.
It fails if anything is refused, or is neither timed nor in UNTIMED.
"""

from argparse import ArgumentParser
from typing import NamedTuple

import msgspec

from benchmarks.load import write_requests
from benchmarks.load.installations import Setup, call, copy_of, megabytes, note, start_web
from benchmarks.load.sentences import pool, relations
from benchmarks.load.tables import table
from benchmarks.load.timed_client import Cost, TimedClient, time_command
from benchmarks.support.data import SPARC
from benchmarks.support.site import Site

COMMANDS: list[list[object]] = [
    ["migrate"],
    ["add_member", "lab", "newcomer", "--role", "curator"],
    ["import_vocabulary", "lab", SPARC / "focus_vocabulary.txt", "--focus"],
    ["import_corpus", "lab", "pool.jsonl"],
    ["export_corpus", "lab", "--format", "jsonl", "--output", "gold.jsonl"],
    ["agreement", "lab"],
    ["export_knowledge", "lab", "--format", "csv", "--output", "knowledge.csv"],
    ["evaluate", "lab"],
    ["predict", "lab", "pool.jsonl", "--output", "found.jsonl"],
    ["prune"],
    ["backup", "copy.zip"],
]
UNTIMED = {
    "POST /api/projects/<slug:slug>/imports/pubmed/": "it waits for PubMed",
    "serve": "it runs until it is stopped",
    "web": "it runs until it is stopped",
    "worker": "it runs until it is stopped",
    "restore": "see benchmarks.backup",
    "tune": "it is many trainings",
    "simulate": "it is many trainings",
    "causal_train": "see benchmarks.causal",
    "causal_extract": "see benchmarks.causal",
}


class Swept(NamedTuple):
    costs: dict[str, dict[str, Cost]]
    megabytes: float
    missed: list[str]


def time_commands(site: Site) -> dict[str, Cost]:
    """A round is timed on a small project of its own. benchmarks.rounds times real ones."""
    encoder, labelled = site.folder / "encoder", [each | {"relations": relations(each)} for each in pool()[:40]]
    for name, lines in (("pool", pool()[:100]), ("labelled", labelled)):
        (site.folder / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(lines))
    call(site, "stand_ins.make_encoder", str(encoder))
    site.run("migrate")
    costs = {"create_project": time_command(site, "create_project", "other", "--encoder", encoder)}
    site.run("import_corpus", "other", "labelled.jsonl", "--annotator", "first")
    costs["train"] = time_command(site, "train", "other")
    call(site, "stand_ins.add_models")
    return costs | {str(command[0]): time_command(site, *command) for command in COMMANDS}


def sweep(site: Site) -> Swept:
    commands = time_commands(site)
    offered, pid = call(site, "site_queries.offered"), start_web(site)
    site.workers.append(site.spawn("worker", "--queue", "short", "--queue", "prediction"))
    site.wait_for(lambda: site.living_workers()["short"])
    lead = TimedClient(site, pid, offered["routes"])
    lead.sign_in(call(site, "site_queries.visit")["session"])
    write_requests.populate(lead)
    for path in call(site, "site_queries.readable"):
        # 405 is a form's address, which cannot be read.
        lead.send("GET", path, ok=(200, 405))
    write_requests.finish(lead)
    done = lead.reached | commands.keys() | UNTIMED.keys()
    missed = [each for each in offered["entry_points"] if each not in done]
    return Swept({"Request": lead.requests, "Job": lead.jobs, "Command": commands}, megabytes(pid), missed)


def report(title: str, setups: list[Setup], small: dict[str, Cost], large: dict[str, Cost], most: int) -> None:
    worst = sorted(large.items(), key=lambda item: -item[1].seconds)
    rows = [
        (
            f"`{name}`",
            *(f"{1000 * each:,.0f}" for each in (small[name].seconds, cost.seconds, cost.cpu)),
            f"{cost.megabytes:.0f}" if cost.megabytes else "",
        )
        for name, cost in worst[:most]
    ]
    table([title, *(f"{setup}, ms" for setup in setups), "CPU ms", "MB kept"], rows)
    if rest := worst[most:]:
        print(f"The other {len(rest)} take {1000 * rest[0][1].seconds:.0f} ms or less.\n")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "setups", nargs="*", type=Setup.parse, default=[Setup("sqlite", 1000), Setup("sqlite", 100_000)]
    )
    parser.add_argument("--rows", type=int, default=25)
    options = parser.parse_args()
    if len(options.setups) != 2:
        parser.error("give two setups, or none")
    results = []
    for setup in options.setups:
        note(str(setup))
        with copy_of(setup) as site:
            results.append(sweep(site))
    small, large = results
    for title in large.costs:
        report(title, options.setups, small.costs[title], large.costs[title], options.rows)
    print(f"The largest web process ended with {small.megabytes:.0f} and {large.megabytes:.0f} MB.")
    print("Not timed:", "; ".join(f"`{name}` ({why})" for name, why in UNTIMED.items()))
    if missed := small.missed or large.missed:
        raise SystemExit(f"Not swept. Add these to tour.py or COMMANDS: {', '.join(missed)}")


if __name__ == "__main__":
    main()
