import pytest
from django.test import Client

from annotator.jobs.queue import enqueue
from annotator.projects.accounts.tokens import issue_token
from tests.exchange.support import PAIR, labelled_lines
from tests.lab import Lab, line


def results(person, path):
    response = person.api("GET", path)
    return response.json()["results"] if response.status_code == 200 else response.status_code


def create(person, **body):
    return person.client.post("/api/projects/", body, "application/json")


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/api/", 404),
        ("POST", "/api/projects/lab/nothing/", 404),
        ("GET", "/api/projects/lab/jobs/one/", 404),
        ("GET", f"/api/projects/lab/sentences/{10**30}/", 404),
        ("PUT", "/api/projects/lab/", 405),
        ("POST", "/api/schema/", 405),
        ("GET", "/api/projects/lab/sentences/?page=0", 400),
        ("GET", "/api/projects/lab/sentences/?page=1&page=2", 400),
        ("GET", "/api/projects/lab/jobs/?kind=%00", 400),
        ("GET", "/api/projects/lab/export/?format=jsonl&lable=general", 400),
        ("GET", "/api/projects/lab/annotations/?sentence=null", 400),
        ("PATCH", "/api/projects/lab/", 400),
    ],
)
def test_errors_are_json(lab, method, path, status):
    response = lab.lead.client.generic(method, path, headers={"Accept": "text/html"})
    assert (response.status_code, list(response.json())) == (status, ["detail"])


def test_a_crash_is_json_and_a_missing_slash_keeps_the_method(lab, monkeypatch):
    assert lab.lead.api("POST", "next").status_code == 308
    monkeypatch.setattr("annotator.curation.queue.claims.claim_next", None)
    lab.lead.client.raise_request_exception = False
    response = lab.lead.api("POST", "next/")
    assert (response.status_code, response.json()) == (500, {"detail": "Internal Server Error."})


def test_paging_gives_each_row_once_and_keeps_the_filters(lab):
    lab.fill(5)
    lab.load([line(PAIR)])
    client = Client(headers={"Authorization": f"Token {issue_token(lab.lead.member.user)}"})
    url, seen = "/api/projects/lab/sentences/?text=heart&page_size=2", []
    while url:
        page = client.get(url).json()
        url, seen = page["next"], seen + [each["id"] for each in page["results"]]
    assert (page["count"], seen) == (5, [each.pk for each in lab.sentences[:5]])
    assert results(lab.lead, "sentences/?page=9") == []


def test_a_lead_starts_and_changes_a_project(lab):
    made = create(lab.lead, slug="Second", template="cause-effect").json()
    assert (made["slug"], made["role"]) == ("second", "lead")
    assert create(lab.lead, slug="third", schema=made["schema"]).json()["schema"] == made["schema"]
    assert "already" in create(lab.lead, slug="second").json()["detail"]
    curator = lab.person("first")
    assert create(curator, slug="fourth").status_code == 403
    assert [each["slug"] for each in curator.client.get("/api/projects/").json()["results"]] == ["lab"]
    before = lab.lead.api("GET", "").json()
    assert lab.lead.api("PATCH", "", {"suggestions": True}).json() == before | {"suggestions": True}


def test_a_lead_invites_and_changes_members_but_keeps_a_lead(lab):
    first = lab.person("first")
    assert Client().get(lab.lead.api("POST", "invitations/", {"role": "viewer"}).json()["url"]).status_code == 200
    assert lab.lead.api("PATCH", f"members/{first.member.pk}/", {"removed": True}).json()["removed"]
    assert first.api("GET", "").status_code == 404
    assert lab.lead.api("PATCH", f"members/{lab.lead.member.pk}/", {"role": "viewer"}).status_code == 400
    assert [(each["role"], each["removed"]) for each in results(lab.lead, "members/")] == [
        ("lead", False),
        ("curator", True),
    ]


def test_sentences_and_annotations_are_blind(lab):
    lab.configure(overlap_share=1)
    first, second, viewer = lab.person("first"), lab.person("second"), lab.person("viewer", "viewer")
    lab.load([line(PAIR)])
    [pk] = first.label(1)
    for person in (second, lab.lead):
        assert results(person, "annotations/") == results(person, "sentences/?label=anatomical") == []
        assert "anatomical" not in person.api("GET", f"sentences/{pk}/").text
    assert results(second, "annotations/?curator=first") == 400
    assert viewer.api("GET", f"sentences/{pk}/").status_code == 404
    second.label(1)
    assert [each["annotator"] for each in results(second, "annotations/")] == ["second"]
    assert results(second, "sentences/")[0]["gold"] is None
    assert not lab.lead.member.exposures.exists()
    assert [each["annotator"] for each in results(lab.lead, f"annotations/?sentence={pk}")] == ["first", "second"]
    assert lab.lead.member.exposures.count() == 1
    [gold] = results(viewer, "sentences/")
    assert (gold["gold"]["relations"][0]["label"], gold["annotations"]) == ("anatomical", [])


def test_a_longer_page_takes_no_more_queries(lab, django_assert_max_num_queries):
    lab.load(labelled_lines(40), annotator="first")
    for path in ("sentences/", "annotations/"):
        with django_assert_max_num_queries(20):
            assert len(results(lab.lead, path)) == 40


def test_jobs_are_listed_and_cancelled_and_their_results_are_for_leads(lab):
    lab.fill(1)
    job = enqueue(lab.project, "upkeep", "Upkeep")
    assert job.pk in [each["id"] for each in results(lab.lead, "jobs/?state=queued")]
    assert lab.lead.api("POST", f"jobs/{job.pk}/cancel/").json()["state"] == "cancelled"
    assert results(lab.lead, "jobs/?kind=import")[0]["result"]["sentences"] == 1
    assert results(lab.person("first"), "jobs/?kind=import")[0]["result"] is None
    assert Lab("other").lead.api("GET", f"jobs/{job.pk}/").status_code == 404


def test_an_export_links_to_its_report(lab):
    lab.load(labelled_lines(2))
    response = lab.lead.api("GET", "export/?format=pairs&document=doc0&document=doc1")
    assert len(b"".join(response.streaming_content).splitlines()) == 3
    assert lab.lead.client.get(response["Link"][1:].partition(">")[0]).json()["labels"] == 2
