import pytest
from django.core.files.storage import default_storage

from annotator.corpus.models import Sentence, Split
from annotator.curation.models import Help
from annotator.jobs.models import Job
from annotator.projects.models import Project
from benchmarks.support.causal_findings import findings_of, kidneys, says
from benchmarks.support.causal_stand_in import finding, install_card
from models_app.causal import extract
from models_app.causal.export import FILES
from models_app.causal.models import Extraction
from tests.causal.runs import drugs, finished, upload
from tests.lab import Lab, Person, line


def stored(extraction):
    folder = f"causal/runs/{extraction.pk}"
    return default_storage.listdir(folder)[1] if default_storage.exists(folder) else []


def pool(lab, count):
    lab.load([line(f"Drug{n} causes [rash{n}].", document=f"doc{n}") for n in range(count)], keep_all=True)
    lab.sentences.update(split=Split.TRAINING)
    lab.project.documents.update(split=Split.TRAINING)
    return list(lab.sentences)


def test_with_no_model_the_page_and_the_api_say_who_can_train_one(lab):
    assert "A site administrator can train" in lab.lead.get("causes/").text
    assert "A site administrator can train" in lab.lead.api("POST", "causes/", {}).json()["detail"]
    assert lab.lead.api("GET", "causes/model/").status_code == 404


def test_a_run_reads_uploads_with_the_disease_and_vocabulary_and_offers_its_files(lab):
    install_card()
    lab.lead.client.post("/api/projects/lab/vocabulary/", {"files": upload("nephritis", "terms.txt")})
    text = "Sicca causes nephritis. It is rare. It is rare."
    page = lab.lead.post(
        "causes/start/", uploads=upload(text), disease=" sicca ", aliases="SS\r\n\r\npSS", vocabulary="on"
    )
    assert "Waiting to start" in page.text
    with finding(kidneys()) as model:
        lab.work()
    _, sentences, disease, aliases, vocabulary, *_ = model.call_args.args
    assert [each.text for each in sentences] == ["Sicca causes nephritis.", "It is rare."]
    assert (disease, aliases, [each.text for each in vocabulary]) == ("sicca", ["SS", "pSS"], ["nephritis"])
    viewer, extraction = lab.person("viewer", "viewer"), Extraction.objects.get()
    run = f"causes/{extraction.pk}/"
    assert not default_storage.exists(extraction.files[0][1])
    assert viewer.api("GET", run).json()["summary"]["set_aside"]["count"] == 1
    assert all(words in viewer.get(f"{run}about/").text for words in ("0.750", "vocabulary matcher", "read already"))
    edge = viewer.api("GET", f"{run}graph/").json()["edges"][0]
    assert viewer.api("GET", f"{run}evidence/?edge={edge['id']}").json()["count"] == 2
    assert all(viewer.api("GET", f"{run}files/{name}/").status_code == 200 for name in FILES)
    assert viewer.api("GET", f"{run}files/findings.json/").status_code == 404
    assert Lab("other").lead.api("GET", f"{run}graph/").status_code == 404


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({}, "Choose at least one file"),
        ({"own": ""}, "no sentence to read"),
        ({"own": "", "aliases": "SS"}, "give the disease too"),
        ({"own": "", "disease": "x" * 201}, "at most 200 characters"),
    ],
)
def test_a_run_that_cannot_start_says_why(lab, fields, problem):
    install_card()
    assert problem in lab.lead.post("causes/start/", **fields).text
    assert not Extraction.objects.exists()


def test_a_broken_or_oversized_upload_fails_before_the_model_loads(lab, monkeypatch):
    install_card()
    monkeypatch.setattr(extract, "MAX_SENTENCES", 1)
    for file, problem in ((upload("", "empty.txt"), "empty.txt"), (upload("One is. Two are."), "1 sentences at most")):
        run = lab.lead.client.post("/api/projects/lab/causes/files/", {"files": file}).json()
        lab.work()
        assert problem in lab.lead.api("GET", f"causes/{run['id']}/").json()["job"]["error"]
        assert lab.lead.api("GET", f"causes/{run['id']}/graph/").status_code == 400


def test_a_lead_names_the_column_of_a_table(lab):
    install_card()
    lab.lead.post("causes/start/", uploads=upload("a,b,c\n1,It is rare.,It hurts.\n", "table.csv"), text_column="c")
    with finding(kidneys()) as model:
        lab.work()
    assert [each.text for each in model.call_args.args[1]] == ["It hurts."]


def test_a_run_is_applied_once_and_deleting_it_leaves_no_file(lab):
    run = finished(lab, kidneys())
    extraction = Extraction.objects.get()
    Job.objects.update(state=Job.State.QUEUED)
    with finding(drugs(1)) as model:
        lab.work()
    assert (model.called, len(stored(extraction)), Job.objects.get().state) == (False, 1, "done")
    assert lab.lead.api("DELETE", run).status_code == 204
    assert (stored(extraction), lab.lead.api("GET", "causes/").json()["count"]) == ([], 0)


