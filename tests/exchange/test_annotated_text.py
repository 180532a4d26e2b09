"""Annotations over running text, which the import splits into sentences."""

from annotator.corpus.models import Split, State
from annotator.corpus.splits import split_of
from annotator.curation.models import Revision
from tests.exchange.support import add_terms, labelled_lines
from tests.lab import command, line


def pubtator(kind):
    lines = ["1|t|The vagus supplies the heart.", "1|a|Nothing is marked here."]
    return "\n".join([*lines, f"1\t4\t9\tvagus\t{kind}\tV", f"1\t23\t28\theart\t{kind}\tH", ""]).encode()


def test_an_unknown_type_refuses_the_file_and_leaves_no_empty_sentence_as_gold(lab):
    [error] = lab.load(pubtator("Organ"))["errors"]
    assert "unknown mention type 'Organ'" in error
    assert not lab.sentences.exists()


def test_a_files_mentions_can_be_the_marks_that_curators_start_from(lab):
    lab.load(pubtator("structure"), as_pool=True)
    assert lab.sentences.get().state == State.OPEN
    assert [mention["concept"] for mention in lab.lead.next()["mentions"]] == ["V", "H"]


def test_an_abbreviation_holds_in_the_later_parts_of_its_document_alone(lab):
    add_terms(lab)
    texts = [("1", "We cut the nodose ganglion (NG)."), ("1", "The NG supplies the heart."), ("2", "NG and the heart.")]
    lab.load([{"document": document, "text": text} for document, text in texts], keep_all=True)
    assert [[each.concept for each in one.start.mentions] for one in lab.sentences][1:] == [["N", "H"], ["H"]]


def test_a_corpus_that_lists_every_relation_can_have_the_rest_marked(lab):
    lab.load([line("[vagus] [heart] [gut]", (2, 1, "anatomical"))], exhaustive=True)
    relations = Revision.objects.get().markup.relations
    assert [(each.label, each.rest) for each in relations] == [("anatomical", False), *[("no-relation", True)] * 2]


def test_other_tools_names_for_no_relation_never_become_targets(lab):
    names = ("no_rel", "None", "NA")
    lab.load([line(f"[a] {name} [b]", (1, 2, name)) for name in names], extend_schema=True)
    assert lab.project.schema.targets == {"anatomical", "functional"}
    assert {each.markup.relations[0].label for each in Revision.objects.all()} == {"no-relation"}


def test_a_named_curators_line_with_no_relation_is_still_their_work(lab):
    first, second = line("[vagus] and [gut]", (1, 2, "general")), line("[vagus] and gut")
    lab.load([first | {"annotator": "first"}, second | {"annotator": "second"}])
    assert lab.sentences.get().state == State.DISPUTED


def test_marks_for_a_sentence_that_is_in_the_pool_already_are_listed_if_they_differ(lab):
    lab.load([line("[vagus] and [gut] wall")])
    assert lab.load([line("[vagus] and [gut] wall")])["set_aside"] == []
    [item] = lab.load([line("[vagus] and [gut wall]")])["set_aside"]
    assert "with other mentions" in item["why"]


def test_spans_in_place_of_annotations_do_not_become_empty_gold(lab):
    [error] = lab.load([{"text": "The vagus.", "annotations": [{"label": 1, "start_offset": 4, "end_offset": 9}]}])[
        "errors"
    ]
    assert "old doccano" in error


def test_a_pmid_names_the_document(lab):
    lab.load([{"pmid": 123, "text": "The vagus is long."}], keep_all=True)
    assert lab.sentences.get().document.name == "123"


def test_sentences_with_no_document_are_all_in_a_data_set(lab, tmp_path):
    lab.load([each | {"document": ""} for each in labelled_lines(40)])
    report = command("export_corpus", "lab", "--format", "dataset", "--output", tmp_path / "set")
    assert (report["sentences"], report["left_out"]) == (40, [])


def test_a_document_that_has_trained_never_moves_to_the_test_side(lab):
    lab.configure(test_share=0.8)
    name = next(name for name in map(str, range(99)) if split_of(lab.project, name) == Split.TEST)
    lab.load([line("[vagus] and [gut]", document=name)])
    lab.project.imports.all().delete()
    lab.load([line("[vagus] and [heart]", document="another"), line("[vagus] and [gut]", document=name)])
    assert lab.sentences.get(document__name=name).split == Split.TRAINING
