"""brat's events and annotation.conf, and imports into a schema whose labels know their types."""

import csv
import io

import pytest

from annotator.projects.schemas import store_schema
from benchmarks.support.data import SHARED
from ml.brat_configuration import parse_configuration, read_configuration
from ml.errors import InputError
from ml.schema import Attribute, Label, Schema, SchemaTerm
from tests.exchange.annotation_files import read, write
from tests.exchange.support import exported
from tests.exchange.test_attributes import markup_of, reasons
from tests.exchange.test_imported_gold import TEXT, brat, labels, load
from tests.lab import command, line
from tests.shared import needs_corpora

CONFIGURATION = """# A comment
[entities]
!Substance
\tDrug
\t\tBrand
\tFood
-----
Symptom

[relations]
<TAKEN>=Drug|Brand
<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>
Treats\tArg1:<TAKEN>, Arg2:Symptom
Treats   Arg1:Food,  Arg2:Symptom
Equiv\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive
Near\tArg1:Symptom, Arg2:<ENTITY>

[events]
!Change
\tEases\tTheme:Symptom|<EVENT>, Cause?:Substance
Binds\tTheme+:Drug
Onset\tTheme:Symptom

[attributes]
Negation\tArg:<EVENT>|Symptom
Severity\tArg:Symptom, Value:Mild|Severe, <DEFAULT>:Mild
"""
TRIGGER = "T9\tEases 8 13\teases"
CAUSES = Label("causes", directed=True, target=True, between=(("drug", "side effect"),))
TYPED = Schema((SchemaTerm("drug"), SchemaTerm("side effect")), (CAUSES,))


def typed(text, types, *relations):
    row = line(text, *relations)
    for mention, kind in zip(row["mentions"], types, strict=True):
        mention["type"] = {"d": "drug", "e": "side effect"}[kind]
    return row


@pytest.mark.parametrize(
    "arguments",
    ["Theme:T2 Cause:T1", "Agent:T1 Theme:T2", "Theme:T2 Drug:T1", "Theme2:T2 Theme:T1", "Site:T2 Theme:T1"],
)
def test_an_event_runs_from_its_cause_to_its_theme_and_its_trigger_is_no_mention(arguments):
    got = read(brat(TRIGGER, f"E1\tEased_by:T9 {arguments} ", "A1\tSpeculation E1"))
    assert (got.labels, got.mentions, got.lost) == ([("Aspirin", "Eased_by", "pain")], ["Aspirin", "pain", "fever"], [])
    assert got.annotations[0][1].markup.relations[0].attributes == {"Speculation": True}


@pytest.mark.parametrize("arguments", ["Theme:T2", "Cause:T1 Theme:T2 Theme2:T3", "Cause:T1 Theme:E2"])
def test_other_events_are_listed_and_make_no_false_negative(lab, arguments):
    files = brat(TRIGGER, f"E1\tEases:T9 {arguments}", "E2\tEases:T9 Theme:T2", "A1\tNegation E1")
    why = reasons(load(lab, files, exhaustive=True))
    assert (why.count("an event that"), why.count("an attribute of")) == (2, 1)
    assert set(labels(lab).values()) <= {"no-relation"}
    assert (("Aspirin", "pain") in labels(lab)) == (arguments == "Theme:T2")


def test_roles_that_show_no_direction_take_the_configurations_order():
    files = brat(TRIGGER, "E1\tEases:T9 Problem:T2 Remedy:T1")
    files["annotation.conf"] = "[entities]\nthing\n[events]\nEases Remedy:thing, Problem:thing"
    assert read(files).labels == [("Aspirin", "Eases", "pain")]


@pytest.mark.parametrize("text", [CONFIGURATION, CONFIGURATION.replace("\n", " \r\n").replace("\t", "    ")])
def test_a_configuration_becomes_a_schema(text):
    schema, _, left_out = parse_configuration(text)
    types = ["Drug", "Brand", "Food", "Symptom"]
    treatments = tuple((kind, "Symptom") for kind in types[:3])
    assert ([each.name for each in schema.mention_types], left_out) == (types, ("Onset",))
    assert {each.name: (each.directed, each.between) for each in schema.labels} == {
        "Treats": (True, treatments),
        "Equiv": (False, ()),
        "Near": (True, tuple(("Symptom", kind) for kind in types)),
        "Eases": (True, treatments),
        "Binds": (False, (("Drug", "Drug"),)),
    }
    assert schema.attributes == (
        Attribute("Negation", on="relation"),
        Attribute("Negation", on="mention"),
        Attribute("Severity", on="mention", values=("Mild", "Severe")),
    )


