"""Backing up, restoring and deleting a large project: python -m benchmarks.backup [--size N]

The sentences are those of SPARC's base.xml, repeated to size, each with one annotation. The source is SQLite. With
PostgreSQL in DATABASE_URL, a database of the benchmark's own on that server is restored into, and backed up, too.
Each command is a process of its own, timed with its start-up. Meanwhile a curator of another project saves sentences.
"""

import os
import statistics
import sys
import tempfile
import threading
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import django

from benchmarks.exports import build, labelled_sentences
from benchmarks.support.site import Site

# Prints its own peak: getrusage would give its parent's, if that is higher.
MEASURED = "from annotator.config.cli import main; main(); import benchmarks.exports as e; print(e.peak_megabytes())"
DELETING = """
from annotator.jobs.runner import run_queued
from annotator.projects.deletion import delete_project
project = Project.objects.get(slug="large")
delete_project(project, "large")
run_queued(project.jobs.get(kind="deletion").pk)
assert not Project.with_deleted.filter(pk=project.pk).exists()
"""


def timed(name: str, site: Site, *arguments: object) -> None:
    site.program = [sys.executable, "-c", MEASURED]
    site.env["PYTHONPATH"] = str(Path(__file__).resolve().parents[1])
    began, cpu = time.perf_counter(), sum(os.times()[2:4])
    peak = float(site.run(*arguments).stdout.split()[-1])
    seconds, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - cpu
    print(f"{name}: {seconds:.1f} s ({cpu:.1f} s of its own CPU), peak {peak:.0f} MB", flush=True)


def saver() -> Callable[[], None]:
    from annotator.curation.annotations.submission import Submission
    from annotator.curation.annotations.submit import submit_annotation
    from annotator.curation.queue.claims import claim_next
    from annotator.projects.members import add_member
    from annotator.projects.models import Project, Role

    member = add_member(Project.objects.get(slug="base"), "curator-a", Role.CURATOR)
    sentence = member.project.imports.get().sentences.earliest("pk")

    def save() -> None:
        claim_next(member)
        submit_annotation(member, sentence, Submission(mentions=(), revision=member.revisions.count()))

    return save


@contextmanager
def curating(save: Callable[[], None]) -> Iterator[None]:
    ended, waits = threading.Event(), []

    def work() -> None:
        while not ended.wait(0.1):
            began = time.perf_counter()
            save()
            waits.append(1000 * (time.perf_counter() - began))

    curator = threading.Thread(target=work)
    curator.start()
    try:
        yield
    finally:
        ended.set()
        curator.join()
    print(f"  {len(waits)} saves meanwhile: median {statistics.median(waits):.0f} ms, slowest {max(waits):.0f} ms")


def site_in(folder: str, name: str) -> Site:
    (place := Path(folder, name)).mkdir()
    return Site(place)


def main() -> None:
    from django.core.management import call_command

    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    size = parser.parse_args().size
    # Never the database or the storage of a real installation.
    postgres = os.environ.pop("DATABASE_URL", "")
    os.environ.pop("AXONOTE_STORAGE", None)
    os.environ.pop("CELERY_BROKER_URL", None)
    with tempfile.TemporaryDirectory() as folder:
        new_site, file = partial(site_in, folder), Path(folder, "backup.zip")
        source = new_site("source")
        os.environ.update(AXONOTE_HOME=str(source.home), DJANGO_SETTINGS_MODULE="annotator.config.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        build("large", size, labelled_sentences())
        save = saver()
        with curating(save):
            timed("Backup of SQLite", source, "backup", file)
        print(f"  {file.stat().st_size / 1e6:.0f} MB")
        timed("Restore into SQLite", new_site("sqlite"), "restore", file)
        with curating(save):
            timed("Deletion on SQLite", source, "shell", "-c", DELETING)
        if postgres.startswith("postgres"):
            os.environ["DATABASE_URL"] = postgres
            with new_site("postgres") as target:
                timed("Restore into PostgreSQL", target, "restore", file)
                timed("Backup of PostgreSQL", target, "backup", file)
                timed("Deletion on PostgreSQL", target, "shell", "-c", DELETING)


if __name__ == "__main__":
    main()
