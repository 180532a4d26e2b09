"""Curators correct a run's certainty and sign, and the graph, the files and the next model follow their gold."""

import pytest
from msgspec.structs import replace

from annotator.corpus.models import Split
from annotator.curation.models import Exposure
from annotator.curation.schema.changes import change_schema
from annotator.curation.suggestions.store import COMBINED, read_suggestions
from annotator.projects.models import Project
from annotator.projects.schema_edits import TermEditor
from benchmarks.support.causal_findings import findings_of, lowers, reading, says
from ml.schema import Label
from models_app.causal.corrections import SOURCE
from models_app.causal.training_gold import collect_gold
from tests.causal.runs import finished
from tests.causal.test_signs import table
from tests.lab import Lab, Person, line


@pytest.fixture
def causes(transactional_db):
    return Lab(template="cause-effect")


def gold(marked, label="causes", ends=(1, 2), **attributes):
    labelled = line(marked, (*ends, label))
    labelled["relations"][0]["attributes"] = attributes
    return labelled


def label(lab, lines):
    lab.load([each | {"document": "PMC1", "relations": []} for each in lines], as_pool=True, keep_all=True)
    curator = lab.person("curator")
    by_text = {each["text"]: each for each in lines}
    while sentence := curator.next():
        if work := by_text.get(sentence["text"]):
            response = curator.submit(sentence, mentions=work["mentions"], relations=work["relations"])
            assert response.status_code == 200, response.content
        else:
            curator.submit(sentence)


def without_attributes(lab, *labels):
    """As the template was in earlier versions."""
    change_schema(lab.project, lambda schema: replace(schema, attributes=(), labels=(*schema.labels, *labels)))


def links(lab, run):
    rows = table(lab.lead, f"{run}files/edges.csv/")
    return [tuple(row[name] for name in ("cause", "effect", "certainty", "sign", "curated")) for row in rows]


def suggested(project, source=SOURCE):
    markups = read_suggestions(project, source)
    return [(each.label, each.attributes) for pk in sorted(markups) for each in markups[pk].relations]


def send(lab, run):
    assert lab.lead.api("POST", f"{run}corrections/", {}).status_code == 202
    lab.work()


def test_a_runs_links_are_suggested_with_their_certainty_and_sign_and_are_nobodys_work(lab):
    found = lowers("Statins", "stroke", "negated"), says("Tea", "gout", "hedged"), says("Age", "gout", "associative")
    send(lab, finished(lab, findings_of(*found)))
    there = Project.objects.get(slug="lab-causes")
    assert suggested(there) == [
        ("causes", {"certainty": "negated", "sign": "decreases"}),
        ("causes", {"certainty": "hedged", "sign": "increases"}),
        ("associated", {"sign": "increases"}),
    ]
    assert suggested(there, COMBINED) == suggested(there)
    assert there.suggestions
    assert not there.members.filter(revisions__isnull=False)


def test_a_relation_that_a_curator_negates_counts_against_its_edge(lab):
    missed = reading("[Tea] hardly causes [gout].", (1, 2), document="PMC2")
    run = finished(lab, findings_of(says("Tea", "gout"), replace(missed, doubt=1)))
    send(lab, run)
    curator = Person(Project.objects.get(slug="lab-causes").members.get(user=lab.lead.member.user))
    sentence = curator.next()
    relation = {"head": "p1", "tail": "p2", "label": "causes", "attributes": {"certainty": "negated"}}
    assert curator.submit(sentence, relations=[relation]).status_code == 200
    [edge] = lab.person("viewer", "viewer").api("GET", f"{run}graph/").json()["edges"]
    assert (edge["papers"], edge["predicted"]["cited"], edge["negated"]["cited"]) == (1, ["PMC1"], ["PMC2"])
    assert links(lab, run)[1] == ("tea", "gout", "negated", "increases", "yes")


