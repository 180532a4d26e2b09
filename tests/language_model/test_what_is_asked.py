import json
from dataclasses import replace as with_fields

import pytest
from django.core.management import CommandError
from msgspec import to_builtins

from annotator.corpus.models import Split
from annotator.curation.blinding import may_help
from annotator.curation.models import Exposure, Revision
from annotator.curation.queue.overlap import drawn_for_overlap
from annotator.curation.queue.ranking import publish_ranking, stage_ranking
from annotator.curation.suggestions.store import COMBINED, LANGUAGE_MODEL, delete_suggestions, read_suggestions
from annotator.jobs.models import Job
from ml.suggestions import align
from models_app.prediction.language_model import order
from models_app.prediction.language_model.keep_ahead import wake_runs
from tests.lab import command, line, pool_lines, relations
from tests.language_model.support import PAGE, answers, sent, start, status, work

NOTHING = {"asked": 0, "answered": 0, "failed": 0}


def edit_first_label(lab, **changes):
    schema = to_builtins(lab.project.schema)
    schema["labels"][0].update(changes)
    lab.configure(schema_json=json.dumps(schema))


def test_it_reads_in_the_order_of_the_queue_and_never_twice(lab, server):
    lab.fill(9)
    ids = [each.pk for each in lab.sentences][::-1]
    publish_ranking(stage_ranking(lab.project, 0, ids))
    assert lab.lead.api("POST", f"knowledge/queue/{ids[-1]}/").status_code < 300
    assert command("suggest", "lab", "--limit", 3) == {"asked": 3, "answered": 3, "failed": 0}
    assert set(answers(lab)) == {ids[-1], *ids[:2]} == set(read_suggestions(lab.project, COMBINED))
    assert command("suggest", "lab") == {"asked": 6, "answered": 6, "failed": 0}
    assert command("suggest", "lab") == NOTHING
    assert len(sent(server)) == len(set(sent(server))) == 9
    assert status(lab)["tokens"] == 9 * 110
    assert not Revision.objects.exists()


def test_gold_is_read_too_and_only_training_gold_is_an_example(lab, server):
    lab.fill(30)
    gold = []
    for _ in range(3):
        gold.append(sentence := lab.lead.next())
        assert lab.lead.submit(sentence, (1, 2, "anatomical"), (1, 3, "anatomical"), (2, 3, "no-relation"))
    lab.sentences.filter(pk=gold[0]["id"]).update(split=Split.TEST, text=gold[0]["text"] + " Test only.")
    lab.sentences.filter(pk=gold[1]["id"]).update(split=Split.VALIDATION, text=gold[1]["text"] + " Validation only.")
    lab.sentences.filter(pk=gold[2]["id"]).update(
        text="Axons of sensory ganglia, says a training paper, pass near blood vessels."
    )
    command("suggest", "lab", "--limit", 12)
    assert {each["id"] for each in gold} < set(answers(lab))
    bodies = [json.dumps(request.body) for request in server.requests]
    assert [sum(words in body for body in bodies) for words in ("Test only", "Validation only")] == [1, 1]
    assert all("training paper" in body for body in bodies)
    assert sum(body.count("training paper") for body in bodies) == 12


def test_one_text_in_several_papers_is_asked_about_once(lab, server):
    lab.fill(6)
    first = lab.sentences.first()
    lab.sentences.update(text=first.text, digest=first.digest)
    assert command("suggest", "lab")["asked"] == len(server.requests) == 1
    assert len(answers(lab)) == 6


def test_a_new_model_or_definition_is_a_new_question_and_a_new_name_is_not(lab, server, settings):
    lab.fill(2)
    command("suggest", "lab")
    edit_first_label(lab, name="wired", former_names=[lab.project.schema.labels[0].name])
    assert command("suggest", "lab") == NOTHING
    edit_first_label(lab, definition="Something else.")
    assert command("suggest", "lab")["answered"] == 2
    settings.LANGUAGE_MODEL = with_fields(server.endpoint, model="larger")
    assert command("suggest", "lab")["answered"] == 2
    delete_suggestions(lab.project, LANGUAGE_MODEL, [lab.sentences.first().pk])
    assert command("suggest", "lab")["answered"] == 1


def test_a_sentence_is_read_again_only_if_it_gains_a_mention(lab, server):
    lab.fill(2)
    command("suggest", "lab")
    lab.lead.label(1)
    sentence = lab.lead.next()
    sentence["mentions"].append({"id": "m4", "spans": [[3, 6]]})
    assert lab.lead.submit(sentence, (1, 2, "anatomical")).status_code == 200
    assert command("suggest", "lab")["asked"] == 1
    assert len(answers(lab)[sentence["id"]].mentions) == 4
    assert command("suggest", "lab") == NOTHING


def test_plain_text_with_no_vocabulary_starts_from_the_mentions_that_it_finds(lab, server):
    lab.load(b"Neurons innervate the heart in adult rats.", name="paper.txt")
    assert command("suggest", "lab")["answered"] == 1
    assert command("suggest", "lab") == NOTHING
    assert [each["spans"] for each in lab.lead.next()["mentions"]] == [[[0, 7]], [[8, 17]]]


