from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotator.corpus.models import Import
from annotator.exchange.eutils import NOTICE
from annotator.exchange.formats import READERS
from annotator.exchange.leftovers import leftovers_of
from annotator.exchange.limits import MAX_ANNOTATOR_NAME
from annotator.exchange.options import COLUMNS, MAX_PER_FOCUS, Options, columns_from, describe_columns
from annotator.exchange.pubmed import DEFAULT_PAPERS, MAX_PAPERS, Search, start_fetch
from annotator.exchange.records import Source
from annotator.exchange.staging import Counts
from annotator.exchange.terms import HEADINGS
from annotator.exchange.undoing import start_undo
from annotator.exchange.uploads import start_import, store
from annotator.exchange.vocabularies import import_vocabulary
from annotator.jobs.api import JobInfo, show_job
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from annotator.projects.option_names import for_api
from annotator.projects.rest import Page, Paging, Problem, page_of, route, shaped, together
from ml.errors import InputError

if TYPE_CHECKING:
    ReadableFormat = str
else:
    ReadableFormat = Literal[tuple(READERS)]


class RecipeFields(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    keep_all: bool = False
    as_pool: bool = False
    exhaustive: bool = False
    distinct: bool = False
    focus: bool = False
    per_focus: Annotated[int, msgspec.Meta(ge=1, le=MAX_PER_FOCUS)] | None = None


class ImportFields(RecipeFields, kw_only=True):
    annotator: Annotated[str, msgspec.Meta(max_length=MAX_ANNOTATOR_NAME)] = ""
    override_annotators: bool = False
    format: ReadableFormat | None = None
    extend_schema: bool = False
    column: Annotated[list[str], msgspec.Meta(description=describe_columns(COLUMNS))] = []


class SearchFields(RecipeFields, kw_only=True):
    query: Annotated[str, msgspec.Meta(min_length=1, description="A PubMed query, or a list of PMIDs and PMCIDs")]
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_PAPERS)] = DEFAULT_PAPERS


class Fetching(JobInfo):
    """A job, with NCBI's notice."""

    notice: str


class ImportCounts(Counts):
    set_aside: int = 0


class ImportInfo(msgspec.Struct):
    """One file, or a folder's many small ones. With an `error`, nothing of it went in."""

    id: int
    job_id: int | None
    name: str
    counts: ImportCounts
    error: str
    created: datetime

    def __post_init__(self) -> None:
        self.error = for_api(self.error)


class ImportQuery(Paging, frozen=True, kw_only=True):
    job: Annotated[int, msgspec.Meta(ge=1, le=2**63 - 1)] | None = None


class Reason(msgspec.Struct):
    """`count` is how many records, papers or labels it stands for."""

    where: str
    why: str
    count: int

    def __post_init__(self) -> None:
        self.why = for_api(self.why)


class VocabularyFields(msgspec.Struct, forbid_unknown_fields=True):
    focus: bool = False
    column: Annotated[list[str], msgspec.Meta(description=describe_columns(list(HEADINGS)))] = []


class TermsAdded(msgspec.Struct):
    terms: int
    repeats: int
    set_aside: list[Reason]


def _import_or_404(member: Member, import_id: int) -> Import:
    return get_object_or_404(member.project.imports.finished(), pk=import_id)


@route("POST", LEADS, {202: JobInfo}, form=ImportFields)
def upload_files(request: Request, member: Member, form: ImportFields) -> JobInfo:
    """Import files, plain or packed, with no preview.

    When the job is done, its `result` has the counts, and in `errors` each file that did not go in.
    """
    fields = msgspec.structs.asdict(form)
    options = Options(columns=columns_from(fields.pop("column")), **fields)
    return show_job(start_import(member.project, store(request.FILES.getlist("files")), options), member)


@route("POST", LEADS, {202: Fetching}, body=SearchFields)
def fetch_papers(request: Request, member: Member, body: SearchFields) -> Fetching:
    """Import papers from PubMed and PMC."""
    fields = msgspec.structs.asdict(body)
    search = Search(fields.pop("query"), fields.pop("limit"))
    job = show_job(start_fetch(member.project, search, Options(**fields)), member)
    return Fetching(**msgspec.structs.asdict(job), notice=NOTICE)


@route("GET", LEADS, {200: Page[ImportInfo]}, query=ImportQuery)
def list_imports(request: Request, member: Member, query: ImportQuery) -> Page[ImportInfo]:
    """The files that went in or failed, newest first."""
    imports = member.project.imports.finished()
    wanted = imports.filter(job=query.job) if query.job else imports
    return page_of(request, query, wanted, lambda page: shaped(page, list[ImportInfo]))


@route("GET", LEADS, {200: ImportInfo})
def read_import(request: Request, member: Member, import_id: int) -> ImportInfo:
    """What one import added."""
    return shaped(_import_or_404(member, import_id), ImportInfo)


@route("GET", LEADS, {200: Page[Reason]}, query=Paging)
def list_set_aside(request: Request, member: Member, import_id: int, query: Paging) -> Page[Reason]:
    """What one import set aside, in the order of its files."""
    rows = leftovers_of(_import_or_404(member, import_id))
    return page_of(request, query, rows, lambda page: shaped(page, list[Reason]))


@route("DELETE", LEADS, {202: JobInfo, 400: Problem})
def undo_import(request: Request, member: Member, import_id: int) -> JobInfo:
    """Undo an import. It is refused once somebody's work, or a later import, rests on it."""
    return show_job(start_undo(_import_or_404(member, import_id)), member)


@route("POST", LEADS, {200: TermsAdded}, form=VocabularyFields)
def upload_vocabulary(request: Request, member: Member, form: VocabularyFields) -> TermsAdded:
    """Add the terms of one file to the vocabulary."""
    files = request.FILES.getlist("files")
    if len(files) != 1:
        raise InputError('Send one file, in the field "files".')
    source = Source(files[0].name or "", files[0].read(), columns=columns_from(form.column, list(HEADINGS)))
    added = import_vocabulary(member.project, source, focus=form.focus)
    return shaped(added, TermsAdded)


imports = together(list_imports, upload_files)
one_import = together(read_import, undo_import)
