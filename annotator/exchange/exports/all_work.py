"""A zip of all the work saved in a project, which a lead can download before deleting the project."""

import tempfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import F, QuerySet
from django.http import FileResponse

from annotator.curation.blinding import unblind_download, with_withheld_work
from annotator.curation.models import DocumentRevision, Message, Revision, Skip, Verdict
from annotator.exchange.exports.export import Export
from annotator.exchange.exports.selection import ExportSelection
from annotator.exchange.exports.streaming import OutputFiles, zipped
from annotator.projects.models import Member, Project
from annotator.projects.schemas import schema_file

_SAVED = ("created", "markup_json", "unusable", "comment")


def count_withheld(lead: Member) -> int:
    """The sentences with work that an ordinary export keeps from this lead."""
    return with_withheld_work(lead).count()


def count_saved_since(project: Project, moment: datetime) -> int:
    messages = Message.objects.filter(member__project=project).exclude(text="")
    saved = _revisions(project), _verdicts(project), _document_revisions(project), messages
    return sum(rows.filter(created__gte=moment).count() for rows in saved)


def download_all_work(lead: Member) -> FileResponse:
    """Blinding withholds nothing here. Instead, the lead's exposure to all the work is recorded."""
    seen: set[int] = set()
    # The zip is written in full first, so that the exposure is recorded before any byte is sent.
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    file.writelines(zipped(_files(lead.project, seen)))
    unblind_download(lead, sorted(seen))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{lead.project.slug}-all-work.zip")


def _files(project: Project, seen: set[int]) -> OutputFiles:
    """Adds to `seen` each sentence whose work it has written."""
    yield "schema.json", [schema_file(project)]
    for name, all_annotators in (("annotations.jsonl", True), ("gold.jsonl", False)):
        export = Export(project, ExportSelection(format="jsonl", all_annotators=all_annotators))
        yield name, export
        seen.update(export.ids)
    revision_fields = (*_SAVED, "number", "current", "unsure", "help", "seconds")
    yield "revisions.jsonl", _history(_revisions(project), revision_fields, seen)
    yield "verdicts.jsonl", _history(_verdicts(project), _SAVED, seen)
    if project.schema.attribute_names["document"]:
        yield "document-attributes.jsonl", _document_history(_document_revisions(project))
    yield "skips.jsonl", _history(Skip.objects.filter(member__project=project), ("comment", "unsure"), seen)
    messages = Message.objects.filter(member__project=project)
    yield "messages.jsonl", _messages(messages, seen)
    guidelines = project.guidelines.order_by("version").values("version", "created", "text", by=F("author__name"))
    yield "guidelines.jsonl", map(_line, guidelines.iterator())
    terms = project.terms.order_by("pk").values("text", "concept", "type", "focus")
    yield "vocabulary.jsonl", map(_line, terms.iterator())


def _revisions(project: Project) -> QuerySet[Revision]:
    return Revision.objects.published().filter(member__project=project)


def _verdicts(project: Project) -> QuerySet[Verdict]:
    return Verdict.objects.filter(member__project=project)


def _document_revisions(project: Project) -> QuerySet[DocumentRevision]:
    return DocumentRevision.objects.published().filter(member__project=project)


def _document_history(rows: QuerySet[DocumentRevision]) -> Iterator[bytes]:
    columns = ("document__name", "member__name", "created", "is_verdict", "attributes_json")
    for document, by, created, is_verdict, stored in rows.order_by("pk").values_list(*columns).iterator():
        row = {"document": document, "by": by, "created": created, "verdict": is_verdict}
        yield _line(row | {"attributes": msgspec.json.decode(stored)})


def _history(rows: QuerySet[Any], fields: tuple[str, ...], seen: set[int]) -> Iterator[bytes]:
    """Labels keep the names that they were saved under, which schema.json lists."""
    place = {"document": F("sentence__document__name"), "text": F("sentence__text"), "by": F("member__name")}
    for row in rows.order_by("pk").values("sentence", *fields, **place).iterator():
        seen.add(row["sentence"])
        markup = msgspec.json.decode(row.pop("markup_json", "{}"))
        yield _line(row | markup)


def _messages(rows: QuerySet[Message], seen: set[int]) -> Iterator[bytes]:
    names = {"document": F("sentence__document__name"), "curator": F("member__name"), "by": F("author__name")}
    for row in rows.order_by("pk").values("sentence", "created", "kind", "text", **names).iterator():
        seen.add(row["sentence"])
        yield _line(row)


def _line(row: object) -> bytes:
    return msgspec.json.encode(row) + b"\n"
