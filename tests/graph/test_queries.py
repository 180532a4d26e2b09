import pytest

from annotator.corpus.models import Split, State
from annotator.curation.models import Revision
from models_app.graph import cache
from tests.graph.support import curate, edges, evidence, predict, wiring
from tests.lab import Lab, line

STOMACH = ("stomach", "anatomical", "vagus nerve")
LIVER = ("liver", "anatomical", "vagus nerve")


def test_relations_gather_by_concept_with_the_two_kinds_of_evidence_apart(lab):
    wiring(lab)
    found = edges(lab.lead)
    assert len(found) == 4
    assert found[STOMACH]["papers"] == 3
    assert found[STOMACH]["curated"] == {"papers": 2, "sentences": 2, "cited": ["PMC1", "PMC2"]}
    assert found[STOMACH]["predicted"] == {"papers": 1, "sentences": 1, "cited": ["PMC4"], "confidence": 0.8}
    assert "curated" not in found[LIVER]
    first, _, last = evidence(lab.lead, found[STOMACH])
    assert [text for text, part in first["pieces"] if part] == ["vagus nerve", "stomach"]
    assert first["link"] == "https://pmc.ncbi.nlm.nih.gov/articles/PMC1/"
    assert (first["predicted"], last["predicted"]) == (False, True)


def test_one_side_of_a_nerve_is_its_own_node_and_is_found_with_the_whole(lab):
    wiring(lab)
    side = ("heart", "functional", "left vagus")
    assert set(edges(lab.lead, "?node=Vagal+nerve")) == {STOMACH, LIVER, side}
    assert set(edges(lab.lead, "?node=left+vagus+nerve")) == {side}
    assert edges(lab.lead, "?node=nothing") == {}


def test_a_sentence_counts_once_and_nothing_relates_to_itself(lab):
    pairs = [(1, 2, "anatomical"), (1, 3, "anatomical"), (2, 3, "anatomical")]
    curate(lab, line("The [vagus nerve], or [vagus], supplies the [stomach].", *pairs))
    assert {name: edge["curated"]["sentences"] for name, edge in edges(lab.lead).items()} == {STOMACH: 1}


def test_a_directed_label_keeps_its_direction(transactional_db):
    lab = Lab("causes", "cause-effect")
    label, kind = min(lab.project.schema.directed), lab.project.schema.default_type
    curate(lab, line("[Pain] brings [stress].", (1, 2, label)), line("[Pain] follows [stress].", (2, 1, label)))
    assert {(a.split()[0], b.split()[0]) for a, _, b in edges(lab.lead)} == {("Pain", "stress"), ("stress", "Pain")}
    assert {node["type"] for node in lab.lead.api("GET", "knowledge/").json()["nodes"]} == {kind}


def test_a_labelled_sentence_stops_being_predicted_and_an_edit_moves_its_evidence(lab):
    _, liver = wiring(lab)
    curator = lab.person("curator-a")
    assert "predicted" in edges(lab.lead)[LIVER]
    curator.submit(curator.open(liver.pk), (1, 2, "anatomical"))
    assert {"curated", "predicted"} & set(edges(lab.lead)[LIVER]) == {"curated"}
    curator.submit(curator.open(liver.pk), (1, 2, "no-relation"))
    followed = lab.lead.api("GET", "knowledge/").json()
    assert "liver" not in str(followed)
    cache._cache_entry.cache_clear()
    assert lab.lead.api("GET", "knowledge/").json() == followed


def test_a_dispute_is_neither_curated_nor_predicted(lab):
    _, liver = wiring(lab)
    for name, label in (("curator-a", "anatomical"), ("curator-b", "functional")):
        person = lab.person(name)
        person.submit(person.open(liver.pk), (1, 2, label))
        assert (LIVER in edges(lab.lead)) == (name == "curator-a")


def test_a_sentence_that_leaves_the_pool_without_a_label_is_no_longer_predicted(lab):
    _, liver = wiring(lab)
    viewer = lab.person("viewer", "viewer")
    assert LIVER in edges(viewer)
    lab.sentences.filter(pk=liver.pk).update(state=State.WAITING)
    assert LIVER not in edges(viewer)


