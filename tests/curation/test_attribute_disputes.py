"""Attributes and typed labels in gold, disputes, verdicts and agreement."""

import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from django.apps import apps
from sklearn.metrics import cohen_kappa_score

from annotator.curation.gold import Annotation, annotations_fingerprint
from annotator.curation.models import DocumentRevision, Help
from tests.curation.test_attributes import causes, edit, paper, save, trial  # noqa: F401
from tests.curation.test_racing_saves import in_thread
from tests.lab import Person, command

UNRELATED = causes("m2", "m3", "no-relation")


@pytest.fixture
def both(trial):  # noqa: F811
    trial.sentences.update(needed=2)
    return trial


def state(lab, sentence_id):
    return lab.sentences.get(pk=sentence_id).state


def settle(lab, sentence_id, **fields):
    served = lab.lead.api("GET", f"sentences/{sentence_id}/verdict/").json()
    response = lab.lead.api("PUT", f"sentences/{sentence_id}/verdict/", served | fields)
    assert response.status_code == 200, response.content
    return served


def dispute_species(lab):
    for person, species in ((lab.ann, "rat"), (lab.bob, "mouse")):
        save(person, lab.ids[0], causes(), attributes={"species": species, "sex": "male"})


@pytest.mark.parametrize(
    ("anns", "bobs", "expected"),
    [
        ([causes(certainty="negated")], [causes(certainty="negated")], "gold"),
        ([causes(certainty="negated")], [causes()], "disputed"),
        ([causes(certainty="asserted")], [causes(certainty="hedged")], "disputed"),
        ([causes()], [causes(certainty="asserted")], "gold"),
        ([causes(), UNRELATED], [causes()], "gold"),
        ([causes(), causes("m1", "m3", "no-relation")], [causes()], "disputed"),
    ],
)
def test_what_makes_a_dispute(both, anns, bobs, expected):
    save(both.ann, both.ids[0], *anns)
    save(both.bob, both.ids[0], *bobs)
    assert state(both, both.ids[0]) == expected


def test_a_mentions_attribute_makes_a_dispute_until_it_is_retired(both):
    first = both.ids[0]
    drug, effect, rash = both.ann.open(first)["mentions"]
    save(both.ann, first, causes(), mentions=[drug, effect | {"attributes": {"severe": True}}, rash])
    save(both.bob, first, causes())
    served = both.lead.api("GET", f"sentences/{first}/verdict/").json()
    assert [each["attribute_clash"] for each in served["sides"][1]["alignment"].values()] == [False, True, False]
    assert (served["state"], served["mentions"][1]) == ("disputed", effect)
    edit(both, "attributes", "severe", retired=True)
    served = both.lead.api("GET", f"sentences/{first}/verdict/").json()
    assert (served["state"], served["mentions"][1]["attributes"]) == ("gold", {"severe": True})


def test_the_fingerprint_of_work_without_attributes_is_the_one_that_version_0_1_0_stored():
    markup = (
        '{"mentions":[{"id":"m1","spans":[[0,3]],"type":"a","concept":"X:1"},{"id":"m2","spans":[[4,7]],"type":"b"}],'
        '"relations":[{"head":"m2","tail":"m1","label":"causes"}]}'
    )
    assert annotations_fingerprint([Annotation(1, 7, markup, "", False, "")]) == "df22ddba11b8622aedf84efbb29e6f2f"


def test_a_verdict_lapses_when_an_attribute_changes_but_not_when_one_is_renamed(both):
    first = both.ids[0]
    save(both.ann, first, causes(certainty="negated"))
    save(both.bob, first, causes())
    assert settle(both, first, relations=[causes(certainty="negated")])["relations"] == []
    assert "certainty: negated" in both.bob.get("disputes/settled/").text
    edit(both, "attributes", "certainty", name="stance", former_names=("certainty",))
    save(both.ann, first, causes(stance="negated"), comment="Still think so")
    assert state(both, first) == "gold"
    save(both.bob, first, causes(stance="hedged"))
    assert state(both, first) == "disputed"


def test_a_lead_settles_a_disputed_paper_on_its_page(both):
    dispute_species(both)
    assert (state(both, both.ids[0]), paper(both, both.ids[0]).gold) == ("gold", {"sex": "male"})
    assert "the attributes of 1 paper" in both.lead.get("disputes/").text
    assert "bob: <strong>mouse</strong>" in both.lead.get("disputes/papers/").text
    [listed] = both.lead.api("GET", "disputes/documents/").json()["results"]
    form = {"document": listed["id"], "revision": listed["revision"]}
    assert "Choose a value" in both.lead.post("disputes/papers/", **form).text
    assert "verdict is saved" in both.lead.post("disputes/papers/", **form, attribute="species", value="=rat").text
    assert paper(both, both.ids[0]).gold == {"species": "rat", "sex": "male"}
    # A second lead, who had the page open meanwhile.
    stale = {"attributes": {"species": "mouse"}, "revision": listed["revision"]}
    assert both.person("cat", "lead").api("PUT", f"disputes/documents/{listed['id']}/", stale).status_code == 409


def test_a_verdict_on_a_paper_stands_until_a_curator_gives_a_new_and_different_value(both):
    dispute_species(both)
    assert settle(both, both.ids[0])["disputed_attributes"] == ["species"]
    assert paper(both, both.ids[0]).disputed == ("species",)
    settle(both, both.ids[0], attributes={"species": "rat", "sex": "male"})
    save(both.bob, both.ids[1], attributes={"species": "mouse"})
    save(both.person("cat"), both.ids[1], attributes={"species": "rat"})
    assert paper(both, both.ids[0]).gold == {"species": "rat", "sex": "male"}
    save(both.person("dan"), both.ids[2], attributes={"species": "mouse"})
    assert paper(both, both.ids[0]).disputed == ("species",)


