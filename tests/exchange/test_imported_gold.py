"""What an import could not keep never turns into gold: no false no-relation, and no emptied sentence."""

import csv
import io
import json
from itertools import combinations

import pytest

from annotator.corpus.models import Split, State
from annotator.curation.models import Revision
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.pipeline import import_files
from annotator.jobs.runner import run_in_foreground
from benchmarks.support.data import SHARED
from ml.markup import name_one_concept
from models_app.learning.datasets import relation_dataset
from tests.exchange.annotation_files import read
from tests.exchange.support import exported, jsonl, labelled_lines, parsed, preview, sparc
from tests.lab import Lab, command, line, summary
from tests.shared import needs_corpora

TEXT = "Aspirin eases pain and fever."
SPANS = {"Aspirin": (0, 7), "pain": (14, 18), "fever": (23, 28)}
PLACES = [(number, word, *span) for number, (word, span) in enumerate(SPANS.items(), 1)]


def load(lab, files, **options):
    sources = [InputFile(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]
    chosen = ImportOptions(**{"extend_schema": True} | options)
    lab.project.refresh_from_db()
    result = run_in_foreground(
        lab.project, "import", "x", lambda run: summary(import_files(run, sources, chosen)), show=False
    )
    assert result["errors"] == []
    return result


def labels(lab):
    found = {}
    for revision in Revision.objects.filter(sentence__project=lab.project).select_related("sentence"):
        words = {each.id: each.surface(revision.sentence.text) for each in revision.markup.mentions}
        found |= {(words[each.head], words[each.tail]): each.label for each in revision.markup.relations}
    return found


def states(lab):
    return list(lab.sentences.order_by("pk").values_list("state", flat=True))


def brat(*lines, places=PLACES, text=TEXT):
    mentions = [f"T{n}\tthing {start} {end}\t{word}" for n, word, start, end in places]
    return {"a.ann": "\n".join([*mentions, *lines]), "a.txt": text}


def pubtator(*lines, places=PLACES):
    mentions = [f"1\t{start}\t{end}\t{word}\tthing\tMESH:D{n}" for n, word, start, end in places]
    return {"a.pubtator": "\n".join([f"1|t|{TEXT}", "1|a|", *mentions, *lines])}


def bioc(*relations, places=PLACES, offset=0, text=TEXT, **infons):
    annotations = [
        {
            "id": f"T{n}",
            "infons": {"type": "thing", "identifier": f"D{n}"} | infons,
            "text": word,
            "locations": [{"offset": start, "length": end - start}],
        }
        for n, word, start, end in places
    ]
    passage = {"infons": {}, "offset": offset, "text": text, "annotations": annotations}
    return {"a.json": json.dumps({"documents": [{"id": "1", "passages": [passage], "relations": relations}]})}


def nodes(*ids, **infons):
    return {"infons": {"type": "eases"} | infons, "nodes": [{"refid": each, "role": ""} for each in ids]}


def task(*results, places=PLACES):
    spans = [
        {"id": f"T{n}", "type": "labels", "value": {"start": start, "end": end, "text": word, "labels": ["thing"]}}
        for n, word, start, end in places
    ]
    return {"data": {"text": TEXT}, "annotations": [{"completed_by": 1, "result": [*spans, *results]}]}


def label_studio(*tasks):
    return {"a.json": json.dumps(tasks)}


def arrow(*names):
    return {"type": "relation", "from_id": "T1", "to_id": "T2", "labels": names}


def webanno(layer, on_pain, on_others, places=PLACES):
    words = [("Aspirin", 0), ("eases", 8), ("pain", 14), ("and", 19), ("fever", 23), (".", 28)]
    marked = {word for _, word, *_ in places}
    rows = [
        f"1-{n}\t{at}-{at + len(word)}\t{word}\t{'thing' if word in marked else '_'}\t"
        + (on_pain if word == "pain" else on_others.get(word, "_\t_"))
        for n, (word, at) in enumerate(words, 1)
    ]
    return {"a.tsv": "\n".join(["#FORMAT=WebAnno TSV 3.3", "#T_SP=my.Span|value", layer, "", f"#Text={TEXT}", *rows])}


def own(places):
    return {"text": TEXT, "mentions": [{"id": f"m{n}", "spans": [[start, end]]} for n, _, start, end in places]}


def doccano(places):
    entities = [{"id": n, "start_offset": start, "end_offset": end, "label": "thing"} for n, _, start, end in places]
    return {"a.jsonl": jsonl([{"text": TEXT, "entities": entities, "relations": [{"from_id": 1, "to_id": 2}]}])}


def prodigy(places):
    spans = [{"start": start, "end": end, "label": "thing"} for _, _, start, end in places]
    relations = [{"head_span": spans[0], "child_span": spans[1]}]
    return {"a.jsonl": jsonl([{"text": TEXT, "spans": spans, "relations": relations, "answer": "accept"}])}


def stale_frame(places):
    marks = "".join(f'<ne start="{start}" end="{end}"/>' for _, _, start, end in places)
    frame = '<base-frame type="general"><slot start="0" end="13"/><slot start="14" end="18"/></base-frame>'
    return {"a.xml": sparc(f"<sentence><text>{TEXT}</text>{marks}{frame}</sentence>")}


BETWEEN_TOKENS = "#T_RL=my.Relation|value|BT_de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"
PREDICTED = {"annotated": True, "relations": [{"head": "m1", "tail": "m2", "label": "general", "confidence": 0.9}]}
# Each relates Aspirin and pain in a way that cannot be kept.
UNKEPT = {
    "brat event": lambda places: brat("E1\teases:T1 Theme:T2", places=places),
    "brat nested event": lambda places: brat("E1\tx:T2", "E2\ty:T1 Theme:E1", places=places),
    "brat relation between events": lambda places: brat("E1\tx:T1", "E2\ty:T2", "R1\tz A:E1 B:E2", places=places),
    "brat negated no-relation": lambda places: brat("R1\tno-relation A:T1 B:T2", "A1\tNegation R1", places=places),
    "brat equivalence": lambda places: brat("*\tEquiv T1 T2", places=places),
    "pubtator concepts": lambda places: pubtator("1\tCID\tD1\tD2", places=places),
    "bioc concepts": lambda places: bioc({"infons": {"entity1": "D1", "entity2": "D2", "novel": "No"}}, places=places),
    "bioc concepts as nodes": lambda places: bioc(nodes("D1", "D2"), places=places),
    "pubtator 3": lambda places: bioc(
        nodes("0", role1={"identifier": "D1"}, role2={"identifier": "D2"}, score="0.9"), places=places
    ),
    "bioc prediction": lambda places: bioc(nodes("T1", "T2", score="0.9"), places=places),
    "bioc three ends": lambda places: bioc(nodes("T1", "T2", "T2"), places=places),
    "label studio unlabelled": lambda places: label_studio(task(arrow(), places=places)),
    "doccano unlabelled": doccano,
    "prodigy unlabelled": prodigy,
    "webanno tokens": lambda places: webanno(BETWEEN_TOKENS, "eases\t1-1", {}, places),
    "webanno chain": lambda places: webanno(
        "#T_CH=my.Chain|referenceRelation|referenceType", "*->1-2\tx[1]", {"Aspirin": "*->1-1\tx[1]"}, places
    ),
    "jsonl prediction": lambda places: {"a.jsonl": jsonl([own(places) | PREDICTED])},
    "sparc stale frame": stale_frame,
}


@pytest.mark.parametrize("kind", UNKEPT)
def test_a_pair_whose_relation_was_set_aside_is_not_judged(lab, kind):
    assert load(lab, UNKEPT[kind](PLACES), exhaustive=True, annotator="ann")["set_aside"]
    assert labels(lab) == {("Aspirin", "fever"): "no-relation", ("pain", "fever"): "no-relation"}


@pytest.mark.parametrize("kind", UNKEPT)
def test_a_sentence_whose_only_relation_was_set_aside_goes_to_the_curators(lab, kind):
    result = load(lab, UNKEPT[kind](PLACES[:2]), exhaustive=True, annotator="ann")
    assert any("not taken as finished work" in item["why"] for item in result["set_aside"])
    assert states(lab) == [State.OPEN]
    assert [each["spans"] for each in lab.lead.next()["mentions"]] == [[[0, 7]], [[14, 18]]]


def test_training_exports_and_the_editor_leave_that_pair_alone(lab):
    load(lab, brat("E1\teases:T1 Theme:T2"), exhaustive=True, annotator=lab.lead.member.name)
    [example] = relation_dataset(lab.project, Split.TRAINING).examples
    shown = lab.lead.open(example.id)["relations"]
    for pairs in (
        [(each.head, each.tail) for each in example.markup.relations],
        [(each["head"], each["tail"]) for each in (*shown, *parsed(exported(lab))[0]["relations"])],
    ):
        assert set(pairs) == {("m1", "m3"), ("m2", "m3")}
    assert [len(exported(lab, name).splitlines()) - 1 for name in ("pairs", "masked-tsv")] == [2, 2]


def test_a_relation_also_holds_for_an_equivalent_mention(lab):
    load(lab, brat("*\tEquiv T2 T3", "R1\teases Arg1:T1 Arg2:T2"), exhaustive=True)
    assert labels(lab) == {("Aspirin", "pain"): "eases"}


def test_concepts_related_across_sentences_are_not_unrelated_within_one(lab):
    places = [*PLACES, (4, "Pain", 30, 34)]
    lines = ["N1\tReference T1 X:1\ta", "N2\tReference T2 X:2\tb", "N3\tReference T4 X:2\tb", "R1\tx Arg1:T1 Arg2:T4"]
    load(lab, brat(*lines, places=places, text=f"{TEXT} Pain returns."), exhaustive=True)
    assert set(labels(lab)) == {("Aspirin", "fever"), ("pain", "fever")}


def test_a_pair_that_a_later_copy_of_the_sentence_relates_is_not_no_relation(lab):
    load(lab, label_studio(task(), task(arrow("eases"))), exhaustive=True)
    assert set(labels(lab)) == {("Aspirin", "fever"), ("pain", "fever")}


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (("", ""), {}),
        (("Ann Lee", "ann  lee"), {}),
        (("Ann", ""), {"annotator": "ann"}),
        (("Ann", "Bob"), {"annotator": "Cy", "override_annotators": True}),
    ],
)
@pytest.mark.parametrize("fillers", [0, 25], ids=["separate imports", "one batch"])
def test_a_pair_that_another_file_of_the_import_relates_is_not_no_relation(lab, names, options, fillers):
    copies = [line("[a], [b] and [c]", (1, tail, "general")) | {"annotator": names[tail - 2]} for tail in (2, 3)]
    files = {f"{n}.jsonl": json.dumps(each) for n, each in enumerate(copies + copies[:1] * fillers)}
    [item] = load(lab, files, exhaustive=True, **options)["set_aside"]
    assert "already has a different annotation" in item["why"]
    assert labels(lab) == {("a", "b"): "general", ("b", "c"): "no-relation"}


