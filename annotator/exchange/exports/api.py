from datetime import datetime
from typing import Annotated, Any

import msgspec
from django.http import HttpResponseBase
from rest_framework.request import Request

from annotator.exchange.exports import releases
from annotator.exchange.exports.exporting import Export, Report
from annotator.exchange.exports.packing import attachment
from annotator.exchange.exports.selection import Selection
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member
from annotator.projects.rest import Page, Paging, page_of, route, shaped, together


class NewRelease(Selection, frozen=True, kw_only=True):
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


@route("GET", OVERSEERS, {200: bytes}, query=Selection)
def export(request: Request, member: Member, query: Selection) -> HttpResponseBase:
    """Download an export, as a stream.

    A format of several files comes as a zip. The `Link` header leads to the report of what it leaves out.
    """
    made = Export(member.project, query, member)
    link = f'<{request.path}report/?{request.query_params.urlencode()}>; rel="describedby"'
    return attachment(made.file_name, made, Link=link)


@route("GET", OVERSEERS, {200: Report}, query=Selection)
def export_report(request: Request, member: Member, query: Selection) -> Report:
    """What an export would hold, and all that it would leave out."""
    return Export(member.project, query, member).rehearse()


@route("GET", OVERSEERS, {200: Page[ReleaseInfo]}, query=Paging)
def list_releases(request: Request, member: Member, query: Paging) -> Page[ReleaseInfo]:
    """The releases, newest first. A viewer gets those of gold."""
    return page_of(request, query, releases.releases_for(member), lambda page: shaped(page, list[ReleaseInfo]))


@route("POST", LEADS, {201: ReleaseInfo}, body=NewRelease)
def create_release(request: Request, member: Member, body: NewRelease) -> ReleaseInfo:
    """Freeze an export under a name. It never changes."""
    selection = Selection(**{name: getattr(body, name) for name in Selection.__struct_fields__})
    return shaped(releases.create_release(Export(member.project, selection, member), body.name), ReleaseInfo)


@route("GET", OVERSEERS, {200: ReleaseInfo})
def read_release(request: Request, member: Member, name: str) -> ReleaseInfo:
    """A release's counts and checksum.

    Here, and for its file and report, a lead gets 403 while they may still have to label one of its sentences.
    """
    return shaped(releases.release_or_404(member, name), ReleaseInfo)


@route("GET", OVERSEERS, {200: Report})
def release_report(request: Request, member: Member, name: str) -> Report:
    """What a release holds, and all that it left out."""
    return releases.report_of(releases.release_or_404(member, name))


@route("GET", OVERSEERS, {200: bytes})
def download_release(request: Request, member: Member, name: str) -> HttpResponseBase:
    """A release's file, byte for byte as it was made."""
    return releases.download(member, releases.release_or_404(member, name))


all_releases = together(list_releases, create_release)
