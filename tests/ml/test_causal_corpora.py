import gzip
import shutil

import pytest

from ml.causal.corpora.labelled_sentence import CAUSAL, NOT_CAUSAL, CorpusSplit, LabelledSentence
from ml.causal.corpora.loader import FOLDERS, read_corpora, without_leakage
from ml.causal.corpora.parsing import strip_tags, trim_span
from ml.causal.training.sentence_instances import CAUSAL_SHARE, class_weights
from ml.errors import InputError
from tests.causal.tiny import tiny_corpora
from tests.shared import SHARED, needs_corpora


@pytest.fixture(scope="module")
def published():
    return read_corpora(SHARED / "corpora")


def pairs_in(statement):
    return [(cause.surface(statement.text), effect.surface(statement.text)) for cause, effect in statement.pairs]


@needs_corpora
def test_the_corpora_have_their_published_counts(published):
    def count(name, test):
        return sum(map(test, published[name]))

    assert list(published) == FOLDERS
    assert count("semeval2010_task8", lambda each: each.split == CorpusSplit.TEST) == 2717
    assert count("semeval2010_task8", lambda each: each.causal) == 1003 + 328
    assert count("scite", lambda each: each.causal) == 1079 + 191
    assert count("pubmed_causal_language", lambda each: each.causal) == 494 + 213
    assert len({each.text for each in published["ade_v2"] if each.pairs}) == 4271
    assert len({each.document for each in published["bc5cdr"]}) == 1500
    assert len({mention.type for each in published["sjogren"] for mention in each.markup.mentions}) == 4


@needs_corpora
def test_a_drug_that_is_named_twice_is_marked_where_the_corpus_marks_it(published):
    [statement] = (each for each in published["ade_v2"] if "infliximab infusion reaction (IIR)" in each.text)
    assert {cause.start for cause, _ in statement.pairs} == {71, 201}
    assert ("infliximab", "severe infliximab infusion reaction") in pairs_in(statement)


@needs_corpora
def test_no_sentence_is_on_both_sides_of_a_split(published):
    kept = [each for statements in without_leakage(published).values() for each in statements]
    training, test = (
        {"".join(filter(str.isalnum, each.text.lower())) for each in kept if each.split == split}
        for split in (CorpusSplit.TRAINING, CorpusSplit.TEST)
    )
    assert len(training) > 30_000
    assert not training & test


@needs_corpora
def test_a_sentence_that_may_be_causal_is_no_negative(published):
    negatives = [each.text for name in ("ade_v2", "bc5cdr") for each in published[name] if each.causality == NOT_CAUSAL]
    assert len(negatives) > 10_000
    assert not [text for text in negatives if " caused by " in text or " leads to " in text]


def test_a_respelt_copy_of_a_test_sentence_does_not_train():
    text = "The flood of that spring was caused by weeks of rain over the hills to the north"
    corpora = {
        "semeval2010_task8": [LabelledSentence(f"{text}, we herd.", CorpusSplit.TEST, causality=CAUSAL)],
        "scite": [
            LabelledSentence(f"{text}, we heard.", CorpusSplit.TRAINING),
            LabelledSentence("Rain fell.", CorpusSplit.TRAINING),
        ],
    }
    assert [each.text for each in without_leakage(corpora)["scite"]] == ["Rain fell."]


@pytest.mark.parametrize(("causal", "others"), [(10, 500), (300, 20), (40, 120)])
def test_every_corpus_has_the_same_causal_share_in_the_loss(causal, others):
    statements = [
        LabelledSentence("", CorpusSplit.TRAINING, causality=causality)
        for causality in [CAUSAL] * causal + [NOT_CAUSAL] * others
    ]
    weights = class_weights(statements)
    assert sum(weights[:causal]) / sum(weights) == pytest.approx(CAUSAL_SHARE)


def test_a_corpus_of_one_class_does_not_train_the_classifier():
    assert class_weights([LabelledSentence("", CorpusSplit.TRAINING, causality=CAUSAL)] * 3) == [0, 0, 0]