def test_a_pair_that_only_somebody_else_relates_is_no_relation(lab):
    copies = {"ann": (1, 2, "general"), "bob": (1, 3, "general")}
    files = {name: json.dumps(line("[a], [b] and [c]", label) | {"annotator": name}) for name, label in copies.items()}
    assert load(lab, files, exhaustive=True)["labels"] == 6


def test_no_relation_yields_to_a_second_label(lab):
    [item] = lab.load([line("[a] and [b]", (1, 2, "no-relation"), (2, 1, "general"))])["set_aside"]
    assert "second label, 'no-relation'" in item["why"]
    assert labels(lab) == {("b", "a"): "general"}


def test_an_export_that_leaves_relations_out_gives_no_negatives(lab):
    spans = [{"start": start, "end": end, "labels": ["thing"]} for start, end in SPANS.values()]
    load(lab, label_studio({"text": TEXT, "label": spans, "annotator": 1, "annotation_id": 1}), exhaustive=True)
    assert states(lab) == [State.OPEN]


MISFITS = [(1, "Aspirin", 2, 9), (2, "pain", 16, 20)]


@pytest.mark.parametrize(
    "files",
    [
        bioc(places=MISFITS),
        bioc(places=[*MISFITS, PLACES[2]]),
        pubtator(places=[*MISFITS, PLACES[2]]),
        brat(places=[MISFITS[0], *PLACES[1:]]),
        label_studio(task(places=MISFITS)),
        label_studio(task({"id": "c", "type": "choices", "value": {"choices": ["good"]}}, places=[])),
    ],
)
def test_a_sentence_that_lost_a_mention_and_has_no_label_is_not_gold(lab, files):
    load(lab, files, annotator="ann", exhaustive=True)
    assert states(lab) == [State.OPEN]


