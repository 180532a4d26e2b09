import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from annotator.exchange.formats.records import InputFile, SetAsideCounter
from annotator.exchange.formats.vocabulary import obo
from benchmarks.support.data import SPARC
from ml.causal.extraction.entities import PIPELINE, spacy_entities
from ml.causal.names.glossary import DISEASE, Glossary
from ml.errors import InputError
from ml.markup import Example, Markup
from ml.text.abbreviations import definitions
from ml.text.vocabulary import VocabularyEntry
from tests.shared import needs_corpora

SJOGREN = [
    "Primary Sjgren's syndrome (pSS) and secondary Sjgren's syndrome (sSS) differ.",
    "Sjogren's syndrome (SS) is common.",
    "Sjgren syndrome (SjS) is chronic.",
]


def corpus(*texts):
    """Each text is a document of its own, named by its place."""
    return [Example(text, Markup(), document=str(number)) for number, text in enumerate(texts)]


def marked(text, others=(), kind=DISEASE, **options):
    sentences = corpus(text, *others)
    mentions = Glossary(sentences, **options).mentions(sentences[0])
    return [mention.surface(text) for mention in mentions if mention.type == kind]


def merged(glossary, *named):
    ids, _ = glossary.concepts(each if isinstance(each, tuple) else ("", each) for each in named)
    return len(set(ids.values())) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sjogren's syndrome (SS) is common.", [("SS", "Sjogren's syndrome")]),
        ("In diffuse systemic sclerosis (SS; n = 4).", [("SS", "systemic sclerosis")]),
        ("In systemic sclerosis patients (SS).", [("SS", "systemic sclerosis")]),
        ("We gave anti-tumor necrosis factor (TNF) drugs.", [("TNF", "tumor necrosis factor")]),
        ("Both antinuclear antibodies (ANAs) rose.", [("ANAs", "antinuclear antibodies")]),
        ("RTA (renal tubular acidosis) followed.", [("RTA", "renal tubular acidosis")]),
        ("A journal of pain (Japan), the heart (ht) and RA (SS).", []),
        ("(SS) ()", []),
    ],
)
def test_definitions_need_no_vocabulary(text, expected):
    assert list(definitions(text)) == expected


@pytest.mark.parametrize("disease", ["Sjögren's syndrome", "Sjogren’s syndrome", " sjogren  syndrome", "Sjogren", "SS"])
def test_the_disease_is_found_however_it_was_asked_for(disease):
    names = ["Sjgren's syndrome", "Sjgren syndrome", "Sjogrens syndrome", "Sjoegren`s Syndrome", "Sjgren's disease"]
    names += ["Sjgren's", "secondary Sjögren's syndrome", "SS", "pSS", "SjS", "sSS", "primary SS"]
    text = " We saw ".join(f"{name}." for name in names)
    assert marked(text, SJOGREN, disease=disease) == names


