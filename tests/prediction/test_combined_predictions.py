"""`predict`, Try it and pool runs give the combination of every source, and follow the version in use."""

import json

from annotator.corpus.models import Split, State
from annotator.curation.blinding import may_help
from annotator.curation.models import Suggestion
from annotator.curation.suggestions.store import COMBINED, MODEL, suggested_ids
from models_app.learning.rollback import roll_back
from models_app.prediction import pool_runs
from tests.curation.test_suggestion_sources import predicted, read_by
from tests.lab import command


def versions(name):
    return set(Suggestion.objects.filter(source__name=name).values_list("model_version", flat=True))


def train_again(lab):
    lab.lead.api("POST", "models/", {})
    lab.work()
    lab.project.versions.get(number=2).activate()


def test_with_no_model_predict_gives_what_the_sources_have_read(lab, tmp_path):
    lab.fill(2)
    known, unknown = lab.sentences
    read_by(lab, "tool", "functional", [known])
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": each.text}) for each in (known, unknown)))
    assert command("predict", "lab", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl")["version"] is None
    lines = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [[pair["label"] for pair in each["relations"]] for each in lines] == [["functional"], []]


def test_trying_a_held_out_sentence_reveals_no_stored_suggestion_to_a_lead(lab):
    lab.fill(12)
    lab.configure(salt="fixed")
    read_by(lab, "tool", "functional")
    helped, held_out, *_ = (each for each in lab.sentences if may_help(lab.project, each))
    lab.sentences.filter(pk=held_out.pk).update(split=Split.TEST)
    asked = lab.lead.api("POST", "predictions/", {"text": f"{helped.text}\n\n{held_out.text}"}).json()
    lab.work()
    results = lab.lead.api("GET", f"predictions/{asked['id']}/").json()["results"]
    assert [len(each["relations"]) for each in results] == [1, 0]


def test_a_roll_back_leaves_nothing_of_the_other_version_and_keeps_the_other_sources(trained):
    project, pool = trained.project, trained.sentences.filter(state=State.OPEN)
    read_by(trained, "tool", "functional", pool[:3])
    train_again(trained)
    pool_runs.request_pool_run(project)
    trained.work()
    assert (versions(MODEL) >= {2}, predicted(trained.lead) > 3) == (True, True)
    roll_back(project.versions.get(number=1))
    assert 2 not in versions(MODEL) | versions(COMBINED)
    trained.work()
    assert suggested_ids(project, COMBINED) >= {each.pk for each in pool[:3]}
    assert versions(MODEL) == {1}


def test_a_pool_run_goes_on_with_the_version_that_replaced_its_own(trained):
    train_again(trained)
    pool_runs.request_pool_run(trained.project)
    roll_back(trained.project.versions.get(number=1))
    trained.work()
    assert versions(MODEL) == versions(COMBINED) == {1}
    assert trained.project.prediction_runs.get(published=True).model_version == 1
