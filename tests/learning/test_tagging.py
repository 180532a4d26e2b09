import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotator.corpus.models import Split, State
from annotator.corpus.vocabulary import add_terms
from annotator.curation.blinding import unblind
from annotator.curation.models import Assignment, Calibration
from annotator.curation.queue.batches import request_round
from annotator.curation.suggestions.store import COMBINED, read_suggestions
from annotator.curation.vocabulary.mark_terms import accept_term
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.vocabulary import import_vocabulary
from annotator.jobs.queue import cancel
from ml.pipeline import Pipeline
from ml.suggestions import align
from ml.text.tagger import metrics
from ml.text.vocabulary import VocabularyEntry
from models_app.learning import datasets, ranking, rounds, tagger_training
from tests.lab import Lab, command, line

VOCABULARY, TAGGER = ["vagus nerve", "stomach"], ["left vagus nerve", "stomach", "heart"]


def curated(name):
    text = f"In {name} the [left vagus nerve] supplies the [stomach] and [heart]."
    return line(text, (1, 2, "anatomical"), (2, 3, "no-relation"), document=name)


def load(lab, side, count, *, labelled):
    """Curators widen the vocabulary's nerve, and add the heart."""
    kind = f"{'done' if labelled else 'open'} {side}"
    lines = [curated(f"{kind} {number}") for number in range(count)]
    fields = ("document", "text", *("mentions",) * labelled, *("relations",) * (labelled and lab.relations))
    lab.load([{key: each[key] for key in fields} for each in lines], annotator="earlier")
    lab.sentences.filter(text__contains=kind).update(split=side)


def fill(lab, validation=4, test=3):
    lab.relations = bool(lab.project.schema.labels)
    add_terms(
        lab.project, [VocabularyEntry(name, name.upper(), lab.project.schema.default_type) for name in VOCABULARY]
    )
    for side, count in {Split.TRAINING: 12, Split.VALIDATION: validation, Split.TEST: test}.items():
        if count:
            load(lab, side, count, labelled=True)
        load(lab, side, 10 if side == Split.TRAINING else 2, labelled=False)
    return lab


def pool(lab):
    return lab.sentences.filter(state=State.OPEN)


def starts(lab):
    return {each.pk: [mention.surface(each.text) for mention in each.start.mentions] for each in pool(lab)}


def unmarked(lab):
    assert all(each in (VOCABULARY, TAGGER) for each in starts(lab).values())
    return {pk for pk, each in starts(lab).items() if each == VOCABULARY}


def play(lab):
    job = request_round(lab.project)
    lab.work()
    job.refresh_from_db()
    assert not job.error
    return job


def before_publishing(monkeypatch, act):
    store = rounds.storage.store_pipeline
    monkeypatch.setattr(rounds.storage, "store_pipeline", lambda *given: (act(), store(*given))[1])


@pytest.fixture
def factors(lab, electra):
    return Lab("factors", "disease-factors", encoder=str(electra))


def test_a_round_marks_the_pool_held_out_sentences_too_and_scores_relations_on_the_new_mentions(lab):
    play(fill(lab, test=20))
    assert (unmarked(lab), pool(lab).count()) == (set(), 14)
    assert [each["concept"] for each in lab.lead.next()["mentions"][:2]] == ["VAGUS NERVE", "STOMACH"]
    for rank in lab.project.rankings.get().ranks.all():
        ends = [end for pair in _suggested(lab, rank.sentence) for end in (pair.head, pair.tail)]
        assert sorted(ends) == sorted(2 * [each.id for each in rank.sentence.start.mentions])
    figures = command("evaluate", "lab")["mentions"]
    assert [(figures[by]["f1"], figures[by]["corrections"]) for by in ("tagger", "vocabulary")] == [(1, 0), (0.4, 40)]
    newest = lab.project.versions.latest("number")
    newest.test["intervals"].update(precision=[0.25, 0.75], recall=[1, 1])
    newest.save()
    page = lab.lead.get("model/").text
    assert ("95% interval 25.0% to 75.0%" in page, "100.0% to 100.0%" in page) == (True, False)
    assert all(text in page for text in ("pre-marked by the tagger", "40.0%", "Confusion matrix"))


def test_with_no_validation_sentence_the_tagger_is_judged_by_cross_validation(lab, monkeypatch):
    seen, train = [], tagger_training.train
    monkeypatch.setattr(
        tagger_training, "train", lambda cases, *rest, **more: seen.extend(cases) or train(cases, *rest, **more)
    )
    play(fill(lab, validation=0))
    assert {case.id for case in seen} == {each.pk for each in lab.sentences.filter(text__contains="done training")}
    tagging = lab.project.versions.get().tagging
    assert (unmarked(lab), tagging["cross_validated"], tagging["validation"]["sentences"]) == (set(), 12, 12)