def test_the_other_sentences_of_its_text_are_still_finished(lab):
    load(lab, brat(places=[*PLACES, (4, "Rest", 31, 35)], text=f"{TEXT} Rest helps. Nothing else does."))
    assert states(lab) == [State.GOLD, State.OPEN, State.GOLD]


@pytest.mark.parametrize("files", [pubtator(), bioc(), bioc(annotator="PubTator")])
@pytest.mark.parametrize("template", ["connectivity", "mentions only"])
def test_mentions_that_a_program_may_have_marked_are_gold_only_under_a_persons_name(lab, files, template):
    if template == "mentions only":
        lab.configure(schema_json='{"mention_types": [{"name": "thing"}]}')
    assert any("--annotator" in item["why"] for item in load(lab, files, exhaustive=True)["set_aside"])
    assert (states(lab), len(lab.sentences.get().start.mentions)) == ([State.OPEN], 3)
    load(lab, files, annotator="ann")
    assert states(lab) == [State.GOLD]


def test_a_tools_predictions_are_nobodys_work_whoever_is_named(lab):
    lab.configure(schema_json='{"mention_types": [{"name": "thing"}]}')
    load(lab, label_studio({"data": {"text": TEXT}, "predictions": task()["annotations"]}), annotator="ann")
    assert states(lab) == [State.OPEN]