def test_an_undone_import_takes_its_evidence_with_it(lab):
    wiring(lab)
    assert LIVER in edges(lab.lead)
    lab.project.imports.filter(pk=lab.project.imports.latest("pk").pk).update(published=False)
    assert LIVER not in edges(lab.lead)


def test_one_click_sends_a_prediction_to_the_front_of_the_queue(lab):
    lab.fill(30)
    stomach, liver = wiring(lab)
    for sentence in (liver, stomach, liver):
        assert lab.lead.api("POST", f"knowledge/queue/{sentence.pk}/").status_code == 204
    assert evidence(lab.lead, edges(lab.lead)[LIVER])[0]["queued"]
    assert lab.person("curator-a").label(3)[:2] == [liver.pk, stomach.pk]
    assert "left the pool" in lab.lead.api("POST", f"knowledge/queue/{liver.pk}/").json()["detail"]


@pytest.mark.parametrize("split", [Split.TEST, Split.VALIDATION])
def test_a_held_out_sentence_cannot_be_chosen(lab, split):
    _, liver = wiring(lab)
    lab.sentences.filter(pk=liver.pk).update(split=split)
    assert "served at random" in lab.lead.api("POST", f"knowledge/queue/{liver.pk}/").json()["detail"]


@pytest.mark.parametrize(
    ("look", "helped"),
    [
        (lambda lead: edges(lead), ""),
        (lambda lead: evidence(lead, edges(lead)[STOMACH]), ""),
        (lambda lead: evidence(lead, edges(lead)[LIVER]), "suggestions"),
        (lambda lead: lead.api("POST", "knowledge/export/", {"format": "html"}), "suggestions"),
    ],
)
def test_a_lead_who_saw_a_prediction_does_not_label_that_sentence_blind(lab, look, helped):
    _, liver = wiring(lab)
    look(lab.lead)
    lab.lead.submit(lab.lead.open(liver.pk), (1, 2, "anatomical"))
    assert Revision.objects.get(sentence=liver).help == helped


def test_reading_gold_is_recorded_too(lab):
    wiring(lab)
    read = evidence(lab.lead, edges(lab.lead)[STOMACH])[0]["sentence"]
    assert lab.lead.member.exposures.get(sentence=read).help == "others"


def test_a_lead_sees_nothing_of_the_sentence_that_they_hold(lab):
    predict(lab, ("The [vagus nerve] reaches the [liver].", "anatomical", "PMC5"))
    edge = edges(lab.lead)[LIVER]
    lab.lead.next()
    assert (edges(lab.lead), evidence(lab.lead, edge)) == ({}, [])
    assert b"liver" not in lab.lead.api("POST", "knowledge/export/", {"format": "evidence"}).content
    assert LIVER in edges(lab.person("viewer", "viewer"))


def test_curators_and_outsiders_get_nothing_and_viewers_change_nothing(lab):
    _, liver = wiring(lab)
    edge = edges(lab.lead)[LIVER]["id"]
    curator, viewer, outsider = lab.person("curator-a"), lab.person("viewer", "viewer"), Lab("other").lead
    outsider.pages = curator.pages
    changes = [("POST", "knowledge/predict/"), ("POST", f"knowledge/queue/{liver.pk}/")]
    reads = [("GET", path) for path in ("knowledge/", f"knowledge/edges/{edge}/evidence/", "predictions/1/")]
    reads += [("POST", path) for path in ("knowledge/export/", "predictions/", "predictions/files/")]
    for person, status in ((curator, 403), (outsider, 404)):
        assert {person.api(*each).status_code for each in [*changes, *reads]} == {status}
        assert {person.get(path).status_code for path in ("knowledge/", "model/try/", "model/try/1/")} == {status}
    assert {viewer.api(*each).status_code for each in changes} == {403}
    assert viewer.get("knowledge/").status_code == 200
    assert "Knowledge" not in curator.get().text