@pytest.mark.parametrize(
    ("disease", "text", "expected"),
    [
        ("Behçet's disease", "Behet's disease (BD) or Behcet syndrome", ["Behet's disease", "BD", "Behcet syndrome"]),
        ("Ménière's disease", "In Mnire's disease.", ["Mnire's disease"]),
        ("Crohn's disease", "Crohn disease (CD) has CD4 and CD-8 cells.", ["Crohn disease", "CD"]),
        (
            "type 2 diabetes",
            "Type II diabetes mellitus (T2DM), diabetes type 2 and type 1 diabetes.",
            ["Type II diabetes mellitus", "T2DM", "diabetes type 2"],
        ),
        ("type 2 diabetes mellitus", "In type 2 diabetes (T2D).", ["type 2 diabetes", "T2D"]),
        ("SLE", "In systemic lupus erythematosus (SLE).", ["systemic lupus erythematosus", "SLE"]),
        ("multiple sclerosis (MS)", "MS is multiple sclerosis, in 5 ms.", ["MS", "multiple sclerosis"]),
        ("copd", "Smoking causes COPD.", ["COPD"]),
        ("aids", "We aid acquired immunodeficiency syndrome (AIDS).", ["acquired immunodeficiency syndrome", "AIDS"]),
        ("hepatitis B", "Hepatitis C is not hepatitis B.", ["hepatitis B"]),
        ("Hodgkin's lymphoma", "Non-Hodgkin lymphoma is not Hodgkin lymphoma.", ["Hodgkin lymphoma"]),
        ("Cushing's disease", "Cushing's disease is one cause of Cushing's syndrome.", ["Cushing's disease"]),
        ("Still's disease", "It is still associated with fever.", []),
        ("Fisher's syndrome", "We used Fisher's exact test.", []),
        ("gout", "Gut flora got worse.", []),
        ("obesity", "Obesity raises body mass index.", ["Obesity"]),
        ("cirrhosis", "Primary biliary cirrhosis (PBC) ends in cirrhosis.", ["cirrhosis"]),
    ],
)
def test_any_disease_is_found_and_no_other(disease, text, expected):
    assert marked(text, disease=disease) == expected


@pytest.mark.parametrize(
    "text",
    [
        "They had anti-SS-A and SS-B.",
        "Sjogren's-syndrome-related antigen A rose.",
        "Those with non-SS sicca or a Sjgren's-like illness.",
        "The Sjogren's Syndrome Disease Activity Index fell.",
        "Sjogren-Larsson syndrome and Marinesco-Sjogren syndrome are inherited.",
        "Systemic sclerosis (SS) is rare, and SS hardens the skin.",
    ],
)
def test_a_longer_name_of_something_else_is_not_the_disease(text):
    assert marked(text, SJOGREN * 10, disease="Sjögren's syndrome") == []


def test_a_defined_complication_does_not_hide_the_disease():
    text = "Sjogren's syndrome-associated lung disease (SS-LD) is rare."
    assert marked(text, SJOGREN, disease="Sjögren's syndrome") == ["Sjogren's syndrome", "SS"]


def test_short_aliases_match_by_case_and_yield_to_a_definition():
    options = {"disease": "acute lymphoblastic leukemia", "aliases": ["ALL", "lymphoid leukaemia"]}
    assert marked("All had ALL, as all lymphoid leukemias do.", **options) == ["ALL", "lymphoid leukemias"]
    assert marked("The anterior longitudinal ligament (ALL) tore.", **options) == []


@pytest.mark.parametrize(("disease", "aliases"), [("", ["SS"]), ("?!", []), ("- (SS)", []), ("gout", ["-"])])
def test_a_name_that_can_name_nothing_is_refused(disease, aliases):
    with pytest.raises(InputError):
        Glossary([], disease=disease, aliases=aliases)


def test_an_undefined_abbreviation_takes_only_a_meaning_that_the_corpus_agrees_on():
    texts = ["rheumatoid arthritis (RA)", "multiple sclerosis (MS)", "mitral stenosis (MS)", "RA and MS"]
    glossary = Glossary(corpus(*texts), [VocabularyEntry("MS", "D1"), VocabularyEntry("multiple sclerosis", "D1")])
    assert merged(glossary, ("3", "RA"), ("3", "RA patients"), ("0", "rheumatoid arthritis (RA)"))
    assert merged(glossary, ("1", "MS"), ("3", "multiple sclerosis"))
    assert merged(glossary, ("2", "MS"), ("3", "mitral stenosis"))
    assert not merged(glossary, ("3", "MS"), ("1", "MS"))
    assert not merged(glossary, ("3", "MS"), ("2", "MS"))


def test_one_definition_does_not_speak_for_many_documents():
    glossary = Glossary(corpus("cerebral infarction (CI)", *["95% CI"] * 20))
    assert not merged(glossary, ("5", "CI"), ("0", "CI"))
    glossary = Glossary(corpus("Pneumocystis pneumonia (PCP)", "PCP abuse", *["Other matters."] * 60))
    assert not merged(glossary, ("1", "PCP"), ("0", "PCP"))


