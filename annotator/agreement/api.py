from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.agreement.measuring import Study
from annotator.agreement.options import options_in
from annotator.projects.access import OVERSEERS
from annotator.projects.rest import caller


@api_view(["GET"])
def agreement(request: Request, slug: str) -> Response:
    """All the dashboard's figures. Takes `match`, `merge`, `curator`, `set` and `goal`."""
    member = caller(request, slug, OVERSEERS)
    return Response(Study(member.project, options_in(request.query_params, member.project), member).as_json())
