import threading

import msgspec
import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.chunks import CHUNK
from annotator.curation.models import Revision
from annotator.curation.schema.changes import change_schema
from annotator.jobs.queue import cancel
from annotator.projects import schemas
from annotator.projects.models import Project
from annotator.projects.schema_edits import TermEditor
from ml.markup import Markup, Mention, Relation, pairs_of
from ml.schema import NO_RELATION, Label, Schema, SchemaTerm
from ml.validation import validated_markup
from tests.lab import Lab, command, line, pool_lines, relations

PAGE = "settings/schema/"


def act(lab, action, name, kind="label", **data):
    response = lab.lead.post(f"{PAGE}{kind}/act/", action=action, name=name, **data)
    lab.project.refresh_from_db()
    return response


def form_of(lab, name, kind="label"):
    """What the browser would send back unchanged."""
    form = lab.lead.get(f"{PAGE}{kind}/", name=name).context["form"]
    return {field.name: field.value() for field in form if field.value()}


def edit(lab, current, kind="label", form=None, **changes):
    data = {key: value for key, value in ((form or form_of(lab, current, kind)) | changes).items() if value}
    response = lab.lead.post(f"{PAGE}{kind}/?name={current}", **data)
    lab.project.refresh_from_db()
    return response


def two_opinions(lab, first, second, count=1):
    for name, label in (("first", first), ("second", second)):
        lab.load([each | {"relations": relations(label)} for each in pool_lines(count)], annotator=name)


def states(lab):
    return set(lab.sentences.values_list("state", flat=True))


def test_stored_work_is_read_under_todays_names_and_never_rewritten(lab):
    lab.fill(1)
    [pk] = lab.lead.label(1, "general")
    stored = list(Revision.objects.values())
    act(lab, "merge", "general", into="structural")
    edit(lab, "structural", name="branch")
    edit(lab, "structure", "type", name="Structure")
    work = lab.lead.open(pk)
    assert (work["relations"][0]["label"], work["mentions"][0]["type"]) == ("branch", "Structure")
    edit(lab, "branch", name="structural")
    assert lab.lead.open(pk)["relations"][0]["label"] == "structural"
    act(lab, "unmerge", "general")
    act(lab, "retire", "general")
    assert lab.lead.open(pk)["relations"][0]["label"] == "general"
    assert list(Revision.objects.values()) == stored


def test_the_editor_offers_labels_as_added_ordered_and_retired(lab):
    def offered():
        return [label["name"] for label in lab.lead.get("curate/").context["settings"]["labels"]]

    lab.lead.post(PAGE + "label/", name="inhibits / blocks", definition="Less of it.", directed="on")
    act(lab, "retire", "functional")
    act(lab, "up", "structural")
    act(lab, "up", "structural")
    act(lab, "down", "topological")
    assert offered() == ["structural", "anatomical", "general", "topological", NO_RELATION, "inhibits / blocks"]
    act(lab, "restore", "functional")
    assert "functional" in offered()
    assert form_of(lab, "inhibits / blocks")["definition"] == "Less of it."
    edit(lab, NO_RELATION, definition="Nothing.")
    assert TermEditor(lab.project.schema, "labels").find(NO_RELATION).definition == "Nothing."


def test_a_tab_opened_before_the_change_can_still_submit(lab):
    lab.fill(1)
    sentence = lab.lead.next()
    edit(lab, "anatomical", name="traced")
    edit(lab, "structure", "type", name="part")
    act(lab, "merge", "general", into="functional")
    act(lab, "retire", "structural")
    assert "'structural' is retired" in lab.lead.submit(sentence, (2, 3, "structural")).json()["detail"]
    saved = lab.lead.submit(sentence, (1, 2, "anatomical"), (1, 3, "general")).json()
    assert [each["label"] for each in saved["relations"]] == ["traced", "functional"]


def test_a_merge_settles_a_dispute_and_unmerging_reopens_it(lab):
    two_opinions(lab, (1, 2, "general"), (1, 2, "anatomical"))
    act(lab, "merge", "general", into="anatomical")
    assert states(lab) == {"gold"}
    act(lab, "unmerge", "general")
    assert states(lab) == {"disputed"}
    assert not lab.project.jobs.filter(kind="upkeep")


def test_direction_is_ignored_but_kept_and_never_invented_unasked(transactional_db):
    lab = Lab(template="cause-effect")
    two_opinions(lab, (1, 2, "causes"), (2, 1, "causes"))
    assert "no direction" in act(lab, "merge", "associated", into="causes").text
    edit(lab, "associated", target=True)
    act(lab, "merge", "causes", into="associated")
    assert states(lab) == {"gold"}
    act(lab, "unmerge", "causes")
    assert states(lab) == {"disputed"}
    edit(lab, "causes", directed=False)
    assert states(lab) == {"gold"}
    assert "Confirm that its pairs run" in edit(lab, "causes", directed=True).text
    assert states(lab) == {"gold"}
    edit(lab, "causes", directed=True, as_saved=True)
    assert states(lab) == {"disputed"}


def test_many_disputes_are_settled_by_a_job_that_can_be_run_again(lab):
    two_opinions(lab, (1, 2, "general"), (1, 2, "anatomical"), CHUNK + 5)
    act(lab, "merge", "general", into="anatomical")
    assert lab.sentences.filter(state="disputed").count() == 5
    cancel(lab.project.jobs.get(kind="upkeep"))
    assert "did not finish" in lab.lead.get(PAGE).text
    lab.lead.post(PAGE)
    lab.work()
    assert states(lab) == {"gold"}


