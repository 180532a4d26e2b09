from itertools import combinations, count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.exchange.exporting import Export
from tests.exchange.support import PAIR, everything, exported, parsed
from tests.lab import Lab, line

PIECES = [
    "nerve",
    " ",
    "\r\n",
    "\n",
    "\r",
    "\t",
    "𝛼",
    "🧠",
    "e\u0301",
    "<b>",
    "&amp;",
    "]]>",
    '"',
    "\u2028",
    "\x85",
    "\\",
]
words = st.lists(st.sampled_from(PIECES), min_size=3, max_size=12).map("".join).filter(str.strip)
numbers = count()


@st.composite
def markups(draw, text):
    """Mentions that nest, overlap and have gaps, with some pairs judged, in either direction."""
    sizes = st.sampled_from([2, 2, 4] if len(text) > 3 else [2])
    cuts = sizes.flatmap(lambda size: st.sets(st.integers(0, len(text)), min_size=size, max_size=size))
    places = draw(
        st.lists(st.tuples(cuts.map(sorted).map(tuple), st.sampled_from(["factor", "drug"])), max_size=4, unique=True)
    )
    mentions = []
    for name, (cut, kind) in zip(draw(st.permutations(["m1", "m2", "m3", "T 9"])), places, strict=False):
        spans = [list(cut[at : at + 2]) for at in range(0, len(cut), 2)]
        extras = draw(st.fixed_dictionaries({}, optional={"concept": words, "edited": st.just(True)}))
        mentions.append({"id": name, "spans": spans, "type": kind, **extras})
    relations = []
    for pair in combinations(mentions, 2):
        if label := draw(st.sampled_from(["causes", "associated", "no-relation", "general-connectivity", None])):
            head, tail = draw(st.permutations(pair))
            rest = {"rest": True} if label == "no-relation" and draw(st.booleans()) else {}
            relations.append({"head": head["id"], "tail": tail["id"], "label": label, **rest})
    return {"mentions": mentions, "relations": relations}


@st.composite
def corpora(draw, everyone):
    lines = []
    for text in draw(st.lists(words, min_size=1, max_size=3, unique=True)):
        entry = {"document": draw(st.sampled_from(["PMC1", "a <b> & 𝛼", ""])), "text": text}
        if everyone:
            notes = st.fixed_dictionaries(
                {}, optional={"comment": words, "unsure": st.just(True), "unusable": st.just("bad-split")}
            )
            names = sorted(draw(st.sets(st.sampled_from(["first", "second", "third é"]), min_size=1)))
            entry["annotations"] = [{"annotator": name, **draw(markups(text)), **draw(notes)} for name in names]
        else:
            entry |= draw(markups(text))
            entry |= {} if entry["relations"] else {"annotated": True}
        lines.append(entry)
    return lines


@pytest.mark.parametrize("everyone", [False, True], ids=["gold", "all-annotators"])
@pytest.mark.parametrize("name", ["jsonl", "sparc"])
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_export_then_import_changes_nothing(transactional_db, name, everyone, data):
    lines = data.draw(corpora(everyone))
    first, second = (Lab(f"lab{next(numbers)}", "cause-effect") for _ in range(2))
    assert first.load(lines, extend_schema=True)["errors"] == []
    file = exported(first, name, all_annotators=everyone)
    added = second.load(file, extend_schema=True)
    assert (added["errors"], added["set_aside"]) == ([], [])
    assert parsed(exported(second, all_annotators=everyone)) == lines
    assert exported(second) == exported(first)
    again = first.load(file)
    assert (again["sentences"], again["annotations"], again["set_aside"]) == (0, 0, [])


def test_a_projects_own_gold_is_nobodys_second_opinion(lab):
    lab.load([line(PAIR, (1, 2, "anatomical"))], annotator="first")
    before = everything(lab)
    assert lab.load(exported(lab))["repeats"] == 1
    assert everything(lab) == before
    assert lab.load(exported(lab), annotator="second")["annotations"] == 1


def test_what_xml_cannot_hold_is_listed_and_not_counted(lab):
    lab.load([line(PAIR + "\x0b!", (1, 2, "general")), line(PAIR, (1, 2, "general"))])
    report = Export(lab.project, "sparc").rehearse()
    assert (report.sentences, report.labels) == (1, 1)
    assert ["control character" in item.why for item in report.left_out] == [True]
    assert Lab("other").load(exported(lab, "sparc"))["sentences"] == 1
    assert len(parsed(exported(lab))) == 2
