"""What models do in a project of whole abstracts, through the commands, the API and the pages."""

import gzip
import json
import re

import pytest

from annotator.corpus.models import Split
from annotator.curation.models import Help
from annotator.curation.suggestions.store import COMBINED, MODEL, suggested_ids
from annotator.projects.models import Project
from benchmarks.support.causal_findings import findings_of, says
from benchmarks.support.causal_stand_in import finding, install_card
from benchmarks.support.data import SHARED
from benchmarks.support.language_model_stand_in import StandIn
from ml.errors import InputError
from ml.pipeline import Pipeline
from models_app.causal.training_gold import training_projects
from models_app.learning.storage import open_file
from tests.abstracts_for_models import MARKED, TYPES, abstract
from tests.backup.support import all_rows
from tests.graph.support import edges, evidence
from tests.lab import Lab, Person, command
from tests.language_model.support import PAGE, start, work
from tests.shared import needs_corpora

CAUSES = "Positive_Correlation"
LABELS = ("C100", "D200", CAUSES), ("C100", "300", "no-relation"), ("D200", "300", "no-relation")


@pytest.fixture
def lab(transactional_db, electra, settings, tmp_path, monkeypatch):
    settings.HOME, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    monkeypatch.setattr("annotator.curation.blinding.UNASSISTED_SHARE", 0)
    lab = Lab(template="abstract-relations", encoder=str(electra))
    lab.configure(suggestions=True)
    train_briefly(lab.project)
    return lab


def train_briefly(project):
    project.tunings.create(requested_encoder=project.encoder, trials=[{"learning_rate": 1e-4, "epochs": 1}])


def fill(lab, numbers, *labels, marked=MARKED, split="train", **options):
    lab.load([abstract(marked, *labels, n=n) for n in numbers], split=split, **options)


def shown(response):
    assert response.status_code == 200
    return " ".join(re.sub(r"<[^>]*>", " ", response.content.decode()).split())


def suggested(task):
    return {(each["head"], each["tail"]): each["label"] for each in task["suggestions"]}


