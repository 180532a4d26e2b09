"""Importing files: all or nothing for each, and safe to repeat."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from django.db.models import Count, Q

from annotator.corpus.chunks import chunks, delete_in_chunks, ids_of
from annotator.corpus.models import Import, Sentence, State
from annotator.corpus.vocabulary import matcher_of
from annotator.curation.gold import settle
from annotator.exchange import formats
from annotator.exchange.preparing import Options, Preparer, extended
from annotator.exchange.records import SetAside, Source
from annotator.exchange.staging import Counts, Stager
from annotator.jobs.run import Run
from annotator.projects.models import Project
from annotator.projects.schemas import locked_schema, store_schema
from ml.errors import InputError
from ml.text.vocabulary import Matcher


class File(NamedTuple):
    name: str
    read: Callable[[], bytes]


def files_at(paths: Sequence[Path]) -> list[File]:
    files = []
    for path in paths:
        inside = sorted(each for each in path.rglob("[!.]*") if each.is_file()) if path.is_dir() else [path]
        if not inside or not path.exists():
            raise InputError(f"{path}: there is no file there.")
        files += [File(each.name, each.read_bytes) for each in inside]
    return files


def import_files(run: Run, files: Sequence[File], options: Options) -> list[Import]:
    """One Import for each file. A broken file gets an `error`, and the others still go in."""
    tidy(run.project)
    matcher = matcher_of(run.project)
    done = {source.position: source for source in run.job.imports.all()}
    return [done.get(at) or _import_file(run, at, file, matcher, options) for at, file in enumerate(files)]


def _import_file(run: Run, position: int, file: File, matcher: Matcher, options: Options) -> Import:
    project = run.project
    source = project.imports.create(job=run.job, position=position, name=file.name[-300:])
    members = list(project.members.values_list("pk", flat=True))
    try:
        _write(run, source, Source(file.name, file.read()), matcher, options)
    except BaseException as error:
        if run.row.exists():
            _sweep(source)
            project.members.filter(user=None, revisions=None).exclude(pk__in=members).delete()
        if not isinstance(error, InputError | OSError):
            raise
        source.error = f"{file.name}: {getattr(error, 'strerror', None) or error}".replace("\0", "")
        source.save()
        return source
    _settle(source)
    return source


def _write(run: Run, source: Import, content: Source, matcher: Matcher, options: Options) -> None:
    set_aside: list[SetAside] = []
    preparer = Preparer(run.project.schema, matcher, options, set_aside)
    stager = Stager(source, options.annotator, set_aside)
    run.progress(f"Reading {content.name}")
    total = content.data.count(b"\n") + 1
    for chunk in chunks(preparer.prepare(formats.read(content, options.format))):
        stager.write(chunk, preparer.schema)
        line = re.match(r"line (\d+)", chunk[-1].where)
        run.progress(f"Importing {content.name}", int(line[1]) if line else 0, total if line else 0)
    if not preparer.read:
        raise InputError("it holds no sentence")
    counts = stager.counts
    if not (counts.sentences or counts.annotations or counts.repeats):
        advice = "" if run.project.terms.exists() else " The project has no vocabulary to find mentions with."
        raise InputError(
            f"none of its {preparer.read:,} sentences can join the pool ({set_aside[0].why}).{advice} "
            "Import a vocabulary that has its terms, or keep all sentences (--keep-all)."
        )
    source.counts = msgspec.to_builtins(counts) | {"set_aside": len(set_aside)}
    source.set_aside = msgspec.to_builtins(set_aside)
    source.published = True
    with run.writing():
        if options.extend_schema:
            with locked_schema(run.project) as schema:
                store_schema(run.project, extended(schema, preparer.schema.type_names, preparer.schema.label_names))
        source.save()


def _settle(source: Import) -> None:
    """A new sentence got its state as it was written, unless another of its annotations came later in the file."""
    touched = Sentence.objects.filter(pk__in=source.revisions.values("sentence"))
    doubtful = touched.annotate(n=Count("revisions")).filter(~Q(source=source) | Q(n__gt=1) | Q(state=State.OPEN))
    settle(source.project, ids_of(doubtful))
    Import.objects.filter(pk=source.pk).update(settled=True)


def _sweep(source: Import) -> None:
    for rows in (source.revisions.all(), source.sentences.all(), source.documents.all()):
        delete_in_chunks(rows)


def tidy(project: Project) -> None:
    """Finishes what a crash interrupted. Only the job that holds the project's queue may call it."""
    for source in project.imports.filter(published=False, error="").defer("set_aside"):
        _sweep(source)
        source.delete()
    for source in project.imports.filter(published=True, settled=False).defer("set_aside"):
        _settle(source)


def summary(imports: Sequence[Import]) -> dict[str, Any]:
    """What the files added together."""
    return {name: sum(source.counts.get(name, 0) for source in imports) for name in Counts.__struct_fields__} | {
        "set_aside": [
            {"where": f"{source.name}, {item['where']}", "why": item["why"]}
            for source in imports
            for item in source.set_aside
        ],
        "errors": [source.error for source in imports if source.error],
    }
