"""Importing files: all or nothing for each, and safe to repeat."""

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
from annotator.exchange.annotators import Annotators, sweep_annotators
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


Progress = Callable[[float], None]


def files_at(paths: Sequence[Path]) -> list[File]:
    files = []
    for path in paths:
        inside = _files_in(path) if path.is_dir() else [path]
        if not inside or not path.exists():
            raise InputError(f"{path}: there is no file there.")
        files += [File(each.name, each.read_bytes) for each in inside]
    return files


def _files_in(folder: Path) -> list[Path]:
    shown = (each for each in folder.rglob("*") if not any(part[0] == "." for part in each.relative_to(folder).parts))
    return sorted(filter(Path.is_file, shown))


def import_files(run: Run, files: Sequence[File], options: Options) -> list[Import]:
    """One Import for each file. A broken file gets an `error`, and the others still go in."""
    # The import that this one waited for may have extended the schema.
    run.project.refresh_from_db()
    tidy(run.project)
    matcher = matcher_of(run.project)
    done = {source.position: source for source in run.job.imports.all()}
    for position, file in enumerate(files):
        if position not in done:
            source = done[position] = run.project.imports.create(job=run.job, position=position, name=file.name[-300:])
            _import_file(run, source, file, matcher, options, _progress_of(run, source, len(files)))
    return [done[position] for position in range(len(files))]


def _progress_of(run: Run, source: Import, files: int) -> Progress:
    """One bar for the whole job, with an equal part for each file."""
    stage = f"Importing {source.name}"
    return lambda reached: run.progress(stage, source.position + reached, files)


def _import_file(run: Run, source: Import, file: File, matcher: Matcher, options: Options, progress: Progress) -> None:
    try:
        progress(0)
        _write(run, source, Source(file.name, file.read()), matcher, options, progress)
    except (InputError, OSError) as error:
        source.error = f"{file.name}: {getattr(error, 'strerror', None) or error}".replace("\0", "")
        source.published, source.counts, source.set_aside = False, {}, []
        if run.row.exists():
            _sweep(source)
        with run.writing():
            source.save()
    except BaseException:
        # A run that has lost its job leaves the sweeping to the one that has it now.
        if run.row.exists():
            tidy(run.project)
        raise
    else:
        _settle(source)


def _write(run: Run, source: Import, content: Source, matcher: Matcher, options: Options, progress: Progress) -> None:
    set_aside: list[SetAside] = []
    annotators = Annotators(run, options.annotator.strip())
    preparer = Preparer(run.project.schema, matcher, options, set_aside.append, progress)
    stager = Stager(run, source, annotators, set_aside.append)
    for chunk in chunks(preparer.prepare(formats.read(content, set_aside.append, options.format))):
        stager.write(chunk, preparer.schema)
    if stager.counts == Counts():
        raise InputError(_why_nothing(run.project, preparer.read, set_aside))
    progress(1)
    source.counts = msgspec.to_builtins(stager.counts) | {"set_aside": len(set_aside)}
    source.set_aside = msgspec.to_builtins(set_aside)
    source.published = True
    with run.writing():
        if options.extend_schema:
            with locked_schema(run.project) as schema:
                store_schema(run.project, extended(schema, preparer.schema.type_names, preparer.schema.label_names))
        annotators.publish()
        source.save()


def _why_nothing(project: Project, sentences: int, set_aside: Sequence[SetAside]) -> str:
    if not sentences:
        return "it holds no sentence"
    last = set_aside[-1]
    advice = "" if project.terms.exists() else " The project has no vocabulary to find mentions with."
    return (
        f"none of its {sentences:,} sentences can join the pool ({last.where}: {last.why}).{advice} "
        "Import a vocabulary that has its terms, or keep all sentences (--keep-all)."
    )


def _settle(source: Import) -> None:
    """A new sentence got its state as it was written, unless another of its annotations came later in the file."""
    touched = Sentence.objects.filter(pk__in=source.revisions.values("sentence"))
    doubtful = touched.annotate(n=Count("revisions")).filter(~Q(source=source) | Q(n__gt=1) | Q(state=State.OPEN))
    settle(source.project, ids_of(doubtful))
    Import.objects.filter(pk=source.pk).update(settled=True)


def _sweep(source: Import) -> None:
    for rows in (source.revisions.all(), source.sentences.all(), source.documents.all()):
        delete_in_chunks(rows)
    sweep_annotators(source.project)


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
