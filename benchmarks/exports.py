"""Every export format's time and memory: python -m benchmarks.exports [--sizes N ...] [--formats NAME ...]

The sentences are those of SPARC's base.xml with their labels, repeated to size, five to a document. Each export is a
process of its own, and is timed from after start-up. Its memory is the most that the process held.
"""

import multiprocessing
import os
import tempfile
import time
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import django

from benchmarks.support.data import SPARC

PER_DOCUMENT = 5


def labelled_sentences() -> list[tuple[str, str]]:
    from django.core.management import call_command

    from annotator.curation.models import Revision

    with Path(os.devnull).open("w") as quiet:
        call_command("create_project", "base", stdout=quiet, stderr=quiet)
        call_command("import_corpus", "base", str(SPARC / "base.xml"), stdout=quiet, stderr=quiet)
    return list(Revision.objects.order_by("pk").values_list("sentence__text", "markup_json"))


def build(slug: str, size: int, labelled: list[tuple[str, str]]) -> None:
    from django.db import transaction

    from annotator.core.chunks import chunks
    from annotator.corpus.models import Document, Sentence, State
    from annotator.corpus.splits import split_of
    from annotator.curation.models import Revision
    from annotator.projects import schemas
    from annotator.projects.creation import create_project
    from annotator.projects.members import add_member
    from annotator.projects.models import Role

    project = create_project(slug, schemas.template("connectivity"))
    add_member(project, "lead", Role.LEAD)
    curator = add_member(project, "curator-a", Role.CURATOR)
    common = {"project": project, "source": project.imports.create(position=0, name="repeated", published=True)}
    same = {"digest": 0, "rank": 0, "start_json": "{}", "state": State.GOLD, **common}
    names = [f"PMC{number}" for number in range(size // PER_DOCUMENT + 1)]
    with transaction.atomic():
        documents = Document.objects.bulk_create(
            Document(name=name, title=f"Paper {name}", year=2020, split=split_of(project, name), **common)
            for name in names
        )
        for chunk in chunks(enumerate(islice(cycle(labelled), size))):
            places = [(documents[number // PER_DOCUMENT], text) for number, (text, _) in chunk]
            rows = [Sentence(document=document, split=document.split, text=text, **same) for document, text in places]
            Revision.objects.bulk_create(
                Revision(sentence=row, member=curator, number=1, markup_json=markup)
                for row, (_, (_, markup)) in zip(Sentence.objects.bulk_create(rows), chunk, strict=True)
            )


def peak_megabytes() -> float:
    # Not getrusage, whose peak a new process takes over from its parent.
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def measure(slug: str, name: str, *, as_lead: bool = False) -> str:
    django.setup()
    from annotator.exchange.exports.export import Export
    from annotator.exchange.exports.selection import ExportSelection
    from annotator.projects.models import Project

    project = Project.objects.get(slug=slug)
    before, start, cpu = peak_megabytes(), time.perf_counter(), time.process_time()
    export = Export(project, ExportSelection(format=name), project.members.get(name="lead") if as_lead else None)
    size = sum(map(len, export))
    seconds, cpu, peak = time.perf_counter() - start, time.process_time() - cpu, peak_megabytes()
    return (
        f"{seconds:.2f} s ({cpu:.2f} s of CPU), peak {peak:.0f} MB (+{peak - before:.0f}), "
        f"{export.report.sentences:,} sentences and {export.report.labels:,} labels in {size / 1e6:.1f} MB"
    )


def main() -> None:
    from django.core.management import call_command

    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--formats", nargs="+")
    options = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        # Never the database of a real installation.
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(AXONOTE_HOME=home, DJANGO_SETTINGS_MODULE="annotator.config.settings")
        django.setup()
        from annotator.exchange.formats import WRITERS

        call_command("migrate", verbosity=0)
        labelled = labelled_sentences()
        for size in options.sizes:
            build(slug := f"size-{size}", size, labelled)
            for name in options.formats or WRITERS:
                print(f"{size:,} {name}: {pool.submit(measure, slug, name).result()}", flush=True)
            first = pool.submit(measure, slug, "jsonl", as_lead=True).result()
            print(f"{size:,} jsonl, a lead's first download: {first}", flush=True)


if __name__ == "__main__":
    main()
