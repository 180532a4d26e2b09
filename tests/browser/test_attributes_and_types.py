"""Attributes, labels that join certain types, and concepts on the sentence, in each of the editors."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotator.corpus.vocabulary import add_terms
from annotator.curation.document_attributes import outcome_of_document
from annotator.curation.models import Revision, Verdict
from ml.text.vocabulary import VocabularyEntry
from models_app.learning.review.models import Doubt
from models_app.learning.review.queue import pair_key
from tests.browser.editor import Editor, stored
from tests.lab import line

SCHEMA = {
    "mention_types": [{"name": "drug"}, {"name": "effect"}, {"name": "gene"}],
    "labels": [
        {"name": "causes", "directed": True, "target": True, "between": [["drug", "effect"]]},
        {"name": "binds", "target": True, "between": [["drug", "gene"]]},
        {"name": "no-relation"},
    ],
    "attributes": [
        {"name": "certainty", "on": "relation", "values": ["asserted", "hedged", "negated"]},
        {"name": "severe", "on": "mention"},
        {"name": "species", "on": "document", "values": ["human", "rat", "mouse", "cat", "dog"]},
    ],
}


def typed(marked, *types, **options):
    """A line whose mentions have these types. A type may be followed by a concept, as in "drug D1"."""
    made = line(marked, **options)
    for mention, given in zip(made["mentions"], types, strict=True):
        mention.update(zip(("type", "concept"), given.split(), strict=False))
    return made


RASH = typed("No [rash] or [fever] followed [aspirin].", "effect D1", "effect D2", "drug D3")


@pytest.fixture(autouse=True)
def drug_schema(lab):
    lab.configure(schema_json=json.dumps(SCHEMA))


def assert_accessible(page):
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] != "minor"] == []


def test_attributes_are_set_by_key_and_mouse_and_the_papers_carry_over(lab, editing):
    later = typed("Then [heparin] gave [bleeding].", "drug", "effect")
    editor = editing(RASH, later, later | {"document": "other", "text": "When heparin gave bleeding."})
    page = editor.page
    editor.press("1 . 1")
    editor.button("certainty: hedged")
    editor.press("a ; = =")
    editor.expect_status("Draft saved")
    page.reload()
    expect(editor.rows.first.locator(".label")).to_have_text("NOT causes")
    expect(editor.rows.first).to_contain_text("severe")
    assert_accessible(page)

    editor.submit()
    assert stored()[1] == ["aspirin causes rash", "aspirin causes fever"]
    markup = Revision.objects.get().markup
    assert [each.attributes for each in markup.relations] == [{"certainty": "negated"}, {"certainty": "hedged"}]
    assert markup.mentions[0].attributes == {"severe": True}
    expect(editor.text).to_contain_text("Then")
    expect(page.get_by_role("button", name="species: rat")).to_be_visible()
    editor.submit()
    expect(editor.text).to_contain_text("When")
    expect(page.get_by_role("button", name="species: not set")).to_be_visible()
    assert lab.lead.open(lab.sentences[1].pk)["attributes"] == {"species": "rat"}


def test_a_label_that_a_new_type_rules_out_is_flagged_and_kept(editing):
    editor = editing(RASH)
    expect(editor.rows).to_have_count(2)
    editor.press("1 a Shift+Digit3")
    expect(editor.rows.first).to_contain_text("Not allowed. “causes” cannot join drug and gene.")
    editor.press("Enter")
    expect(editor.page.locator("#message")).to_contain_text("1 label is marked “Not allowed”. Press Enter again")
    editor.submit()
    assert stored()[1] == ["aspirin causes rash"]


def test_a_new_mention_takes_its_earlier_type_and_shows_its_concepts_name(lab, editing):
    editor = editing(RASH, typed("Then [heparin] gave fever too.", "drug"))
    add_terms(lab.project, [VocabularyEntry("pyrexia", "D2", "effect")])
    editor.submit()
    editor.page.reload()
    expect(editor.text).to_contain_text("Then")
    before = editor.box("fever")
    editor.select("fever")
    expect(editor.page.locator(".marks .concept")).to_have_text("pyrexia")
    assert editor.box("fever") == before
    editor.press("1")
    editor.submit()
    assert stored()[1] == ["heparin causes fever"]


def test_label_review_corrects_an_attribute(lab, visit):
    lab.load([RASH], keep_all=True)
    lab.sentences.update(split="training")
    sentence, curator = lab.sentences.get(), lab.person("ana")
    curator.submit(curator.open(sentence.pk), (3, 1, "causes"))
    markup = Revision.objects.get().markup
    Doubt.objects.create(
        sentence=sentence,
        pair=pair_key({each.id: each for each in markup.mentions}, markup.relations[0]),
        label="causes",
        strength=0.9,
    )
    editor = Editor(visit(lab.lead, "review/labels/"))
    editor.press(". =")
    editor.submit()
    assert Verdict.objects.get().markup.relations[0].attributes == {"certainty": "negated"}
    assert outcome_of_document(sentence.document_id, lab.project.schema).gold == {"species": "human"}


def test_a_lead_settles_attributes(lab, visit):
    lab.load([RASH], keep_all=True)
    for name, certainty, species in (("ana", "hedged", "rat"), ("ben", "negated", "mouse")):
        curator = lab.person(name)
        sentence = curator.open(lab.sentences.get().pk)
        relations = [{"head": "m3", "tail": "m1", "label": "causes", "attributes": {"certainty": certainty}}]
        sentence["mentions"][1]["attributes"] = {"severe": name == "ben"}
        assert curator.submit(sentence, relations=relations, attributes={"species": species}).status_code == 200
    editor = Editor(visit(lab.lead, "disputes/adjudicate/"))
    expect(editor.rows.first.locator(".side")).to_have_text(["causes ←hedged", "NOT causes ←negated"])
    assert_accessible(editor.page)
    editor.press("ArrowRight")
    editor.button("fever.*severe")
    editor.button("species: mouse for the paper")
    editor.submit()
    markup = Verdict.objects.get().markup
    assert [each.attributes for each in markup.relations if each.label == "causes"] == [{"certainty": "negated"}]
    assert [each.attributes for each in markup.mentions] == [{}, {"severe": True}, {}]
    assert outcome_of_document(lab.sentences[0].document_id, lab.project.schema).gold == {"species": "mouse"}
