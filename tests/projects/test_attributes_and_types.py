"""A lead defines attributes and each label's types, in the browser, in a file or through the API."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.curation.models import Revision
from annotator.projects import schemas
from annotator.projects.models import Project
from ml.errors import InputError
from tests.lab import Lab, command, line
from tests.projects.test_schema_editing import PAGE, act, edit, form_of

TYPES = [{"name": "drug"}, {"name": "effect"}]
CAUSES = {"name": "causes", "directed": True, "target": True}
SIDE = {"name": "side", "on": "relation", "values": ["left", "right"]}
BRAT = (
    "[entities]\nDrug\nGene\n[relations]\nbinds\tArg1:Drug, Arg2:Gene\n"
    "[events]\nGrowth\tTheme:Gene\n[attributes]\nPlural\tArg:Drug\n"
)


@pytest.fixture
def drugs(transactional_db):
    """With one sentence, in which a drug causes two effects."""
    lab = Lab(template="drug-effects")
    labelled = line("[Lithium] caused [tremor] and [thirst].", (1, 2, "causes"), (1, 3, "causes"))
    for mention, kind in zip(labelled["mentions"], ("drug", "effect", "effect"), strict=True):
        mention["type"] = kind
    lab.load([labelled], annotator="lab-lead")
    return lab


def post(lab, path, **data):
    page = lab.lead.post(PAGE + path, **data)
    lab.project.refresh_from_db()
    return page


def set_types(lab, *pairs, form=None, **more):
    between = ["\t".join(pair) for pair in pairs]
    return post(lab, "label/?name=causes", **(form or form_of(lab, "causes")), between=between, **more)


def between(lab, index=0):
    return lab.project.schema.labels[index].between


def file_of(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return SimpleUploadedFile("schema", text.encode("utf-8-sig"))


def confirm(lab, preview, action="add"):
    return post(lab, "upload/", schema=preview.context["encoded"], seen=preview.context["seen"], action=action)


@pytest.mark.parametrize(
    ("name", "labels", "attributes"),
    [
        ("connectivity", 6, ["certainty", "side", "species"]),
        ("cause-effect", 3, ["certainty", "sign"]),
        ("drug-effects", 3, ["certainty"]),
        ("blank", 0, []),
    ],
)
def test_the_templates(db, name, labels, attributes):
    command("create_project", "new", "--template", name)
    schema = Project.objects.get().schema
    assert (len(schema.labels), [each.name for each in schema.attributes]) == (labels, attributes)


def test_attributes_and_values_are_added_renamed_and_retired_without_rewriting_work(lab):
    post(lab, "attribute/", name="method", on="relation", values=" tracing \r\n\r\nlesion")
    post(lab, "attribute/", name="method", on="mention")
    lab.fill(1)
    sentence = lab.lead.next()
    relation = {"head": "m1", "tail": "m2", "label": "anatomical", "attributes": {"method": "tracing"}}
    assert lab.lead.submit(sentence, relations=[relation]).status_code == 200
    stored = list(Revision.objects.values())

    def on_value(action, value, **more):
        return act(lab, f"{action}-value", "method", "attribute", on="relation", value=value, **more)

    on_value("rename", "tracing", into="tracer")
    # From a page that was opened before that.
    on_value("rename", "tracing", into="dye")
    on_value("add", "imaging")
    on_value("retire", "dye")
    edit(lab, "method", "attribute", name="technique")
    act(lab, "retire", "method", "attribute", on="mention")
    assert lab.lead.open(sentence["id"])["relations"][0]["attributes"] == {"technique": "dye"}
    shown = [(each.name, each.offered, each.offered_values) for each in lab.project.schema.attributes[3:]]
    assert shown == [("technique", True, ("lesion", "imaging")), ("method", False, ())]
    on_value("rename", "dye", into="tracing")
    on_value("restore", "tracer")
    assert lab.project.schema.attributes[3].offered_values == ("tracing", "lesion", "imaging")
    assert list(Revision.objects.values()) == stored

    before = lab.project.schema_json
    refusals = [
        on_value("rename", "lesion", into="dye"),
        on_value("rename", "lesion", into="imaging"),
        on_value("rename", "lesion", into=""),
        on_value("add", "Tracer"),
        on_value("retire", "missing"),
        act(lab, "add-value", "method", "attribute", on="mention", value="one"),
        act(lab, "merge", "side", "attribute", into="certainty"),
        act(lab, "up", "side", "attribute"),
        post(lab, "attribute/", name="Method", on="relation"),
    ]
    assert ["notice error" in each.text for each in refusals] == [True] * 9
    assert lab.project.schema_json == before


def test_a_lead_is_told_how_many_labels_fall_outside_new_types_and_none_is_deleted(drugs):
    assert "is saved" in set_types(drugs, ("drug", "effect"), ("drug", "drug")).text
    assert "2 stored labels, in 1 sentence, would fall outside" in set_types(drugs, ("drug", "drug")).text
    assert len(between(drugs)) == 2
    assert "Not saved yet" in set_types(drugs, ("drug", "drug"), confirmed=1).text
    set_types(drugs, ("drug", "drug"), confirmed=2)
    assert between(drugs) == (("drug", "drug"),)
    assert len(drugs.lead.open(drugs.sentences.get().pk)["relations"]) == 2
    assert "Choose among" in set_types(drugs, ("drug", "gene")).text
    set_types(drugs)
    assert between(drugs) == ()


def test_types_follow_a_rename_and_a_merge_that_is_undone(drugs):
    stale = form_of(drugs, "causes")
    edit(drugs, "drug", "type", name="medicine")
    assert between(drugs) == (("medicine", "effect"),)
    assert "is saved" in set_types(drugs, ("drug", "effect"), form=stale).text
    post(drugs, "type/", name="finding")
    act(drugs, "merge", "effect", "type", into="finding")
    assert "medicine → finding" in drugs.lead.get(PAGE).text
    set_types(drugs, ("medicine", "finding"))
    act(drugs, "unmerge", "effect", "type")
    assert between(drugs) == (("medicine", "effect"),)


def test_two_leads_do_not_overwrite_each_others_types(drugs):
    stale = form_of(drugs, "causes")
    set_types(drugs, ("drug", "effect"), ("drug", "drug"))
    page = set_types(drugs, ("drug", "effect"), ("effect", "effect"), form=stale)
    assert "joining drug → effect, drug → drug" in page.text
    assert page.text.count('to effect" checked') == 2
    assert ("drug", "drug") in between(drugs)


def test_merging_labels_joins_their_types_or_says_what_falls_outside(drugs):
    post(drugs, "label/", name="worsens", directed="on", target="on", between="effect\teffect")
    set_types(drugs)
    assert "2 stored labels" in act(drugs, "merge", "causes", into="worsens").text
    assert drugs.project.schema.labels[0].offered
    set_types(drugs, ("drug", "effect"))
    act(drugs, "merge", "causes", into="worsens")
    assert between(drugs, -1) == (("effect", "effect"), ("drug", "effect"))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (
            {"labels": [CAUSES | {"between": [["drug", "gene"]]}]},
            "joins 'gene', but the mention types are: drug, effect",
        ),
        ({"labels": [CAUSES | {"between": [["drug"]]}]}, "between"),
        ({"labels": [CAUSES, {"name": "no-relation", "between": [["drug", "drug"]]}]}, "limited to some types"),
        ({"attributes": [SIDE, SIDE]}, "'side' is taken"),
        ({"attributes": [SIDE | {"values": ["left", "Left"]}]}, "In the attribute 'side'"),
        ({"attributes": [SIDE | {"on": "sentence"}]}, "sentence"),
        ({"attributes": [SIDE | {"retired_values": ["up"]}]}, "has no value 'up'"),
        ({"attributes": [SIDE | {"retired_values": ["left", "right"]}]}, "needs a value in use"),
        ({"attributes": [SIDE | {"former_values": {"left": "right"}}]}, "is taken"),
        ({"attributes": [SIDE | {"merged_into": "side"}]}, "cannot be merged"),
        ({"attributes": [SIDE | {"name": f"a{n}"} for n in range(101)]}, "100 relation attributes at most"),
    ],
)
def test_a_bad_schema_is_refused_with_its_reason(fields, words):
    with pytest.raises(InputError, match=words):
        schemas.read_schema(json.dumps({"mention_types": TYPES, "labels": [CAUSES]} | fields).encode(), "file")


def test_the_api_and_the_downloaded_file_carry_types_and_attributes(drugs):
    act(drugs, "rename-value", "certainty", "attribute", value="negated", into="denied")
    schema = drugs.lead.api("GET", "").json()["schema"]
    made = drugs.lead.client.post("/api/projects/", {"slug": "api", "schema": schema}, "application/json")
    assert made.json()["schema"]["labels"][0]["between"] == [["drug", "effect"]]
    file = file_of(drugs.lead.get(PAGE + "download/").text)
    drugs.lead.client.post("/new/", {"name": "page", "template": "connectivity", "schema": file})
    assert [each.schema for each in Project.objects.all()] == [drugs.project.schema] * 3
    schema["labels"][0]["between"] = [["drug", "gene"]]
    refused = drugs.lead.client.post("/api/projects/", {"slug": "bad", "schema": schema}, "application/json")
    assert (refused.status_code, "joins 'gene'" in refused.text) == (400, True)


def test_an_uploaded_file_only_adds_and_says_so_first(drugs):
    edit(drugs, "drug", "type", name="medicine")
    before = drugs.project.schema
    content = {
        "mention_types": [{"name": "gene"}, {"name": "Drug"}],
        "labels": [{"name": "causes", "target": True, "between": [["Drug", "gene"]]}],
        "attributes": [SIDE, {"name": "certainty", "on": "relation", "values": ["Negated", "doubted"]}],
    }
    preview = post(drugs, "upload/", file=file_of(content))
    told = ("Adds the mention type “gene”", "medicine → gene", "2 stored labels", "is still directed", "gains: doubted")
    assert [words for words in told if words not in preview.text] == []
    assert "Replace the schema" not in preview.text
    assert "can only be added to" in confirm(drugs, preview, "replace").text
    assert drugs.project.schema == before

    post(drugs, "label/", name="binds")
    again = confirm(drugs, preview)
    assert "Another lead has just changed" in again.text
    confirm(drugs, again)
    schema = drugs.project.schema
    assert [each.name for each in schema.mention_types] == ["medicine", "effect", "gene"]
    assert schema.labels[1:3] == before.labels[1:]
    assert (schema.labels[0].directed, between(drugs)) == (True, (("medicine", "gene"),))
    assert [each.values[-1] for each in schema.attributes] == ["doubted", "right"]
    assert "nothing to add" in post(drugs, "upload/", file=file_of(content)).text


def test_brats_configuration_replaces_the_schema_of_an_unused_project(lab):
    preview = post(lab, "upload/", file=file_of(BRAT))
    assert "are not made labels: Growth." in preview.text
    confirm(lab, preview, "replace")
    schema = lab.project.schema
    assert [(each.name, each.between) for each in schema.labels] == [
        ("binds", (("Drug", "Gene"),)),
        ("no-relation", ()),
    ]
    assert [(each.name, each.on) for each in schema.attributes] == [("Plural", "mention")]


@pytest.mark.parametrize(
    ("content", "words"),
    [("a,b", "neither a JSON"), ("{", "truncated"), ("{" * 2**20, "1 MB")],
    ids=["csv", "cut", "large"],
)
def test_a_file_that_is_no_schema_is_refused(lab, content, words):
    assert words in post(lab, "upload/", file=file_of(content)).text
    assert words in lab.lead.client.post("/new/", {"name": "n", "template": "blank", "schema": file_of(content)}).text
    assert Project.objects.count() == 1
