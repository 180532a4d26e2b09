from pathlib import Path

from playwright.sync_api import expect

from tests.exchange.support import exported, labelled_lines


def test_a_lead_sees_what_is_left_out_then_downloads_and_freezes(lab, visit):
    lab.load(labelled_lines(3), annotator="first")
    lab.load(labelled_lines(1, "general"), annotator="second")
    page = visit(lab.lead, "exports/")
    page.get_by_text("Only some sentences").click()
    page.get_by_label("Has the label").select_option("anatomical")
    page.get_by_role("button", name="Prepare the export").click()
    expect(page.get_by_text("1 × its curators differ")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download lab-gold-jsonl.jsonl").click()
    assert Path(download.value.path()).read_bytes() == exported(lab)
    page.get_by_label("Or keep it, under a name").fill("v1.0")
    page.get_by_role("button", name="Freeze a release").click()
    expect(page.get_by_text("Gold, as jsonl; label: anatomical.")).to_be_visible()


def test_the_api_docs_ask_no_other_server_and_can_try_a_route(lab, visit, live_server):
    page, asked = visit(lab.lead), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{live_server.url}/api/docs/")
    page.get_by_text("Start a project, and lead it.").click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("textarea").fill('{"slug": "second"}')
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")
    assert all(url.startswith((live_server.url, "data:")) for url in asked)
