import csv
import fcntl
import hashlib
import io
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import msgspec
import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotator.corpus.models import Split
from annotator.jobs.context import JobStopped
from annotator.jobs.models import Job
from annotator.projects import schemas
from benchmarks.support.causal_findings import kidneys
from benchmarks.support.causal_stand_in import finding, install_card
from ml.causal.corpora.catalogue import CATALOGUE, CatalogueEntry, PublishedFile
from models_app.causal import training
from models_app.causal.export import FILES
from models_app.causal.models import TrainedModel
from models_app.causal.storage import FOLDER, store_model
from models_app.causal.training_gold import TrainingGold, collect_gold, training_projects
from tests.causal.runs import upload
from tests.causal.tiny import tiny_model
from tests.lab import Lab, command, line

pytestmark = pytest.mark.usefixtures("transactional_db")


@pytest.fixture
def train():
    """Stands in for the minutes of training, which tests/ml covers, and gives a real model."""
    model = tiny_model()
    with mock.patch("ml.causal.training.pipeline.train", return_value=model) as stand_in:
        yield stand_in


@pytest.fixture
def papers(tmp_path):
    path = tmp_path / "papers.txt"
    path.write_text("Smoking causes emphysema and cancer. We recorded age.")
    return path


def refusal(*arguments):
    with pytest.raises(CommandError) as raised:
        command(*arguments)
    return str(raised.value)


def test_a_trained_model_is_stored_and_extracts_from_a_command_and_from_a_job(train, papers, tmp_path):
    card = command("causal_train", "--data", tmp_path, "--classifier", "bilstm")
    assert (train.call_args.kwargs["classifier"], train.call_args.kwargs["encoder"]) == ("bilstm", None)
    assert card["figures"] == json.loads(msgspec.json.encode(tiny_model().card.figures))
    output = tmp_path / "new" / "found"
    summary = command("causal_extract", papers, "--output", output)
    assert (summary["sentences"], summary["model"], summary["warning"]) == (2, card["version"], "")
    assert summary["entities_by"]
    assert all((output / name).is_file() for name in FILES)
    rows = list(csv.DictReader(io.StringIO((output / "edges.csv").read_text())))
    assert ("smoking", "emphysema") in {(row["cause"].lower(), row["effect"]) for row in rows}
    lab = Lab()
    run = lab.lead.client.post("/api/projects/lab/causes/files/", {"files": upload(papers.read_text())}).json()
    lab.work()
    for_excel = lab.lead.api("GET", f"causes/{run['id']}/files/edges.csv/").content
    assert for_excel == b"\xef\xbb\xbf" + (output / "edges.csv").read_bytes()


def test_it_says_when_no_sentence_names_the_disease(papers, tmp_path):
    TrainedModel.objects.create(card={}, file=store_model(tiny_model()))
    said, printed = io.StringIO(), io.StringIO()
    call_command("causal_extract", papers, "--disease=lupus", f"--output={tmp_path}/out", stdout=printed, stderr=said)
    assert "No sentence names “lupus”" in said.getvalue()
    assert "Entities found by" in printed.getvalue()


def test_what_is_wrong_is_said_before_a_model_loads(papers, tmp_path):
    output = tmp_path / "out"
    assert "axonote causal_train" in refusal("causal_extract", papers, "--output", output)
    install_card()
    (empty := tmp_path / "empty.txt").touch()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "edges.csv").write_text("my own")
    problems = {
        "no file there": [tmp_path / "none.txt", "--output", output],
        "empty.txt": [papers, empty, "--output", output],
        "give the disease too": [papers, "--alias", "SS", "--output", output],
        "empty.txt: the file is empty": [papers, "--vocabulary", empty, "--output", output],
        "not a folder that you can write in": [papers, "--output", empty / "out"],
        "among the inputs": [tmp_path, "--output", output],
        "not from an earlier export": [papers, "--output", tmp_path / "mine"],
    }
    with finding(None) as model:
        for problem, arguments in problems.items():
            assert problem in refusal("causal_extract", *arguments)
    assert not model.called
    assert not output.exists()


def test_any_format_any_labels_and_any_vocabulary_types_are_read_and_a_second_run_replaces_the_first(tmp_path):
    install_card()
    marked = line("[Sicca] causes [nephritis].", (1, 2, "brings about"), document="PMC1")
    (tmp_path / "a.jsonl").write_text(json.dumps(marked))
    (tmp_path / "b.csv").write_text("pmid,abstract\n12345,It is rare. It hurts.\n", encoding="utf-16")
    (tmp_path / "terms.csv").write_text("term,concept,type\nnephritis,D009393,disease\n")
    inputs = [tmp_path / "a.jsonl", tmp_path / "b.csv", "--vocabulary", tmp_path / "terms.csv"]
    for _ in range(2):
        with finding(kidneys()) as model:
            assert command("causal_extract", *inputs, "--output", tmp_path / "out")["set_aside"]["count"] == 0
    _, sentences, _, _, [term], _ = model.call_args.args
    assert [(each.document, each.markup.mentions) for each in sentences] == [("PMC1", ()), ("12345", ()), ("12345", ())]
    assert term.concept == "D009393"


