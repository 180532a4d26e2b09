"""What holds of the data, whichever file it came from."""

from tests.exchange.support import PAIR, everything, exported, labelled_lines, parsed, sparc
from tests.lab import line, pool_lines


def reasons(added):
    return [item["why"] for item in added["set_aside"]]


def test_text_is_kept_as_given_and_offsets_count_code_points(lab):
    given = line(" 🧠 e\u0301\r\nThe [𝛼 nerve] and the [heart]. ")
    lab.load([given])
    served = lab.person("first").next()
    assert served["text"] == given["text"]
    assert [served["text"][slice(*mention["spans"][0])] for mention in served["mentions"]] == ["𝛼 nerve", "heart"]


def test_jsonl_with_comments_a_fence_and_loosely_typed_offsets(lab):
    given = b'{"text": "a b", "mentions": [{"id": "m1", "spans": [[2.0, "3"]]}]}'
    assert lab.load(b"// exported\n```jsonl\n" + given + b"\n```", keep_all=True)["sentences"] == 1
    assert lab.sentences.get().start.mentions[0].spans == ((2, 3),)


def test_markup_inside_an_xml_text_does_not_cut_it_short(lab):
    content = sparc("<sentence><text>The <i>vagus</i><!-- note --> nerve.</text></sentence>")
    lab.load(b"\n<?xml version='1.0'?>" + content, keep_all=True)
    assert lab.sentences.get().text == "The vagus nerve."


def test_a_pair_that_was_not_judged_stays_so(lab):
    lab.load([line("[a] [b] [c]", (1, 2, "No_Relation"))])
    assert parsed(exported(lab))[0]["relations"] == [{"head": "m1", "tail": "m2", "label": "no-relation"}]
    assert exported(lab, "sparc").count(b"<base-frame") == 1


def test_predictions_never_become_labels(lab):
    mixed, predicted = line("[a] [b] [c]", (1, 2, "general"), (1, 3, "general")), line(PAIR, (1, 2, "general"))
    mixed["relations"][0]["confidence"] = predicted["relations"][0]["confidence"] = 0.9
    added = lab.load([mixed, predicted])
    assert added["labels"] == 1
    assert ["predictions" in why for why in reasons(added)] == [True, True]
    assert [each.state for each in lab.sentences] == ["gold", "open"]


def test_an_import_never_alters_an_annotation(lab):
    lab.load([line(PAIR)])
    lab.person("first").label(1)
    before = everything(lab)
    for changed in (line(PAIR, (1, 2, "general")), line(PAIR, (1, 2, "anatomical")) | {"comment": "new"}):
        [why] = reasons(lab.load([changed], annotator="FIRST"))
        assert "first already has a different annotation" in why
    assert everything(lab) == before
    lab.load([line(PAIR, (1, 2, "general"))], annotator="second")
    assert lab.sentences.get().state == "disputed"


def test_a_second_annotation_far_down_the_file_is_weighed(lab):
    lines = labelled_lines(600)
    lab.load([*lines, labelled_lines(1, "general")[0] | {"annotator": "second"}], annotator="first")
    assert (lab.sentences.first().state, lab.sentences.filter(state="gold").count()) == ("disputed", 599)
    assert set(lab.project.members.filter(removed=False, user=None).values_list("name", flat=True)) == {
        "first",
        "second",
    }


def test_documents_are_split_whole_in_the_stated_shares(lab):
    lab.configure(salt="fixed")
    lines = pool_lines(1000)
    lab.load(lines + [each | {"text": each["text"] + " Again."} for each in lines])
    sides = [side for _, side in set(lab.sentences.values_list("document", "split"))]
    assert len(sides) == 1000
    assert all(
        abs(sides.count(side) - share) < 45 for side, share in (("training", 700), ("validation", 100), ("test", 200))
    )


def test_identical_text_stays_on_one_side(lab):
    lab.configure(salt="fixed")
    lab.load([line(PAIR, document=f"a{n}") for n in range(600)])
    lab.load([line(PAIR.upper().replace(" ", "  "), document=f"b{n}") for n in range(30)])
    assert lab.project.documents.values("split").distinct().count() == 3
    assert len(set(lab.sentences.values_list("split", flat=True))) == 1


def test_all_that_is_set_aside_is_listed(lab):
    clash = line(PAIR, (1, 2, "general"), (2, 1, "anatomical"), document=0)
    added = lab.load([line("One [nerve].") | {"entities": []}, clash | {"entities": []}])
    assert [item["where"] for item in added["set_aside"]] == ["file, line 1", "file, line 1", "file, line 2"]
    for why, part in zip(reasons(added), ("field 'entities'", "fewer than two", "a second label"), strict=True):
        assert part in why
    assert lab.sentences.get().document.name == "0"
