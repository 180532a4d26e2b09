"""Adding a file's terms to a project's vocabulary."""

from typing import TypedDict

from annotator.corpus.vocabulary import add_terms
from annotator.exchange.records import Lose, SetAside, Source
from annotator.exchange.terms import read_entries
from annotator.projects.archiving import check_open
from annotator.projects.filters import counted
from annotator.projects.models import Project
from ml.errors import InputError
from ml.schema import Schema
from ml.text.vocabulary import Entry


class Added(TypedDict):
    terms: int
    repeats: int
    set_aside: list[SetAside]


def entries_in(source: Source, schema: Schema | None, lose: Lose) -> list[Entry]:
    try:
        entries = list(read_entries(source, schema, lose))
        if not entries:
            raise InputError("it holds no term")
    except InputError as error:
        named = f"{source.name}: "
        raise InputError(named + str(error).removeprefix(named)) from None
    return entries


def import_vocabulary(project: Project, source: Source, *, focus: bool = False) -> Added:
    check_open(project)
    set_aside: list[SetAside] = []
    entries = entries_in(source, project.schema, set_aside.append)
    added = add_terms(project, entries, focus=focus)
    return {"terms": added, "repeats": len(entries) - added, "set_aside": set_aside}


def describe(added: Added) -> str:
    notes = "".join(f" Set aside, {item.where}: {item.why}." for item in added["set_aside"])
    return f"Added {counted(added['terms'], 'term')}, and found {added['repeats']:,} there already.{notes}"
