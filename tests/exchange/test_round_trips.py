"""Export then import changes nothing but what the export listed."""

from itertools import combinations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.exchange.formats.records import FileAnnotation, Record
from ml.markup import Markup, Mention, Relation
from tests.exchange.annotation_files import read_back, write
from tests.exchange.support import PAIR, everything, exported, parsed
from tests.lab import Lab, command, line

TWO_WAY = ["jsonl", "sparc", "brat", "bioc-xml", "bioc-json", "label-studio", "doccano"]
PIECES = [
    *("nerve", " ", ". The", "\r\n", "\n", "\r", "\t", "𝛼", "🧠", "e\u0301"),
    *("<b>", "&amp;", "]]>", '"', "\u2028", "\x85", "\\", "\ufeff", ";"),
]
words = st.lists(st.sampled_from(PIECES), min_size=3, max_size=12).map("".join).filter(str.strip)
TYPES = ["factor", "signs and symptoms", "实体", "关系"]
LABELS = ["causes", "is a: part/of", "factor", "no-relation", "No-rel", "general-connectivity", None]
DOCUMENTS = ["PMC1", "pmc1", "a <b> & 𝛼", "", "../10.1/x", "CON"]


@st.composite
def markups(draw, text):
    """Mentions that nest, overlap and have gaps, with some pairs judged, in either direction."""
    sizes = st.sampled_from([2, 2, 4] if len(text) > 3 else [2])
    cuts = sizes.flatmap(lambda size: st.sets(st.integers(0, len(text)), min_size=size, max_size=size))
    places = draw(st.lists(st.tuples(cuts.map(sorted).map(tuple), st.sampled_from(TYPES)), max_size=4, unique=True))
    concepts = st.sampled_from([None, None, "UBERON:1", "D01", "Concept:x", "-1", "a b\n"])
    mentions = [
        Mention(name, tuple(zip(cut[::2], cut[1::2], strict=True)), kind, draw(concepts), draw(st.booleans()))
        for name, (cut, kind) in zip(draw(st.permutations(["m1", "m2", "m3", "T 9"])), places, strict=False)
    ]
    relations = []
    for pair in combinations(mentions, 2):
        if label := draw(st.sampled_from(LABELS)):
            head, tail = draw(st.permutations(pair))
            relations.append(Relation(head.id, tail.id, label, rest=label == "no-relation" and draw(st.booleans())))
    return Markup(tuple(mentions), tuple(relations))


@st.composite
def corpora(draw, everyone):
    records = []
    for number, plain in enumerate(draw(st.lists(words, min_size=1, max_size=3, unique=True))):
        text, document = plain + draw(st.sampled_from(["", "", "", "\x0b"])), draw(st.sampled_from(DOCUMENTS))
        record = Record(where=str(number), document=document, text=text, section=draw(st.sampled_from(["", "results"])))
        if document == "PMC1":
            record.title, record.year, record.licence = "On <nerves>", 2021, "CC BY"
        if everyone:
            for name in sorted(draw(st.sets(st.sampled_from(["first", "First", "third é/"]), min_size=1))):
                notes = draw(st.tuples(st.just("") | words, st.booleans(), st.sampled_from(["", "bad-split"])))
                record.annotations += (FileAnnotation(draw(markups(text)), name, *notes),)
        else:
            record.annotations = (FileAnnotation(draw(markups(text))),)
        records.append(record)
    return records


def content(records):
    return {
        (each.document, each.text, work.annotator): (work, each.title, each.year, each.licence, each.section)
        for each in records
        for work in each.annotations
    }


@pytest.mark.parametrize("everyone", [False, True], ids=["gold", "all-annotators"])
@pytest.mark.parametrize("name", TWO_WAY)
@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_export_then_import_changes_nothing_but_what_it_listed(name, everyone, data):
    records = data.draw(corpora(everyone))
    files, lost = write(name, records)
    is_xml = name in ("sparc", "bioc-xml")
    assert [item.where for item in lost] == [each.where for each in records if is_xml and "\x0b" in each.text]
    back = read_back(files)
    assert (back.format, back.lost) == (name, [])
    assert content(back.sentences) == content(each for each in records if each.where not in {i.where for i in lost})
    markups = [work.markup for each in records for work in each.annotations]
    assert len(back.mentions) + sum(item.mentions for item in lost) == sum(len(each.mentions) for each in markups)
    assert len(back.labels) + sum(item.labels for item in lost) == sum(len(each.relations) for each in markups)


@pytest.mark.parametrize("name", [name for name in TWO_WAY if name != "sparc"])
def test_an_unlabelled_sentence_comes_back_unlabelled(name):
    mentions = (Mention("m1", ((0, 1), (4, 5)), "factor"), Mention("m2", ((2, 3),), "factor"))
    files, _ = write(name, [Record(where="", document="d", text="a b c", mentions=mentions)])
    assert [(each.annotations, each.mentions) for each in read_back(files).sentences] == [((), mentions)]


def test_each_format_goes_through_a_project_and_adds_nothing_to_its_own(lab, tmp_path):
    lab.load([line(f"It is 𝛼. {PAIR}", (2, 1, "anatomical")), line("No [nerve] here.") | {"annotated": True}])
    before = everything(lab)
    for name in TWO_WAY[2:]:
        command("export_corpus", "lab", "--format", name, "--output", tmp_path / name)
        again = command("import_corpus", "lab", tmp_path / name)
        assert (again["sentences"], again["annotations"], again["set_aside"]) == (0, 0, []), name
        other = Lab(name)
        command("import_corpus", name, tmp_path / name)
        assert exported(other) == exported(lab)
        assert lab.sentences.count() == len(before[0][1]) == 2


def test_a_projects_own_gold_is_nobodys_second_opinion(lab):
    lab.load([line(PAIR, (1, 2, "anatomical"))], annotator="first")
    before = everything(lab)
    assert lab.load(exported(lab))["repeats"] == 1
    assert everything(lab) == before
    assert lab.load(exported(lab), annotator="second")["annotations"] == 1


def test_what_xml_cannot_hold_is_listed_and_not_counted(lab, tmp_path):
    lab.load([line(PAIR + "\x0b!", (1, 2, "general")), line(PAIR, (1, 2, "general"))])
    report = command("export_corpus", "lab", "--format", "sparc", "--output", tmp_path / "gold.xml")
    assert (report["sentences"], report["labels"]) == (1, 1)
    assert ["control character" in item["why"] for item in report["left_out"]] == [True]
    assert Lab("other").load(exported(lab, "sparc"))["sentences"] == 1
    assert len(parsed(exported(lab))) == 2