def test_gold_replaces_what_it_judged_under_any_names_and_leaves_the_rest(causes):
    run = finished(
        causes,
        findings_of(
            says("A", "b"),
            says("C", "d", "negated"),
            says("E", "f"),
            says("G", "h"),
            reading("[I] and [j] cause [k].", (1, 3), (2, 3)),
            reading("[L] never lowers m."),
        ),
    )
    label(
        causes,
        [
            gold("[A] causes [b].", certainty="hedged", sign="decreases"),
            gold("[C] does not cause [d]."),
            gold("[E] causes [f].", "no-relation"),
            gold("[G] causes [h].", ends=(2, 1), sign="unknown"),
            gold("[I] and [j] cause [k].", "associated", ends=(3, 2)),
            gold("[L] never lowers [m].", certainty="negated", sign="decreases"),
        ],
    )
    for name, value in (("sign", "decreases"), ("certainty", "negated"), ("certainty", "hedged")):
        change_schema(causes.project, lambda s: TermEditor(s, "attributes").rename_value(name, value, f"{value}!"))  # noqa: B023
    change_schema(causes.project, lambda schema: TermEditor(schema, "attributes").edit("sign", name="effect"))
    assert links(causes, run) == [
        ("a", "b", "hedged", "decreases", "yes"),
        ("c", "d", "asserted", "increases", "yes"),
        ("h", "g", "asserted", "unknown", "yes"),
        ("j", "k", "associative", "increases", "yes"),
        ("i", "k", "asserted", "increases", "no"),
        ("l", "m", "negated", "decreases", "yes"),
    ]
    assert causes.lead.api("GET", f"{run}files/graph.html/").status_code == 200
    assert Exposure.objects.filter(member=causes.lead.member, help="others").count() == 6


def test_a_dispute_corrects_nothing(causes):
    run = finished(causes, findings_of(says("A", "b")))
    causes.load([line("[A] causes [b].", (1, 2, "associated"))], annotator="first")
    causes.load([line("[A] causes [b].", (1, 2, "no-relation"))], annotator="second")
    assert causes.sentences.get().state == "disputed"
    assert links(causes, run) == [("a", "b", "asserted", "increases", "no")]


def test_a_risk_factor_that_curators_deny_or_reverse_is_one_no_longer(causes):
    marked = [f"[{name}] alters [stroke]." for name in ("Tea", "Salt", "Rum")]
    found = (reading(each, (1, 2), factors=[(1, "risk factors", "causal")]) for each in marked)
    run = finished(causes, findings_of(*found, disease="stroke"))
    label(causes, [gold(marked[0], sign="decreases"), gold(marked[1], certainty="negated")])
    factors = causes.lead.api("GET", f"{run}graph/").json()["factors"]
    assert {each["name"]: (each["kind"], each["decreasing"]) for each in factors} == {
        "tea": ("", 1),
        "rum": ("risk factors", 0),
    }


def test_lowering_trains_as_a_link_and_a_denial_never_does(causes):
    label(causes, [gold("[A] lowers [b].", sign="decreases"), gold("[C] never causes [d].", certainty="negated")])
    causes.sentences.update(split=Split.TRAINING)
    examples = collect_gold([causes.project]).pairs
    assert [each.markup.relations[0].label for each in examples] == ["causes", "no-relation"]


def test_a_project_with_the_label_prevents_keeps_working(causes):
    without_attributes(causes, Label("prevents", directed=True, target=True))
    run = finished(causes, findings_of(lowers("Statins", "stroke"), says("A", "b", "negated"), says("C", "d")))
    send(causes, run)
    assert suggested(causes.project) == [("prevents", {}), ("no-relation", {}), ("causes", {})]
    labelled = gold("[A] does not cause [b].", "no-relation"), gold("[C] causes [d].", "prevents")
    label(causes, labelled)
    assert [each[2:4] for each in links(causes, run)[1:]] == [("negated", "increases"), ("asserted", "decreases")]
    examples = collect_gold([causes.project]).pairs
    assert [pair.label for each in examples for pair in each.markup.relations] == ["no-relation", "causes"]


def test_a_project_that_cannot_record_lowering_is_sent_none(causes):
    without_attributes(causes)
    unlinked = reading("[Pain] was relieved by [aspirin].")
    run = finished(causes, findings_of(lowers("Statins", "stroke"), unlinked, says("Smoking", "cough")))
    send(causes, run)
    assert [each.text for each in causes.sentences] == ["Smoking causes cough."]
    assert "a relation attribute “sign”" in causes.lead.api("POST", f"{run}corrections/", {}).json()["detail"]