def test_merged_types_make_one_mention_of_two_on_a_span(lab):
    lab.lead.post(PAGE + "type/", name="nerve")
    single = line("The [vagus] supplies the [gut].", (1, 2, "anatomical"))
    twin = {"id": "m3", "spans": single["mentions"][0]["spans"], "type": "nerve"}
    labels = relations((1, 2, NO_RELATION), (3, 2, "anatomical"), (1, 3, NO_RELATION))
    lab.load([single], annotator="first")
    lab.load([single | {"mentions": [*single["mentions"], twin], "relations": labels}], annotator="lab-lead")
    assert states(lab) == {"disputed"}
    act(lab, "merge", "nerve", "type", into="structure")
    assert states(lab) == {"gold"}
    assert lab.lead.open(lab.sentences.get().pk)["relations"] == relations((1, 2, "anatomical"))


@given(st.data())
def test_merging_types_loses_no_relation_and_leaves_work_that_can_be_submitted(data):
    schema = Schema(
        (SchemaTerm("a", merged_into="b"), SchemaTerm("b"), SchemaTerm("c", merged_into="a")),
        (Label("to", directed=True, target=True), Label("with"), Label(NO_RELATION)),
    )
    places = data.draw(st.lists(st.tuples(st.integers(0, 1), st.sampled_from("abc")), unique=True, min_size=2))
    mentions = tuple(Mention(f"m{n}", ((at, at + 1),), kind) for n, (at, kind) in enumerate(places))
    labels = st.sampled_from(["to", "with", NO_RELATION, NO_RELATION])
    ends = [data.draw(st.permutations([first.id, second.id])) for first, second in pairs_of(mentions)]
    stored = Markup(mentions, tuple(Relation(head, tail, data.draw(labels)) for head, tail in ends))

    def stated(markup):
        spans = {mention.id: mention.spans for mention in markup.mentions}
        related = [(each.label, spans[each.head], spans[each.tail]) for each in markup.relations]
        return {(label, *(pair if label == "to" else sorted(pair))) for label, *pair in related if label != NO_RELATION}

    resolved = schema.resolve(stored)
    assert stated(resolved) == stated(stored)
    assert validated_markup("xy", resolved, schema) == resolved == schema.resolve(resolved)


def test_a_change_that_would_break_the_schema_is_refused(lab):
    edit(lab, "general", name="vague")
    act(lab, "retire", "functional")
    before = lab.project.schema_json
    refusals = [
        act(lab, "retire", "anatomical"),
        act(lab, "retire", NO_RELATION),
        act(lab, "retire", "structure", "type"),
        act(lab, "merge", NO_RELATION, into="vague"),
        act(lab, "merge", "vague", into="general"),
        act(lab, "merge", "vague", into="functional"),
        act(lab, "merge", "missing", into="vague"),
        act(lab, "delete", "vague"),
        edit(lab, "structural", name="General"),
        lab.lead.post(PAGE + "label/", name="No_Relation"),
    ]
    assert ["notice error" in each.text for each in refusals] == [True] * 10
    assert Project.objects.get().schema_json == before


def test_a_stale_form_is_kept_and_does_not_undo_another_leads_edit(lab):
    stale = form_of(lab, "general")
    edit(lab, "general", name="vague", definition="Theirs.")
    page = edit(lab, "general", form=stale, example="Mine.")
    assert all(words in page.text for words in ("Another lead changed", "Theirs.", "Mine."))
    assert TermEditor(lab.project.schema, "labels").find("vague").definition == "Theirs."
    edit(lab, "general", form=page.context["form"].data)
    assert TermEditor(lab.project.schema, "labels").find("vague").example == "Mine."


def test_changes_made_at_once_all_stand(lab):
    def add(project, name):
        change_schema(project, lambda schema: TermEditor(schema, "labels").add(name))
        connection.close()

    threads = [threading.Thread(target=add, args=(Project.objects.get(), f"new {n}")) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(Project.objects.get().schema.labels) == 10


def test_the_downloaded_schema_starts_a_project(lab, tmp_path):
    edit(lab, "general", name="vägue")
    act(lab, "merge", "structural", into="topological")
    lab.lead.post("settings/guidelines/", based_on=1, text="Newer.")
    (tmp_path / "schema.json").write_bytes(lab.lead.get(PAGE + "download/").content)
    command("create_project", "copy", "--schema", tmp_path / "schema.json")
    copy = Project.objects.get(slug="copy")
    assert (copy.schema, copy.guidelines.latest().text) == (lab.project.schema, "Newer.\n")
    assert msgspec.json.decode(schemas.schema_file(copy))["labels"][4]["former_names"] == ["general"]


@pytest.mark.parametrize("role", ["curator", "viewer"])
def test_only_a_lead_sees_or_changes_the_settings(lab, role):
    person = lab.person("someone", role)
    pages = [PAGE, PAGE + "download/", PAGE + "label/", PAGE + "type/", "settings/guidelines/"]
    assert {person.get(path).status_code for path in [*pages, "settings/guidelines/1/"]} == {403}
    posts = [*pages, PAGE + "label/act/", PAGE + "type/act/", "settings/guidelines/preview/"]
    assert {person.post(path).status_code for path in posts} == {403}
