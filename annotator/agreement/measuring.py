from collections.abc import Iterable
from typing import Any

from annotator.curation.gold import annotated, cases_of
from annotator.projects.models import Project
from ml.agreement.report import curator_pairs
from ml.errors import InputError
from ml.markup import load_markup
from ml.schema import Schema
from ml.validation import known_name


def read_merges(given: Iterable[str], schema: Schema) -> dict[str, str]:
    merges = {}
    for merge in given:
        if merge.count("=") != 1:
            raise InputError(f"A merge is written LABEL=LABEL, as in general=no-relation, not {merge!r}.")
        label, into = (schema.label_names[known_name(name, schema.label_names, "label")] for name in merge.split("="))
        merges[label] = into
    return merges


def measure(project: Project, merges: dict[str, str]) -> dict[str, Any]:
    names = dict(project.members.values_list("pk", "name"))
    schema = project.schema
    shared = (
        {names[each.member_id]: schema.resolve(load_markup(each.markup_json)) for each in case.annotations}
        for case in cases_of(annotated(project))
        if len(case.annotations) > 1
    )
    return {"curator_pairs": curator_pairs(shared, schema.directed, merges)}
