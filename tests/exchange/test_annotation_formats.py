"""What each tool's files mean, and what each tool is given."""

import json

import bioc
import pytest
from bioc import biocjson, biocxml
from bioc.brat import decoder as brat_decoder

from annotator.exchange.formats.records import FileAnnotation, Record
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation
from tests.exchange.annotation_files import read, read_back, write

TEXT = "𝛼 smoke causes cancer."
GAPPED = Record(
    where="",
    document="10.1/x",
    text="𝛼 left and right vagus harm it.",
    annotations=(
        FileAnnotation(
            Markup(
                (Mention("m1", ((2, 6), (17, 22)), "factor", "UBERON:1"), Mention("m2", ((28, 30),), "factor")),
                (Relation("m2", "m1", "causes"),),
            )
        ),
    ),
)


def brat(text, *lines):
    return read({"a.ann": "\n".join(lines), "a.txt": text})


def region(name, start, end, text):
    return {"id": name, "type": "labels", "value": {"start": start, "end": end, "text": text, "labels": ["factor"]}}


def tasks(*annotations, **fields):
    return read({"tasks.json": json.dumps([{"data": {"text": TEXT}, "annotations": annotations, **fields}], indent=1)})


def test_offsets_follow_a_wrapped_sentence_and_an_empty_one_is_a_negative_example():
    got = brat("Nothing is here. The vagus  \r\n  nerve ends.", "T1\tA 21 26;32 37\tvagus nerve", "T2\tA 38 42\tends")
    assert [each.text for each in got.sentences] == ["Nothing is here.", "The vagus nerve ends."]
    assert got.sentences[0].annotations == (FileAnnotation(Markup()),)
    assert (got.mentions, got.labels, got.lost) == (["vagus nerve", "ends"], [], [])


def test_a_sentence_is_not_cut_within_a_mention_and_a_relation_across_one_is_listed():
    lines = "T1\tA 3 14\tran. The ox", "T2\tA 24 27\tdog", "R1\tcauses Arg1:T1 Arg2:T2"
    got = brat("It ran. The ox ate. The dog sat.", *lines)
    assert [each.text for each in got.sentences] == ["It ran. The ox ate.", "The dog sat."]
    assert [(item.labels, "across sentences" in item.why) for item in got.lost] == [(1, True)]


def test_a_note_goes_to_its_sentence_and_a_normalisation_is_a_concept():
    got = brat("It ran. The dog sat.", "T1\tA 12 15\tdog", "#1\tAnnotatorNotes T1\tsure?", "N1\tReference T1 X:1\tdog")
    assert [work.comment for _, work in got.annotations] == ["", "dog: sure?"]
    assert got.annotations[1][1].markup.mentions[0].concept == "X:1"


@pytest.mark.parametrize(
    ("text", "start"), [("é𝛼\nA dog", 5), ("é𝛼\nA dog", 6), ("é𝛼\nA dog", 9), ("a\r\nA dog", 4), ("\ufeffA dog", 3)]
)
def test_offsets_are_converted_from_the_unit_that_fits(text, start):
    assert brat(text, f"T1\tA {start} {start + 3}\tdog").mentions == ["dog"]


def test_a_mention_that_does_not_match_its_offsets_is_listed_with_its_relations():
    got = brat("A dog bit a cat.", "T1\tA 2 5\tdog", "T2\tA 11 14\tcat", "R1\tbit Arg1:T1 Arg2:T2")
    assert got.mentions == ["dog"]
    assert [(item.where, item.mentions, item.labels) for item in got.lost] == [("line 2", 1, 0), ("line 3", 0, 1)]


