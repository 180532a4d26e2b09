import csv
import io

import pytest
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats.proportion import proportion_confint

from annotator.corpus.models import Split
from benchmarks.support.causal_findings import findings_of, kidneys, says
from models_app.causal.models import Judgement
from tests.causal.runs import drugs, finished
from tests.lab import line

VERDICTS = {"u": "unrelated", "a": "associative", "c": "strictly causal"}


def sampled(lab, findings, size=100):
    run = finished(lab, findings)
    assert lab.lead.api("PUT", f"{run}review/", {"size": size}).status_code == 200
    return run


def edges(person, run):
    return person.api("GET", f"{run}review/edges/").json()["results"]


def judge(person, run, letters):
    """The edges in the order of their names."""
    for edge, letter in zip(sorted(edges(person, run), key=lambda each: each["cause"]), letters, strict=False):
        answer = person.api("PUT", f"{run}review/edges/{edge['id']}/", {"verdict": VERDICTS[letter]})
    return answer.status_code


def reviews_in_graph(person, run):
    return [each["attributes"]["review"] for each in person.api("GET", f"{run}graph/").json()["edges"]]


def test_the_page_offers_no_more_edges_than_there_are(lab):
    run = sampled(lab, drugs(3), 2)
    assert 'min="3" max="3" value="3"' in lab.lead.get(f"{run}review/").text
    lab.lead.post(f"{run}review/sample/", size=3)
    assert "Enlarge the sample" not in lab.lead.get(f"{run}review/").text
    denied = finished(lab, findings_of(says("Coffee", "sicca", "negated")))
    assert "no edge to review" in lab.lead.get(f"{denied}review/").text


def test_a_sample_has_each_edge_once_and_no_negated_link(lab):
    shown = edges(lab.lead, sampled(lab, kidneys()))
    assert len({(each["cause"], each["effect"]) for each in shown}) == len(shown) == 5
    assert not any("does not" in each["text"] for each in shown)
    [last] = [each for each in shown if each["effect"] == "osteomalacia"]
    assert [last["text"][slice(*last[part])] for part in ("cause_span", "effect_span")] == ["acidosis", "osteomalacia"]
    denied = finished(lab, findings_of(says("a", "b", "negated")))
    assert "no edge" in lab.lead.api("PUT", f"{denied}review/", {}).json()["detail"]


def test_a_sample_is_random_only_grows_and_each_reviewer_has_their_own_order(lab):
    run = sampled(lab, drugs(200), 20)
    first, second = lab.person("first"), lab.person("second")
    ours, theirs = ([each["id"] for each in edges(person, run)] for person in (first, second))
    assert ours != theirs
    assert sorted(ours) == sorted(theirs)
    assert {each["text"] for each in edges(first, sampled(lab, drugs(200), 20))} != {
        e["text"] for e in edges(first, run)
    }
    for _ in range(2):
        lab.lead.post(f"{run}review/sample/", size=30)
    assert [each["id"] for each in edges(first, run) if each["id"] in ours] == ours
    assert len(edges(first, run)) == 30
    for size, problem in ((5, "only grow"), (0, "from 1 to"), ("many", "whole number")):
        assert problem in lab.lead.post(f"{run}review/sample/", size=size).text


def test_a_reviewer_sees_no_confidence_certainty_or_other_verdict(lab):
    run = sampled(lab, findings_of(says("Smoking", "cough", "hedged")))
    first, second = lab.person("first"), lab.person("second")
    before = second.get(run.replace("causes", "edges")).text
    judge(first, run, "c")
    [edge] = edges(second, run)
    assert edge.pop("verdict") is None
    assert set(edge) == {"id", "cause", "effect", "sign", "document", "text", "cause_span", "effect_span"}
    for page in (before, second.get(run.replace("causes", "edges")).text):
        assert "Smoking" in page
        assert not any(word in page for word in ("hedged", "0.9", 'aria-pressed="true"'))


