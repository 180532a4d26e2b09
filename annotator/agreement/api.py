from typing import Annotated, Any

import msgspec
from msgspec import Meta
from rest_framework.request import Request

from annotator.agreement.options import MAX_GOAL, options_from_query
from annotator.agreement.study import AgreementStudy
from annotator.core.rest import route
from annotator.projects.access import OVERSEERS
from annotator.projects.models import Member
from ml.agreement.alignment import MatchMode

Figures = dict[str, Any]


class AgreementQuery(msgspec.Struct):
    match: MatchMode = "exact"
    merge: Annotated[tuple[str, ...], Meta(description="LABEL=LABEL: count the first as the second.")] = ()
    curator: Annotated[tuple[str, ...], Meta(description="Two or more members' names.")] = ()
    set: Annotated[str, Meta(description="A calibration set's name.")] = ""
    goal: Annotated[int, Meta(ge=1, le=MAX_GOAL, description="Labelled sentences wanted, for the forecast.")] | None = (
        None
    )


class CuratorPair(msgspec.Struct):
    """The response has further figures, which the guide to agreement lists."""

    curators: list[str]
    matched: int
    only_first: int
    only_second: int
    agreement: float | None
    kappa: float | None


class Agreement(msgspec.Struct):
    """The response also has the dashboard's other parts. Proportions run from 0 to 1."""

    counts: dict[str, int]
    curator_pairs: list[CuratorPair]
    team: Figures
    mentions: Figures
    attributes: list[Figures]


@route("GET", OVERSEERS, {200: Agreement}, query=AgreementQuery)
def agreement(request: Request, member: Member) -> Figures:
    """All the dashboard's figures."""
    return AgreementStudy(member.project, options_from_query(request.query_params, member.project), member).as_json()