def test_a_text_with_an_empty_brat_file_is_unlabelled():
    assert [each.annotations for each in brat("It ran.", "").sentences] == [()]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.ann": "T1\tA 0 1\ta"}, "its text, a.txt, is missing"),
        ({"a.ann": "T1\tA 0 1\ta", "a.txt": "other"}, "1 of 1 mentions do not match"),
        ({"a.ann": "T1\tA 0 1\ta\nT2\tA x", "a.txt": "a"}, "line 2: a mention is written"),
        ({"a.xml": '<annotations textSource="b.txt"/>'}, "its text, b.txt, is missing"),
        ({"a.csv": "File Name,Term,Span,Class\ns_1.txt,a,(0;1),A"}, "line 2: a span is written"),
        ({"a.csv": 'File Name,Term,Span,Class\ns_1.txt,a,"(0,1)",A'}, "pubmed_data_cleaned.csv or s_1.txt"),
        ({"a": "1|t|A.\n1|a|B.\n2\t0\t1\tA\tX"}, "line 3: a mention or relation of document 1"),
        ({"a": '[{"data": {"text": "a"}},\n{"data": '}, "line 2: broken JSON"),
        ({"a": '{"text": "a", "entities": []}\n{"text": "a", "entities": [{}]}'}, "line 2: .*start_offset"),
        ({"a": "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.B|x|y\n#Text=a\n1-1\t0-1\ta\t_"}, "line 4: the header names 2"),
    ],
)
def test_a_broken_file_is_refused_with_the_place_and_the_cause(files, message):
    with pytest.raises(InputError, match=message):
        read(files)


def test_label_studio_keeps_direction_and_people_apart():
    regions = [region("a", 2, 7, "smoke"), region("b", 15, 21, "cancer")]
    relation = {"type": "relation", "from_id": "b", "to_id": "a", "direction": "left", "labels": ["causes"]}
    got = tasks(
        {"completed_by": 1, "result": [*regions, relation]},
        {"completed_by": 2, "result": [region("a", 3, 8, "smoke"), {"type": "choices"}]},
        {"completed_by": 3, "was_cancelled": True},
    )
    assert [work.annotator for _, work in got.annotations] == ["label-studio-1", "label-studio-2"]
    assert (got.mentions, got.labels) == (["smoke", "cancer", "smoke"], [("smoke", "causes", "cancer")])
    assert (got.losses("skipped"), got.losses("'choices'")) == (1, 1)


def test_a_prediction_gives_starting_mentions_and_no_labels():
    relation = {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["causes"]}
    got = tasks(predictions=[{"result": [region("a", 2, 7, "smoke"), region("b", 15, 21, "cancer"), relation]}])
    assert (got.annotations, len(got.sentences[0].mentions), got.losses("predicted relation")) == ([], 2, 1)


@pytest.mark.parametrize("start", [2, 3], ids=["code points", "UTF-16"])
def test_doccano_spans_are_read_in_either_unit(start):
    assert read({"a": json.dumps({"text": TEXT, "label": [[start, start + 5, "A"]]})}).mentions == ["smoke"]


def test_prodigy_takes_only_accepted_answers_and_may_count_tokens():
    tokens = [{"start": 0, "end": 1}, {"start": 2, "end": 7}, {"start": 8, "end": 14}, {"start": 15, "end": 21}]
    relations = [{"head": 3, "child": 1, "label": "No-rel"}, {"head": 1, "child": 3, "label": "causes"}]
    task = {"text": TEXT, "tokens": tokens, "spans": [{"token_start": 1, "token_end": 1}], "relations": relations}
    got = read({"a": "\n".join(json.dumps(task | {"answer": answer}) for answer in ("accept", "reject"))})
    assert got.labels == [("smoke", "causes", "cancer"), ("cancer", "no-relation", "smoke")]
    assert [item.sentences for item in got.lost] == [1]


def test_webanno_counts_utf16_and_names_the_annotator_from_a_projects_folders():
    rows = "1-1\t0-2\t𝛼\t_\t_\n1-2\t3-6\ta\\_b\tQ1\tA\\|B\n"
    got = read(
        {"annotation/d.txt/first.tsv": f"#FORMAT=WebAnno TSV 3.3\n#T_SP=a.B|identifier|value\n\n#Text=𝛼 a_b\n{rows}"}
    )
    [(sentence, work)] = got.annotations
    assert (sentence.document, work.annotator) == ("d", "first")
    assert work.markup.mentions == (Mention("m1", ((2, 5),), "A|B", "Q1"),)


