"""A lead sets up a schema with the mouse."""

from playwright.sync_api import expect

from tests.projects.test_attributes_and_types import BRAT, drugs  # noqa: F401


def test_a_lead_sets_types_adds_an_attribute_and_uploads_a_file(drugs, visit):  # noqa: F811
    page = visit(drugs.lead, "settings/schema/")
    page.get_by_role("link", name="Edit causes").click()
    page.get_by_label("From drug to effect").uncheck()
    page.get_by_label("From effect to drug").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("2 stored labels")
    page.get_by_role("button", name="Save anyway").click()
    expect(page.get_by_role("row", name="Edit causes")).to_contain_text("effect → drug")

    page.get_by_role("link", name="Add an attribute").click()
    page.get_by_label("Name").fill("age group")
    page.get_by_label("A whole paper").check()
    page.get_by_label("Values").fill("child\nadult")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Edit age group").click()
    page.get_by_label("New name for child").fill("infant")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Retire adult").click()
    expect(page.get_by_role("button", name="Bring back adult")).to_be_visible()
    page.get_by_role("link", name="Cancel").click()

    page.get_by_role("link", name="Upload").click()
    page.get_by_label("Schema file").set_input_files(
        {"name": "annotation.conf", "mimeType": "text/plain", "buffer": BRAT.encode()}
    )
    page.get_by_role("button", name="See what changes").click()
    page.get_by_role("button", name="Add to the schema").click()
    expect(page.get_by_role("row", name="Edit binds")).to_contain_text("drug → Gene")
    expect(page.get_by_role("row", name="Edit age group")).to_contain_text("infant")
