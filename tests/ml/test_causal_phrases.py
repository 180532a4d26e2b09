import re

import numpy as np
import pytest

from ml.causal.extraction.link_rules import apply_link_rules
from ml.causal.extraction.sentence_analysis import SentenceAnalysis
from ml.causal.model.sentence_network import SentenceScores
from ml.causal.names.glossary import DISEASE
from ml.causal.names.phrases import join_adjacent, names_in_phrase
from ml.causal.wording.certainty import certainty_of
from ml.markup import Example, Markup, Mention, Relation
from ml.schema import NO_RELATION


def place(text, words):
    return re.search(rf"(?<!\w){re.escape(words)}", text).span()


@pytest.mark.parametrize(
    ("phrase", "entities", "expected"),
    [
        ("sicca symptoms, mainly xerostomia and caries", ["xerostomia"], ["sicca symptoms", "xerostomia", "caries"]),
        ("the development of annular erythema", ["annular erythema"], ["annular erythema"]),
        ("gland infiltration in patients with lupus", ["lupus"], ["gland infiltration"]),
        ("salivary and lacrimal dysfunction", [], ["salivary and lacrimal dysfunction"]),
        ("dryness of the eyes and mouth", [], ["dryness of the eyes and mouth"]),
        ("no damage", [], ["damage"]),
        ("NO synthesis", [], ["NO synthesis"]),
        ("affects the exocrine glands", [], ["exocrine glands"]),
        ("impaired sweating", [], ["impaired sweating"]),
        ("infection triggers inflammation", [], ["infection", "inflammation"]),
        ("sudden increases in pressure", [], ["sudden increases in pressure"]),
        ("Mutations in BRCA1", [], ["Mutations in BRCA1"]),
        ("drug withdrawal", [], ["drug withdrawal"]),
        ("these factors", [], []),
        ("significant advances", [], []),
        ("a higher incidence", [], []),
        ("268 participants", [], []),
        ("a significant 2.5-fold reduction", [], []),
        ("95% CI 1.2-3.4", [], []),
        ("95% confidence interval (CI)", ["confidence interval", "CI"], []),
        ("significantly lower than", [], []),
        ("may go undiagnosed", [], []),
        ("intrinsic", [], []),
    ],
)
def test_a_phrase_gives_way_to_what_it_names(phrase, entities, expected):
    spans = [place(phrase, each) for each in entities]
    assert [phrase[start:end] for start, end in names_in_phrase(phrase, (0, len(phrase)), spans)] == expected


@pytest.mark.parametrize(
    ("text", "entity", "name"),
    [
        ("It leads to exocrine gland damage, and so to dryness.", "exocrine", "exocrine gland damage"),
        ("Vitamin D deficiency causes rickets.", "Vitamin D", "Vitamin D deficiency"),
        ("Both lacrimal and salivary glands swell.", "lacrimal", "lacrimal and salivary glands"),
        ("Interleukin (IL)-17 drives it.", "Interleukin", "Interleukin (IL)-17"),
        ("Anti-Ro52 antibodies are common.", "Ro", "Anti-Ro52 antibodies"),
        ("It causes dry eyes (xerophthalmia).", "dry eyes (xerophthalmia", "dry eyes"),
        ("Pilocarpine-induced sweating.", "Pilocarpine", "Pilocarpine"),
        ("Solvents damage nerves.", "Solvents", "Solvents"),
        ("Tlr4(-/-) mice resist it.", "Tlr4", "Tlr4(-/-)"),
        ("Inderal causes bradycardia.", "Inderal", "Inderal"),
    ],
)
def test_an_entity_that_stops_short_goes_on_to_the_end_of_its_name(text, entity, name):
    span = place(text, entity)
    assert [text[start:end] for start, end in names_in_phrase(text, span, [span])] == [name]


def test_neighbours_are_one_thing_unless_one_is_the_disease():
    text = "lupus lacrimal gland inflammation"
    spans = [place(text, each) for each in ("lupus", "lacrimal gland", "inflammation")]
    assert join_adjacent(text, spans, spans[:1]) == [(0, 5), (6, 33)]


@pytest.mark.parametrize(
    ("text", "found", "kept"),
    [
        ("A causes B, which causes C.", "AB AC", "AB BC"),
        ("A causes B (b), which in turn may lead to C and E.", "AB AC AE", "AB BC BE"),
        ("A causes B, which is painful, and C.", "AB AC", "AB AC"),
        ("A causes B and C.", "AB AC", "AB AC"),
        ("A reduces D-related B.", "AD AB DB", "AB DB"),
        ("A, compared with C, reduces B.", "AB CB", "AB"),
        ("A reduces B in D.", "AB AD", "AB"),
        ("In patients with C, A causes B.", "AB CB", "AB"),
        ("A was higher in D patients.", "AD", "AD"),
    ],
)
def test_chains_are_followed_and_bystanders_left_out(text, found, kept):
    """D is the disease, and the first link is the surest."""
    pairs = {(place(text, a), place(text, b)): 0.9 - n / 10 for n, (a, b) in enumerate(found.split())}
    links = apply_link_rules(text, pairs, [place(text, "D")] if "D" in text else [])
    assert {text[cause[0]] + text[effect[0]] for cause, effect in links} == set(kept.split())


@pytest.mark.parametrize(
    ("text", "certainty"),
    [
        ("Biopsy led to the diagnosis of lupus.", "associative"),
        ("OBJECTIVE: Biopsy leads to lupus.", "asserted"),
        ("Biopsy causes the renal complications of lupus.", "associative"),
    ],
)
def test_a_diagnosis_or_a_part_is_no_effect_and_a_heading_no_hedge(text, certainty):
    assert certainty_of(text, place(text, "Biopsy"), place(text, "lupus")) == certainty


def test_a_lack_of_tests_denies_no_link():
    text = "There is no single test to diagnose lupus-associated nephritis."
    assert certainty_of(text, place(text, "lupus"), place(text, "nephritis")) == "associative"


@pytest.mark.parametrize(("opening", "links"), [("RESULTS: Patients with ", 1), ("We saw that ", 0)])
def test_a_doubtful_link_stands_only_from_the_disease_that_is_the_subject(opening, links):
    text = f"{opening}lupus have a higher risk of lymphoma."
    lupus, lymphoma = place(text, "lupus"), place(text, "lymphoma")
    sentence = Example(text, Markup((Mention("m1", (lupus,), DISEASE),)))
    analysis = SentenceAnalysis(
        sentence, scores=SentenceScores(np.array([0, 1, 0, 0]), None), phrases=[lupus, lymphoma]
    )
    analysis.add_links([Relation("0", "1", NO_RELATION)], np.array([0.3]))
    assert [(each.cause.start, each.confidence) for each in analysis.links] == [(lupus[0], 0.3)] * links