def test_a_run_that_is_deleted_while_the_model_reads_saves_nothing(lab):
    install_card()
    lab.lead.post("causes/start/", uploads=upload())
    extraction = Extraction.objects.get()
    with finding(None) as model:
        model.side_effect = lambda *_, **__: lab.lead.post(f"causes/{extraction.pk}/delete/") and kidneys()
        lab.work()
    assert (Job.objects.get().state, stored(extraction)) == ("cancelled", [])


def test_of_the_projects_held_out_sentences_only_gold_is_read(lab):
    install_card()
    training, _, gold = pool(lab, 3)
    lab.lead.submit(lab.lead.open(gold.pk))
    lab.sentences.exclude(pk=training.pk).update(split=Split.TEST)
    assert lab.lead.api("POST", "causes/", {}).status_code == 202
    with finding(drugs(1)) as model:
        lab.work()
    assert [each.document for each in model.call_args.args[1]] == ["doc0", "doc2"]


def test_a_lead_sees_nothing_of_a_sentence_that_they_hold_and_reading_the_others_is_recorded(lab):
    pool(lab, 3)
    held, run = lab.lead.next(), finished(lab, drugs(3))
    assert "leave out 1 sentence" in lab.lead.get(run).text
    edges = lab.lead.api("GET", f"{run}graph/").json()["edges"]
    assert (len(edges), lab.lead.member.exposures.count()) == (2, 0)
    lab.lead.api("GET", f"{run}evidence/?edge={edges[0]['id']}")
    assert lab.lead.member.exposures.get().help == Help.SUGGESTIONS
    assert all(held["text"] not in lab.lead.api("GET", f"{run}files/{name}/").text for name in FILES)
    assert lab.lead.member.exposures.count() == 2
    assert held["text"] in lab.person("viewer", "viewer").api("GET", f"{run}files/edges.csv/").text


def test_uncertain_sentences_go_once_to_a_project_that_is_made_once(lab):
    Lab("lab-causes")
    run = finished(lab, drugs(30))
    assert lab.lead.api("POST", f"{run}corrections/", {"count": 20}).json()["project"] == "lab-causes-2"
    assert "on their way" in lab.lead.post(f"{run}corrections/", count=20).text
    lab.work()
    there = Person(Project.objects.get(slug="lab-causes-2").members.get(user=lab.lead.member.user, role="lead"))
    first = there.next()
    assert first["text"] == "Drug29 causes rash29."
    assert [(each["spans"], each["type"]) for each in first["mentions"]] == [
        ([[0, 6]], "factor"),
        ([[14, 20]], "factor"),
    ]
    assert there.api("GET", "annotations/").json()["count"] == 0
    there.submit(first)
    lab.lead.post(f"{run}corrections/", count=100)
    lab.work()
    page = lab.lead.get(f"{run}corrections/").text
    assert "Sent 10 sentences" in page
    assert [each.split for each in Sentence.objects.of(there.member.project)] == [Split.TRAINING] * 30
    assert "Nothing is left" in lab.lead.api("POST", f"{run}corrections/", {}).json()["detail"]
    assert "make you a lead" in lab.person("later", "lead").api("POST", f"{run}corrections/", {}).json()["detail"]
    assert Project.objects.count() == 3


def test_a_cause_effect_project_gets_its_own_sentences_marked_and_first_but_no_held_out_one(transactional_db):
    lab = Lab(template="cause-effect")
    lab.sentences.filter(pk=pool(lab, 4)[3].pk).update(split=Split.TEST)
    run = finished(lab, drugs(4))
    for _ in range(2):
        assert lab.lead.api("POST", f"{run}corrections/", {"count": 1}).json()["project"] == "lab"
        lab.work()
    served = [lab.person(name).next() for name in ("first", "second")]
    assert [(each["text"][:5], len(each["mentions"])) for each in served] == [("Drug1", 2), ("Drug2", 2)]
    assert lab.sentences.count() == 4


def test_a_run_says_when_no_sentence_names_the_disease(lab):
    install_card()
    lab.lead.post("causes/start/", uploads=upload(), disease="lupus")
    with finding(findings_of(disease="lupus")):
        lab.work()
    assert "No sentence names “lupus”" in lab.lead.get(f"causes/{Extraction.objects.get().pk}/").text
    assert "No sentence names" not in lab.lead.get(finished(lab, findings_of(says("a", "b")))).text


def test_only_an_administrator_trains_and_a_second_click_adds_no_job(lab, tmp_path):
    Lab("pairs", "cause-effect")
    assert lab.lead.post("causes/model/", data_folder=tmp_path).status_code == 403
    assert lab.lead.api("POST", "causes/model/", {}).status_code == 403
    lab.lead.member.user.is_superuser = True
    lab.lead.member.user.save()
    assert "not a folder" in lab.lead.post("causes/model/", data_folder=tmp_path / "none").text
    assert "neither" in lab.lead.api("POST", "causes/model/", {"projects": ["lab"]}).json()["detail"]
    for _ in range(2):
        lab.lead.post("causes/model/", data_folder=tmp_path, projects=["pairs"])
    job = Job.objects.get()
    assert (job.queue, job.arguments["projects"]) == ("causal", ["pairs"])
