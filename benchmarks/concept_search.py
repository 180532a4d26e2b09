"""The concept picker's search: python -m benchmarks.concept_search accuracy [--set Development] | speed [--terms N]

`accuracy` imports BC5CDR's training set and the Disease Ontology, and searches for each mention of another set, whose
papers are in the project as plain text. Mentions with no id, or with several, are left out.
`speed` times whole requests, each straight after a term was added. It uses DATABASE_URL if set, which must be
an empty database on this machine, since the server's CPU time is counted too.
"""

import gzip
import io
import os
import random
import re
import statistics
import tempfile
import time
from argparse import ArgumentParser
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import accumulate
from multiprocessing import get_context
from pathlib import Path
from uuid import uuid4

import django
import psutil
from django.core.management import call_command

from benchmarks.support.data import SHARED

CDR = SHARED / "corpora" / "bc5cdr"
ONTOLOGY = SHARED / "corpora" / "disease_ontology" / "doid-2016-09-01.obo.gz"
LOOKUPS = 40


def run(*arguments: object) -> None:
    call_command(*map(str, arguments), stdout=io.StringIO(), stderr=io.StringIO())


def accuracy(folder: Path, name: str) -> None:
    from annotator.corpus.concept_search import search_concepts
    from annotator.corpus.concepts import links_of
    from annotator.corpus.models import Sentence
    from annotator.projects.models import Project

    text = gzip.decompress((CDR / f"CDR_{name}Set.PubTator.txt.gz").read_bytes()).decode()
    if not Project.objects.exists():
        run("create_project", "lab")
        training = CDR / "CDR_TrainingSet.PubTator.txt.gz"
        run("import_corpus", "lab", training, "--extend-schema", "--split=train", "--annotator=cdr")
        run("import_vocabulary", "lab", ONTOLOGY)
        (papers := folder / "papers.pubtator").write_text(re.sub(r"(?m)^\d+\t.*\n", "", text))
        run("import_corpus", "lab", papers, "--keep-all", "--split=test")
    project = Project.objects.get()
    sentences = {each.document.name: each for each in Sentence.objects.of(project).select_related("document")}

    @cache
    def search(words: str, paper: str) -> list[tuple[str, set[str]]]:
        """The top five, each with the MeSH ids that the ontology gives it."""
        ids = [each.concept for each in search_concepts(project, words, sentences.get(paper))[:5]]
        links = links_of(project, ids)
        return [(each, {other.removeprefix("MESH:") for other, _ in links.get(each, ())}) for each in ids]

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for paper, words, kind, concept in re.findall(r"(?m)^(\d+)\t\d+\t\d+\t(.+?)\t(\w+)\t([CD]\d+)\t?$", text):
        # Only an abbreviation depends on its paper.
        results = search(words, "" if words.islower() else paper)
        right = [concept == found or concept in mesh for found, mesh in results]
        own_id = [concept == found for found, _ in results]
        counts[kind].update(mentions=1, first=any(right[:1]), five=any(right), own=any(own_id[:1]), own5=any(own_id))
    print("| Type | Mentions | First | In the top five | First, by the id itself | Top five, by the id itself |")
    for kind, count in counts.items():
        shares = " | ".join(f"{count[each] / count['mentions']:.1%}" for each in ("first", "five", "own", "own5"))
        print(f"| {kind} | {count['mentions']:,} | {shares} |")


def load_terms(folder: Path, size: int) -> None:
    """Names of one to five of the ontology's words, by Zipf's law, two to a concept."""
    django.setup()
    draw, names = random.Random(0), dict[str, None]()
    counts = Counter(re.findall(r"[a-z]{4,}", " ".join(re.findall(r"(?m)^(?:name|synonym): .*", _ontology()))))
    words = [word for word, _ in counts.most_common() if word not in ("name", "synonym")]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    while len(names) < size:
        names[" ".join(draw.choices(words, cum_weights=weights, k=draw.randint(1, 5)))[:200].strip()] = None
    (path := folder / "terms.csv").write_text(
        "term,concept\n" + "".join(f"{t},X:{n // 2:07}\n" for n, t in enumerate(names))
    )
    run("create_project", "lab")
    began = time.process_time()
    run("import_vocabulary", "lab", path)
    print(f"Importing {size:,} terms took {time.process_time() - began:.0f} CPU seconds.")


def _ontology() -> str:
    return gzip.decompress(ONTOLOGY.read_bytes()).decode()


def _database_process() -> int | None:
    from django.db import connection

    if connection.vendor != "postgresql":
        return None
    with connection.cursor() as cursor:
        return cursor.execute("SELECT pg_backend_pid()").fetchone()[0]


def _cpu_seconds(server: int | None) -> float:
    """Of this thread and the database's process. Linux's `schedstat` is in nanoseconds, where psutil has 10 ms."""
    return time.thread_time() + (int(Path(f"/proc/{server}/schedstat").read_text().split()[0]) / 1e9 if server else 0)


def speed(folder: Path, size: int) -> None:
    from django.db import connection
    from django.test import Client

    from annotator.curation.vocabulary.mark_terms import accept_term
    from annotator.projects.members import add_member
    from annotator.projects.models import Project, Role

    if not Project.objects.exists():
        # In another process, so that this one's memory is that of a web process.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(load_terms, folder, size).result()
    project, client = Project.objects.get(), Client(SERVER_NAME="localhost")
    names = list(project.terms.filter(pk__in=range(1, size, size // LOOKUPS)).values_list("text", flat=True))
    user = add_member(project, f"lead-{uuid4().hex}", Role.LEAD).user
    assert user
    client.force_login(user)
    # What the first request and the first edit import is not the search's memory.
    accept_term(project, uuid4().hex)
    client.get("/api/projects/lab/concepts/")
    server = _database_process()
    before = psutil.Process().memory_info().rss
    queries = {
        "a name": names,
        "with a typo": [name[:2] + name[3:] for name in names],
        "half typed": [name[: len(name) // 2] for name in names],
        "an id": [f"X:{number * 37:07}" for number in range(LOOKUPS)],
    }
    print(f"| {connection.vendor} | Median, ms | Slowest, ms | Median CPU, ms | Most CPU, ms | Name in the top five |")
    for kind, asked in queries.items():
        wall, cpu, found = [], [], 0
        for number, query in enumerate(asked):
            accept_term(project, uuid4().hex)
            began, used = time.perf_counter(), _cpu_seconds(server)
            results = client.get("/api/projects/lab/concepts/", {"q": query}).json()["results"]
            wall.append(1000 * (time.perf_counter() - began))
            cpu.append(1000 * (_cpu_seconds(server) - used))
            found += any(each["term"] == names[number] or each["concept"] == query for each in results[:5])
        times = " | ".join(f"{summary(each):.0f}" for each in (wall, cpu) for summary in (statistics.median, max))
        print(f"| {kind} | {times} | {found} of {len(asked)} |")
    print(f"The process grew by {(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB.")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("accuracy", "speed"))
    parser.add_argument("--set", choices=("Development", "Test"), default="Test")
    parser.add_argument("--terms", type=int, default=500_000)
    parser.add_argument("--home", type=Path, help="keep the database here, to use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.home or Path(temporary)
        os.environ.update(
            AXONOTE_HOME=str(folder), AXONOTE_RANK_ON_IMPORT="false", DJANGO_SETTINGS_MODULE="annotator.config.settings"
        )
        django.setup()
        run("migrate")
        if options.what == "accuracy":
            accuracy(folder, options.set)
        else:
            speed(folder, options.terms)


if __name__ == "__main__":
    main()