def test_a_lead_is_blind_until_they_ask_for_the_results_and_then_judges_no_more(lab):
    run = sampled(lab, drugs(5), 3)
    judge(lab.person("first"), run, "ccc")
    assert lab.lead.api("GET", f"{run}review/").json() == {"size": 3, "judged": {"first": 3}, "results": None}
    assert "100.0%" not in lab.lead.get(f"{run}review/").text
    assert reviews_in_graph(lab.lead, run) == ["not reviewed"] * 5
    assert "strictly causal" not in lab.lead.api("GET", f"{run}files/edges.csv/").text
    assert lab.lead.api("GET", f"{run}files/edges.csv/?review=strictly+causal").status_code == 400
    assert judge(lab.lead, run, "c") == 204
    assert len(reviews_in_graph(lab.lead, run)) == 2
    assert "100.0%" in lab.lead.post(f"{run}review/unblind/").text
    assert sorted(reviews_in_graph(lab.lead, run)) == ["not reviewed"] * 2 + ["strictly causal"] * 3
    assert judge(lab.lead, run, "u") == 400


def test_the_figures_are_those_of_other_libraries_and_the_subgraph_is_what_most_call_causal(lab):
    run, ours, theirs = sampled(lab, drugs(10)), "cccaaauucu", "ccaaauuccc"
    first, viewer = lab.person("first"), lab.person("viewer", "viewer")
    judge(first, run, "uuu")
    judge(first, run, ours)
    judge(lab.person("second"), run, theirs)
    assert Judgement.objects.count() == 23
    results = viewer.api("GET", f"{run}review/").json()["results"]
    mine, [pair] = results["reviewers"][0], results["pairs"]
    assert (mine["name"], mine["precision"]["value"], mine["strictly_causal"]["value"]) == ("first", 0.7, 4 / 7)
    assert mine["precision"]["interval"] == pytest.approx(proportion_confint(7, 10, method="wilson"))
    assert pair["kappa"]["value"] == pytest.approx(cohen_kappa_score(list(ours), list(theirs)))
    assert pair["f1"]["value"] == pytest.approx(f1_score(*([c != "u" for c in each] for each in (ours, theirs))))
    assert (results["verdicts"], results["disputed"]) == ({"unrelated": 1, "associative": 2, "strictly causal": 3}, 4)
    table = viewer.api("GET", f"{run}files/edges.csv/?review=strictly+causal").content.decode("utf-8-sig")
    assert [row["cause"] for row in csv.DictReader(io.StringIO(table))] == ["drug0", "drug1", "drug8"]


def test_figures_that_are_undefined_are_said_to_be(lab):
    run = sampled(lab, drugs(2))
    for name in ("first", "second"):
        judge(lab.person(name), run, "uu")
    page = lab.lead.post(f"{run}review/unblind/").text
    assert (page.count("undefined"), page.count("no data")) == (2, 2)


def test_an_edge_waits_while_its_sentence_is_being_labelled_and_seeing_it_is_recorded(lab):
    lab.load([line(f"[Drug{n}] causes [rash{n}].") for n in range(2)])
    lab.sentences.update(split=Split.TRAINING)
    first, run = lab.person("first"), sampled(lab, drugs(2))
    held = first.next()
    [edge] = edges(first, run)
    assert first.member.exposures.get().sentence.text == edge["text"] != held["text"]
    first.submit(held)
    assert len(edges(first, run)) == 2


def test_an_edge_is_judged_only_through_its_own_run_and_with_a_known_verdict(lab):
    run, other = sampled(lab, drugs(1)), sampled(lab, drugs(1))
    [edge] = edges(lab.lead, run)
    assert lab.lead.api("PUT", f"{other}review/edges/{edge['id']}/", {"verdict": "unrelated"}).status_code == 404
    assert "A verdict is one of" in lab.lead.post(run.replace("causes", "edges"), edge=edge["id"], verdict="yes").text
    assert not Judgement.objects.exists()
