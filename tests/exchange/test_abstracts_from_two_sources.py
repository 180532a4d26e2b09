"""Where a document project meets other sources and other kinds of project."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.corpus.texts import document_text
from annotator.exchange.imports.undo import why_not_undoable
from ml.markup import load_markup
from ml.text.alignment import align
from tests.exchange.support import exported
from tests.lab import Lab, line
from tests.shared import SHARED, needs_corpora

TITLE = "Zorbital and the liver."
PUBMED = "We gave it to forty rats for a week, and weighed them. It lowered TNF\N{GREEK SMALL LETTER ALPHA} in serum."
PUBTATOR = "AIM: We gave it to forty rats for a week, and weighed them. RESULTS: It lowered TNFalpha in serum."
MEDLINE = f"PMID- 12345678\nTI  - {TITLE}\nAB  - {PUBMED}\n".encode()


def pubtator(relation, *marks):
    text = f"{TITLE} {PUBTATOR}"
    rows = [f"{text.index(words)}\t{text.index(words) + len(words)}\t{words}\t{rest}" for words, rest in marks]
    return "\n".join(
        [f"12345678|t|{TITLE}", f"12345678|a|{PUBTATOR}", *(f"12345678\t{row}" for row in (*rows, relation))]
    ).encode()


TAGGED = pubtator("inhibit\tMESH:C1\t7124", ("Zorbital", "Chemical\tMESH:C1"), ("TNFalpha", "Gene\t7124"))
MARKS = ("Zorbital", "ChemicalEntity\tC1"), ("TNFalpha", "GeneOrGeneProduct\t7124")
CURATED = pubtator("Bind\tC1\t7124\tNovel", *MARKS)


@pytest.fixture
def abstracts(transactional_db):
    return Lab("abstracts", "abstract-relations")


def test_pubtators_suggestions_reach_pubmeds_copy_under_the_templates_names(abstracts):
    abstracts.load(MEDLINE)
    assert abstracts.load(TAGGED, suggestions="pubtator")["errors"] == []
    abstract = abstracts.sentences.get()
    suggested = load_markup(abstract.suggestions.earliest("pk").markup_json)
    assert [(each.surface(abstract.text), each.type) for each in suggested.mentions] == [
        ("Zorbital", "ChemicalEntity"),
        ("TNF\N{GREEK SMALL LETTER ALPHA}", "GeneOrGeneProduct"),
    ]
    assert [each.label for each in suggested.relations] == ["Negative_Correlation"]
    assert len(abstracts.lead.next()["mentions"]) == 2
    stored = document_text(abstract.document_id)
    assert (stored.text, stored.whole) == (f"{TITLE} {PUBMED}", True)
    assert "same abstracts" in why_not_undoable(abstract.source)


@pytest.mark.parametrize("name", ["pubtator3-a.json", "pubtator3-a.pubtator"])
@needs_corpora
def test_pubtator_3_goes_into_the_template_as_it_is(abstracts, name):
    added = abstracts.load((SHARED / "formats/pubtator3" / name).read_bytes(), suggestions="pubtator")
    assert (added["errors"], added["suggested_relations"]) == ([], 1)
    assert not any("flagged" in each["why"] for each in added["set_aside"])


def test_an_abstract_that_is_labelled_in_one_copy_is_not_served_in_another(abstracts):
    abstracts.load(CURATED)
    assert abstracts.load(MEDLINE)["repeats"] == 1
    assert abstracts.lead.next() is None
    assert exported(abstracts, "pubtator").strip() == CURATED


def test_a_copy_with_a_mention_in_a_heading_loses_nothing(abstracts):
    abstracts.load(MEDLINE)
    abstracts.load(pubtator("Bind\tC1\t7124\tNovel", *MARKS, ("AIM", "GeneOrGeneProduct\t922")))
    assert len(json.loads(exported(abstracts, "jsonl"))["mentions"]) == 3


@pytest.mark.parametrize(("old", "new"), [("forty", "fifty"), ("lowered", "never lowered"), ("in serum", "in SERUM")])
def test_texts_that_differ_in_a_word_are_not_copies(old, new):
    assert align(PUBMED, PUBMED.replace(old, new)) is None


def test_a_sentence_project_says_that_relations_between_concepts_need_whole_abstracts(abstracts):
    abstracts.load(CURATED)
    [error] = Lab().load(exported(abstracts, "jsonl"), extend_schema=True)["errors"]
    assert "need a project of whole abstracts" in error


def test_the_import_page_offers_no_nerves_as_genes_and_says_what_unlisted_pairs_become(abstracts):
    assert "starter list" not in abstracts.lead.get("imports/").text
    preview = abstracts.lead.post("imports/", uploads=SimpleUploadedFile("a.txt", CURATED))
    abstracts.work()
    assert "would stay not judged" in abstracts.lead.client.get(preview.redirect_chain[-1][0]).text


def test_words_are_not_relinked_throughout_a_paper_whose_relations_join_concepts(abstracts):
    abstracts.load(TAGGED)
    path = f"sentences/{abstracts.sentences.get().pk}/paper-concept/"
    assert abstracts.lead.api("POST", path, {"words": "Zorbital", "concept": "C2"}).status_code == 400


def test_a_test_sentence_stays_out_of_a_training_export_though_the_whole_text_divides_it_otherwise(lab):
    lab.load([line("The [vagus] supplies the [heart].", (1, 2, "anatomical"), document="12345678")], split="train")
    lab.load([line("the [secret] nerve reaches the [gut]", document="12345678")])
    lab.sentences.filter(state="open").update(split="test")
    text = "The vagus supplies the heart. In rats the secret nerve reaches the gut."
    whole = lab.load(
        f"12345678|t|Nerves.\n12345678|a|{text}\n12345678\t0\t6\tNerves\tstructure\n".encode(), as_pool=True
    )
    assert (whole["errors"], lab.project.documents.count()) == ([], 1)
    written = exported(lab, "pubtator", split=("training",)).decode()
    assert ("Nerves." in written, "heart" in written, "secret" in written) == (True, True, False)
