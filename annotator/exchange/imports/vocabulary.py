"""Adding a file's terms to a project's vocabulary."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypedDict

from msgspec.structs import replace

from annotator.core.template_filters import counted
from annotator.corpus.concept_index import add_concepts
from annotator.corpus.vocabulary import add_terms, entries_by_key
from annotator.curation.vocabulary.mark_terms import request_list_marking
from annotator.curation.vocabulary.remove_terms import undo_term_list
from annotator.exchange.formats.records import InputFile, ReportSetAside, SetAside
from annotator.exchange.formats.vocabulary.obo import Describe
from annotator.exchange.formats.vocabulary.term_lists import read_entries, term_columns
from annotator.exchange.imports.input_files import IgnoredFile, storable
from annotator.exchange.imports.unpack import unpack
from annotator.projects.archiving import check_not_archived
from annotator.projects.models import Project
from ml.errors import InputError
from ml.normalize.concepts import ConceptRecord, concepts_of
from ml.schema import Schema
from ml.text.vocabulary import VocabularyEntry

SHOWN = 15


class AddedTerms(TypedDict):
    terms: int
    repeats: int
    set_aside: list[SetAside]


class TermsPreview(NamedTuple):
    added: AddedTerms
    # The first of the new terms.
    samples: list[VocabularyEntry]
    # How many of the repeated terms have a different concept in the vocabulary. They would keep that one.
    other_concepts: int

    @property
    def losses(self) -> int:
        return sum(item.count for item in self.added["set_aside"])


def entries_in(
    source: InputFile, schema: Schema | None, set_aside: ReportSetAside, describe: Describe = lambda concept: None
) -> list[VocabularyEntry]:
    try:
        with _only_file(source) as file:
            entries = list(read_entries(file, schema, set_aside, describe))
        if not entries:
            raise InputError("it holds no term")
    except InputError as error:
        named = f"{source.name}: "
        raise InputError(named + str(error).removeprefix(named)) from None
    return entries


def columns_in(source: InputFile) -> tuple[list[str], dict[str, str]]:
    """As `term_columns`, for a file that may be packed."""
    with suppress(InputError), _only_file(source) as file:
        return term_columns(file)
    return [], {}


@contextmanager
def _only_file(source: InputFile) -> Iterator[InputFile]:
    with unpack([source]) as unpacked:
        files = [file for file in unpacked.files if not isinstance(file, IgnoredFile)]
        if len(files) != 1:
            raise InputError(f"the archive holds {len(files):,} files. Give one vocabulary at a time")
        yield replace(files[0], columns=source.columns)


def import_vocabulary(
    project: Project, source: InputFile, *, focus: bool = False, foreground: bool = False
) -> AddedTerms:
    """Adds the terms, and marks them in the sentences that nobody has opened: by a job, unless in the `foreground`."""
    check_not_archived(project)
    set_aside: list[SetAside] = []
    described: list[ConceptRecord] = []
    entries = entries_in(source, project.schema, set_aside.append, described.append)
    term_list = project.term_lists.create(name=storable(source.name)[-300:], focus=focus)
    # In no transaction, since a long list would lock every project's curators out of SQLite.
    try:
        added = add_terms(project, entries, focus=focus, source=term_list)
        add_concepts(project, term_list, concepts_of(entries, described))
    except BaseException:
        undo_term_list(project, term_list.pk)
        raise
    request_list_marking(term_list, foreground=foreground)
    return {"terms": added, "repeats": len(entries) - added, "set_aside": set_aside}


def preview_vocabulary(project: Project, source: InputFile) -> TermsPreview:
    """What `import_vocabulary` would do. It writes nothing."""
    set_aside: list[SetAside] = []
    entries = entries_in(source, project.schema, set_aside.append)
    given, known = entries_by_key(entries), dict(project.terms.values_list("key", "concept"))
    new = [entry for key, entry in given.items() if key not in known]
    differing = sum(key in known and entry.concept not in (known[key], entry.text) for key, entry in given.items())
    added: AddedTerms = {"terms": len(new), "repeats": len(entries) - len(new), "set_aside": set_aside}
    return TermsPreview(added, new[:SHOWN], differing)


def describe_added_terms(added: AddedTerms) -> str:
    notes = "".join(f" Set aside: {item.why} ({item.where})." for item in added["set_aside"])
    return f"Added {counted(added['terms'], 'term')}, and found {added['repeats']:,} there already.{notes}"
