"""Freezing an export under a name, and handing it out again."""

import hashlib
import re
import secrets
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO

import msgspec
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse

from annotator.core.template_filters import counted
from annotator.curation.blinding import unblind_download, withheld_ids
from annotator.exchange.exports.export import Export, ExportReport
from annotator.exchange.exports.models import Release
from annotator.exchange.exports.streaming import BLOCK, OutputFiles, attachment
from annotator.projects.archiving import check_not_archived
from annotator.projects.models import Member
from ml.errors import InputError

NAME = r"[a-zA-Z0-9][a-zA-Z0-9._-]{0,59}"


def create_release(export: Export, name: str) -> Release:
    project, selection = export.project, export.selection
    check_not_archived(project)
    if not re.fullmatch(NAME, name):
        raise InputError(f"A release's name has 1 to 60 letters, digits, dots, - or _, unlike {name[:80]!r}.")
    name = name.lower()
    taken = InputError(f"There is already a release {name!r}, and a release never changes. Choose another name.")
    if project.releases.filter(name=name).exists():
        raise taken
    with tempfile.TemporaryFile() as draft:
        draft.writelines(export.pieces(shown=False))
        report, size = export.report, draft.tell()
        if not report.sentences:
            raise InputError(f"This export holds no {export.project.noun}, so there is nothing to release.")
        checksum = _checksum(draft)
        path = default_storage.save(f"releases/{secrets.token_hex(12)}.{export.suffix}", File(draft))
    try:
        with transaction.atomic():
            return project.releases.create(
                name=name,
                author=export.reader,
                options=msgspec.to_builtins(selection),
                description="; ".join(filter(None, (f"{selection.whose}, as {selection.format}", selection.filters))),
                is_gold=selection.is_gold,
                file=path,
                file_name=f"{project.slug}-{name}.{export.suffix}",
                size=size,
                sha256=checksum,
                sentences=report.sentences,
                mentions=report.mentions,
                labels=report.labels,
                losses=report.losses,
                report_json=msgspec.json.encode(report).decode(),
                sentence_ids=export.ids,
            )
    except IntegrityError:
        default_storage.delete(path)
        raise taken from None


def releases_for(member: Member) -> QuerySet[Release]:
    releases = member.project.releases.select_related("author").defer("report_json", "sentence_ids").order_by("-pk")
    return releases if member.leads else releases.filter(is_gold=True)


def release_or_404(member: Member, name: str) -> Release:
    """A release cannot leave sentences out for one reader, so blinding refuses the whole release instead."""
    release = releases_for(member).filter(name=name.lower()).first() if re.fullmatch(NAME, name) else None
    if release is None:
        raise Http404("There is no such release.")
    hidden = withheld_ids(member)
    if due := hidden and hidden.intersection(release.sentence_ids):
        raise PermissionDenied(
            f"This release holds others' work on {counted(len(due), member.project.noun)} that you may still have "
            "to label. It opens to you once that is done, by you or by the other curators."
        )
    return release


def report_of(release: Release) -> ExportReport:
    return msgspec.json.decode(release.report_json, type=ExportReport)


def download(member: Member, release: Release) -> StreamingHttpResponse:
    pieces = pieces_of(release)
    if release.options.get("annotator", "").lower() != member.name.lower():
        unblind_download(member, release.sentence_ids)
    headers = {"Content-Length": str(release.size), "ETag": f'"{release.sha256}"'}
    return attachment(release.file_name, pieces, **headers)


def pieces_of(release: Release) -> Iterator[bytes]:
    """The release's bytes. The checksum is verified before any are returned."""
    _verify(release)
    return _read(release)


def files_of(release: Release) -> OutputFiles:
    """The files inside a release that is a zip."""
    _verify(release)
    with default_storage.open(release.file.name) as file, zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            with archive.open(name) as entry:
                yield name, iter(partial(entry.read, BLOCK), b"")


def _read(release: Release) -> Iterator[bytes]:
    with default_storage.open(release.file.name) as file:
        yield from file.chunks()


def _verify(release: Release) -> None:
    if default_storage.exists(release.file.name):
        with default_storage.open(release.file.name) as file:
            if _checksum(file) == release.sha256:
                return
    raise InputError(f"The file of release {release.name!r} is missing or damaged. Restore it from a backup.")


def _checksum(file: IO[bytes]) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