def test_a_sentence_with_one_mention_keeps_it_and_gains_the_others(lab, server):
    lab.load([line("The [LC] neurons innervate the heart.")], keep_all=True)
    found = [{"id": "m1", "quote": "heart"}, {"id": "m2", "quote": "LC neurons"}]
    server.script.append({"mentions": found, "relations": relations((2, 1, "anatomical"))})
    assert command("suggest", "lab")["answered"] == 1
    assert command("suggest", "lab") == NOTHING
    mentions = lab.sentences.get().start.mentions
    assert [each.spans for each in mentions] == [((4, 6),), ((29, 34),)]
    [combined] = read_suggestions(lab.project, COMBINED).values()
    assert [each.label for each in align(combined, mentions, lab.project.schema)] == ["anatomical"]


def test_with_no_endpoint_everything_says_what_an_administrator_must_do(lab, settings):
    settings.LANGUAGE_MODEL = None
    lab.fill(2)
    with pytest.raises(CommandError, match="AXONOTE_LLM_URL"):
        command("suggest", "lab")
    responses = [lab.lead.get(PAGE), lab.lead.post(PAGE, limit=5), lab.lead.post(PAGE + "trial/")]
    responses += [lab.lead.api("POST", path, {}) for path in ("language-model/", "language-model/trial/")]
    assert all("AXONOTE_LLM_URL" in each.text for each in responses)
    assert not Job.objects.filter(kind="suggest").exists()


def test_looking_sends_nothing_and_shows_the_prompt_that_a_trial_sends(lab, server):
    lab.load(pool_lines(60))
    lab.configure(overlap_share=0.4)
    preview = status(lab)["preview"]
    assert server.url in lab.lead.get(PAGE).text
    assert not server.requests
    assert (preview["unread"], preview["read"]) == (60, 0)
    assert preview["estimated_tokens_per_sentence"] > len(preview["prompt"][0]["content"]) / 5
    lab.lead.post(PAGE + "trial/", address=server.url)
    work()
    assert preview["prompt"] in [request.body["messages"] for request in server.requests]
    shown = lab.sentences.filter(pk__in=[each["id"] for each in status(lab)["trial"]])
    assert len(shown) == len(server.requests) == 5
    assert all(may_help(lab.project, each) and not drawn_for_overlap(lab.project, each.pk) for each in shown)
    assert set(Exposure.objects.values_list("sentence", flat=True)) == {each.pk for each in shown}
    assert command("suggest", "lab")["asked"] == 55
    lab.sentences.update(needed=2)
    assert status(lab)["trial"] == []


@pytest.mark.parametrize("limit", [0, -1, 10**30])
def test_a_limit_out_of_range_is_refused(lab, server, limit):
    lab.load([line("The [vagus] and the [heart].")])
    assert lab.lead.api("POST", "language-model/", {"address": server.url, "limit": limit}).status_code == 400
    assert "Ensure this value" in lab.lead.post(PAGE, address=server.url, limit=limit).text
    with pytest.raises(CommandError, match="limit"):
        command("suggest", "lab", f"--limit={limit}")


def test_it_keeps_ahead_of_the_curators_until_its_limit(lab, server, monkeypatch):
    monkeypatch.setattr(order, "AHEAD", 12)
    lab.fill(40)
    start(lab, server, limit=25, keep_ahead=True)
    curator = lab.person("ann")
    for read in (12, 22, 25):
        wake_runs()
        work()
        wake_runs()
        assert not Job.objects.filter(kind="suggest", state="queued").exists()
        assert len(server.requests) == read
        assert status(lab)["runs"][0]["state"] == ("ahead" if read < 25 else "done")
        assert read == 25 or set(curator.label(10)) <= set(answers(lab))


def test_earlier_gold_does_not_use_up_the_limit_of_a_run_that_keeps_ahead(lab, server, monkeypatch):
    monkeypatch.setattr(order, "AHEAD", 6)
    lab.fill(10)
    lab.load([line(f"In cat {n} the [a] meets the [b].", (1, 2, "anatomical")) for n in range(30)])
    start(lab, server, limit=30, keep_ahead=True)
    for _ in range(2):
        work()
        wake_runs()
    assert (sum("In rat" in text for text in sent(server)), sum("In cat" in text for text in sent(server))) == (6, 2)


def test_once_stopped_it_does_not_go_on_by_itself(lab, server, monkeypatch):
    monkeypatch.setattr(order, "AHEAD", 2)
    lab.fill(15)
    start(lab, server, keep_ahead=True)
    work()
    assert "Keeping ahead" in lab.lead.get(PAGE).text
    assert "Start sending" in lab.lead.post(PAGE + "stop/").text
    lab.lead.label(10)
    wake_runs()
    work()
    assert len(server.requests) == 2
