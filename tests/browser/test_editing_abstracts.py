"""The editor in a document project."""

import json
import subprocess
from pathlib import Path

import msgspec
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotator.curation.models import Revision, Verdict
from ml.entities import entities_of
from ml.markup import UNKNOWN_CONCEPTS, Mention, in_text_order
from ml.schema import NO_RELATION
from models_app.learning.review.models import Doubt
from models_app.learning.review.queue import pair_key
from tests.browser.editor import Editor
from tests.lab import Lab, line

CHEMICAL, DISEASE, GENE = "ChemicalEntity", "DiseaseOrPhenotypicFeature", "GeneOrGeneProduct"
TITLE = "Zorbital \N{PILL} and the liver."


def abstract(marked, kinds, *relations):
    given = line(marked)
    for mention, (kind, concept) in zip(given["mentions"], kinds, strict=True):
        mention |= {"type": kind, "concept": concept}
    return given | {"relations": [{"head": head, "label": label, "tail": tail} for head, label, tail in relations]}


def study(*relations):
    """Its letters are: a zorbital, b fever, c hepatitis, d jaundice, e ZRB1, f zorbin."""
    return abstract(
        "[Zorbital] \N{PILL} and the liver. AIM: We studied [fever]. RESULTS: [ZB] caused [hepatitis and jaundice]. "
        "[ZRB1] rose. So did [zorbin] in serum.",
        [(CHEMICAL, "C001"), (DISEASE, "D001"), (CHEMICAL, "C001"), (DISEASE, "D002,D003"), (GENE, None), (GENE, None)],
        *relations,
    )


def related(work):
    found = [each for each in work.markup.relations if each.label != NO_RELATION]
    return {(each.head, each.label, each.tail, *each.attributes.values()) for each in found}


def latest():
    return Revision.objects.current().latest("pk")


def serious_faults(page):
    return [each["id"] for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]


@pytest.fixture
def abstracts(transactional_db):
    return Lab("abstracts", "abstract-relations")


@pytest.fixture
def editor(abstracts, editing):
    abstracts.load([study()], keep_all=True)
    document = abstracts.sentences.get().document
    document.title = TITLE
    document.save()
    return editing(at=abstracts)


def test_an_abstract_is_labelled_by_keyboard_and_its_draft_outlasts_a_reload(editor):
    page = editor.page
    expect(editor.text.locator(".title")).to_have_text(TITLE)
    expect(page.locator("#entities button")).to_have_count(6)
    expect(editor.rows.first).to_have_text("In the same sentence (2)")
    editor.press("a c")
    expect(page.locator(".highlight.head")).to_have_count(2)
    assert serious_faults(page) == []
    editor.press("2 . b 3 . . e f + Escape e d 1")
    editor.expect_status("Draft saved")
    page.reload()
    expect(page.locator("#entities button")).to_have_count(5)
    editor.submit()
    expect(page.get_by_text("Every abstract is labelled")).to_be_visible()
    assert related(latest()) == {
        ("C001", "Positive_Correlation", "D002", "Novel"),
        ("C001", "Negative_Correlation", "D001", "No"),
        ("m5", "Association", "D003"),
    }
    assert (latest().markup.mentions[-1].group, len(latest().markup.relations)) == ("m5", 7)


def test_an_abstract_is_corrected_and_labelled_by_mouse(editor):
    page = editor.page
    entity = page.locator("#entities button")
    editor.select("serum")
    expect(entity).to_have_count(7)
    editor.button("^Delete")
    editor.click("ZRB1")
    editor.click("zorbin")
    editor.button("Group as one entity")
    editor.click("ZB")
    editor.click("fever")
    page.locator("#legend button", has_text="Association").click()
    editor.button("novelty: Novel")
    entity.filter(has_text="ZRB1").click()
    page.locator("#legend button", has_text="Bind").click()
    editor.button("Let go")
    editor.click("zorbin")
    editor.button("Ungroup")
    editor.button("and submit")
    expect(page.get_by_text("Every abstract is labelled")).to_be_visible()
    assert related(latest()) == {("C001", "Association", "D001", "Novel"), ("C001", "Bind", "m5")}


