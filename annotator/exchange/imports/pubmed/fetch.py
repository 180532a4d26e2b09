"""Importing the papers that a PubMed query, or a list of ids, names."""

import os
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from annotator.corpus.models import Import
from annotator.curation.pool.focus import focus_concepts
from annotator.exchange.formats.records import InputFile, SetAside
from annotator.exchange.imports.input_files import open_path, storable
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.pipeline import import_files
from annotator.exchange.imports.pubmed import eutils
from annotator.exchange.imports.store import totals
from annotator.jobs.context import JobContext
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue
from annotator.jobs.runner import run_other_jobs_meanwhile
from annotator.projects.models import Project
from ml.errors import InputError

DEFAULT_PAPERS = 10_000
MAX_PAPERS = 200_000


class PubMedSearch(msgspec.Struct, frozen=True):
    # A query, or a list of PMIDs and PMCIDs.
    query: str | list[str]
    limit: int = DEFAULT_PAPERS

    def __post_init__(self) -> None:
        if not self.name.removeprefix("PubMed:") or "\0" in "".join(self.query):
            raise InputError("Give a PubMed query, or a list of PMIDs or PMCIDs.")
        if not 0 < self.limit <= MAX_PAPERS:
            raise InputError(f"One fetch takes from 1 to {MAX_PAPERS:,} papers.")

    @property
    def text(self) -> str:
        return self.query if isinstance(self.query, str) else " ".join(self.query)

    @property
    def name(self) -> str:
        words = " ".join(self.text.split())
        return f"PubMed: {words[:80]}{'…' if len(words) > 80 else ''}".strip()


def start_fetch(project: Project, search: PubMedSearch, options: ImportOptions) -> Job:
    _check(project, options)
    arguments = msgspec.to_builtins({"search": search, "options": options})
    return enqueue(project, "import.pubmed", f"Import of {search.name}", **arguments)


def failed_fetch(project: Project) -> tuple[PubMedSearch, ImportOptions] | None:
    """What the project's last fetch asked for, if it failed in whole or in part, or was cancelled."""
    job = project.jobs.filter(kind="import.pubmed").order_by("pk").last()
    if not job or job.state in ACTIVE or (job.state == Job.State.DONE and not job.imports.exclude(error="").exists()):
        return None
    return _arguments_of(job)


def run_fetch(run: JobContext) -> dict[str, Any]:
    return totals(import_papers(run, *_arguments_of(run.job)))


def _arguments_of(job: Job) -> tuple[PubMedSearch, ImportOptions]:
    return msgspec.convert(job.arguments["search"], PubMedSearch), msgspec.convert(
        job.arguments["options"], ImportOptions
    )


def import_papers(run: JobContext, search: PubMedSearch, options: ImportOptions) -> list[Import]:
    """Fetches all papers before importing any, so that --per-focus samples fairly.

    If NCBI fails half way, the rest go in.
    """
    _check(run.project, options)
    lost: list[SetAside] = []
    run.progress("Searching PubMed")
    # The address comes only from the environment, so that no user can point the server at another host.
    replies = eutils.fetch(
        search.query,
        limit=search.limit,
        base_url=os.environ.get("AXONOTE_NCBI_URL", "").strip(),
        email=os.environ.get("AXONOTE_NCBI_EMAIL", "").strip(),
        api_key=os.environ.get("AXONOTE_NCBI_KEY", "").strip(),
        progress=partial(run.progress, "Fetching papers"),
        set_aside=lost.append,
    )
    with tempfile.TemporaryDirectory(prefix="axonote-") as folder:
        files, failure = [], ""
        try:
            with run_other_jobs_meanwhile(run):
                for number, reply in enumerate(replies):
                    path = Path(folder, str(number))
                    files.append(InputFile(reply.name, partial(open_path, path), path.write_bytes(reply.data)))
        except InputError as error:
            if not files:
                raise
            failure = storable(f"{search.name}: {error}. The same fetch will then add only what is missing")
        imports = import_files(run, files, options, already_set_aside=lost, batch_name=search.name)
    if failure and not any(each.error == failure for each in imports):
        with run.writing():
            imports.append(run.project.imports.create(job=run.job, position=1, name=search.name, error=failure))
    return imports


def _check(project: Project, options: ImportOptions) -> None:
    """Refuses a focus filter with no focus terms now, and not after the papers have been fetched."""
    if options.focus or options.per_focus:
        focus_concepts(project)
