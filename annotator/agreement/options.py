"""The dashboard's options: how to align pairs, which labels to merge, and which curators or set to include."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast, get_args

from django.http import QueryDict

from annotator.curation.models import Calibration
from annotator.projects.models import Project
from ml.agreement.alignment import MatchMode
from ml.agreement.ratings import parse_merges
from ml.errors import InputError

MATCHES = get_args(MatchMode)
MAX_GOAL = 100_000_000


@dataclass(frozen=True)
class AgreementOptions:
    match: MatchMode
    merges: dict[str, str]
    # Empty means all curators.
    curators: list[str]
    calibration: Calibration | None
    # How many labelled sentences the lab wants, if not the whole pool.
    goal: int | None

    @property
    def merge_pairs(self) -> list[tuple[str, str]]:
        """For templates, in which `merges.items` would be a label named "items"."""
        return list(self.merges.items())

    @property
    def merged(self) -> str:
        return ", ".join(f"{label} into {into}" for label, into in self.merges.items())


def read_options(
    project: Project,
    *,
    match: str = "",
    merges: Iterable[str] = (),
    curators: Iterable[str] = (),
    calibration: str = "",
    goal: str = "",
) -> AgreementOptions:
    if match not in ("", *MATCHES):
        raise InputError(f"Pairs are matched by {' or '.join(MATCHES)}, not by {match[:80]!r}.")
    if goal and not (goal.isdecimal() and len(goal) < 10 and 0 < int(goal) <= MAX_GOAL):
        raise InputError(f"The goal is a number of {project.noun}s from 1 to {MAX_GOAL:,}, not {goal[:80]!r}.")
    chosen = sorted(set(curators))
    if unknown := set(chosen) - set(project.members.values_list("name", flat=True)):
        raise InputError(f"This project has no member called {min(unknown)[:80]!r}.")
    if len(chosen) == 1:
        raise InputError("Agreement is between people: name at least two curators, or none for everybody.")
    sets = {each.name: each for each in project.calibrations.all()}
    if calibration and calibration not in sets:
        raise InputError(f"There is no calibration set {calibration[:80]!r} (sets: {', '.join(sets) or 'none yet'}).")
    return AgreementOptions(
        cast(MatchMode, match or "exact"),
        parse_merges(filter(None, merges), project.schema),
        chosen,
        sets.get(calibration),
        int(goal) if goal else None,
    )


def options_from_query(query: QueryDict, project: Project) -> AgreementOptions:
    return read_options(
        project,
        match=query.get("match", ""),
        merges=query.getlist("merge"),
        curators=query.getlist("curator"),
        calibration=query.get("set", ""),
        goal=query.get("goal", ""),
    )
