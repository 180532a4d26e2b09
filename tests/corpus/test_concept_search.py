from importlib import import_module
from urllib.parse import urlencode

import pytest
from django.apps import apps

from annotator.corpus.concepts import descendants, entry_for
from annotator.corpus.models import Concept, ConceptLink, Name, NameWord
from annotator.corpus.vocabulary import matcher_of
from annotator.curation.vocabulary.mark_terms import accept_term
from annotator.curation.vocabulary.remove_terms import remove_term, undo_term_list
from ml.text.plurals import plurals
from ml.text.vocabulary import Matcher
from tests.exchange.support import add_terms
from tests.lab import Lab, line

ONTOLOGY = rb"""format-version: 1.2
[Term]
id: U:100
name: organ
is_a: U:300 ! a cycle
[Term]
id: U:200
name: stomach
def: "A \"sac\" that digests." [url:somewhere]
synonym: "gaster" EXACT []
synonym: "ventriculus" EXACT []
synonym: "belly" BROAD []
xref: MESH:D013270 "Stomach"
is_a: U:100 ! organ
[Term]
id: U:300
name: fundus of stomach
relationship: part_of U:200 ! stomach
relationship: adjacent_to U:400
[Term]
id: U:400
name: cardiac ventricle
synonym: "ventriculus" EXACT []
[Term]
id: U:500
name: oesophagus
"""


@pytest.fixture
def organs(lab):
    add_terms(lab, ONTOLOGY, "organs.obo")
    return lab


def search(lab, query, **more):
    response = lab.lead.api("GET", f"concepts/?{urlencode({'q': query} | more)}")
    assert response.status_code == 200, response.content
    return response.json()["results"]


def found(lab, query, **more):
    return [each["concept"] for each in search(lab, query, **more)]


def test_a_concept_comes_once_with_its_definition_and_parents(organs):
    stomach, fundus = search(organs, "stomach")
    assert stomach == {
        "concept": "U:200",
        "name": "stomach",
        "term": "stomach",
        "definition": 'A "sac" that digests.',
        "parents": [{"concept": "U:100", "name": "organ", "relation": "is_a"}],
    }
    assert fundus["parents"] == [{"concept": "U:200", "name": "stomach", "relation": "part_of"}]


def test_names_synonyms_and_ids_are_found_in_spite_of_a_typo(organs):
    queries = {
        "U:200": "gaster|belly|Stomachs|stom|stomch|stomahc|xtomach|stommach|U:200|u_200|200|MESH:D013270|d013270",
        "U:300": "stomach fundus|fundi of the stomach|fundos of stomach|stomach, fund",
        "U:500": "esophagus|the lower oesophagus",
    }
    for concept, listed in queries.items():
        for query in listed.split("|"):
            assert found(organs, query)[:1] == [concept], query
    for query in ("", " ", "%", "_", "X:200", "zebra", "ß" * 300):
        assert found(organs, query) == [], query
    assert found(Lab("other"), "stomach") == []


def test_a_shared_synonym_finds_both_concepts(organs):
    assert set(found(organs, "ventriculus")) == {"U:200", "U:400"}


def test_an_abbreviation_is_read_as_its_paper_defines_it(organs):
    lines = [line("The cardiac ventricle (CV) is near the [gut] and [lung]."), line("The [CV] is near the [gut].")]
    organs.load(lines, as_pool=True)
    assert found(organs, "CV") == []
    assert found(organs, "CV", sentence=organs.sentences.last().pk) == ["U:400"]


def test_ancestors_and_descendants_follow_is_a_and_part_of(organs):
    assert descendants(organs.project, ["U:200"]) == {"U:100", "U:200", "U:300"}
    assert descendants(organs.project, ["U:400"]) == {"U:400"}


def test_a_table_gives_definitions_and_parents_by_id_or_by_name(lab):
    add_terms(lab, b"term,concept,definition,parents,part of\nantrum,A,The end.,O,stomach\nstomach,S,,,\norgan,O,,,\n")
    [antrum] = search(lab, "antrum")
    assert antrum["definition"] == "The end."
    assert [(each["name"], each["relation"]) for each in antrum["parents"]] == [
        ("organ", "is_a"),
        ("stomach", "part_of"),
    ]


def test_an_edit_shows_at_once_and_undo_removes_only_its_own_list(organs):
    project = organs.project
    accept_term(project, "tummy", concept="U:200")
    assert [each["name"] for each in search(organs, "tumy")] == ["stomach"]
    remove_term(project.terms.get(text="tummy"))
    assert found(organs, "tummy") == []
    add_terms(organs, b"term,concept\nstomach,U:200\n")
    first, second = project.term_lists.order_by("pk")
    undo_term_list(project, first.pk)
    assert [(each["concept"], each["definition"]) for each in search(organs, "stomach")] == [("U:200", "")]
    undo_term_list(project, second.pk)
    assert found(organs, "stomach") == []
    assert not ConceptLink.objects.exists()


def test_a_vocabulary_from_before_the_index_is_searchable_after_migrating(organs):
    accept_term(organs.project, "pylorus", concept="P")
    for model in (Concept, ConceptLink, Name, NameWord):
        model.objects.all().delete()
    import_module("annotator.corpus.migrations.0012_index_stored_terms").index_terms(apps, None)
    assert [(each["concept"], each["name"]) for each in search(organs, "gastr")] == [("U:200", "stomach")]
    assert found(organs, "pylorsu") == ["P"]


def test_exact_words_get_the_term_that_the_whole_vocabulary_would_mark(lab):
    terms = [
        "ramus communicans",
        "nucleus of the solitary tract",
        "artery",
        "plexus",
        "DRG",
        "foot",
        "CD4+ cell",
        "Was",
    ]
    add_terms(lab, "\n".join(terms).encode(), "terms.txt")
    matcher = matcher_of(lab.project)
    for words in [
        *terms,
        *(form for term in terms for form in plurals(term.lower())),
        "DRGs",
        "drg",
        "Arteries",
        "was",
    ]:
        assert entry_for(lab.project, words) == matcher.entry_of(words), words


def test_no_lookup_builds_a_matcher_of_the_whole_vocabulary(organs, monkeypatch):
    organs.fill(3)
    sizes, build = [], Matcher.__init__

    def counted(matcher, entries):
        sizes.append(len(entries := list(entries)))
        build(matcher, entries)

    monkeypatch.setattr(Matcher, "__init__", counted)
    sentence = organs.lead.next()
    assert found(organs, "stomach")
    assert (
        organs.lead.api("GET", f"sentences/{sentence['id']}/mention-defaults/?q=stomach").json()["concept"] == "U:200"
    )
    assert organs.lead.post("settings/vocabulary/accept/", text="pylorus").status_code == 200
    assert max(sizes) == 1


def test_a_word_also_finds_the_words_that_hold_it_and_those_come_last(organs):
    accept_term(organs.project, "forestomach", concept="U:600")
    assert found(organs, "stomach") == ["U:200", "U:300", "U:600"]
    assert found(organs, "phag") == ["U:500"]
