"""A vocabulary links a mention to a concept only where the text bears that out."""

from importlib import import_module

import pytest
from django.apps import apps

from annotator.corpus.concepts import concept_of
from annotator.corpus.models import Term
from annotator.corpus.vocabulary import add_terms, matcher_of
from annotator.curation.models import Revision
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.vocabulary import entries_in, import_vocabulary
from ml.text.abbreviations import defined_abbreviations
from ml.text.vocabulary import Matcher, VocabularyEntry
from tests.graph.support import curate, edges
from tests.lab import line
from tests.shared import SHARED, needs_corpora

ONTOLOGY = b"""format-version: 1.2
[Term]
id: U:1
name: olfactory nerve
synonym: "nerve I" RELATED []
[Term]
id: U:2
name: primary visual cortex
synonym: "V1" RELATED []
"""


def links(matcher, *sentences):
    """Of the last sentence of a document."""
    found = matcher.find(sentences[-1], defined_abbreviations(" ".join(sentences), matcher))
    return {mention.surface(sentences[-1]): mention.concept for mention in found}


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("nerve I", "The nerve is cut, and that nerve - is too."),
        ("nerve I", "A nerve i.e. a bundle."),
        ("vitamin A", "Take a vitamin as told, one vitamin a day."),
        ("CN I", "The CN Is Cut"),
        ("Doe", "It does."),
        ("Was", "It was."),
        ("IL", "IL-6 rose."),
        ("small cell lung cancer", "Non-small cell lung cancer."),
    ],
)
def test_a_term_does_not_mark_other_words(term, text):
    assert Matcher([VocabularyEntry(term)]).find(text) == ()


@pytest.fixture(scope="module")
def uberon():
    path = SHARED / "formats/obo/uberon_nervous-minimal.obo.gz"
    return Matcher(entries_in(InputFile(path.name, path.read_bytes()), None, lambda item: None))


@needs_corpora
@pytest.mark.parametrize(
    ("sentences", "words", "concept"),
    [
        (["The nerve is long."], "nerve", "UBERON:0001021"),
        (["The trigeminal V1 branch."], "V1", None),
        (["The primary visual cortex (V1) is large.", "V1 responds."], "V1", "UBERON:0002436"),
        (["V1 is the primary visual cortex."], "V1", "UBERON:0002436"),
        (["The area postrema (AP) is small.", "The AP responds."], "AP", "UBERON:0002162"),
        (["The AP responds."], "AP", None),
        (["The SPG responds."], "SPG", None),
        (["Its motor nucleus responds."], "motor nucleus", None),
        (["The jugular ganglion responds."], "jugular ganglion", None),
        (["Cutaneous vasoconstrictor (CVC) fibres fire.", "CVC fibres rest."], "CVC", None),
        (["The CNS responds."], "CNS", "UBERON:0001017"),
        (["The vagal nerve responds."], "vagal nerve", "UBERON:0001759"),
        (["Then CN X responds."], "CN X", "UBERON:0001759"),
        (["The nucleus of the solitary tract responds."], "nucleus of the solitary tract", "UBERON:0009050"),
    ],
)
def test_an_ontology_s_loose_synonyms_need_support(uberon, sentences, words, concept):
    assert links(uberon, *sentences)[words] == concept


def test_a_lab_s_own_acronym_keeps_its_concept_when_defined_in_other_words():
    matcher = Matcher([VocabularyEntry("nucleus of the solitary tract", "U:1"), VocabularyEntry("NTS", "U:1")])
    assert links(matcher, "The nucleus tractus solitarii (NTS) fires.", "The NTS rests.") == {"NTS": "U:1"}


def test_a_lead_can_vouch_for_an_ambiguous_synonym(lab):
    import_vocabulary(lab.project, InputFile("u.obo", ONTOLOGY))
    assert concept_of(lab.project, "V1") is None
    import_vocabulary(lab.project, InputFile("ours.tsv", b"V1\tU:2\n"))
    assert concept_of(lab.project, "V1") == "U:2"


def linked(text, document, *concepts):
    record = line(text, (1, 2, "anatomical"), document=document)
    for mention, concept in zip(record["mentions"], concepts, strict=False):
        mention["concept"] = concept
    return record


def test_knowledge_passes_over_stored_links_that_nothing_supports(lab):
    import_vocabulary(lab.project, InputFile("u.obo", ONTOLOGY))
    # The sentences arrive while the vocabulary still links every V1.
    lab.project.terms.update(ambiguous=False)
    curate(
        lab,
        linked("The [nerve is] near the [gut].", "a", "U:1"),
        linked("Trigeminal [V1] supplies the [cornea].", "b", "U:2"),
        linked("[V1] reaches the [pons], unlike other [primary visual cortex].", "c", "U:2", None, "U:2"),
    )
    assert ("cornea", "anatomical", "primary visual cortex") in edges(lab.lead)
    import_vocabulary(lab.project, InputFile("u.obo", ONTOLOGY))
    curate(lab, linked("A curator knew that this [V1] reaches the [thalamus].", "d", "U:2"))
    stored = list(Revision.objects.values_list("markup_json"))
    assert {(first, second) for first, _, second in edges(lab.lead)} == {
        ("gut", "nerve"),
        ("V1 (in b)", "cornea"),
        ("pons", "primary visual cortex"),
        ("primary visual cortex", "thalamus"),
    }
    assert list(Revision.objects.values_list("markup_json")) == stored


def test_knowledge_keeps_a_sign_that_the_mention_stops_short_of(lab):
    texts = ["[CD4]- cells", "[CD4]+ cells", "[CD4] cells", "[CD4]- and CD8-positive cells"]
    curate(lab, *(linked(f"{text} reach the [gut].", str(number)) for number, text in enumerate(texts)))
    assert {first: edge["papers"] for (first, _, _), edge in edges(lab.lead).items()} == {
        "CD4-": 1,
        "CD4+": 1,
        "CD4": 2,
    }


def test_stored_vocabularies_are_brought_up_to_date(lab):
    migration = import_module("annotator.corpus.migrations.0004_ambiguous_terms")
    rows = [(f"part {number}", f"part {number}", f"U:{number}") for number in range(migration.ONTOLOGY_SIZE)]
    rows += [("V1", "V1", "U:1"), ("vagus", "vagus", "LAB:1"), ("VN", "VN", "LAB:1")]
    rows += [("CD4- T cells", "cd4 t cells", "negative"), ("Na+", "na+", "sodium"), ("Na⁺", "na⁺", "sodium")]
    Term.objects.bulk_create(Term(project=lab.project, text=text, key=key, concept=id) for text, key, id in rows)
    migration.mark_ambiguous(apps, None)
    migration.renew_keys(apps, None)
    assert lab.project.terms.count() == len(rows)
    assert (
        add_terms(
            lab.project,
            [VocabularyEntry("CD4- T cells"), VocabularyEntry("Na⁺"), VocabularyEntry("CD4 T cells", "any")],
        )
        == 1
    )
    found = links(matcher_of(lab.project), "V1, VN, CD4- T cells, CD4 T cells")
    assert found == {"V1": None, "VN": "LAB:1", "CD4- T cells": "negative", "CD4 T cells": "any"}
