from django.http import HttpResponseBase
from rest_framework.request import Request

from annotator.core.rest import route
from annotator.exchange.exports.all_work import download_all_work
from annotator.projects.access import LEADS
from annotator.projects.models import Member


@route("POST", LEADS, {200: bytes}, writes=False)
def export_all_work(request: Request, member: Member) -> HttpResponseBase:
    """Download a zip of all saved work, to keep before you delete the project.

    It includes the sentences that you may still have to label. What you save on them afterwards is not blind.
    """
    return download_all_work(member)