def test_a_project_adds_its_training_gold_under_the_templates_names(train, tmp_path):
    pairs, factors = Lab("pairs", "cause-effect"), Lab("factors", "disease-factors")
    lines = [line(f"[Drug {n}] causes [rash].", (1, 2, "causes"), document=f"doc{n}") for n in range(5)]
    pairs.load(lines, annotator="first")
    pairs.load([line("[Drug 1] causes [rash].", (1, 2, "associated"), document="doc1")], annotator="second")
    factors.load([line("Most had [dry eyes]."), line("Drug 4 causes [rash].")], annotator="first")
    for lab, splits in ((pairs, "training training test validation training"), (factors, "training test")):
        for sentence, split in zip(lab.sentences, splits.split(), strict=True):
            lab.sentences.filter(pk=sentence.pk).update(split=Split(split))
    causes, *others = pairs.project.schema.labels
    renamed = msgspec.structs.replace(causes, name="leads to", former_names=("causes",))
    schemas.store_schema(pairs.project, msgspec.structs.replace(pairs.project.schema, labels=(renamed, *others)))
    command("causal_train", "--data", tmp_path, "--project", "Pairs", "--project", "factors", "--project", "pairs")
    [pair], [factor] = (train.call_args.kwargs[name] for name in ("gold", "factor_gold"))
    assert (pair.text, pair.markup.relations[0].label) == ("Drug 0 causes rash.", "causes")
    assert (factor.text, factor.markup.mentions[0].type) == ("Most had dry eyes.", "signs and symptoms")
    assert collect_gold(training_projects(["pairs"])).counts == {"pairs": 2}


def test_a_wrong_project_or_folder_is_refused_at_once(lab, tmp_path):
    assert "cause-effect template" in refusal("causal_train", "--data", tmp_path, "--project", "lab")
    assert "no project 'none'" in refusal("causal_train", "--data", tmp_path, "--project", "none")
    assert "not a folder" in refusal("causal_train", "--data", tmp_path / "none")


def test_without_data_it_shows_the_licences_and_downloads_from_the_mirror(train, tmp_path, monkeypatch):
    file = PublishedFile(name="a.txt", path="a.txt", size=4, sha256=hashlib.sha256(b"text").hexdigest())
    listing = CatalogueEntry(
        title="Made up", credit="A model", licence="CC0", repository="r", commit="c", files=(file,)
    )
    (tmp_path / "r" / "c").mkdir(parents=True)
    (tmp_path / "r" / "c" / "a.txt").write_bytes(b"text")
    said, printed = io.StringIO(), io.StringIO()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(training.MIRROR, f"http://127.0.0.1:{server.server_port}")
        with mock.patch.dict(CATALOGUE, {"made_up": listing}, clear=True):
            call_command("causal_train", stdout=printed, stderr=said)
        server.shutdown()
    assert "Licence: CC0" in said.getvalue()
    assert (train.call_args.args[0] / "made_up" / "a.txt").read_bytes() == b"text"
    assert train.call_args.args[0].is_relative_to(settings.HOME)
    assert all(name in printed.getvalue() for name in tiny_model().card.figures)


def test_a_job_resumes_from_its_checkpoints_is_applied_once_and_old_files_are_pruned(train, lab, tmp_path):
    def die(data, work, **_):
        work.mkdir(exist_ok=True)
        (work / "step").touch()
        raise SystemExit

    for _ in range(2):
        install_card()
    lab.lead.member.user.is_superuser = True
    lab.lead.member.user.save()
    lab.lead.post("causes/model/", data_folder=tmp_path)
    train.side_effect = die
    with pytest.raises(SystemExit):
        lab.work()
    train.side_effect = lambda data, work, **_: (work / "step").stat() and tiny_model()
    lab.work()
    assert not train.call_args.args[1].exists()
    Job.objects.update(state=Job.State.QUEUED)
    lab.work()
    assert (train.call_count, Job.objects.get().state) == (2, "done")
    assert [bool(each.file) for each in TrainedModel.objects.order_by("pk")] == [False, True, True]
    assert len(default_storage.listdir(FOLDER)[1]) == 2
    assert f"Causal model {Job.objects.get().result['model']}" in lab.lead.get("causes/model/").text


def test_a_second_training_waits_for_the_first_and_can_be_cancelled_meanwhile(train, tmp_path):
    (settings.HOME / "causal").mkdir(exist_ok=True)
    report = mock.Mock(side_effect=JobStopped)
    with (settings.HOME / "causal" / "lock").open("w") as first:
        fcntl.flock(first, fcntl.LOCK_EX)
        with pytest.raises(JobStopped):
            training.train_model(tmp_path, TrainingGold(), "", report)
    assert "Waiting for another training" in report.call_args.args[0]
    assert not train.called
