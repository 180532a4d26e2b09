from rest_framework.request import Request

from annotator.core.rest import combine_routes, route
from annotator.curation.pool.filters import PoolFilters
from annotator.curation.pool.settings import default_filters, set_filters
from annotator.jobs.api import JobInfo, show_job
from annotator.projects.access import LEADS
from annotator.projects.models import Member


@route("GET", LEADS, {200: PoolFilters})
def read_filters(request: Request, member: Member) -> PoolFilters:
    """The filters that choose which sentences are in the pool, for each import that names none of its own."""
    return default_filters(member.project)


@route("PUT", LEADS, {202: JobInfo}, body=PoolFilters)
def change_filters(request: Request, member: Member, body: PoolFilters) -> JobInfo:
    """Filter every import anew. The job brings sentences in or out, except those that somebody has opened."""
    return show_job(set_filters(member.project, body), member)


filters = combine_routes(read_filters, change_filters)
