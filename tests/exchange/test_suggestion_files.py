"""Importing another tool's predictions as suggestions."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotator.corpus.models import State
from annotator.curation.gold import read_annotated
from annotator.curation.models import Revision, Suggestion
from annotator.curation.suggestions.store import COMBINED, read_suggestions, source_names
from annotator.exchange.imports.undo import start_undo
from ml.markup import load_markup
from ml.suggestions import align
from tests.exchange.support import PAIR, everything, exported, jsonl, preview
from tests.lab import Lab, command, line
from tests.shared import SPARC, needs_corpora

THREE = "The [vagus nerve] supplies the [stomach] and [heart]."
NONE = "no-relation", None


def predicted(marked=THREE, *labels, document="doc"):
    """Labels such as (1, 2, "anatomical", 0.8)."""
    given = line(marked, *(label[:3] for label in labels), document=document)
    for relation, label in zip(given["relations"], labels, strict=True):
        relation["confidence"] = label[3]
    return given


def said(lab, name="tool"):
    """The source's label and confidence for each pair, by the pair's words."""
    lab.project.refresh_from_db()
    found = {}
    for pk, markup in read_suggestions(lab.project, name).items():
        words = {each.id: each.surface(lab.sentences.get(pk=pk).text) for each in markup.mentions}
        found |= {
            (words[r.head], words[r.tail]): (r.label, r.confidence)
            for r in align(markup, markup.mentions, lab.project.schema)
        }
    return found


def reasons(result):
    return " | ".join(item["why"] for item in result["set_aside"])


def undo_last(lab):
    start_undo(lab.project.imports.latest("pk"))
    lab.work()


def test_predictions_become_suggestions_and_never_work(lab):
    members = lab.project.members.count()
    result = lab.load([predicted(THREE, (2, 1, "Anatomical", 0.8)) | {"annotator": "bot"}], suggestions="tool")
    assert (result["sentences"], result["suggested"], result["suggested_relations"], result["labels"]) == (1, 1, 1, 0)
    assert said(lab) == {
        ("stomach", "vagus nerve"): ("anatomical", 0.8),
        ("vagus nerve", "heart"): NONE,
        ("stomach", "heart"): NONE,
    }
    sentence = lab.sentences.get()
    assert (sentence.state, len(sentence.start.mentions)) == (State.OPEN, 3)
    assert (Revision.objects.count(), lab.project.members.count(), exported(lab)) == (0, members, b"")


def test_importing_again_replaces_and_undo_restores(lab):
    lab.load([predicted(PAIR, (1, 2, "anatomical", 0.8)), predicted("[A] and [B].")], suggestions="tool")
    before, rows = said(lab), everything(lab)
    lab.load([predicted(PAIR, (1, 2, "functional", 0.6))], suggestions="tool")
    assert said(lab) == before | {("vagus nerve", "stomach"): ("functional", 0.6)}
    undo_last(lab)
    assert (said(lab), everything(lab)) == (before, rows)
    undo_last(lab)
    assert (source_names(lab.project), Suggestion.objects.count(), lab.sentences.count()) == ([], 0, 0)


def test_curators_get_the_suggestions_at_once_and_keep_them_through_failures_and_undos(lab):
    def shown():
        return said(lab, COMBINED)["vagus nerve", "stomach"][0]

    lab.load([line(PAIR)])
    lab.load([line(PAIR, (1, 2, "general"))], annotator="ann")
    gold = lab.project.imports.latest("pk")
    lab.load([predicted(PAIR, (1, 2, "anatomical", 0.9))], suggestions="tool")
    assert lab.project.jobs.filter(kind="ranking", state="queued").exists()
    start_undo(gold)
    lab.work()
    assert shown() == "anatomical"
    newer = predicted(PAIR, (1, 2, "functional", 0.9))
    assert lab.load([*[newer] * 501, {"text": ""}], suggestions="tool")["errors"]
    assert shown() == "anatomical"
    lab.load([newer], suggestions="tool")
    assert shown() == "functional"
    undo_last(lab)
    assert shown() == "anatomical"


def test_a_sentence_with_no_mentions_starts_from_the_source_until_undone(lab):
    lab.load([{"document": "doc", "text": line(PAIR)["text"]}], keep_all=True)
    lab.load([predicted(PAIR, (1, 2, "anatomical", 0.8))], suggestions="tool")
    assert len(lab.sentences.get().start.mentions) == 2
    undo_last(lab)
    assert lab.sentences.get().start.mentions == ()


def test_a_prediction_with_no_document_is_for_the_projects_copies_of_its_text(lab):
    lab.load([line(PAIR, document="a"), line(PAIR, document="b")])
    result = lab.load([predicted(PAIR, (1, 2, "anatomical", 0.8), document=None)], suggestions="tool")
    assert (result["documents"], result["sentences"], result["suggested"]) == (0, 0, 2)


@pytest.mark.parametrize("between", [0, 600])
def test_lines_for_one_sentence_are_merged_and_a_pair_keeps_its_likeliest_label(lab, between):
    first = predicted(THREE, (1, 2, "functional", 0.2), (1, 2, "anatomical", 0.7))
    second = predicted("The [vagus nerve] supplies the stomach and [heart].", (1, 2, "functional", 0.6))
    others = [{"document": "doc", "text": f"Sentence {n}."} for n in range(between)]
    result = lab.load([first, *others, second], suggestions="tool")
    assert (result["suggested"], result["suggested_relations"]) == (between + 1, 2)
    assert said(lab)["vagus nerve", "stomach"] == ("anatomical", 0.7)
    assert said(lab)["vagus nerve", "heart"] == ("functional", 0.6)
    assert "only its likeliest label: not 'functional'" in reasons(result)


@pytest.mark.parametrize(
    ("confidence", "message"),
    [
        (85, "not '85'. If it is a percentage, divide it by 100"),
        ("85%", "divide it by 100"),
        (float("nan"), "from 0 to 1, not 'NaN'"),
        ("high", "from 0 to 1, not 'high'"),
        (-0.1, "from 0 to 1"),
        (True, "from 0 to 1"),
    ],
)
def test_a_bad_confidence_fails_its_file(lab, confidence, message):
    good = [predicted(PAIR, (1, 2, "anatomical", 0.5), document=f"d{n}") for n in range(501)]
    [error] = lab.load([*good, predicted(PAIR, (1, 2, "anatomical", confidence))], suggestions="tool")["errors"]
    assert "line 502: a confidence" in error
    assert message in error
    assert (lab.sentences.count(), Suggestion.objects.count()) == (0, 0)


def test_an_unknown_label_is_refused_unless_the_schema_may_grow(lab):
    lines = [predicted(PAIR, (1, 2, "inhibits", 0.5))]
    assert "unknown label 'inhibits'" in lab.load(lines, suggestions="tool")["errors"][0]
    lab.load(lines, suggestions="tool", extend_schema=True)
    assert said(lab) == {("vagus nerve", "stomach"): ("inhibits", 0.5)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["Model"], "another name"),
        (["combined"], "another name"),
        ([""], "Give the source a name"),
        (["x" * 61], "Give the source a name"),
        (["tool", "--annotator", "ann"], "either the option --annotator or the option --suggestions"),
        (["tool", "--exhaustive"], "either the option --exhaustive or"),
        (["tool", "--as-pool"], "either the option --as-pool or"),
        (["tool", "--format", "text"], "holds no predictions"),
    ],
)
def test_bad_names_and_clashing_options_are_refused(lab, tmp_path, options, message):
    (path := tmp_path / "p.jsonl").write_bytes(jsonl([predicted()]))
    with pytest.raises(CommandError, match=message):
        command("import_corpus", "lab", path, "--suggestions", *options)
    assert not lab.sentences.exists()


def result_of(*relations):
    spans = [each["spans"][0] for each in line(THREE)["mentions"]]
    regions = [
        {"id": n, "type": "labels", "to_name": "text", "value": {"start": start, "end": end, "labels": ["structure"]}}
        for n, (start, end) in enumerate(spans, 1)
    ]
    return [*regions, *({"type": "relation", "from_id": 1, "to_id": 2} | each for each in relations)]


TASKS = json.dumps(
    [
        {
            "data": {"text": line(THREE)["text"], "document": "doc"},
            "annotations": [{"completed_by": 1, "result": result_of({"labels": ["general"]})}],
            "predictions": [
                {"model_version": "v1", "score": 0.4, "result": result_of({"labels": ["functional"]})},
                {
                    "model_version": "v2",
                    "score": 0.5,
                    "result": result_of({"labels": ["anatomical"], "score": 0.9}, {"to_id": 3, "labels": []}),
                },
            ],
        }
    ]
).encode()


def test_label_studio_gives_the_newest_prediction_or_the_named_version(lab):
    result = lab.load(TASKS, suggestions="tool")
    # The relation to the heart has no label, so that pair is not suggested as no-relation.
    assert said(lab) == {("vagus nerve", "stomach"): ("anatomical", 0.9), ("stomach", "heart"): NONE}
    for why in ("the model version 'v1'", "a person's annotation", "it has no label"):
        assert why in reasons(result)
    lab.load(TASKS, suggestions="v1")
    assert said(lab, "v1")["vagus nerve", "stomach"] == ("functional", 0.4)
    assert not Revision.objects.exists()


PUBTATOR = b"""123|t|The vagus and the stomach.
123|a|The heart beats. The stomach needs the vagus and the liver.
123\t4\t9\tvagus\tstructure\tV
123\t18\t25\tstomach\tstructure\tS
123\t31\t36\theart\tstructure\tH
123\t48\t55\tstomach\tstructure\tS
123\t66\t71\tvagus\tstructure\tV
123\t80\t85\tliver\tstructure\tL
123\tanatomical\tV\tS\t0.7
123\tfunctional\tV\tH
"""


def bioc():
    rows = [each.split("\t") for each in PUBTATOR.decode().splitlines()]
    marks = [
        {"id": start, "text": text, "infons": {"type": kind, "identifier": concept}}
        | {"locations": [{"offset": int(start), "length": len(text)}]}
        for _, start, _, text, kind, concept in rows[2:8]
    ]
    relations = [
        {"infons": {"type": "anatomical", "entity1": "V", "entity2": "S", "score": "0.7"}},
        {"infons": {"type": "functional", "entity1": "V", "entity2": "H"}},
    ]
    passage = {"offset": 0, "text": f"{rows[0][0][6:]} {rows[1][0][6:]}", "annotations": marks}
    return json.dumps({"documents": [{"id": "123", "passages": [passage], "relations": relations}]}).encode()


@pytest.mark.parametrize("data", [PUBTATOR, bioc()], ids=["pubtator", "bioc"])
def test_a_relation_between_concepts_is_suggested_wherever_they_share_a_sentence(lab, data):
    result = lab.load(data, suggestions="tool")
    assert (result["sentences"], result["suggested"], result["suggested_relations"]) == (2, 2, 2)
    assert said(lab) == {
        ("vagus", "stomach"): ("anatomical", 0.7),
        ("stomach", "liver"): NONE,
        ("vagus", "liver"): NONE,
    }
    assert "no sentence names together: functional V H" in reasons(result)


@pytest.mark.parametrize("data", [TASKS, PUBTATOR, jsonl([predicted(PAIR, (1, 2, "anatomical", 0.8))])])
def test_without_the_option_the_import_says_how_to_take_predictions(lab, data):
    assert "with the option --suggestions" in reasons(lab.load(data))
    assert not Suggestion.objects.exists()


@pytest.mark.parametrize("name", ["jsonl", "sparc", "brat", "bioc-xml", "bioc-json", "label-studio", "doccano"])
def test_any_annotation_format_can_hold_suggestions(lab, name):
    lab.load([line(THREE, (1, 2, "anatomical"))])
    other = Lab("other")
    assert other.load(exported(lab, name), suggestions="tool")["suggested"] == 1
    assert said(other)["vagus nerve", "stomach"] == ("anatomical", None)
    assert other.sentences.get().state == State.OPEN


def test_the_page_previews_and_imports_suggestions(lab):
    path = preview(lab.lead, {"p.jsonl": jsonl([predicted(PAIR, (1, 2, "anatomical", 0.8))])})
    lab.work()
    assert "to keep them as suggestions" in lab.lead.get(path).text
    refused = lab.lead.post(path, suggestions="tool", annotator="ann").text
    assert "Leave out either the option “Whose work" in refused
    lab.lead.post(path, suggestions="tool")
    lab.work()
    assert "suggestions from <strong>tool</strong>, for 1 sentence" in lab.lead.get(path).text
    assert not Suggestion.objects.exists()
    lab.lead.post(path, suggestions="tool", split="test", **{"import": ""})
    lab.work()
    assert "Suggestions from tool: 1 relation in 1 sentence" in lab.lead.get("imports/").text
    assert lab.sentences.get().split == "test"


def test_the_api_imports_suggestions(lab):
    def send(**fields):
        file = SimpleUploadedFile("p.jsonl", jsonl([predicted(PAIR, (1, 2, "anatomical", 0.8))]))
        return lab.lead.client.post("/api/projects/lab/imports/", {"files": file, **fields})

    refused = send(suggestions="tool", exhaustive="true")
    assert (refused.status_code, "`exhaustive`" in refused.text) == (400, True)
    assert send(suggestions="tool", split="validation").status_code == 202
    lab.work()
    assert said(lab) == {("vagus nerve", "stomach"): ("anatomical", 0.8)}
    assert lab.sentences.get().split == "validation"


@needs_corpora
def test_recorded_suggestions_match_the_sparc_corpus_in_either_order(transactional_db):
    gold = (SPARC / "base.xml", SPARC / "iterations", "--annotator", "curator")
    suggestions = (SPARC / "suggestions/model-labelled.jsonl", "--suggestions", "tool")
    found = []
    for slug, order in (("first", (gold, suggestions)), ("second", (suggestions, gold))):
        lab = Lab(slug)
        assert [command("import_corpus", slug, *each)["sentences"] for each in order] == [1055, 0]
        suggested, by_text = read_suggestions(lab.project, "tool"), {}
        for sentence in read_annotated(sorted(suggested)):
            markup = load_markup(sentence.annotations[0].markup_json)
            aligned = align(suggested[sentence.id], markup.mentions, lab.project.schema)
            assert len(aligned) >= len(markup.relations)
            by_text[sentence.document, sentence.text] = markup, aligned
        assert len(by_text) == lab.sentences.filter(state=State.GOLD).count() == 1055
        found.append(by_text)
    assert found[0] == found[1]
