"""The sections of a data set's card that need the database: selection, agreement and guidelines."""

import re

from django.db.models import Count

from annotator.agreement.methods_paragraph import methods_paragraph
from annotator.agreement.options import read_options
from annotator.agreement.study import AgreementStudy
from annotator.curation.models import Revision
from annotator.exchange.exports.selection import ExportSelection
from annotator.projects.models import Member, Project


def card_sections(project: Project, selection: ExportSelection, reader: Member | None) -> str:
    guidelines = project.guidelines.latest()
    study = AgreementStudy(project, read_options(project), reader) if _may_overlap(project) else None
    measured = study and study.report.team["sentences"]
    parts = [
        "## Selection",
        f"Gold: for each {project.noun}, the annotation that its curators agree on, or the adjudicated one. Those that "
        "are disputed, unusable or awaiting a curator are left out."
        if selection.is_gold
        else f"This is {selection.whose}, with a row for each annotation, before any adjudication.",
        f"Filters: {selection.filters or 'none'}.",
        "## Agreement",
        f"Over the whole project, whatever the filters. {methods_paragraph(study)}"
        if study and measured
        else f"Not measured: no {project.noun} was annotated independently by two curators.",
        f"## Guidelines (version {guidelines.version})",
        re.sub(r"^(#{1,4} )", r"##\1", guidelines.text.strip(), flags=re.MULTILINE) or "None were written.",
    ]
    return "\n\n".join(parts) + "\n"


def _may_overlap(project: Project) -> bool:
    """A cheap test, so that a project with no overlap need not load all its annotations."""
    revisions = Revision.objects.current().filter(member__project=project)
    return revisions.values("sentence").annotate(curators=Count("pk")).filter(curators__gt=1).exists()