def test_a_tagger_that_only_equals_the_vocabulary_marks_nothing(lab):
    add_terms(fill(lab).project, [VocabularyEntry(name, name, "structure") for name in TAGGER])
    play(lab)
    assert len(unmarked(lab)) == 14
    assert "The vocabulary marks the mentions:" in lab.lead.get("model/").text


def test_a_sentence_with_any_trace_of_a_curator_keeps_its_mentions(lab):
    lead, member = fill(lab).lead, lab.lead.member
    skipped = lead.next()["id"]
    lead.api("POST", f"sentences/{skipped}/skip/")
    claimed = lead.next()["id"]
    lead.api("DELETE", "skips/")
    viewed, drafted, exposed, assigned = pool(lab).exclude(pk__in=[skipped, claimed])[:4]
    lead.open(viewed.pk)
    lead.api("PUT", f"sentences/{drafted.pk}/draft/", {"mentions": [], "revision": 0})
    unblind(member, [exposed.pk])
    calibration = Calibration.objects.create(project=lab.project, guidelines=lab.project.guidelines.first())
    Assignment.objects.create(sentence=assigned, member=member, calibration=calibration)
    play(lab)
    assert unmarked(lab) == {skipped, claimed, viewed.pk, drafted.pk, exposed.pk, assigned.pk}


def test_both_curators_of_an_overlap_sentence_start_alike_though_it_was_opened_during_a_round(lab, monkeypatch):
    fill(lab).configure(overlap_share=1)
    first, second, served = lab.person("first"), lab.person("second"), []

    def label():
        assert len(unmarked(lab)) == 14
        served.append(first.next())
        first.submit(served[0], (1, 2, "anatomical"))

    before_publishing(monkeypatch, label)
    play(lab)
    assert (second.next(), unmarked(lab)) == (served[0], set())


def test_a_cancelled_round_changes_no_mention(lab, monkeypatch):
    before_publishing(monkeypatch, lambda: cancel(lab.project.jobs.get(kind="round")))
    assert play(fill(lab)).state == "cancelled"
    assert len(unmarked(lab)) == 14


def test_a_round_that_dies_while_publishing_changes_no_mention(lab, monkeypatch):
    publish = ranking.publish_ranking

    def die(*staged):
        publish(*staged)
        assert unmarked(lab) == set()
        raise OSError("The power went.")

    monkeypatch.setattr(ranking, "publish_ranking", die)
    job = request_round(fill(lab).project)
    lab.work()
    job.refresh_from_db()
    assert (job.error, len(unmarked(lab)), lab.project.versions.count()) == ("OSError: The power went.", 14, 0)


def test_a_round_marks_only_those_that_will_be_served_first(lab, monkeypatch):
    monkeypatch.setattr(ranking, "SIZE", 4)
    monkeypatch.setattr(datasets, "held_out_per_batch", lambda project: 2)
    fill(lab).configure(strategy="random")
    play(lab)
    ranked = lab.project.rankings.get().ranks.values_list("sentence", flat=True)
    riding = pool(lab).exclude(split=Split.TRAINING).order_by("rank").values_list("pk", flat=True)[:2]
    assert (set(starts(lab)) - unmarked(lab), len(unmarked(lab))) == ({*ranked, *riding}, 8)


