"""The half of benchmarks.shards that runs inside the site: it queues the jobs, and says what they came to."""

import hashlib
import json
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotator.corpus.models import Sentence, Split
from annotator.curation.suggestions.store import MODEL, suggestions_of
from annotator.jobs.models import Job, Shard
from annotator.jobs.status import living_workers
from annotator.projects import schemas
from annotator.projects.creation import create_project
from annotator.projects.models import Project
from benchmarks.support.site import wait_for
from models_app.causal.models import TrainedModel
from models_app.causal.runs import RunOptions, findings_of, start_run
from models_app.prediction.pool_runs import request_pool_run

# A job, and a way to read what it made.
Started = tuple[Job, Callable[[], Iterable[object]]]


def _uploads(paths: Iterable[Path]) -> list[SimpleUploadedFile]:
    return [SimpleUploadedFile(path.name, path.read_bytes()) for path in sorted(paths)]


def _project() -> Project:
    return create_project(f"lab-{secrets.token_hex(4)}", schemas.template("connectivity"))


def _scoring(folder: Path) -> Started:
    project = _project()
    call_command("import_corpus", project.slug, str(folder / "pool.jsonl"))
    Sentence.objects.filter(project=project).update(split=Split.TRAINING)
    blank: dict[str, Any] = {"settings": {}, "data": {}, "test": {}, "sentences": 0, "pairs": 0, "seconds": 0}
    project.versions.create(number=1, active=True, file="relations.zip", schema_json=project.schema_json, **blank)
    job = request_pool_run(project)
    found = suggestions_of(project, MODEL).order_by("sentence")
    return job, lambda: found.values_list("sentence__document__name", "sentence__text", "markup_json")


def _extraction(folder: Path) -> Started:
    TrainedModel.objects.get_or_create(file="causal.zip", defaults={"card": {}})
    extraction = start_run(_project(), _uploads([folder / "causal.jsonl"]), RunOptions())

    def found() -> list[object]:
        extraction.refresh_from_db()
        findings = findings_of(extraction)
        return [*findings.readings, *findings.concepts]

    assert extraction.job
    return extraction.job, found


def _outcome(job: Job, made: Callable[[], Iterable[object]]) -> dict[str, object]:
    ended = wait_for(Job.objects.filter(pk=job.pk).exclude(finished=None).first)
    assert ended.state == Job.State.DONE, ended.error
    assert ended.finished
    assert not Shard.objects.exists()
    rows = list(made())
    seconds, digest = (ended.finished - ended.created).total_seconds(), hashlib.sha256(repr(rows).encode()).hexdigest()
    return {"job": job.pk, "seconds": seconds, "rows": len(rows), "digest": digest}


def main(folder: str, names: list[str], workers: int) -> None:
    wait_for(lambda: len(living_workers()["prediction"]) >= workers)
    starters = {"scoring": _scoring, "extraction": _extraction}
    print(json.dumps({name: _outcome(*starters[name](Path(folder))) for name in names}))
