from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from annotator.corpus.vocabulary import add_terms as add_entries
from ml.text.vocabulary import VocabularyEntry
from models_app.graph.name_resolver import NameResolver
from models_app.graph.node_names import node_name
from tests.graph.support import curate, edges
from tests.lab import line

SAME = [
    ["vagus nerve", "Vagus", "vagal nerves", "the vagi", "nervus vagus", "tenth cranial nerve", "CN X"],
    ["left vagus nerve", "Left vagus", "left vagal nerve"],
    ["dorsal motor nucleus of the vagus", "dorsal motor nucleus of vagus nerve", "vagal dorsal motor nucleus"],
    ["nucleus of the solitary tract", "solitary tract nuclei", "nucleus tractus solitarii"],
    ["celiac ganglion", "coeliac ganglia"],
    ["dorsal root ganglia", "DRGs", "DRG"],
    ["esophagus", "Oesophagus"],
    ["brain stem", "brainstem", "brain-stem"],
    ["renal artery", "renal arteries"],
    ["pelvic plexus", "pelvic plexuses"],
    ["Sjögren’s syndrome", "Sjogren's syndrome"],
]
APART = [
    *("right vagus nerve", "vagal ganglion", "vagina", "ileum", "ilium", "ureter", "urethra", "T1-2", "T12"),
    *("maxillary", "maxillary nerve", "maxillary artery", "cranial nerve", "cranial nerve XI", "cranial nerve IX"),
    *("left branch of the right artery", "right branch of the left artery", "gall bladder", "bladder"),
    *("ARC", "arc", "perineal nerve", "peroneal nerve", "thalamus", "hypothalamus", "the", "of"),
]


def test_spellings_of_one_structure_merge_and_no_others_do():
    keys = [{node_name(name).key for name in names} for names in [*SAME, *([name] for name in APART)]]
    assert [each for each in keys if len(each) > 1] == []
    assert len(set.union(*keys)) == len(keys)


def test_a_vocabulary_s_concepts_outrank_spelling(lab):
    terms = {"vagus nerve": "UBERON:0001759", "wanderer": "vagus nerve", "bladder": "X:1", "urinary bladder": "X:2"}
    add_entries(lab.project, [VocabularyEntry(*each) for each in terms.items()])
    name = NameResolver(lab.project).resolve
    assert name("vagal nerves") == name("Wanderer") == name("UBERON:0001759")
    assert name("wanderer")[1:] == ("vagus nerve", "UBERON:0001759")
    assert len({name(each).key for each in ("bladder", "urinary bladder", "bladders")}) == 3


def related(text, document, pair=(1, 2)):
    return line(text, (*pair, "anatomical"), document=document)


def test_an_abbreviation_means_what_its_own_paper_says(lab):
    curate(
        lab,
        line("We cut the [spinal cord] (SC).", document="a") | {"annotated": True},
        related("The [SC] reaches the [gut].", "a"),
        related("The [superior colliculus] ([SC]) reaches the [gut].", "b", (2, 3)),
        related("Both the [SC] and the [gut] were traced.", "c"),
        related("Only the [SC] and the [gut] were traced.", "d"),
        related("The [vagus nerve] ([VNS]) slowed the [gut].", "e", (2, 3)),
        related("The superior sagittal sinus ([SSS]) is far from the [gut].", "f"),
    )
    sinus = "superior sagittal sinus"
    names = {name for first, _, second in edges(lab.lead) for name in (first, second)}
    assert names == {"gut", "spinal cord", "superior colliculus", "SC (in c)", "SC (in d)", "VNS", sinus}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("The [gut] gets the [pudendal], pelvic and hypogastric nerves.", "pudendal nerves"),
        ("The [gut] gets the [facial] and lingual arteries.", "facial arteries"),
        ("The [gut] gets the [heart] and vagus nerves.", "heart"),
        ("The [gut] gets the [medial] and lateral plantar nerves.", "medial"),
    ],
)
def test_a_list_lends_its_noun_only_where_that_is_plain(lab, text, name):
    curate(lab, related(text, "a"))
    [(first, _, second)] = edges(lab.lead)
    assert {first, second} == {"gut", name}


def test_a_new_term_merges_what_is_already_labelled(lab):
    curate(lab, related("The [gut] has a [plexus].", "a"), related("The [bowel] has a [plexus].", "b"))
    assert len(edges(lab.lead)) == 2
    lab.project.terms.create(text="bowel", key="bowel", concept="gut", type="structure")
    assert edges(lab.lead)["gut", "anatomical", "plexus"]["papers"] == 2


def test_imported_concepts_merge_mentions_but_an_unknown_one_does_not(lab):
    lines = []
    for name, concept in (("APOE", "348"), ("ApoE4", "348"), ("liver", "-1"), ("spleen", "-1")):
        lines.append(related(f"The [{name}] meets the [gut].", name))
        lines[-1]["mentions"][0]["concept"] = concept
    curate(lab, *lines)
    papers = {(first, second): edge["papers"] for (first, _, second), edge in edges(lab.lead).items()}
    assert papers == {("APOE", "gut"): 2, ("gut", "liver"): 1, ("gut", "spleen"): 1}


def test_terms_from_before_spellings_were_stored_still_join_their_other_spellings(lab):
    lab.project.terms.create(text="oesophagus", key="oesophagus", concept="X:1")
    migration = import_module("annotator.corpus.migrations.0014_term_spellings")
    migration.store_spellings(apps, connection.schema_editor())
    assert NameResolver(lab.project).resolve("Esophagus").identifier == "X:1"
