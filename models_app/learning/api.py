from typing import Any

from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects.access import MEMBERS
from annotator.projects.rest import caller
from models_app.learning.models import ModelVersion

FIELDS = ("encoder", "encoder_note", "active", "sentences", "pairs", "settings", "test", "seconds", "created")


def describe(version: ModelVersion) -> dict[str, Any]:
    return {"version": version.number} | {name: getattr(version, name) for name in FIELDS}


@api_view(["GET"])
def versions(request: Request, slug: str) -> Response:
    """The model's versions, newest first."""
    project = caller(request, slug, MEMBERS).project
    return Response({"results": [describe(each) for each in project.versions.defer("data").order_by("-number")]})
