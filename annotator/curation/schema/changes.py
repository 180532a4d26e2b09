"""Changing the schema of a live project."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import Count
from msgspec.structs import replace

from annotator.core.chunks import CHUNK, chunks
from annotator.corpus.models import State
from annotator.curation.gold import read_annotated, store_states
from annotator.curation.models import Draft, Revision, Suggestion, Verdict
from annotator.curation.queue.reranking import request_first_ranking, request_ranking
from annotator.curation.queue_lock import lock_queue
from annotator.jobs.context import JobContext
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue_once
from annotator.projects.guidelines import save_guidelines
from annotator.projects.models import Member, Project
from annotator.projects.schema_additions import SchemaAddition
from annotator.projects.schema_edits import EditConflict, TermEditor, fingerprint
from annotator.projects.schemas import locked_schema, store_schema
from ml.errors import InputError
from ml.sampling.descriptions import target_descriptions
from ml.schema import Schema


@transaction.atomic
def change_schema(project: Project, edit: Callable[[Schema], Schema]) -> None:
    """Applies the edit to the schema as it is now, so that two leads' changes to different terms both stand."""
    # Lock the queue before the project, in the same order as a submission, to avoid a deadlock.
    lock_queue(project)
    with locked_schema(project) as before:
        store_schema(project, edit(before))
    if target_descriptions(before) != target_descriptions(project.schema):
        request_first_ranking(project)
    if _between(before) != _between(project.schema) and project.rankings.exists():
        # Other pairs are allowed now, so other sentences are worth labelling.
        request_ranking(project)
    if _agreement_settings(before) == _agreement_settings(project.schema):
        return
    ids = _multiply_annotated(project)
    store_states(project, read_annotated(ids[:CHUNK]))
    # A running import uses the schema that it began with. The job runs after it, and corrects its states.
    if len(ids) > CHUNK or project.imports.filter(settled=False, error="").exists():
        request_state_refresh(project)


def add_schema(lead: Member, file: Schema, *, seen: str) -> None:
    """Adds what a schema file has and the project lacks. `seen` is the fingerprint of the schema that the lead saw."""

    def edit(schema: Schema) -> Schema:
        _check_unchanged(schema, seen)
        return SchemaAddition(schema, file).schema

    change_schema(lead.project, edit)


@transaction.atomic
def replace_schema(lead: Member, file: Schema, *, seen: str) -> None:
    """Refused once anything stored may use the old names. The file's guidelines become a new version."""
    project = lead.project

    def edit(schema: Schema) -> Schema:
        _check_unchanged(schema, seen)
        if not is_unused(project):
            raise EditConflict("The project now has papers or a vocabulary, so its schema can only be added to.")
        return file

    change_schema(project, edit)
    if file.guidelines:
        save_guidelines(lead, file.guidelines, based_on=project.guidelines.latest().version)


def is_unused(project: Project) -> bool:
    return not (project.imports.exists() or project.terms.exists() or project.jobs.filter(state__in=ACTIVE).exists())


def _check_unchanged(schema: Schema, seen: str) -> None:
    if fingerprint(schema) != seen:
        raise EditConflict("Another lead has just changed the schema.")


def remove_labels(project: Project, last: str) -> None:
    """Makes the project mark mentions only, by removing its `last` label. Refused if any pair is labelled."""

    def edit(schema: Schema) -> Schema:
        if not TermEditor(schema, "labels").is_only_label(last):
            raise EditConflict("Another lead has just changed the labels. Look at them, and try again.")
        if project.imports.filter(settled=False, error="").exists():
            raise InputError("An import is under way, and may bring labels. Try again once it has finished.")
        if _has_labelled_pairs(project):
            raise InputError(
                f"“{last}” is the only label, and saved work or drafts have labelled pairs, which would be lost. "
                "Add the label that should replace it, and then retire this one."
            )
        if Suggestion.objects.filter(source__project=project, markup_json__contains='"label":').exists():
            raise InputError(
                f"“{last}” is the only label, and there are suggestions for pairs. "
                "Add another label and retire this one, or first delete their sources on the Model page."
            )
        return replace(schema, labels=())

    change_schema(project, edit)


def _has_labelled_pairs(project: Project) -> bool:
    # Within a JSON string the quotes would be escaped, so only a relation's own key matches.
    relation = '"label":'
    return (
        Revision.objects.filter(member__project=project, markup_json__contains=relation).exists()
        or Verdict.objects.filter(member__project=project, markup_json__contains=relation).exists()
        or Draft.objects.filter(member__project=project, content_json__contains=relation).exists()
    )


def _between(schema: Schema) -> set[tuple[str, object]]:
    return {(each.name, each.between) for each in schema.labels if each.between}


def _agreement_settings(schema: Schema) -> set[tuple[str, object]]:
    """The parts of a schema that affect whether two annotations agree."""
    labels = {("label", (each.name, each.merged_into)) for each in schema.labels if each.merged_into}
    types = {("type", (each.name, each.merged_into)) for each in schema.mention_types if each.merged_into}
    pairs = {("pairs", (each.name, each.between)) for each in schema.labels if each.offered}
    attributes = {("attribute", replace(each, definition="", example="")) for each in schema.attributes}
    return {*labels, *types, *pairs, *attributes, *(("directed", name) for name in schema.directed)}


def _multiply_annotated(project: Project) -> list[int]:
    """The sentences whose state depends on the schema: those with two annotations or more."""
    annotations = Revision.objects.current().filter(member__project=project)
    shared = annotations.filter(sentence__state__in=[State.GOLD, State.DISPUTED]).values("sentence")
    return sorted(shared.annotate(count=Count("pk")).filter(count__gt=1).values_list("sentence", flat=True))


def request_state_refresh(project: Project) -> Job:
    return enqueue_once(project, "upkeep", "Bringing gold and disputes up to date", task="states")


def refresh_all_states(run: JobContext) -> int:
    project = run.project
    ids = _multiply_annotated(project)
    for number, chunk in enumerate(chunks(ids)):
        run.progress("Comparing annotations", number * CHUNK, len(ids))
        with run.writing():
            lock_queue(project)
            store_states(project, read_annotated(chunk))
    return len(ids)