def test_a_broken_configuration_is_refused_and_an_import_goes_on_without_it(lab):
    doubling = "".join(f"<M{n + 1}>=<M{n}>|<M{n}>\n" for n in range(60))
    for text in ("[relations]\n", "[entities]\nA\n[relations]\nr A, B", f"[entities]\nA\n{doubling}"):
        with pytest.raises(InputError):
            read_configuration(text)
    result = load(lab, brat("R1\teases Arg1:T1 Arg2:T2") | {"annotation.conf": "[entities]\nside effect"})
    assert result["labels"] == 1
    assert "annotation.conf is not used: line 2" in reasons(result)


def test_a_schema_comes_back_from_the_configuration_that_an_export_writes():
    attributes = (
        Attribute("how sure", on="relation", values=("yes", "no")),
        Attribute("how sure", on="mention", values=("a|b, c", "左")),
        Attribute("drug", on="mention"),
        Attribute("species", on="document", values=("rat",)),
    )
    schema = Schema(TYPED.mention_types, (CAUSES, Label("goes with", target=True)), attributes=attributes)
    text = write("brat", [], schema)[0]["annotation.conf"].decode()
    assert "causes\tArg1:drug, Arg2:side_effect\n" in text
    assert read_configuration(text) == schema


def test_extending_from_a_configuration_decides_which_pairs_are_filled(lab):
    store_schema(lab.project, Schema((SchemaTerm("drug"),)))
    marks = "T1\tDrug 0 7\tAspirin\nT2\tSymptom 14 18\tpain\nT3\tSymptom 23 28\tfever\nR1\tTreats Arg1:T1 Arg2:T2"
    configuration = "[entities]\nDrug\nSymptom\n[relations]\nTreats Arg1:Drug, Arg2:Symptom"
    files = {"c/sub/a.ann": marks, "c/sub/a.txt": TEXT, "c/annotation.conf": configuration}
    assert load(lab, files, exhaustive=True)["set_aside"] == []
    assert labels(lab) == {("Aspirin", "pain"): "Treats", ("Aspirin", "fever"): "no-relation"}
    lab.project.refresh_from_db()
    assert lab.project.schema.labels[0].between == (("drug", "Symptom"),)


def test_a_relation_that_its_types_rule_out_is_turned_or_kept_and_listed(lab):
    store_schema(lab.project, TYPED)
    row = typed("[Rash] and [fever] follow [aspirin].", "eed", (1, 2, "causes"), (1, 3, "causes"))
    why = reasons(lab.load([row], exhaustive=True))
    assert "turned round" in why
    assert "kept, but flagged" in why
    found = [(each.head, each.tail, each.label) for each in markup_of(lab).relations]
    assert found == [("m1", "m2", "causes"), ("m3", "m1", "causes"), ("m2", "m3", "no-relation")]
    table = csv.DictReader(io.StringIO(exported(lab, "pairs").decode("utf-8-sig")))
    assert [each["not_allowed"] for each in table] == ["yes", "", ""]


def test_a_sentence_with_no_allowed_pair_stays_out_of_the_pool(lab):
    store_schema(lab.project, TYPED)
    rows = [typed("[Rash] and [fever].", "ee"), typed("[Rash] after [aspirin].", "ed")]
    result = lab.load(rows)
    assert result["sentences"] == 1
    assert "no label can join" in reasons(result)
    assert lab.load(rows, keep_all=True)["sentences"] == 1


@needs_corpora
@pytest.mark.parametrize(("name", "count"), [("ddi", 7), ("because", 34), ("medkit", 2)])
def test_real_collections_keep_every_relation(lab, name, count):
    assert command("import_corpus", "lab", SHARED / "formats/brat" / name, "--extend-schema")["labels"] == count