def test_a_paper_is_withheld_from_a_lead_who_still_has_to_label_it(both):
    dispute_species(both)
    save(both.ann, both.ids[1])
    assert both.lead.api("GET", "disputes/documents/").json()["results"] == []
    served = settle(both, both.ids[0])
    assert [served["attributes"], *(side["attributes"] for side in served["sides"])] == [{}, {}, {}]
    assert paper(both, both.ids[0]).gold == {"sex": "male"}
    assert both.lead.member.exposures.filter(help=Help.OTHERS).exists()


def test_agreement_has_a_figure_for_each_attribute_and_counts_only_allowed_pairs(both):
    anns = ["negated", "negated", "hedged", "", "asserted", ""]
    bobs = ["negated", "hedged", "hedged", "", "", "negated"]
    for person, values, species in ((both.ann, anns, ["rat", "rat"]), (both.bob, bobs, ["rat", "mouse"])):
        for at, (sentence_id, value) in enumerate(zip(both.ids, values, strict=True)):
            rest = (UNRELATED, causes("m1", "m3", "no-relation"))
            save(person, sentence_id, causes(certainty=value), *rest, attributes={"species": species[at // 3]})
    figures = command("agreement", both.project.slug)
    assert figures == both.lead.api("GET", "agreement/").json()
    assert (figures["team"]["matched"], figures["team"]["agreement"]) == (12, 1)
    certainty, severe, species, sex = figures["attributes"]
    assert (certainty["matched"], certainty["set"], certainty["agreement"]) == (6, 4, pytest.approx(4 / 6))
    assert certainty["kappa"] == pytest.approx(
        cohen_kappa_score([each or "asserted" for each in anns], [each or "asserted" for each in bobs])
    )
    assert (species["matched"], species["agreement"]) == (2, 0.5)
    assert (severe["matched"], severe["agreement"], sex["agreement"]) == (18, None, None)
    assert "Of the attributes, species has the lowest agreement: 50.0%" in both.lead.get("agreement/").text
    assert "For the attribute certainty, on 6 relations" in both.lead.get("agreement/methods/").text


def test_an_upgrade_ends_a_dispute_over_two_mentions_of_one_concept_and_no_other(both):
    edit(both, "labels", "causes", between=())
    for sentence_id, concept in zip(both.ids, ("D:1", None), strict=False):
        drug, *effects = both.ann.open(sentence_id)["mentions"]
        mentions = [drug, *(each | {"concept": concept} for each in effects)]
        save(both.ann, sentence_id, causes(), UNRELATED, mentions=mentions)
        save(both.bob, sentence_id, causes(), mentions=mentions)
    both.sentences.filter(pk__in=both.ids[:2]).update(state="disputed")
    import_module("annotator.curation.migrations.0010_pairs_of_one_concept").end_disputes(apps, None)
    assert [state(both, each) for each in both.ids[:2]] == ["gold", "disputed"]


def test_a_label_merged_into_no_relation_reads_without_its_attributes_until_the_merge_is_undone(both):
    save(both.ann, both.ids[0], causes(label="treats", certainty="hedged"))
    save(both.bob, both.ids[0], causes(label="no-relation"))
    edit(both, "labels", "treats", merged_into="no-relation")
    assert state(both, both.ids[0]) == "gold"
    save(both.ann, both.ids[0], *both.ann.open(both.ids[0])["relations"])
    edit(both, "labels", "treats", merged_into=None)
    assert both.ann.open(both.ids[0])["relations"] == [causes(label="treats", certainty="hedged")]


def test_two_people_in_two_tabs_each_set_a_papers_attributes_at_once(transactional_db, both):
    saves = [
        (Person(person.member), both.ids[at], attributes)
        for person, species in ((both.ann, "rat"), (both.bob, "mouse"))
        for at, attributes in enumerate(({"species": species}, {"sex": "male"}))
    ]
    together = threading.Barrier(len(saves))

    def send(tab, sentence_id, attributes):
        served = tab.open(sentence_id)
        together.wait(60)
        return tab.api("PUT", f"sentences/{sentence_id}/annotation/", served | {"attributes": attributes}).status_code

    with ThreadPoolExecutor(len(saves)) as threads:
        assert list(threads.map(lambda each: in_thread(lambda: send(*each)), saves)) == [200] * 4
    outcome = paper(both, both.ids[0])
    assert (outcome.gold, outcome.disputed) == ({"sex": "male"}, ("species",))
    assert [len(each) for each in outcome.by_member.values()] == [2, 2]


def test_a_papers_attributes_are_backed_up_and_go_with_their_project(transactional_db, both, tmp_path):
    dispute_species(both)
    before = paper(both, both.ids[0])
    command("backup", tmp_path / "lab.zip")
    assert both.lead.api("DELETE", f"?name={both.project.name}").status_code < 300
    both.work()
    assert not DocumentRevision.objects.exists()
    command("restore", tmp_path / "lab.zip", "--overwrite")
    assert paper(both, both.ids[0]) == before


def test_an_import_cannot_be_undone_once_a_curator_has_set_one_of_its_papers_attributes(both):
    both.ann.api("POST", f"sentences/{both.ids[0]}/skip/", {"attributes": {"species": "rat"}})
    assert both.lead.api("DELETE", f"imports/{both.project.imports.get().pk}/").status_code == 400