@pytest.mark.parametrize("wrapping", ["%s", '{"PubTator3": [%s]}', '[{"infons": {}, "documents": [%s]}]'])
def test_bioc_is_read_in_bytes_and_however_ncbi_wraps_it(wrapping):
    annotation = {"infons": {"type": "A"}, "text": "smoke", "locations": [{"offset": 15, "length": 5}]}
    passage = {"infons": {}, "offset": 10, "text": TEXT, "annotations": [annotation]}
    document = {"id": "1", "passages": [passage], "relations": [{"infons": {"entity1": "D1", "entity2": "D2"}}]}
    got = read({"a": wrapping % json.dumps(document)})
    assert (got.mentions, got.losses("whole-document concepts")) == (["smoke"], 1)


@pytest.mark.parametrize(("name", "library"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
def test_the_bioc_library_reads_an_export(name, library):
    plain = Record(
        where="", document="10.1/x", text=TEXT, annotations=(FileAnnotation(Markup((Mention("m1", ((2, 7),), "A"),))),)
    )
    [document] = library.loads(write(name, [plain, GAPPED])[0]["export"].decode()).documents
    bioc.validate(library.loads(write(name, [plain])[0]["export"].decode()))
    passage = document.passages[1]
    assert [(each.offset - passage.offset, each.length) for each in passage.annotations[0].locations] == [
        (2, 4),
        (17, 5),
    ]
    assert [node.refid for node in passage.relations[0].nodes] == [each.id for each in reversed(passage.annotations)]


def test_a_brat_export_has_safe_names_and_is_read_by_another_parser():
    files, _ = write("brat", [GAPPED])
    assert set(files) == {"10.1_x.txt", "10.1_x.ann", "10.1_x.axonote.json", "annotation.conf", "tools.conf"}
    # Earlier exports have this key, and must still be read.
    assert b'"works":[' in files["10.1_x.axonote.json"]
    document = brat_decoder.loads_ann(files["10.1_x.ann"].decode())
    assert [each.text for each in document.entities] == ["left vagus", "it"]
    assert document.relations[0].arguments == {"Arg1": "T2", "Arg2": "T1"}
    assert b"causes\tArg1:<ENTITY>, Arg2:<ENTITY>" in files["annotation.conf"]


def test_edits_made_in_brat_come_back():
    files, _ = write("brat", [GAPPED])
    files["10.1_x.ann"] = files["10.1_x.ann"].replace(b"28 30\tit", b"23 27\tharm") + b"#1\tAnnotatorNotes T2\tmoved\n"
    got = read_back(files)
    assert (got.labels, got.annotations[0][1].comment) == ([("harm", "causes", "left vagus")], "harm: moved")


def test_doccano_is_given_utf16_offsets_and_a_gap_as_linked_pieces():
    written = json.loads(write("doccano", [GAPPED])[0]["export"])
    assert [(each["start_offset"], each["end_offset"]) for each in written["entities"]] == [(3, 7), (18, 23), (29, 31)]
    links = [(each["from_id"], each["type"], each["to_id"]) for each in written["relations"]]
    assert links == [(1, "_gap", 2), (3, "causes", 1)]


def test_json_in_a_code_fence_is_not_taken_for_prose():
    task = {"data": {"text": TEXT}, "annotations": [{"result": [region("a", 2, 7, "smoke")]}]}
    assert read({"a": f"```json\n{json.dumps([task], indent=1)}\n```\n"}).mentions == ["smoke"]


@pytest.mark.parametrize(("title", "start"), [("Dogs.", 8), ("Dogs.  ", 8), ("Dogs.  ", 10), ("", 3)])
def test_pubtator_offsets_survive_space_after_the_title(title, start):
    assert read({"a": f"1|t|{title}\n1|a|A cat.\n1\t{start}\t{start + 3}\tcat\tA\n"}).mentions == ["cat"]


def test_a_doccano_span_that_cuts_a_word_is_pointed_out():
    got = read({"a": json.dumps({"text": "A dog ran.", "label": [[3, 7, "A"]]})})
    assert (got.mentions, got.losses("check the offsets")) == (["og r"], 1)
