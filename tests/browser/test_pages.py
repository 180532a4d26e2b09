"""What holds for every page, in light and in dark, at the narrowest width that is supported."""

from axe_playwright_python.sync_playwright import Axe

from tests.lab import line

HOSTILE = "<img src=x onerror=alert(1)>"
PAGES = [
    "",
    "curate/",
    "corpus/",
    "corpus/papers/",
    "agreement/",
    "disputes/",
    "disputes/adjudicate/",
    "review/",
    "model/",
    "imports/",
    "exports/",
    "settings/",
    "settings/team/",
    "settings/schema/",
    "settings/guidelines/",
    "settings/vocabulary/",
]


def test_no_page_has_a_serious_accessibility_fault_scrolls_sideways_or_runs_users_text(lab, visit):
    lab.configure(name=HOSTILE)
    for name, label in ((HOSTILE, "anatomical"), ("second", "functional")):
        given = line(f"The [{HOSTILE}] nerve supplies the [gut].", (1, 2, label), document=HOSTILE)
        lab.load([given | {"comment": HOSTILE}], name=HOSTILE, annotator=name)
    lab.fill(2)
    page = visit(lab.lead)
    page.set_viewport_size({"width": 1024, "height": 720})
    start, axe = page.url, Axe()
    for path in PAGES:
        page.goto(start + path)
        if page.locator("#editor").count():
            page.wait_for_selector("#pair-list table")
        assert page.locator("img[onerror]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
            page.emulate_media(color_scheme=scheme)
            found = axe.run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
            serious = [
                (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
            ]
            assert serious == [], (path, scheme)
