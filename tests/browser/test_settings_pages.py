"""Schema, Team and the guidelines say what is true, and lead somewhere."""

from playwright.sync_api import expect

from annotator.curation.team.calibration import start_calibration
from annotator.curation.team.membership import change_member
from annotator.projects.members import join
from annotator.projects.models import Role
from tests.lab import Lab, line


def test_the_schema_page_gives_the_keys_that_the_editor_obeys(lab, visit, editing):
    first, second = (label.name for label in lab.project.schema.labels[:2])
    lab.lead.post("settings/schema/label/act/", name=first, action="retire")
    lab.lead.post("settings/schema/label/act/", name="general", action="merge", into=second)
    rows = visit(lab.lead, "settings/schema/").locator("table.terms").first.locator("tr:has(kbd)").all()
    keys = {row.locator("kbd").inner_text(): row.locator(".label").inner_text() for row in rows}
    assert len(keys) == len(lab.project.schema.labels) - 2
    page = editing(line("The [vagus] supplies the [gut].")).page
    for key, name in keys.items():
        page.keyboard.type(f"ab{key}")
        expect(page.locator("#pair-list .label")).to_have_text(name)
    page.keyboard.press("Shift+D")
    expect(page.get_by_role("dialog")).to_contain_text("Guidelines, version 1")
    expect(page.get_by_role("dialog").get_by_text("Sign out")).to_have_count(0)


def test_a_lead_starts_projects_in_any_script_and_takes_a_label_back(transactional_db, lab, visit, live_server):
    page = visit(lab.lead)
    for name in ("迷走神经", "Блуждающий нерв"):
        page.goto(f"{live_server.url}/new/")
        page.get_by_label("Name", exact=False).first.fill(name)
        page.get_by_label("disease-factors").check()
        page.locator("main button.primary").click()
        expect(page.locator(".project-name")).to_have_text(name)
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Schema").click()
    page.get_by_role("link", name="Add a label").click()
    page.locator("#id_name").fill("(unmatched)")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Edit (unmatched)").click()
    page.get_by_role("button", name="Remove the label").click()
    expect(page.get_by_text("This project marks mentions only.")).to_be_visible()


def test_team_adds_an_account_and_tells_how_each_set_ended(transactional_db, lab, visit):
    other = Lab("other")
    join(other.project, lab.lead.member.user, Role.LEAD)
    other.person("colleague")
    lab.fill(4)
    stays, leaves = lab.person("stays"), lab.person("leaves")
    start_calibration(lab.project, "First", 1, [stays.member, leaves.member])
    assert stays.label(1) == leaves.label(1)
    start_calibration(lab.project, "Second", 2, [stays.member, leaves.member])
    stays.label(2)
    change_member(leaves.member, removed=True)
    page = visit(lab.lead, "settings/team/")
    page.on("dialog", lambda dialog: dialog.accept())
    expect(page.get_by_role("row", name="Second")).to_contain_text("leaves 2 has left")
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.get_by_role("row", name="Second")).to_contain_text("closed early")
    expect(page.get_by_role("row", name="First")).to_contain_text("finished")
    page.get_by_label("User name").fill("colleague")
    page.get_by_label("Role", exact=True).select_option("viewer")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("colleague is now a viewer in this project.")
    page = visit(lab.person("colleague", "viewer"))
    page.get_by_role("link", name="Guidelines").first.click()
    expect(page.get_by_role("heading", name="Guidelines", level=1)).to_be_visible()
    expect(page.get_by_text("Guidelines, version 1")).to_be_visible()


def test_a_label_named_unmatched_has_its_own_cell_in_the_matrix(transactional_db, lab, visit):
    lab.lead.post("settings/schema/label/", name="(unmatched)")
    lab.load([line("[Vagus] and [gut] and [lung].", (1, 2, "(unmatched)"), (1, 3, "(unmatched)"))], annotator="a")
    lab.load([line("[Vagus] and [gut] and [lung].", (1, 2, "(unmatched)"))], annotator="b")
    page = visit(lab.lead, "agreement/")
    for cell, pair in (("b “(unmatched)”: 1", "Vagus – gut"), ("b (unmatched): 1", "Vagus – lung")):
        page.get_by_role("link", name=cell).click()
        expect(page.locator(".pairs th")).to_have_text(pair)
        page.go_back()
