"""A field that an import cannot keep must not leave a label that claims the opposite, nor join two papers."""

import io
import json

import pytest
import xlsxwriter

from annotator.corpus.models import State
from annotator.exchange.formats.annotations.attributes import negates
from ml.errors import InputError
from tests.exchange.annotation_files import read
from tests.exchange.support import jsonl, sparc
from tests.exchange.test_imported_gold import PLACES, TEXT, arrow, label_studio, labels, load, own, task, webanno

SPANS = [{"start": start, "end": end, "label": "thing"} for _, _, start, end in PLACES]
EASES = {"head_span": SPANS[0], "child_span": SPANS[1], "label": "eases"}
ENTITIES = [{"id": n, "start_offset": start, "end_offset": end, "label": "thing"} for n, _, start, end in PLACES]
LINK = {"from_id": 1, "to_id": 2, "type": "eases"}
BY_A_MODEL = {"completed_by": None, "model_version": "v1"}


def lines(**fields):
    return {"a.jsonl": jsonl([{"text": TEXT, **fields}])}


def ehost(value):
    relation = (
        f'<complexSlotMention id="R"><mentionSlot id="eases"/><attribute id="negation">{value}</attribute>'
        '<complexSlotMentionValue value="2"/></complexSlotMention>'
    )
    slots = {1: '<hasSlotMention id="R"/>'}
    marks = "".join(
        f'<annotation><mention id="{n}"/><span start="{start}" end="{end}"/></annotation>'
        f'<classMention id="{n}">{slots.get(n, "")}<mentionClass id="thing"/></classMention>'
        for n, _, start, end in PLACES
    )
    return {"a.txt.knowtator.xml": f'<annotations textSource="a.txt">{marks}{relation}</annotations>', "a.txt": TEXT}


def inception(value):
    blank = dict.fromkeys(["Aspirin", "eases", "and", "fever", "."], "_\t_\t_")
    return webanno("#T_RL=my.Relation|negated|kind|BT_my.Span", f"{value}\teases\t1-1", blank)


def frame():
    marks = "".join(f'<ne start="{start}" end="{end}"/>' for _, _, start, end in PLACES)
    slots = '<slot start="0" end="7"/><slot start="14" end="18"/>'
    negated = f'<base-frame type="general" negated="true">{slots}</base-frame>'
    return {"a.xml": sparc(f"<sentence><text>{TEXT}</text>{marks}{negated}</sentence>")}


NEGATED = {
    "sparc": frame(),
    "doccano": lines(entities=ENTITIES, relations=[LINK | {"attributes": {"negated": True}}]),
    "prodigy": lines(spans=SPANS, relations=[EASES | {"negated": True}], answer="accept"),
    "prodigy rejected": lines(spans=SPANS, relations=[EASES | {"answer": "reject"}], answer="accept"),
}


@pytest.mark.parametrize("kind", NEGATED)
def test_a_negated_relation_is_listed_and_its_pair_is_not_judged(lab, kind):
    result = load(lab, NEGATED[kind], exhaustive=True, annotator="ann")
    assert "negated" in json.dumps(result["set_aside"])
    assert labels(lab) == {("Aspirin", "fever"): "no-relation", ("pain", "fever"): "no-relation"}


@pytest.mark.parametrize("files", [ehost("affirmed"), inception("false")], ids=["ehost", "webanno"])
def test_an_affirmed_relation_keeps_its_label(files):
    assert read(files).labels == [("Aspirin", "eases", "pain")]


def test_the_usual_names_and_values_of_negation():
    denials = [
        "Negated true",
        "isNegated 1",
        "Polarity NEG",
        "polarity false",
        "Factuality CT-",
        "x negated",
    ]
    others = ["Negated not_negated", "Negation Affirmative", "Polarity pos", "effect negative", "uncertain false"]
    assert [each for each in (*denials, *others) if negates(*each.split())] == denials


def test_a_line_that_negates_its_own_relations_is_refused():
    line = own(PLACES) | {"relations": [{"head": "m1", "tail": "m2", "label": "eases"}]}
    assert read(lines(**line, negated=False)).labels
    with pytest.raises(InputError, match="line 2: the field 'negated'"):
        read({"a.jsonl": jsonl([line | {"negated": False}, line | {"negated": True}])})


@pytest.mark.parametrize(
    "files",
    [
        lines(entities=ENTITIES, links=[LINK]),
        lines(spans=SPANS, relation=[EASES], answer="accept"),
        lines(**own(PLACES), label="eases", annotated=True),
    ],
    ids=["doccano", "prodigy", "jsonl"],
)
def test_relations_under_an_unknown_name_do_not_become_no_relation(lab, files):
    assert load(lab, files, exhaustive=True, annotator="ann")["set_aside"]
    assert labels(lab) == {}


@pytest.mark.parametrize(
    "files",
    [
        lines(entities=ENTITIES, relations=[LINK | {"score": 0.6}]),
        label_studio(task() | {"annotations": [task(arrow("eases"))["annotations"][0] | BY_A_MODEL]}),
    ],
    ids=["doccano", "label studio"],
)
def test_a_models_relations_are_not_gold(lab, files):
    assert load(lab, files)["set_aside"]
    assert [each.state for each in lab.sentences] == [State.OPEN]


@pytest.mark.parametrize("inline", [False, True])
def test_raised_text_in_a_spreadsheet_stays_a_power(inline):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": inline}) as book:
        sheet, raised, lowered = book.add_worksheet(), *(book.add_format({"font_script": n}) for n in (1, 2))
        sheet.write_row(0, 0, ["pmid", "sentence"])
        sheet.write(1, 0, 1234567)
        sheet.write_rich_string(1, 1, "We gave <10", raised, "5", " cells & CO", lowered, "2", ".")
    assert [each.text for each in read({"a.xlsx": file.getvalue()}).sentences] == ["We gave <10⁵ cells & CO2."]


FIRST, SECOND = "Rats were given morphine for ten days.", "Children with asthma were followed for a year."


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("id,title,abstract", "1,Letter to the Editor", "1,Letter to the Editor"),
        ("id,year,sentence", "S1,2001", "S1,2020"),
        ("pmid,title,abstract", "0,Morphine", "0,Asthma"),
    ],
)
def test_papers_that_share_only_a_stock_name_stay_apart(lab, header, first, second):
    files = {"a/p.csv": f"{header}\n{first},{FIRST}\n", "b/p.csv": f"{header}\n{second},{SECOND}\n"}
    load(lab, files, keep_all=True)
    assert lab.sentences.get(text=FIRST).document != lab.sentences.get(text=SECOND).document


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("\x1b[32mAB  - We gave cells.\x1b[0m", "We gave cells."),
        ("  AB  - We gave cells.", "We gave cells."),
        ("AB  - We gave 10<sup>5 cells.", "We gave 10⁵ cells."),
    ],
)
def test_a_damaged_line_of_ris_keeps_its_abstract(line, text):
    found = read({"a.ris": f"TY  - JOUR\nL3  - 10.1000/a1\n{line}\nER  - \n"})
    assert [each.text for each in found.sentences] == [text]
