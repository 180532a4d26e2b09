"""Real files of other tools. What is kept and what is listed add up to the counts published with them."""

import pytest

from benchmarks.support.data import SHARED
from tests.exchange.annotation_files import read_sample
from tests.shared import needs_corpora

pytestmark = needs_corpora

# The format; sentences; mentions kept and listed; relations kept and listed.
SAMPLES = {
    "formats/pubtator/BC5CDR-example.txt": ("pubtator", 3, 6, 0, 0, 0),
    "formats/pubtator/CDR_sample.txt": ("pubtator", 439, 925, 0, 0, 124),
    "formats/pubtator/NCBIdevset-example.txt": ("pubtator", 71, 74, 0, 0, 0),
    "corpora/biored/Dev.PubTator": ("pubtator", 1115, 3533, 0, 0, 1162),
    "corpora/biored/Train.PubTator.gz": ("pubtator", 4311, 13351, 0, 0, 4178),
    "corpora/bc5cdr/CDR_TrainingSet.PubTator.txt.gz": ("pubtator", 4576, 9385, 0, 0, 1038),
    "corpora/bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz": ("pubtator", 4579, 9591, 0, 0, 1012),
    "corpora/bc5cdr/CDR_TestSet.PubTator.txt.gz": ("pubtator", 4791, 9809, 0, 0, 1066),
    "formats/bioc/bconv_BC5CDR-example.json": ("bioc-json", 3, 6, 0, 1, 0),
    "formats/bioc/bconv_BC5CDR-example.xml": ("bioc-xml", 3, 6, 0, 1, 0),
    "formats/bioc/bioc_everything.json": ("bioc-json", 3, 4, 1, 0, 3),
    "formats/bioc/bioc_everything.xml": ("bioc-xml", 3, 4, 1, 0, 3),
    # 40 of its 116 spans are the triggers of events.
    "formats/brat/because/CHRG-111shrg61651.ann": ("brat", 80, 76, 0, 34, 0),
    "formats/brat/ddi/21795430.ann": ("brat", 12, 29, 0, 7, 0),
    "formats/brat/medkit/1_example.ann": ("brat", 3, 7, 0, 2, 0),
    "formats/doccano/doccano_example.jsonl": ("doccano", 1, 4, 0, 3, 0),
    # Most of its spans lie past the end of its text.
    "formats/doccano/export_chinese.jsonl": ("doccano", 1, 12, 27, 7, 16),
    # One of its 152 relations has two labels, and one span is a space.
    "formats/label_studio/relations_export.json": ("label-studio", 100, 238, 1, 152, 1),
    "formats/prodigy/explosion_rel_component.jsonl": ("prodigy", 154, 466, 0, 263, 4),
    "formats/prodigy/rel_annotate_sample.jsonl": ("prodigy", 2, 9, 0, 18, 0),
    "formats/webanno_tsv/GUM_academic_implicature.tsv": ("webanno-tsv", 32, 216, 0, 24, 43),
    "formats/webanno_tsv/inception_example2.tsv": ("webanno-tsv", 7, 9, 0, 0, 0),
    "formats/webanno_tsv/inception_SubTokenRelation.tsv": ("webanno-tsv", 1, 2, 0, 1, 0),
    "formats/webanno_tsv/inception_SingleNonMultiTokenRelationWithMultipleFeatureValues.tsv": (
        "webanno-tsv",
        1,
        2,
        0,
        1,
        0,
    ),
    "formats/ehost_knowtator/craft/11532192.txt.knowtator.xml": ("ehost", 359, 86, 0, 0, 0),
    "formats/ehost_knowtator/ehost_demo/doc1.txt.knowtator.xml": ("ehost", 10, 4, 1, 0, 0),
    "formats/ehost_knowtator/medspacy_1/doc1.txt.knowtator.xml": ("ehost", 2, 7, 0, 0, 1),
    "corpora/sjogren/Annotations0-100.xlsx": ("ehost", 48, 91, 0, 0, 0),
    "corpora/sjogren/Annotations_101_2000.xlsx": ("ehost", 542, 917, 3, 0, 0),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_every_mention_and_relation_is_kept_or_listed(path):
    got = read_sample(SHARED / path)
    mentions = len(got.mentions), sum(item.mentions for item in got.lost)
    labels = len(got.labels), sum(item.labels for item in got.lost)
    assert (got.format, len(got.sentences), *mentions, *labels) == SAMPLES[path]


def test_events_with_two_arguments_are_relations_and_the_others_are_listed():
    got = read_sample(SHARED / "formats/brat/because/CHRG-111shrg61651.ann")
    assert ("too big", "Consequence", "fail") in got.labels
    assert got.losses("an event that") == 40 - len(got.labels)
    kept = sum(len(each.attributes) for _, work in got.annotations for each in work.markup.relations)
    assert (kept > 40, kept + got.losses("an attribute of")) == (True, 51)


def test_a_webanno_relation_runs_from_the_token_that_it_names():
    assert read_sample(SHARED / "formats/webanno_tsv/inception_SubTokenRelation.tsv").labels == [("T", "Relation", "t")]


def test_people_who_share_one_annotation_are_not_set_against_each_other():
    shared, apart = (
        read_sample(SHARED / f"formats/ehost_knowtator/{name}.txt.knowtator.xml")
        for name in ("craft/11532192", "ehost_demo/doc1")
    )
    assert [{work.annotator for _, work in got.annotations} for got in (shared, apart)] == [{""}, {"a1", "a2"}]
