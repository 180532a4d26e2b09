"""A project's extraction runs: starting one, doing it in a worker, reading its findings, and deleting it."""

import secrets
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

import msgspec
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from annotator.corpus.models import Sentence, Split, State
from annotator.corpus.vocabulary import entries_of
from annotator.exchange.formats import check_format
from annotator.exchange.imports.input_files import storable
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.uploads import input_files_of, name_of, store_uploads
from annotator.jobs.context import JobContext, JobStopped
from annotator.jobs.queue import cancel, enqueue
from annotator.projects.models import Project
from ml.causal.findings import Findings
from ml.errors import InputError
from ml.text.sentences import split_sentences
from models_app.causal import extract
from models_app.causal.export import summary_of
from models_app.causal.models import Extraction
from models_app.causal.storage import model_in_use
from models_app.learning.storage import clear_folder

KIND = "causal-extraction"


class RunOptions(msgspec.Struct, forbid_unknown_fields=True):
    disease: str = ""
    aliases: list[str] = []
    vocabulary: Annotated[bool, msgspec.Meta(description="Merge names by the project's vocabulary.")] = True
    format: str = ""
    text_column: Annotated[str, msgspec.Meta(description="For a table whose headings leave it unclear.")] = ""


def readable_sentences(project: Project) -> QuerySet[Sentence]:
    """Leaves out held-out sentences until they are gold, so that their curators have seen no model's results."""
    sentences = Sentence.objects.of(project).exclude(state=State.UNUSABLE)
    return sentences.filter(Q(split=Split.TRAINING) | Q(state=State.GOLD))


def start_run(project: Project, uploads: Sequence[UploadedFile] | None, options: RunOptions) -> Extraction:
    """If `uploads` is None, the run reads the project's own sentences."""
    model_in_use()
    disease, aliases = extract.checked_names(options.disease, options.aliases)
    check_format(options.format)
    column = storable(options.text_column).strip()
    import_options = ImportOptions(format=options.format or None, columns={"text": column} if column else {})
    if uploads is None:
        _check_project_sentences(project)
    files = [] if uploads is None else store_uploads(uploads)
    with transaction.atomic():
        extraction = project.extractions.create(
            source=name_of(files)[:300] if files else f"the project's {project.noun}s",
            files=files,
            options=msgspec.to_builtins(import_options),
            disease=disease,
            aliases=aliases,
            uses_vocabulary=options.vocabulary,
        )
        extraction.job = enqueue(project, KIND, extraction.title, extraction=extraction.pk)
        extraction.save(update_fields=["job"])
    return extraction


def _check_project_sentences(project: Project) -> None:
    count = readable_sentences(project).count()
    if not count:
        raise InputError(
            f"This project has no {project.noun} to read, held-out ones aside. Import some, or upload files."
        )
    extract.check_size(count)


def run_extraction(context: JobContext) -> None:
    extraction = context.project.extractions.filter(pk=context.job.arguments["extraction"]).first()
    if extraction is None:
        return
    # It has findings if a worker died between saving them and closing the job.
    if not extraction.findings:
        _extract(context, extraction)
    clear_folder(_folder(extraction), keep=[extraction.findings])
    _delete_uploads(extraction)


def _extract(context: JobContext, extraction: Extraction) -> None:
    set_aside = extract.SetAsideSummary()
    sentences, titles = _read_input(context, extraction, set_aside)
    trained, vocabulary = model_in_use(), entries_of(context.project) if extraction.uses_vocabulary else []
    disease = extraction.disease
    findings = extract.find_causes(
        trained, sentences, disease, extraction.aliases, vocabulary, context.progress, context, titles=titles
    )
    summary = msgspec.to_builtins(extract.summarise(findings, disease, set_aside))
    content = ContentFile(msgspec.json.encode(findings))
    extraction.findings = default_storage.save(f"{_folder(extraction)}/{secrets.token_hex(8)}.json", content)
    try:
        with context.writing():
            row = Extraction.objects.filter(pk=extraction.pk)
            row.update(findings=extraction.findings, summary=summary, model=trained)
    except JobStopped:
        default_storage.delete(extraction.findings)
        raise


def _read_input(
    context: JobContext, extraction: Extraction, set_aside: extract.SetAsideSummary
) -> extract.ExtractionInput:
    if extraction.files:
        options = msgspec.convert(extraction.options, ImportOptions)
        return extract.read_sentences(input_files_of(extraction.files), options, set_aside, context.progress)
    _check_project_sentences(context.project)
    rows = list(readable_sentences(context.project).order_by("pk").values_list("document__name", "text"))
    if context.project.schema.whole_documents:
        rows = list(
            dict.fromkeys((name, text[start:end]) for name, text in rows for start, end in split_sentences(text))
        )
        extract.check_size(len(rows))
    sentences = extract.examples_of(rows)
    return extract.ExtractionInput(
        sentences, dict(context.project.documents.exclude(title="").values_list("name", "title"))
    )


def runs_of(project: Project) -> QuerySet[Extraction]:
    return project.extractions.select_related("job", "model").order_by("-pk")


def run_or_404(project: Project, run_id: int) -> Extraction:
    return get_object_or_404(runs_of(project), pk=run_id)


def findings_of(extraction: Extraction) -> Findings:
    """All the findings. Use blinding.visible_findings for what a member may see."""
    if not extraction.findings:
        raise InputError("This run has no findings: it has not finished.")
    try:
        findings, counts = _load_findings(extraction.findings, tuple(extraction.aliases))
    except (FileNotFoundError, msgspec.DecodeError):
        raise InputError("The file of this run's findings is gone or damaged. Start another run.") from None
    if extraction.summary and not counts.items() <= extraction.summary.items():
        extraction.summary |= counts
        Extraction.objects.filter(pk=extraction.pk).update(summary=extraction.summary)
    return findings


@lru_cache(maxsize=4)
def _load_findings(path: str, aliases: tuple[str, ...]) -> tuple[Findings, dict[str, object]]:
    """The findings, and the summary's counts if upgrading changed them. The file itself is never rewritten."""
    with default_storage.open(path) as file:
        findings = msgspec.json.decode(file.read(), type=Findings)
    if findings.signed:
        return findings, {}
    from ml.causal.extraction.findings_migration import upgrade_findings

    findings = upgrade_findings(findings, aliases)
    summary = summary_of(findings)
    return findings, {name: summary[name] for name in ("edges", "factors")}


def delete_run(extraction: Extraction) -> None:
    """Deletes its review too. Sentences that were sent to curators stay with them."""
    with transaction.atomic():
        if extraction.job:
            cancel(extraction.job)
        Extraction.objects.filter(pk=extraction.pk).delete()
    clear_folder(_folder(extraction))
    _delete_uploads(extraction)


def _folder(extraction: Extraction) -> str:
    return f"causal/runs/{extraction.pk}"


def _delete_uploads(extraction: Extraction) -> None:
    for _, path, _ in extraction.files:
        default_storage.delete(path)