def test_tags_and_edges():
    assert strip_tags("<e1>Rain</e1> made <e2>mud<e2>.") == ("Rain made mud.", {"e1": (0, 4), "e2": (10, 13)})
    assert trim_span("The lymphoma.", (0, 13)) == (4, 12)


@pytest.mark.parametrize(
    "resave",
    [
        lambda path: path.write_text(path.read_text().replace("<item", "\r\n<item"), encoding="utf-8-sig"),
        lambda path: path.write_text(path.read_text(), encoding="utf-16"),
        lambda path: path.rename(f"{path}.gz").write_bytes(gzip.compress(path.with_suffix(".xml.gz").read_bytes())),
    ],
)
def test_a_resaved_corpus_reads_the_same(tmp_path, resave):
    clean = read_corpora(tiny_corpora(tmp_path))
    resave(tmp_path / "scite" / "train-corpus.xml")
    assert read_corpora(tmp_path) == clean


CONCLUSIONS = "pubmed_causal_language/pubmed_causal_language_use.csv"
NEGATIVES = "ade_v2/ADE-NEG.txt"


def read_one(folder, name, text):
    (folder / name).parent.mkdir()
    (folder / name).write_bytes(text.encode())
    [statements] = read_corpora(folder).values()
    return [(each.text, each.causal) for each in statements]


@pytest.mark.parametrize(
    ("name", "text", "first_is_causal"),
    [
        (NEGATIVES, "1 NEG It rained.\r2 NEG We left.\r", False),
        (CONCLUSIONS, "label,sentence \r1.0,It rained.\r \r0,We left.\r,\r", True),
        (
            "causal_timebank/ctb_test.csv",
            "doc_id,text_w_pairs,pair_label,num_sents\na,<ARG0>It</ARG0> <ARG1>rained</ARG1>.,1.0,1\na,We left.,0,1.0",
            True,
        ),
    ],
)
def test_line_ends_empty_rows_and_spellings_of_numbers_lose_nothing(tmp_path, name, text, first_is_causal):
    assert read_one(tmp_path, name, text) == [("It rained.", first_is_causal), ("We left.", False)]


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        (CONCLUSIONS, "sentence;label\nIt rained.;1", "lacks 'sentence' and 'label', among headings separated by ','"),
        (CONCLUSIONS, "sentence,label\nIt rained.,1\nWe left.,n/a", r"line 3: .*label"),
        (NEGATIVES, "<html>Not found</html>", "no line has the form of its records"),
    ],
)
def test_an_altered_file_is_named_with_the_cause(tmp_path, name, text, why):
    with pytest.raises(InputError, match=f"{name} does not hold the corpus.*{why}"):
        read_one(tmp_path, name, text)


def test_a_space_after_a_title_does_not_move_the_abstracts_mentions(tmp_path):
    (tmp_path / "bc5cdr").mkdir()
    lines = ["1|t|Rain. ", "1|a|She took zinc daily. ", "1\t15\t19\tzinc\tChemical\tD1 "]
    (tmp_path / "bc5cdr" / "CDR_TestSet.PubTator.txt").write_text("\n".join(lines))
    _, second = read_corpora(tmp_path)["bc5cdr"]
    assert [each.surface(second.text) for each in second.markup.mentions] == ["zinc"]


def test_a_folder_that_is_wrong_is_named(tmp_path):
    with pytest.raises(InputError, match="none of the corpus folders: semeval2010_task8"):
        read_corpora(tmp_path)
    tiny_corpora(tmp_path)
    (tmp_path / "ade_v2").mkdir()
    with pytest.raises(InputError, match="ade_v2 has none of the corpus's files"):
        read_corpora(tmp_path)
    shutil.copy(tmp_path / "scite" / "test-corpus.xml", tmp_path / "ade_v2" / "DRUG-AE.rel")
    with pytest.raises(InputError, match="ade_v2 does not hold the corpus as it was published"):
        read_corpora(tmp_path)