@pytest.mark.parametrize(
    "names",
    [
        ("hypokalemia", "Hypokalaemia", "the development of marked hypokalemia"),
        ("lymphoma", "patients with lymphomas", "lymphoma patients", "lymphoma development", "a lymphoma,"),
        ("tubulo-interstitial nephritis", "tubulointerstitial nephritis", "tubulo interstitial nephritis"),
        ("Raynaud's phenomenon", "Raynaud phenomena", "Raynauds phenomenon", "Raynaud`s phenomenon"),
        ("tumour", "tumors"),
        ("diarrhoea", "diarrhea"),
        ("headaches", "headache"),
        ("stenoses", "stenosis"),
        ("viruses", "virus"),
        ("NSAIDs", "NSAID"),
        ("IL-6", "IL6"),
        ("TNF-α", "TNF-alpha"),
        ("loss of weight", "weight loss"),
        ("type II diabetes", "diabetes, type 2"),
    ],
)
def test_spellings_of_one_name_merge(names):
    assert merged(Glossary([]), *names)


@pytest.mark.parametrize(
    "names",
    [
        ("hypokalemia", "hyperkalemia"),
        ("type 1 diabetes", "type 2 diabetes"),
        ("hepatitis B", "hepatitis C"),
        ("hepatitis A", "hepatitis"),
        ("ileum", "ilium"),
        ("primary biliary cirrhosis", "biliary cirrhosis"),
        ("decreased saliva", "saliva"),
        ("reduced risk of stroke", "stroke"),
        ("CD4+ cells", "CD4- cells"),
        ("IFN-α", "IFN-γ"),
        ("AIDS", "aids"),
        ("IL-1 2", "IL-12"),
        ("bone development", "bone"),
        ("ESR > 50", "ESR < 50"),
    ],
)
def test_names_of_different_things_stay_apart(names):
    assert not merged(Glossary([]), *names)


def test_a_known_name_keeps_its_modifier():
    glossary = Glossary(corpus("severe combined immunodeficiency (SCID)"))
    assert not merged(glossary, "severe combined immunodeficiency", "combined immunodeficiency")


def test_a_node_has_its_commonest_long_spelling_and_the_disease_the_name_given():
    glossary = Glossary(corpus("Renal tubular acidosis (RTA)", *SJOGREN), disease="Sjögren's syndrome")
    named = [("1", "renal tubular acidosis")] * 3 + [("0", "RTA"), ("0", "marked RTA"), ("0", ""), ("0", "?")]
    ids, (disease, acidosis, *_) = glossary.concepts(named)
    assert (disease.id, disease.name) == (glossary.disease_id, "Sjögren's syndrome")
    assert (acidosis.name, acidosis.aliases) == ("renal tubular acidosis", ("RTA", "marked RTA"))
    assert ids["0", "RTA"] == acidosis.id
    assert Glossary([]).concepts([]) == ({}, [])
    assert Glossary([]).disease_id == ""


def test_terms_and_abbreviations_are_marked_longest_first():
    text = "Renal tubular acidosis (RTA) and oedema, but no atypical or anti-RTA signs in a typical case."
    vocabulary = [VocabularyEntry("acidosis"), VocabularyEntry("edema"), VocabularyEntry("atypical")]
    assert marked(text, kind="abbreviation", vocabulary=vocabulary) == ["Renal tubular acidosis", "RTA"]
    assert marked(text, kind="term", vocabulary=vocabulary) == ["oedema", "atypical"]


