"""Every page, API route that reads, and quick command, slowest first: python -m benchmarks.load.sweep [SMALL LARGE]

SMALL and LARGE are setups, as benchmarks.load takes them. A lead asks for each address once, so a time includes what
the first visitor pays for. CPU time is the web process's or the command's, without PostgreSQL's.
"""

import resource
import time
from argparse import ArgumentParser
from typing import NamedTuple

import msgspec

from benchmarks.data import SPARC
from benchmarks.load.driving import Client
from benchmarks.load.prepared import Setup, call, copy_of, cpu_seconds, megabytes, note, start_web
from benchmarks.load.sentences import pool
from benchmarks.load.tables import table
from benchmarks.site import Site

# Those that run no model.
COMMANDS: list[list[object]] = [
    ["migrate"],
    ["create_project", "other"],
    ["add_member", "lab", "newcomer", "--role", "curator"],
    ["import_vocabulary", "lab", SPARC / "focus_vocabulary.txt", "--focus"],
    ["import_corpus", "lab", "hundred.jsonl"],
    ["export_corpus", "lab", "--format", "jsonl", "--output", "gold.jsonl"],
    ["agreement", "lab"],
    ["export_knowledge", "lab", "--format", "csv", "--output", "knowledge.csv"],
    ["prune"],
    ["backup", "copy.zip"],
]


class Cost(NamedTuple):
    status: int
    seconds: float
    cpu: float
    # What the web process kept afterwards.
    megabytes: float = 0


def time_routes(site: Site, only: str) -> tuple[dict[str, Cost], list[str]]:
    """Also the routes that could not be reached."""
    visit = call(site, "inside.visit")
    pid, lead, costs = start_web(site), Client(site.url, Cookie=visit["cookie"]), {}
    for route, paths in visit["paths"].items():
        for path in paths if only in route else []:
            memory, cpu, began = megabytes(pid), cpu_seconds(pid), time.perf_counter()
            status, _ = lead.send("GET", path)
            cost = Cost(status, time.perf_counter() - began, cpu_seconds(pid) - cpu, megabytes(pid) - memory)
            # 405 is a form's address, which cannot be read.
            if status != 405:
                costs[_short(route) + "".join(path.partition("?")[1:])] = cost
    site.stop()
    return costs, [_short(route) for route, paths in visit["paths"].items() if not paths]


def _short(route: str) -> str:
    return route.replace("projects/<slug:slug>", "…").replace("int:", "")


def time_commands(site: Site, only: str) -> dict[str, Cost]:
    (site.folder / "hundred.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(pool()[:100]))
    costs = {}
    for command in COMMANDS:
        if only in (name := f"axonote {command[0]}"):
            cpu, began = _childrens_cpu(), time.perf_counter()
            done = site.run(*command, check=False)
            costs[name] = Cost(done.returncode, time.perf_counter() - began, _childrens_cpu() - cpu)
            if done.returncode:
                note(f"{name}: {done.stderr}")
    return costs


def _childrens_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def report(title: str, setups: list[Setup], small: dict[str, Cost], large: dict[str, Cost], most: int) -> None:
    worst = sorted(large.items(), key=lambda item: -item[1].seconds)
    rows = [
        (
            f"`{name}`",
            cost.status,
            *(f"{1000 * each:,.0f}" for each in (small[name].seconds, cost.seconds, cost.cpu)),
            f"{cost.megabytes:.0f}",
        )
        for at, (name, cost) in enumerate(worst)
        if at < most or cost.status >= 500
    ]
    table([title, "Status", *(f"{setup}, ms" for setup in setups), "CPU ms", "MB kept"], rows)
    if rest := worst[most:]:
        print(f"The other {len(rest)} take {1000 * rest[0][1].seconds:.0f} ms or less.\n")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "setups", nargs="*", type=Setup.parse, default=[Setup("sqlite", 1000), Setup("sqlite", 100_000)]
    )
    parser.add_argument("--only", default="", help="those with this in their name, such as /api/ or axonote")
    parser.add_argument("--rows", type=int, default=25)
    options = parser.parse_args()
    if len(options.setups) != 2:
        parser.error("give two setups, or none")
    routes, commands = [], []
    for setup in options.setups:
        note(str(setup))
        with copy_of(setup) as site:
            costs, unreached = time_routes(site, options.only)
            routes.append(costs)
            commands.append(time_commands(site, options.only))
    report("GET", options.setups, routes[0], routes[1], options.rows)
    report("Command", options.setups, commands[0], commands[1], options.rows)
    print("Not timed, for want of something to show:", ", ".join(f"`{route}`" for route in unreached))


if __name__ == "__main__":
    main()
