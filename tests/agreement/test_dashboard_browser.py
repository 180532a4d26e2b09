from concurrent.futures import ThreadPoolExecutor

import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.support.browser import CHROMIUM, chromium, sign_in
from tests.lab import PASSWORD


def walk_through(url):
    with chromium() as browser:
        page = sign_in(browser, url, "lab-lead", PASSWORD)
        page.goto(f"{url}/projects/lab/agreement/")
        page.get_by_text("Merge labels").click()
        page.get_by_label("Count general as").select_option("general=no-relation")
        page.get_by_role("button", name="Merge", exact=True).click()
        page.get_by_text("Unmerged 75.0%").wait_for()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert Axe().run(page).response["violations"] == []
        page.get_by_role("link", name="first general, second no-relation: 1").click()
        assert "In rat 3" in page.locator("article").inner_text()
        page.go_back()
        page.get_by_role("link", name="Methods for a paper").click()
        assert "merging general into no-relation" in page.get_by_label("Paragraph").input_value()


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_a_lead_merges_labels_opens_a_cell_and_gets_the_methods(live_server, team):
    # A thread has room for one Playwright, and the editor's tests keep theirs open in the main one.
    with ThreadPoolExecutor() as thread:
        thread.submit(walk_through, live_server.url).result()
