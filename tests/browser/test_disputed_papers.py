"""A lead reads the agreement on attributes, and settles a paper."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.curation.test_attributes import causes, paper, save, trial  # noqa: F401


def test_a_lead_reads_the_agreement_on_attributes_and_settles_a_paper(trial, visit):  # noqa: F811
    trial.sentences.update(needed=2)
    for person, species, first in ((trial.ann, "rat", "negated"), (trial.bob, "mouse", "hedged")):
        for sentence_id, certainty in zip(trial.ids, (first, "negated", "hedged", "", "", ""), strict=True):
            save(person, sentence_id, causes(certainty=certainty), attributes={"species": species})
    page = visit(trial.lead, "agreement/")
    expect(page.get_by_role("row", name="certainty")).to_contain_text("83.3%")
    page.get_by_role("link", name="Settle 1 dispute").click()
    page.get_by_role("link", name="Settle them").click()
    page.get_by_label("Your verdict on species").first.select_option(label="mouse")
    page.get_by_role("button", name="Settle").first.click()
    expect(page.get_by_text("Your verdict is saved.")).to_be_visible()
    assert Axe().run(page).response["violations"] == []
    assert paper(trial, trial.ids[0]).gold == {"species": "mouse"}
