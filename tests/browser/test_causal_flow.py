from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.support.causal_findings import findings_of, kidneys, says
from benchmarks.support.causal_stand_in import finding, install_card
from models_app.causal.models import Judgement
from tests.browser.test_pages import HOSTILE
from tests.causal.runs import finished


def test_from_an_upload_through_review_by_keyboard_to_corrections(lab, visit):
    install_card()
    page = visit(lab.lead, "causes/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Files").set_input_files({"name": "papers.txt", "mimeType": "text/plain", "buffer": b"It hurts."})
    page.get_by_label("Disease", exact=True).fill("sicca")
    page.get_by_role("button", name="Read the files").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    with finding(kidneys()):
        lab.work()
    expect(page.locator("#explorer")).to_be_visible()

    page.get_by_role("link", name="Edge review").click()
    page.get_by_label("Edges").fill("3")
    page.get_by_role("button", name="Draw").click()
    page.get_by_role("link", name="Judge edges").click()
    page.wait_for_load_state()
    steps = [("1", "Edge 2."), ("ArrowLeft", "Unrelated ✓"), ("3", "Edge 2."), ("2", "Edge 3."), ("3", "every edge")]
    for key, then in steps:
        page.keyboard.press(key)
        expect(page.locator("#judging")).to_contain_text(then)
    verdicts = [each.verdict for each in Judgement.objects.order_by("pk")]
    assert verdicts == ["unrelated", "strictly causal", "associative", "strictly causal"]
    page.get_by_role("link", name="To the review").click()
    page.get_by_role("button", name="Show the results").click()
    expect(page.get_by_role("row", name="lab-lead")).to_contain_text("66.7%")
    with page.expect_download() as download:
        page.get_by_role("link", name="GraphML").click()
    assert download.value.path().read_text().count("<edge ") == 2

    page.get_by_role("link", name="Explore the strictly causal subgraph").click()
    page.get_by_role("button", name="Send 100 uncertain sentences").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    lab.work()
    expect(page.get_by_role("status")).to_contain_text("Sent 8 sentences")
    page.get_by_role("link", name="correct the phrases").click()
    expect(page.locator("#editor")).to_contain_text("Sicca causes nephritis.")


def test_a_verdict_that_does_not_reach_the_server_is_said_to_be_unsaved(lab, visit):
    run = finished(lab, kidneys())
    lab.lead.post(f"{run}review/sample/", size=2)
    page = visit(lab.person("first"))
    page.get_by_role("link", name="Edges").click()
    page.get_by_role("link", name="Causes in papers.txt").click()
    page.wait_for_load_state()
    page.context.set_offline(True)
    page.keyboard.press("3")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    page.context.set_offline(False)
    page.keyboard.press("3")
    expect(page.locator("#judging")).to_contain_text("judged 1 of 2")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_pages_are_accessible_and_users_text_stays_text(lab, visit):
    run = finished(lab, findings_of(says(HOSTILE, "cough", document=HOSTILE)))
    lab.project.extractions.update(disease=HOSTILE)
    lab.lead.post(f"{run}review/sample/", size=1)
    page, axe = visit(lab.lead), Axe()
    page.set_viewport_size({"width": 1024, "height": 720})
    start = page.url
    for path in ("causes/", run.replace("causes", "edges"), f"{run}corrections/"):
        page.goto(start + path)
        assert page.locator("img[onerror]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
            page.emulate_media(color_scheme=scheme)
            found = axe.run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
            assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == [], (path, scheme)