def test_labels_follow_a_relinked_entity_and_a_lost_one_is_named(editor):
    page = editor.page
    editor.press("a b 1 Escape a Shift+L")
    page.get_by_role("combobox").fill("C009")
    expect(page.get_by_role("option").first).to_contain_text("C009")
    editor.press("Shift+Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    editor.press("Escape b Delete")
    expect(page.locator("#message")).to_contain_text("removed the label “Association” between Zorbital and fever")
    editor.press("Control+z")
    editor.submit()
    expect(page.get_by_text("Every abstract is labelled")).to_be_visible()
    assert related(latest()) == {("C009", "Association", "D001")}


def test_thirty_entities_stay_in_view_and_each_has_a_key(abstracts, editing):
    marked = " ".join(f"[GENE{n}] binds [GENE{n + 1}]." for n in range(0, 30, 2))
    editor = editing(abstract(marked, [(GENE, str(100 + n)) for n in range(30)]), at=abstracts)
    editor.page.emulate_media(color_scheme="dark")
    expect(editor.page.locator("#entities button").last).to_be_in_viewport(ratio=1)
    editor.press("y f a 4")
    expect(editor.page.locator("#pair-list .label", has_text="Bind")).to_be_in_viewport()
    assert serious_faults(editor.page) == []
    editor.press("Enter Enter")
    expect(editor.page.get_by_text("Every abstract is labelled")).to_be_visible()
    assert (related(latest()), len(latest().markup.relations)) == ({("129", "Bind", "100")}, 435)


def test_a_lead_settles_a_label_and_a_grouping(abstracts, visit):
    first, second = study(("C001", "Association", "D001")), study(("C001", "Negative_Correlation", "D001"))
    second["mentions"][-1]["group"] = "m5"
    abstracts.load([first], annotator="first")
    abstracts.load([second], annotator="second")
    editor = Editor(visit(abstracts.lead, "disputes/adjudicate/"))
    chip = editor.page.locator(".chip", has_text="grouped with ZRB1")
    expect(chip).to_have_attribute("aria-pressed", "false")
    chip.click()
    expect(chip).to_have_attribute("aria-pressed", "true")
    assert serious_faults(editor.page) == []
    editor.press("a b ArrowRight Enter")
    expect(editor.page.get_by_role("heading", name="Every dispute is settled")).to_be_visible()
    verdict = Verdict.objects.get()
    assert (related(verdict), verdict.markup.mentions[-1].group) == ({("C001", "Negative_Correlation", "D001")}, "m5")


def test_a_lead_corrects_a_doubted_label(abstracts, visit):
    abstracts.load([study(("C001", "Association", "D002"), ("C001", "Association", "D003"))], annotator="first")
    abstracts.sentences.update(split="training")
    markup = latest().markup
    entities = abstracts.project.schema.entities_by_id(markup.mentions)
    pair = pair_key(entities, next(each for each in markup.relations if each.tail == "D003"))
    Doubt.objects.create(sentence=abstracts.sentences.get(), pair=pair, label="Association", strength=0.9)
    editor = Editor(visit(abstracts.lead, "review/labels/"))
    expect(editor.rows.filter(has_text="doubts")).to_have_count(1)
    editor.press("2 Enter")
    expect(editor.page.get_by_role("heading", name="Every doubted label is reviewed")).to_be_visible()
    assert related(Verdict.objects.get()) == {("C001", "Association", "D002"), ("C001", "Positive_Correlation", "D003")}


def test_the_editor_finds_the_same_entities_as_the_server():
    concepts = [
        *("D001", " D001 ", "D002,D001", "D003|D004", "D005+D006", "1; 2", "-", "-1|D007", "-1,-1", None, None, "m6"),
        *("p|SUB|V|600|E", "c|DEL|1314_1328|", "p|SUB|A|1|T,rs123", "|DEL||", "nerve, vagus", "MESH:D1,OMIM:2", "a|b"),
    ]
    mentions = [Mention(f"m{at}", ((at, at + 1),), "ab"[at % 3 % 2], each) for at, each in enumerate(concepts * 2)]
    mentions += [
        Mention("x", ((0, 3),), "a", "D008|D009", single_concept=True),
        Mention("y", ((1, 3),), "b", group="m9"),
    ]
    module = Path(__file__).parents[2] / "static/editor/state/entities.js"
    script = f"""import {{ entitiesOf }} from "{module.as_uri()}";
        const entities = entitiesOf(...JSON.parse(process.argv[1]));
        console.log(JSON.stringify(entities.map((e) => [e.id, e.type, e.mentions.map((m) => m.id)])));"""
    given = msgspec.json.encode([in_text_order(mentions), {"unit": "document", "noConcept": UNKNOWN_CONCEPTS}])
    found = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script, given]))
    assert found == [[each.id, each.type, [one.id for one in each.mentions]] for each in entities_of(mentions)]
