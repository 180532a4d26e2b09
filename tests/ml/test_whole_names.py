"""A name keeps every part that tells it from another, in Causes, in Knowledge and in a vocabulary."""

import pytest

from benchmarks.names import collisions, ontology_names
from ml.causal.names.glossary import Glossary
from ml.causal.names.phrases import names_in_phrase
from ml.markup import Example, Markup
from ml.text.minus_signs import MINUS, with_signs
from ml.text.vocabulary import Matcher, VocabularyEntry, term_key
from models_app.graph.node_names import node_name
from tests.shared import needs_corpora


def in_causes(name):
    return Glossary([]).concepts([("", name)])[0]["", name]


def in_knowledge(name):
    return node_name(name).key


@pytest.mark.parametrize("key", [in_causes, in_knowledge, term_key])
@pytest.mark.parametrize(
    "names",
    [
        "CD4- T cells|CD4+ T cells|CD4 T cells",
        "CD4− T cells|CD4⁺ T cells|CD4 T cells",
        "CD4– T cells|CD4(+) T cells|CD4 T cells",
        "CD4(-) T cells|CD4 T cells",
        "CD4+CD25- cells|CD4+CD25+ cells|CD4-CD25- cells|CD4-CD25+ cells|CD4 CD25 cells",
        "CD133-|CD133+|CD133",
        "ER- tumours|ER+ tumours|ER tumours",
        "Cl-|Cl",
        "Fe2+|Fe3+|Fe",
        "p53-/- mice|p53+/- mice|p53+/+ mice|p53 mice",
        "severe combined immunodeficiency|combined immunodeficiency|immunodeficiency",
        "mild cognitive impairment|cognitive impairment",
        "severe asthma|mild asthma|asthma",
        "type 1 diabetes|type 2 diabetes|diabetes",
        "ADORA2A|ADORA2B|ADORA2",
        "CYP2D6*4|CYP2D64|CYP2D6",
        "HLA-B*57:01|HLA-B*57:02",
        "factor V|factor VIII|factor",
        "IL-1α|IL-1β|IL-1",
        "A beta|beta",
        "A fibers|C fibers|fibers",
        "non-Hodgkin lymphoma|Hodgkin lymphoma",
        "T1–2|T12",
        "AIDS|aid",
    ],
)
def test_different_things_stay_apart(key, names):
    assert len(set(map(key, names.split("|")))) == len(names.split("|"))


@pytest.mark.parametrize("key", [in_causes, in_knowledge])
@pytest.mark.parametrize(
    "names",
    [
        "tumour|tumors",
        "locus cœruleus|locus coeruleus|locus ceruleus",
        "IL-6|IL6|IL 6",
        "miR-155|miR155",
        "TNF-α|TNF-alpha",
        "CD4- T cells|CD4− T-cell|CD4(-) T cells|CD4⁻ T cells",
        "CD4+ T cells|CD4⁺ T cells|CD4(+) T cell",
        "type II diabetes|diabetes, type 2",
        "Crohn's disease|Crohn disease",
        "grey matter|gray matter",
        "coeliac ganglia|celiac ganglion",
    ],
)
def test_both_graphs_merge_the_same_spellings(key, names):
    assert len(set(map(key, names.split("|")))) == 1


@pytest.mark.parametrize(
    "text",
    ["pre- and postganglionic", "IL-6- and TNF-induced", "Edinger-\nWestphal", "IL- 6", "TNF- α", "T- cells", "C3-C5"],
)
def test_a_hyphen_is_no_minus_sign(text):
    assert MINUS not in with_signs(text)


def names_in(marked):
    """From text with the tagged phrase in braces, and the entities in square brackets."""
    text, places = "", {mark: [] for mark in "{}[]"}
    for character in marked:
        if character in places:
            places[character].append(len(text))
        else:
            text += character
    entities = list(zip(places["["], places["]"], strict=True))
    return [text[start:end] for start, end in names_in_phrase(text, (places["{"][0], places["}"][0]), entities)]


@pytest.mark.parametrize(
    ("marked", "names"),
    [
        ("It causes severe combined {[immunodeficiency]}.", "severe combined immunodeficiency"),
        ("It causes {type 2 [diabetes]} in rats.", "type 2 diabetes"),
        ("Type II {[diabetes]} mellitus is common.", "Type II diabetes mellitus"),
        ("It causes {[diabetes]} type 1.", "diabetes type 1"),
        ("It causes {[diabetes]} insipidus.", "diabetes insipidus"),
        ("{[ADORA2]}A raises it.", "ADORA2A"),
        ("{ADORA2}A raises it.", "ADORA2A"),
        ("{[HLA-B]}*57:01 causes it.", "HLA-B*57:01"),
        ("{HLA-B*57:01} causes it.", "HLA-B*57:01"),
        ("{[IL-1]}β and more.", "IL-1β"),
        ("{[Interferon]} gamma rose.", "Interferon gamma"),
        ("It causes {hepatitis A}.", "hepatitis A"),
        ("{[Factor]} VIII deficiency causes it.", "Factor VIII deficiency"),
        ("CD4- {[T cells]} cause it.", "CD4- T cells"),
        ("{CD4(+) T cells} cause it.", "CD4(+) T cells"),
        ("{[CD4]}+ cells cause it.", "CD4+ cells"),
        ("{[Ca]}2+ causes it.", "Ca2+"),
        ("{2,4-D} causes it.", "2,4-D"),
        ("It causes non-{[Hodgkin lymphoma]}.", "non-Hodgkin lymphoma"),
        ("It causes non-small cell {[lung cancer]}.", "non-small cell lung cancer"),
        ("It causes {the onset of chronic kidney [disease]}.", "chronic kidney disease"),
        ("It causes {[amphotericin] B}.", "amphotericin B"),
        ("It causes non–small cell {[lung cancer]}.", "non–small cell lung cancer"),
        ("It causes pulmonary {[hypertension]}.", "pulmonary hypertension"),
        ("17β-{[estradiol]} causes it.", "17β-estradiol"),
        ("{WAS} causes it.", "WAS"),
        ("It causes {significant [fever] and acute [pain]}.", "fever|acute pain"),
        ("{[Lupus]-induced [nephritis]} is rare.", "Lupus|nephritis"),
        ("{Taking [vitamin]} 20 mg helps.", "vitamin"),
        ("It causes {[hepatitis]} 3 weeks later.", "hepatitis"),
    ],
)
def test_a_name_that_was_cut_short_is_made_whole(marked, names):
    assert names_in(marked) == names.split("|")


def test_a_term_marks_only_the_cells_with_its_sign():
    entries = [
        VocabularyEntry("CD4 T cells", "any"),
        VocabularyEntry("CD4- T cells", "negative"),
        VocabularyEntry("CD4+ T cells", "positive"),
    ]
    text = "CD4+ T cells, CD4− T cells and CD4 T cells"
    assert [each.concept for each in Matcher(entries).find(text)] == ["positive", "negative", "any"]
    assert [each.surface(text) for each in Matcher(entries[:1]).find(text)] == ["CD4 T cells"]
    found = Glossary([], entries[:1]).mentions(Example(text, Markup()))
    assert [each.surface(text) for each in found] == ["CD4 T cells"]


@needs_corpora
def test_no_disease_of_the_ontology_is_renamed_or_merged_with_another():
    names = {text[start:end]: {concept} for text, (start, end), concept in ontology_names()}
    _, concepts = Glossary([]).concepts(("", name) for name in names)
    assert {concept.name for concept in concepts} == set(names)
    assert collisions(names, in_knowledge) == []