def test_rolling_back_restores_the_vocabularys_mentions_with_the_terms_added_since(lab, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(metrics, "MIN_MENTIONS", 1000)
        play(fill(lab))
    play(lab)
    assert unmarked(lab) == set()
    accept_term(lab.project, "supplies")
    lab.work()
    assert {tuple(each) for each in starts(lab).values()} == {("left vagus nerve", "supplies", "stomach", "heart")}
    lab.lead.post("model/versions/1/use/")
    lab.work()
    assert {tuple(each) for each in starts(lab).values()} == {("vagus nerve", "supplies", "stomach")}


def test_a_term_list_that_comes_after_a_round_gets_suggestions_for_its_new_pairs(lab):
    play(fill(lab))
    import_vocabulary(lab.project, InputFile("terms.txt", b"supplies\n"))
    lab.work()
    sentence = pool(lab).filter(split=Split.TRAINING).first()
    suggested = read_suggestions(lab.project, COMBINED)[sentence.pk]
    assert (len(sentence.start.mentions), len(align(suggested, sentence.start.mentions, sentence.project.schema))) == (
        4,
        6,
    )


def test_with_no_vocabulary_and_no_labelled_pair_the_first_round_pre_marks(lab):
    lab.load([{"document": f"d{n}", "text": curated(f"d{n}")["text"]} for n in range(12)])
    lab.sentences.update(split=Split.TRAINING)
    for _ in range(8):
        sentence = lab.lead.next()
        lab.lead.submit(sentence, mentions=curated(sentence["document"])["mentions"])
    play(lab)
    assert list(starts(lab).values()) == [TAGGER] * 4
    assert "pre-marked by the tagger" in lab.lead.get("model/").text


def test_the_vocabulary_is_still_the_baseline_for_a_sentence_that_the_tagger_marked(lab):
    play(fill(lab))
    sentence = lab.lead.next()
    lab.lead.submit(sentence)
    [case] = [each for each in datasets.mention_dataset(lab.project, Split.TRAINING).cases if each.id == sentence["id"]]
    assert [[each.surface(case.text) for each in side] for side in (case.matches, case.gold)] == [VOCABULARY, TAGGER]


def test_a_dispute_over_mentions_does_not_train_the_tagger_but_one_over_labels_does(lab):
    lab.load([line("The [a] and [b].", (1, 2, "general")), line("A [c] and [d] e.", (1, 2, "general"))], annotator="x")
    lab.load(
        [line("The [a] and [b].", (1, 2, "anatomical")), line("A [c] and [d e].", (1, 2, "general"))], annotator="y"
    )
    lab.sentences.update(split=Split.TRAINING)
    cases, left_out = datasets.mention_dataset(lab.project, Split.TRAINING)
    assert ([case.text for case in cases], left_out) == (["The a and b."], 1)


def test_with_mentions_only_a_batch_starts_a_round_that_serves_the_strangest_sentence_next(factors):
    fill(factors).configure(batch_size=3)
    for _ in range(3):
        sentence = factors.lead.next()
        factors.lead.submit(sentence, mentions=curated(sentence["document"])["mentions"])
    factors.load([{"document": "odd", "text": "A left optic nerve reaches one retina"}])
    odd = factors.sentences.last()
    factors.sentences.filter(pk=odd.pk).update(split=Split.TRAINING, rank=0.999999)
    factors.work()
    version = factors.project.versions.get()
    assert (version.sentences, version.encoder, version.active) == (15, factors.project.encoder, True)
    assert factors.project.rankings.get().ranks.get(position=0).sentence == odd
    assert all(each == TAGGER for pk, each in starts(factors).items() if pk != odd.pk)


def test_with_mentions_only_the_commands_the_page_rolling_back_and_the_download_work(factors, tmp_path, capsys):
    lead = fill(factors, test=20).lead
    stored = command("train", "factors")["test"]
    assert command("evaluate", "factors") == {"version": 1, **stored}
    assert (stored["target"]["f1"], stored["labels"]["signs and symptoms"]["support"]) == (1, 60)
    (tmp_path / "file.jsonl").write_text(json.dumps(line("In a cat the [left vagus nerve] supplies the stomach.")))
    assert command("evaluate", "factors", tmp_path / "file.jsonl")["target"]["precision"] == 0.5
    call_command("evaluate", "factors")
    call_command("train", "factors")
    assert "The tagger pre-marks mentions" in capsys.readouterr().out
    assert factors.project.versions.get(active=True).continued_from.number == 1
    page = lead.get("model/").text
    assert ("Learning curve" in page, "Confusion matrix" in page, 'name="tune"' in page) == (True, False, False)
    lead.post("model/versions/1/use/")
    factors.work()
    assert factors.project.rankings.get().model_version == 1
    model = Pipeline.load(io.BytesIO(lead.get("model/versions/1/download/").getvalue()))
    [sentence] = model.read(curated("a dog")["text"])
    assert (len(sentence["mentions"]), sentence["relations"], model.relations) == (3, [], None)


def test_with_mentions_only_a_tagger_that_is_clearly_worse_is_held_back(factors, monkeypatch):
    play(fill(factors, validation=10))
    train = tagger_training.train

    def misled(cases, schema, **options):
        return train([type(case)(case.text, case.matches, ()) for case in cases], schema)

    monkeypatch.setattr(tagger_training, "train", misled)
    play(factors)
    assert (factors.project.versions.get(number=2).held_back, unmarked(factors)) == (True, set())


@pytest.mark.parametrize(("name", "why"), [("tune", "mentions only"), ("simulate", "mentions only")])
def test_with_mentions_only_a_command_that_cannot_run_says_why(factors, name, why):
    with pytest.raises(CommandError, match=why):
        command(name, "factors")


def _suggested(lab, sentence):
    return align(read_suggestions(lab.project, COMBINED)[sentence.pk], sentence.start.mentions, sentence.project.schema)
