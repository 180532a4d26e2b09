import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.markup import Mention
from ml.text.vocabulary import Matcher, VocabularyEntry, term_key


def found(terms, text, abbreviations=None):
    mentions = Matcher(map(VocabularyEntry, terms)).find(text, abbreviations or {})
    return [mention.surface(text) for mention in mentions]


def test_mentions_are_numbered_in_text_order_with_concept_and_type():
    matcher = Matcher([VocabularyEntry("vagus nerve", "vagus", "nerve"), VocabularyEntry("gut", None, "organ")])
    assert matcher.find("Gut and vagus nerve") == (
        Mention("m1", ((0, 3),), "organ"),
        Mention("m2", ((8, 19),), "nerve", "vagus"),
    )


def test_the_longest_of_overlapping_terms_wins():
    terms = ["left vagus", "vagus nerve trunk", "nerve", "left"]
    assert found(terms, "left vagus nerve trunk") == ["left", "vagus nerve trunk"]


def test_a_longer_term_that_ends_inside_a_word_hides_nothing():
    assert found(["vagus", "vagus nerve"], "vagus nervelet") == ["vagus"]


def test_terms_match_whole_words_only():
    assert found(["ear", "T1"], "heart, early, T12, éear, (ear), ear², ear-derived") == ["ear"] * 3


def test_only_short_acronyms_match_by_case():
    assert found(["CAN", "Gut", "HEART"], "CAN can Can CANs cans GUT heart") == ["CAN", "CANs", "GUT", "heart"]


def test_an_acronym_and_a_word_can_share_their_letters():
    matcher = Matcher([VocabularyEntry("arc", "shape"), VocabularyEntry("ARC", "nucleus")])
    assert [mention.concept for mention in matcher.find("Arc, ARC")] == ["shape", "nucleus"]


@pytest.mark.parametrize(
    ("term", "written"),
    [
        ("vagus nerve", "Vagus nerves"),
        ("nodose ganglion", "nodose ganglia"),
        ("nucleus of the solitary tract", "nuclei of the solitary tract"),
        ("dorsal ramus", "dorsal rami"),
        ("ramus communicans", "rami communicantes"),
        ("plexus", "plexuses"),
        ("artery", "arteries"),
        ("atrium", "atria"),
        ("stomach", "stomachs"),
        ("vagus nerve", "vagus \r\n\t nerve"),
        ("vagus  nerve ", "vagus\xa0nerve"),
        ("vagus nerve", "vagus-nerve"),
        ("Edinger-Westphal nucleus", "Edinger–Westphal nucleus"),
        ("Edinger‑Westphal nucleus", "Edinger-\nWestphal nucleus"),
        ("Onuf's nucleus", "Onuf’s nucleus"),
        ("Sjogren", "Sjo\u0308gren"),
        ("nerve fibre", "nerve ﬁ\xadbre"),
    ],
)
def test_a_term_matches_its_plurals_and_spellings(term, written):
    assert found([term], f"See  {written}  here.") == [written]


def test_a_listed_plural_keeps_its_own_concept():
    matcher = Matcher([VocabularyEntry("cranial nerve", "one"), VocabularyEntry("cranial nerves", "all")])
    assert matcher.find("cranial nerves")[0].concept == "all"


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("İßﬁ🫀𝐀\u0301\xad\r\n -xΣ"))
def test_offsets_survive_whatever_comes_before(prefix):
    mentions = Matcher([VocabularyEntry("gut")]).find(f"{prefix}(gut) {prefix}")
    assert [mention.spans for mention in mentions] == [((len(prefix) + 1, len(prefix) + 4),)]


@pytest.mark.parametrize("terms", [[], ["", " ", "-", "[]"]])
def test_a_vocabulary_with_no_words_finds_nothing(terms):
    assert found(terms, "The gut - [] .") == []


def test_abbreviations_match_by_case_in_either_number():
    defined = {"Sol": VocabularyEntry("solitary nucleus"), "DRGs": VocabularyEntry("dorsal root ganglion")}
    assert found([], "Sol, sol, DRG, DRGs, drg", defined) == ["Sol", "DRG", "DRGs"]


def test_an_abbreviation_outranks_the_vocabulary_but_not_a_longer_term():
    matcher = Matcher([VocabularyEntry("SG", "substantia gelatinosa"), VocabularyEntry("SG cell", "cell")])
    mentions = matcher.find("SG, SG cell", {"SG": VocabularyEntry("stellate ganglion", "stellate")})
    assert [mention.concept for mention in mentions] == ["stellate", "cell"]


def test_spellings_of_one_term_share_a_key():
    assert term_key(" Onuf’s\xa0 Nucleus") == term_key("onuf's nucleus")
    assert term_key("Gut") == term_key("gut")
    assert term_key("CAN") != term_key("can")
