from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotator.core.option_names import for_api
from annotator.core.rest import Page, Paging, Problem, combine_routes, paginate, route, to_struct
from annotator.corpus.models import Import
from annotator.curation.pool.filters import MAX_PER_FOCUS
from annotator.exchange.formats import READERS
from annotator.exchange.formats.limits import MAX_ANNOTATOR_NAME
from annotator.exchange.formats.records import InputFile
from annotator.exchange.formats.vocabulary.term_lists import HEADINGS
from annotator.exchange.imports.options import COLUMNS, ImportOptions, columns_from, describe_columns
from annotator.exchange.imports.pubmed.eutils import NCBI_NOTICE
from annotator.exchange.imports.pubmed.fetch import DEFAULT_PAPERS, MAX_PAPERS, PubMedSearch, start_fetch
from annotator.exchange.imports.set_aside import set_aside_rows_of
from annotator.exchange.imports.staging import AddedCounts
from annotator.exchange.imports.undo import start_undo
from annotator.exchange.imports.uploads import start_import, store_uploads
from annotator.exchange.imports.vocabulary import import_vocabulary
from annotator.jobs.api import JobInfo, show_job
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from ml.errors import InputError

if TYPE_CHECKING:
    ReadableFormat = str
else:
    ReadableFormat = Literal[tuple(READERS)]


class FilterFields(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    keep_all: bool = False
    as_pool: bool = False
    exhaustive: bool = False
    distinct: bool = False
    focus: bool = False
    per_focus: Annotated[int, msgspec.Meta(ge=1, le=MAX_PER_FOCUS)] | None = None
    split: Literal["train", "training", "validation", "test"] | None = None


class ImportFields(FilterFields, kw_only=True):
    annotator: Annotated[str, msgspec.Meta(max_length=MAX_ANNOTATOR_NAME)] = ""
    override_annotators: bool = False
    format: ReadableFormat | None = None
    extend_schema: bool = False
    suggestions: Annotated[str, msgspec.Meta(description="The source whose suggestions the relations are")] | None = (
        None
    )
    column: Annotated[list[str], msgspec.Meta(description=describe_columns(COLUMNS))] = []


class SearchFields(FilterFields, kw_only=True):
    query: Annotated[str, msgspec.Meta(min_length=1, description="A PubMed query, or a list of PMIDs and PMCIDs")]
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_PAPERS)] = DEFAULT_PAPERS


class FetchJobInfo(JobInfo):
    """A job, with NCBI's notice."""

    notice: str


class ImportCounts(AddedCounts):
    set_aside: int = 0
    # Whose suggestions it brought, if any.
    source: str = ""
    # Why none of its sentences joined the pool, if none did.
    note: str = ""

    def __post_init__(self) -> None:
        self.note = for_api(self.note)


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


class SetAsideInfo(msgspec.Struct):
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
    set_aside: list[SetAsideInfo]


def _import_or_404(member: Member, import_id: int) -> Import:
    return get_object_or_404(member.project.imports.finished(), pk=import_id)


@route("POST", LEADS, {202: JobInfo}, form=ImportFields)
def upload_files(request: Request, member: Member, form: ImportFields) -> JobInfo:
    """Import files, plain or packed, with no preview.

    When the job is done, its `result` has the counts, and in `errors` each file that did not go in.
    """
    fields = msgspec.structs.asdict(form)
    options = ImportOptions(columns=columns_from(fields.pop("column")), **fields)
    return show_job(start_import(member.project, store_uploads(request.FILES.getlist("files")), options), member)


@route("POST", LEADS, {202: FetchJobInfo}, body=SearchFields)
def fetch_papers(request: Request, member: Member, body: SearchFields) -> FetchJobInfo:
    """Import papers from PubMed and PMC."""
    fields = msgspec.structs.asdict(body)
    search = PubMedSearch(fields.pop("query"), fields.pop("limit"))
    job = show_job(start_fetch(member.project, search, ImportOptions(**fields)), member)
    return FetchJobInfo(**msgspec.structs.asdict(job), notice=NCBI_NOTICE)


@route("GET", LEADS, {200: Page[ImportInfo]}, query=ImportQuery)
def list_imports(request: Request, member: Member, query: ImportQuery) -> Page[ImportInfo]:
    """The files that went in or failed, newest first."""
    imports = member.project.imports.finished()
    wanted = imports.filter(job=query.job) if query.job else imports
    return paginate(request, query, wanted, lambda page: to_struct(page, list[ImportInfo]))


@route("GET", LEADS, {200: ImportInfo})
def read_import(request: Request, member: Member, import_id: int) -> ImportInfo:
    """What one import added."""
    return to_struct(_import_or_404(member, import_id), ImportInfo)


@route("GET", LEADS, {200: Page[SetAsideInfo]}, query=Paging)
def list_set_aside(request: Request, member: Member, import_id: int, query: Paging) -> Page[SetAsideInfo]:
    """What one import set aside, in the order of its files."""
    rows = set_aside_rows_of(_import_or_404(member, import_id))
    return paginate(request, query, rows, lambda page: to_struct(page, list[SetAsideInfo]))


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
    source = InputFile(files[0].name or "", files[0].read(), columns=columns_from(form.column, list(HEADINGS)))
    added = import_vocabulary(member.project, source, focus=form.focus)
    return to_struct(added, TermsAdded)


imports = combine_routes(list_imports, upload_files)
one_import = combine_routes(read_import, undo_import)
