from datetime import datetime
from typing import Annotated, Any

import msgspec
from django.http import HttpResponseBase
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, combine_routes, paginate, route, to_struct
from annotator.exchange.exports import releases
from annotator.exchange.exports.export import Export, ExportReport
from annotator.exchange.exports.selection import ExportSelection
from annotator.exchange.exports.streaming import attachment
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member


class NewRelease(ExportSelection, frozen=True, kw_only=True):
    name: Annotated[str, msgspec.Meta(pattern=f"^{releases.NAME}$")]


class ReleaseInfo(msgspec.Struct):
    """`losses` adds up its report's `left_out`, where an item with no `count` is one thing."""

    name: str
    description: str
    options: dict[str, Any]
    file_name: str
    size: int
    sha256: str
    sentences: int
    mentions: int
    labels: int
    losses: int
    created: datetime


@route("GET", OVERSEERS, {200: bytes}, query=ExportSelection)
def export(request: Request, member: Member, query: ExportSelection) -> HttpResponseBase:
    """Download an export, as a stream.

    A format of several files comes as a zip. The `Link` header leads to the report of what it leaves out.
    """
    made = Export(member.project, query, member)
    link = f'<{request.path}report/?{request.query_params.urlencode()}>; rel="describedby"'
    return attachment(made.file_name, made, Link=link)


@route("GET", OVERSEERS, {200: ExportReport}, query=ExportSelection)
def export_report(request: Request, member: Member, query: ExportSelection) -> ExportReport:
    """What an export would hold, and all that it would leave out."""
    return Export(member.project, query, member).dry_run()


@route("GET", OVERSEERS, {200: Page[ReleaseInfo]}, query=Paging)
def list_releases(request: Request, member: Member, query: Paging) -> Page[ReleaseInfo]:
    """The releases, newest first. A viewer gets those of gold."""
    return paginate(request, query, releases.releases_for(member), lambda page: to_struct(page, list[ReleaseInfo]))


@route("POST", LEADS, {201: ReleaseInfo}, body=NewRelease)
def create_release(request: Request, member: Member, body: NewRelease) -> ReleaseInfo:
    """Freeze an export under a name. It never changes."""
    selection = ExportSelection(**{name: getattr(body, name) for name in ExportSelection.__struct_fields__})
    return to_struct(releases.create_release(Export(member.project, selection, member), body.name), ReleaseInfo)


@route("GET", OVERSEERS, {200: ReleaseInfo})
def read_release(request: Request, member: Member, name: str) -> ReleaseInfo:
    """A release's counts and checksum.

    Here, and for its file and report, a lead gets 403 while they may still have to label one of its sentences.
    """
    return to_struct(releases.release_or_404(member, name), ReleaseInfo)


@route("GET", OVERSEERS, {200: ExportReport})
def release_report(request: Request, member: Member, name: str) -> ExportReport:
    """What a release holds, and all that it left out."""
    return releases.report_of(releases.release_or_404(member, name))


@route("GET", OVERSEERS, {200: bytes})
def download_release(request: Request, member: Member, name: str) -> HttpResponseBase:
    """A release's file, byte for byte as it was made."""
    return releases.download(member, releases.release_or_404(member, name))


all_releases = combine_routes(list_releases, create_release)