@needs_corpora
def test_biored_is_imported_trained_on_and_scored_on_every_relation(transactional_db, electra, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    folder = SHARED / "corpora/biored"
    with gzip.open(folder / "Train.PubTator.gz", "rt") as file:
        training = file.read().split("\n\n")[:8]
    development = (folder / "Dev.PubTator").read_text().split("\n\n")
    # One of these relates a gene to itself.
    test = development[:3] + [each for each in development if each.startswith("24036311|")]
    command("create_project", "biored", "--template", "abstract-relations")
    Project.objects.update(encoder=str(electra))
    train_briefly(Project.objects.get())
    for split, documents in (("train", training), ("test", test)):
        (path := tmp_path / f"{split}.PubTator").write_text("\n\n".join(documents) + "\n")
        command("import_corpus", "biored", path, "--split", split, "--exhaustive")
    assert command("train", "biored")["sentences"] == 8
    figures = command("evaluate", "biored")
    relations = [line for each in test for line in each.split("\n") if re.match(r"\d+\t[A-Z]", line)]
    assert (figures["sentences"], figures["positives"]) == (4, len(relations))
    assert 0 <= figures["exact"]["recall"] <= figures["target"]["recall"] < 1
    assert figures["sources"] == {MODEL: {name: figures[name] for name in ("target", "exact")}}


def test_a_round_suggests_relations_between_entities_and_its_model_reads_new_abstracts(lab, tmp_path):
    fill(lab, range(12), *LABELS, annotator="first")
    fill(lab, range(12, 14), *LABELS, annotator="first", split="test")
    fill(lab, range(20, 100))
    command("train", "lab")
    assert 0 < len(suggested_ids(lab.project, MODEL)) < 80
    assert suggested_ids(lab.project, COMBINED) == suggested_ids(lab.project, MODEL)
    assert suggested(lab.lead.next())["C100", "D200"] == CAUSES
    page = shown(lab.lead.get("model/"))
    assert "on 12 abstracts" in page
    assert "sentence" not in page.lower()

    (path := tmp_path / "new.jsonl").write_text(json.dumps(abstract(n=500)))
    assert command("predict", "lab", path, "--output", tmp_path / "out.jsonl", "--related-only")["sentences"] == 1
    [relation] = json.loads((tmp_path / "out.jsonl").read_text())["relations"]
    assert (relation["head"], relation["tail"], relation["label"]) == ("C100", "D200", CAUSES)

    request = lab.lead.api("POST", "predictions/", {"text": abstract(n=501)["text"]}).json()
    lab.lead.api("POST", "knowledge/predict/")
    lab.work()
    answer = shown(lab.lead.get(f"model/try/{request['id']}/"))
    assert "1 abstract" in answer
    assert f"Zolmarin {CAUSES}" in answer
    assert len(suggested_ids(lab.project, MODEL)) == 80
    with open_file(lab.project.versions.get()) as file:
        [read] = Pipeline.load(file).read(abstract(n=502)["text"])
    assert [each["label"] for each in read["relations"]] == [CAUSES]

    before = all_rows(), edges(lab.lead)
    command("backup", tmp_path / "lab.zip")
    command("restore", tmp_path / "lab.zip", "--overwrite")
    assert (all_rows(), edges(Person(lab.lead.member))) == before

    fill(lab, [600], *LABELS, annotator="first")
    command("train", "lab")
    assert lab.project.versions.get(number=2).continued_from


def test_a_files_suggestions_reach_the_editor_and_knowledge(lab):
    fill(lab, [1])
    fill(lab, [1], ("MESH:C100", "D200", CAUSES), marked=MARKED.replace("C100", "MESH:C100"), suggestions="tool")
    [edge] = edges(lab.lead).values()
    assert (edge["label"], edge["predicted"]["papers"]) == (CAUSES, 1)
    assert suggested(lab.lead.next()) == {label[:2]: label[2] for label in LABELS}


def test_the_language_model_marks_an_abstract_and_a_curator_accepts_its_answer(lab, settings):
    text = abstract()["text"]
    lab.load([{"document": "paper", "text": text}], split="train")
    entities = [
        {"id": "e1", "names": ["zolmarin", "ZM"], "type": TYPES["C"]},
        {"id": "e2", "names": ["renal failure", "kidney failure"], "type": TYPES["D"]},
    ]
    with StandIn([{"entities": entities, "relations": [{"head": "e1", "tail": "e2", "label": CAUSES}]}]) as server:
        settings.LANGUAGE_MODEL = server.endpoint
        assert "tokens an abstract" in shown(lab.lead.get(PAGE))
        start(lab, server)
        work()
        assert command("suggest", "lab")["asked"] == 0
    task = lab.lead.next()
    assert (len(task["mentions"]), suggested(task)) == (6, {("m1", "m2"): CAUSES})
    assert lab.lead.submit(task, (1, 2, CAUSES)).status_code == 200


def test_knowledge_quotes_only_the_sentences_in_which_a_pair_occurs(lab):
    fill(
        lab, [1, 2], ("C100", "D200", CAUSES), ("300", "C100", "Association"), ("300", "300", "Bind"), annotator="first"
    )
    found = {label: edge for (_, label, _), edge in edges(lab.lead).items()}
    assert {label: edge["papers"] for label, edge in found.items()} == {CAUSES: 2, "Association": 2}
    pieces = evidence(lab.lead, found[CAUSES])[0]["pieces"]
    assert "".join(text for text, _ in pieces) == "Zolmarin and renal failure in trial 1. … ZM caused kidney failure."
    assert [text for text, part in pieces if part] == ["Zolmarin", "renal failure", "ZM", "kidney failure"]
    graph = lab.lead.api("GET", "knowledge/").json()
    assert (graph["unit"], {node["concept"] for node in graph["nodes"]}) == ("abstract", {"C100", "D200", "300"})


def test_a_wrong_label_between_entities_is_found_and_reviewed(lab):
    fill(lab, range(15), *LABELS, annotator="first")
    fill(lab, [15], ("C100", "D200", "no-relation"), *LABELS[1:], annotator="first")
    lab.lead.post("review/")
    lab.work()
    page = shown(lab.lead.get("review/"))
    assert "in trial 15" in page
    assert "weighed daily" not in page
    [doubted] = lab.lead.api("GET", "review/").json()["results"]
    [doubt] = lab.lead.api("GET", f"sentences/{doubted}/review/").json()["doubts"]
    assert {doubt["head"], doubt["tail"]} == {"C100", "D200"}
    assert lab.lead.api("POST", f"sentences/{doubted}/review/").status_code == 204
    assert lab.lead.api("GET", "review/").json()["results"] == []
    curve = command("simulate", "lab", "--seeds", 1, "--folds", 2)["strategies"]["random"]["curve"]
    assert curve[-1]["found"] == 1


def test_with_no_label_the_abstracts_are_ranked_by_likeness(lab):
    fill(lab, range(4))
    assert command("train", "lab") == {"version": None, "ranked": 4}
    assert set(lab.sentences.values_list("split", flat=True)) == {Split.TRAINING}


def test_the_causal_model_is_not_trained_on_abstracts(lab):
    with pytest.raises(InputError, match="labels whole abstracts"):
        training_projects(["lab"])


def test_a_causal_run_reads_abstracts_by_sentence_and_counts_as_help_with_them(lab):
    fill(lab, [1])
    install_card()
    lab.lead.post("causes/start/", own="")
    with finding(findings_of(says("ZM", "kidney failure", document="paper1"))) as model:
        lab.work()
    sentences = [each.text for each in model.call_args.args[1]]
    assert (len(sentences), sentences[-1]) == (5, "ZM caused kidney failure.")
    assert lab.lead.api("GET", f"causes/{lab.project.extractions.get().pk}/files/edges.csv/").status_code == 200
    assert [each.help for each in lab.lead.member.exposures.all()] == [Help.SUGGESTIONS]
