"""Holds every API route to the rule of archiving.py."""

from typing import Any

from django.db.models import QuerySet
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from annotator.projects.access import member_or_404, user_of
from annotator.projects.archiving import check_open, would_change
from annotator.projects.models import Project
from annotator.projects.prepared import prepared


@prepared
def _archived(slug: str) -> QuerySet[Project]:
    return Project.objects.filter(slug=slug, archived__isnull=False).only("pk")


class NotArchived(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        slug = view.kwargs.get("slug")
        operation = slug and view.operations.get(str(request.method).lower())
        if operation and would_change(request) and _archived(slug):
            # An outsider learns nothing, and whoever has the wrong role is told that.
            check_open(member_or_404(user_of(request), slug, operation.roles).project)
        return True
