import csv
import textwrap
from itertools import groupby, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.support.data import SHARED
from ml.text.sentences import split_sentences
from tests.shared import needs_corpora

PROSE = [
    "We traced the vagal supply of the stomach in adult male Wistar rats, as described by Smith et al. (2004).",
    "Labelled cells lay in the nodose ganglion (see Fig. 2) and expressed TRPV1, CGRP or Nav1.8 in most animals.",
    "None were found after vagotomy.",
]


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Smith et al. (2004) traced the nerve.",
        "Smith et al.12 traced the nerve.",
        "The ganglion is shown in Fig. 2 and Figs. S3 and S4.",
        "Atropine was given i.v. before the test, and saline i.p. after it.",
        "Cultures grew E. coli and Candida spp. within a day.",
        "Some markers (e.g. CGRP) rose in patients vs. Controls.",
        "Nav1.7 Channels opened at 0.5 ms.",
        "We used an antibody (cat. no. AB152) from Dr. J. Smith.",
    ],
)
def test_a_full_stop_inside_a_sentence_does_not_end_it(sentence):
    assert sentences(f"{sentence} It worked.") == [sentence, "It worked."]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("All had pSS.", "Dryness was common."),
        ("Few had cancer.", "Survival was good."),
        ("The delay was 5 ms.", "Cooling raised it."),
        ("It supplies the gut.12,13", "It is long."),
        ("It supplies the gut (in rats).3–5", "Mice differ."),
        ("It supplies the gut.¹²", "Mice differ."),
        ("We cut the nerve.[4]", "The heart sped up."),
        ("We cut the nerve. [4], [6]", "The heart sped up."),
        ("Saline was given i.v.", "The heart sped up."),
        ("They lacked vitamin D.", "We replaced it."),
        ("They had hepatitis B.", "Livers were small."),
        ("We cut nerve X.", "The heart sped up."),
        ("The study closed in 2019.", "pSS was rare."),
        ("The cells release NO.", "12 rats were used."),
        ("Does the 🫀 slow?", "It does."),
    ],
)
def test_a_sentence_ends_after_its_stop_and_citations(first, second):
    assert sentences(f"{first} {second}") == [first, second]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
class TestLayout:
    def test_a_blank_line_always_ends_a_sentence(self, newline):
        assert sentences(f"the nerve of the{newline} \t{newline}stomach") == ["the nerve of the", "stomach"]

    def test_a_title_and_a_heading_stand_alone(self, newline):
        lines = ["Vagal control of the stomach in the rat", "Methods", " ".join(PROSE)]
        assert sentences(newline.join(lines)) == [*lines[:2], *PROSE]

    @pytest.mark.parametrize("width", range(30, 130, 7))
    def test_wrapped_lines_are_not_cut(self, newline, width):
        text = newline.join(["Results", *textwrap.wrap(" ".join(PROSE), width)])
        assert [" ".join(sentence.split()) for sentence in sentences(text)] == ["Results", *PROSE]

    def test_one_wrap_before_a_name_is_not_a_heading(self, newline):
        text = f"We recorded from the cervical vagus nerve of twelve adult male{newline}Wistar rats."
        assert sentences(text) == [text]

    def test_one_sentence_a_line_needs_no_stops(self, newline):
        lines = ["Rats lacked vitamin D.", "Vagal tone fell", "p53 was unchanged", "Mice were spared."]
        assert sentences(newline.join(lines)) == lines

    def test_list_items_stand_alone(self, newline):
        lines = ["We cut:", "- the vagus nerve,", "- the phrenic nerve"]
        assert sentences(newline.join(lines)) == lines


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'aB1.?)"\n\r \xa0İ🫀', "et al.", "The", "[4]", "gut.12"])).map("".join))
def test_spans_are_trimmed_and_ordered_and_lose_nothing(text):
    assert all(sentence and sentence == sentence.strip() for sentence in sentences(text))
    assert all(first[1] <= second[0] for first, second in pairwise(split_sentences(text)))
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@needs_corpora
def test_real_abstracts_split_the_same_when_wrapped():
    with (SHARED / "corpora/sjogren/pubmed_data_cleaned.csv").open(encoding="utf-8") as file:
        groups = groupby(csv.DictReader(file), key=lambda row: row["abstract_no"])
        abstracts = [" ".join(" ".join(row["sentence"] for row in rows).split()) for _, rows in groups][:200]
    wrapped = [textwrap.fill(text, 80, break_on_hyphens=False, break_long_words=False) for text in abstracts]
    same = sum(split_sentences(one) == split_sentences(other) for one, other in zip(abstracts, wrapped, strict=True))
    assert same >= 0.98 * len(abstracts) > 0