@needs_corpora
def test_an_ontology_gives_synonyms_and_identifiers():
    content = gzip.decompress((SPARC.parent / "disease_ontology/doid-2016-09-01.obo.gz").read_bytes())
    entries = [entry for _, entry in obo.terms(InputFile("doid.obo", content), SetAsideCounter())]
    glossary = Glossary(corpus(*SJOGREN), entries, "Sjögren's syndrome")
    assert merged(glossary, "sicca syndrome", "pSS", "Sjgren's disease")
    assert not merged(glossary, "Sjogren-Larsson syndrome", "pSS")
    assert not merged(glossary, "type 1 diabetes mellitus", "type 2 diabetes mellitus")
    _, concepts = glossary.concepts([("", "NIDDM"), ("", "type II diabetes mellitus")])
    assert [concept.identifier for concept in concepts] == ["DOID:12894", "DOID:9352"]


@needs_corpora
def test_real_abstracts_name_the_disease_in_many_ways():
    with (SPARC.parent / "sjogren/pubmed_data_cleaned.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[:4000]
    sentences = [Example(row["sentence"], Markup(), document=row["abstract_no"]) for row in rows]
    glossary = Glossary(sentences, disease="Sjögren's syndrome")
    found = [
        (sentence.document, mention.surface(sentence.text))
        for sentence in sentences
        for mention in glossary.mentions(sentence)
        if mention.type == DISEASE
    ]
    assert {"SS", "pSS", "SjS", "Sjgren's syndrome", "primary SS"} <= {words for _, words in found}
    assert len({document for document, _ in found}) > 0.9 * len({sentence.document for sentence in sentences})
    assert merged(glossary, *found)


def test_without_the_pipeline_there_are_no_entities(monkeypatch):
    monkeypatch.setitem(sys.modules, PIPELINE, None)
    assert spacy_entities(["Aspirin caused asthma."]) is None


def install_pipeline(folder):
    """A package laid out as the real one is, down to the quoted boolean in its settings."""
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer", name="parser")
    embed = {"@architectures": "spacy.MultiHashEmbed.v2", "width": 8, "attrs": ["NORM"], "rows": [50]}
    encode = {"@architectures": "spacy.MaxoutWindowEncoder.v2", "width": 8, "depth": 1}
    tok2vec = {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": embed | {"include_static_vectors": True},
        "encode": encode | {"window_size": 1, "maxout_pieces": 2},
    }
    nlp.vocab.set_vector("aspirin", np.ones(4, dtype="float32"))
    nlp.add_pipe("ner", config={"model": {"tok2vec": tok2vec}})
    nlp.initialize()
    patterns = [{"label": "CHEMICAL", "pattern": "Aspirin"}, {"label": "DISEASE", "pattern": "asthma"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.meta.update(name=PIPELINE.removeprefix("en_"), version="0.5.4")
    package = folder / PIPELINE
    package.mkdir()
    nlp.to_disk(package / f"{PIPELINE}-0.5.4")
    config = package / f"{PIPELINE}-0.5.4/config.cfg"
    config.write_text(config.read_text().replace("include_static_vectors = true", 'include_static_vectors = "True"'))
    (package / "meta.json").write_text(json.dumps(nlp.meta))
    (package / "__init__.py").write_text(
        "from spacy.util import load_model_from_init_py\n"
        "def load(**overrides): return load_model_from_init_py(__file__, **overrides)\n"
    )


def test_an_installed_pipeline_marks_diseases_and_chemicals(tmp_path, monkeypatch):
    install_pipeline(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, PIPELINE, raising=False)
    try:
        first, second = spacy_entities(["Aspirin caused asthma.", ""])
    finally:
        sys.modules.pop(PIPELINE, None)
    assert [(each.spans, each.type) for each in first] == [(((0, 7),), "chemical"), (((15, 21),), "disease")]
    assert second == ()


def test_importing_loads_nothing_heavy():
    modules = "ml.causal.names.glossary, ml.causal.extraction.entities"
    script = f"import sys, {modules}; print({{'spacy', 'torch'}} & set(sys.modules))"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert output.strip() == "set()"