def test_a_prodigy_task_that_nobody_answered_is_not_gold(lab):
    spans = [{"start": start, "end": end, "label": "thing"} for start, end in SPANS.values()]
    relations = [{"head_span": spans[0], "child_span": spans[1], "label": "eases"}]
    load(lab, {"a.jsonl": jsonl([{"text": TEXT, "spans": spans, "relations": relations}])})
    assert states(lab) == [State.OPEN]


@needs_corpora
def test_no_pair_that_bc5cdr_relates_becomes_no_relation(lab):
    data = (SHARED / "formats/pubtator/CDR_sample.txt").read_text()
    rows = [row.split("\t") for row in data.splitlines() if "\tCID\t" in row]
    related = {(row[0], frozenset(row[2:4])) for row in rows}
    load(lab, {"cdr.txt": data}, annotator="ann", exhaustive=True)
    wrong = missing = negatives = 0
    for revision in Revision.objects.select_related("sentence__document"):
        judged = {frozenset((each.head, each.tail)) for each in revision.markup.relations}
        negatives += len(judged)
        for first, second in combinations(revision.markup.mentions, 2):
            ones, others = ((each.concept or "").split("|") for each in (first, second))
            is_related = any(
                (revision.sentence.document.name, frozenset((a, b))) in related for a in ones for b in others
            )
            wrong += is_related and frozenset((first.id, second.id)) in judged
            missing += (
                not (is_related or name_one_concept(first, second)) and frozenset((first.id, second.id)) not in judged
            )
    assert (wrong, missing) == (0, 0)
    assert negatives > 500


@needs_corpora
@pytest.mark.parametrize("path", ["corpora/biored/Dev.PubTator", "formats/pubtator3/pubtator3-a.json"])
def test_biored_and_pubtator_3_join_the_pool(lab, path):
    load(lab, {"file": (SHARED / path).read_bytes()})
    assert set(states(lab)) == {State.OPEN}


def test_offsets_may_count_from_the_passage():
    assert read(bioc(offset=114)).mentions == list(SPANS)


@pytest.mark.parametrize(("quote", "kept"), [("IL-1b", 1), ("IL-1beta", 1), ("IL-2b", 0), ("IL-1", 0)])
def test_a_quote_may_be_spelt_in_ascii(quote, kept):
    assert read(bioc(places=[(1, quote, 0, 5)], text="IL-1β rises.")).mentions == ["IL-1β"] * kept


def test_a_quote_may_mark_its_gap():
    files = brat("T4\tthing 0 7;23 28\tAspirin [...] fever")
    assert read(files).mentions[-1] == "Aspirin fever"


@pytest.mark.parametrize(
    ("lines", "heads"),
    [
        (["causes Effect:T2 Cause:T1", "causes Cause:T1 Effect:T3"], ["Aspirin", "Aspirin"]),
        (["eases Drug:T1 Sign:T2", "eases Sign:T3 Drug:T1"], ["Aspirin", "Aspirin"]),
        (["caused_by Effect:T2 Cause:T1", "caused_by Cause:T1 Effect:T3"], ["pain", "fever"]),
        (["eases Arg1:T2 Arg0:T1", "eases Arg2:T3 Arg1:T1"], ["Aspirin", "Aspirin"]),
    ],
)
def test_named_roles_give_a_relation_its_direction(lines, heads):
    got = read(brat(*(f"R{number}\t{each}" for number, each in enumerate(lines))))
    assert [head for head, _, _ in got.labels] == heads


def test_a_variants_rs_number_is_kept_with_its_concept():
    got = read(pubtator("1\t0\t7\tAspirin\tMutation\tp|SUB|V|6|E\tRSID:42", places=[]))
    assert (got.annotations[0][1].markup.mentions[0].concept, got.lost) == ("p|SUB|V|6|E;RSID:42", [])


def test_relations_between_tokens_are_listed_where_nothing_is_marked():
    [item] = read(webanno(BETWEEN_TOKENS, "eases\t1-1", {}, places=[])).lost
    assert item.why == "a relation between words that are not mentions: eases from 'Aspirin' to 'pain'"


def test_losses_in_a_repeated_sentence_are_listed(lab):
    result = load(lab, label_studio(task(arrow("eases")), task(arrow("eases", "cures"))))
    assert [item["where"] for item in result["set_aside"] if "'cures'" in item["why"]] == ["a.json, item 2, sentence 1"]


PAIR = line("[a] and [b]", (1, 2, "general"))


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"relations": [PAIR["relations"][0] | {"negated": True}]}, "negated"),
        ({"mentions": [each | {"label": "drug"} for each in PAIR["mentions"]]}, "label"),
        ({"mentions": [each | {"text": "c"} for each in PAIR["mentions"]]}, "its spans hold 'a'"),
        ({"relations": None, "relation": PAIR["relations"], "annotated": True}, 'means "relations"'),
        ({"relations": None, "annotations": [{"mentions": [], "relation": []}]}, "relation"),
    ],
)
def test_an_unknown_field_of_an_annotation_refuses_the_file(lab, changes, named):
    [error] = lab.load([{name: value for name, value in (PAIR | changes).items() if value}])["errors"]
    assert "line 1" in error
    assert named in error


def test_relations_under_an_unknown_name_leave_the_sentence_unfinished(lab):
    result = lab.load([line("[a] and [b]") | {"annotated": True, "links": PAIR["relations"]}], exhaustive=True)
    assert "unknown field 'links'" in result["set_aside"][0]["why"]
    assert states(lab) == [State.OPEN]


def test_a_data_sets_own_rows_are_read_again(lab, tmp_path):
    lab.load(labelled_lines(1))
    command("export_corpus", "lab", "--format", "dataset", "--output", tmp_path / "set")
    result = Lab("other").load((tmp_path / "set/train.jsonl").read_bytes())
    assert (result["labels"], result["set_aside"]) == (1, [])


def test_masked_rows_say_their_split_unless_one_was_asked_for(lab):
    lab.load(labelled_lines(3))
    for sentence, split in zip(lab.sentences.order_by("pk"), Split.values, strict=True):
        lab.sentences.filter(pk=sentence.pk).update(split=split)

    def rows(*split):
        return list(csv.DictReader(io.StringIO(exported(lab, "masked-tsv", split=split).decode()), delimiter="\t"))

    assert [row["split"] for row in rows()] == Split.values
    assert {row["split"] for row in rows(Split.TRAINING, Split.TEST)} == {"training", "test"}
    assert [list(row) for row in rows(Split.TEST)] == [["sentence", "label"]]


def test_a_span_that_a_line_break_divides_is_the_same_span(lab):
    text = "The vagus\r\nnerve runs on."
    load(lab, brat("T1\tstructure 4 9;11 16\tvagus nerve", places=[], text=text), annotator="one")
    whole = line("The [vagus nerve] runs on.", document="a")
    lab.load([whole | {"annotator": "two"}])
    lab.load([whole | {"annotator": "three", "mentions": [{"id": "m1", "spans": [[4, 9], [10, 15]]}]}])
    assert (states(lab), Revision.objects.count()) == ([State.GOLD], 3)


def test_a_lone_mention_from_pubtator_is_kept(lab):
    assert load(lab, pubtator(places=PLACES[:1]))["mentions"] == 1


def test_the_preview_says_when_mentions_would_not_be_gold(lab):
    path = preview(lab.lead, {name: data.encode() for name, data in pubtator().items()})
    for annotator in ("", "ann"):
        lab.work()
        lab.lead.post(path, extend_schema="on", annotator=annotator)
        lab.work()
        assert ("would not be gold" in lab.lead.get(path).text) == (not annotator)


@needs_corpora
def test_every_label_of_a_real_export_with_repeated_texts_is_stored_or_listed(lab):
    data = (SHARED / "formats/label_studio/relations_export.json").read_bytes()
    reasons = [item["why"] for item in load(lab, {"tasks.json": data})["set_aside"]]
    given = read({"tasks.json": data})
    pairs = sum(len({frozenset((r.head, r.tail)) for r in work.markup.relations}) for _, work in given.annotations)
    assert sum("second label" in why for why in reasons) == len(given.labels) - pairs


def test_an_unknown_field_of_a_doccano_relation_is_listed():
    task = json.loads(doccano(PLACES)["a.jsonl"])
    task["relations"][0] |= {"type": "eases", "negated": True}
    got = read({"a.jsonl": jsonl([task])})
    assert (got.losses("the field 'negated' in relations"), got.labels) == (1, [])
