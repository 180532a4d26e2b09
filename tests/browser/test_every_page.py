"""Crawls a worked project: its pages can be read on small screens, and offer no change once it is archived."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from annotator.curation.team.calibration import start_calibration
from tests.causal.runs import drugs, finished
from tests.lab import line

EDITORS = re.compile(r"/(curate|adjudicate|review/labels)/$")
NOT_PAGES = re.compile(r"/(download|file)/|\.(svg|csv)$")
LINKS = """[...document.querySelectorAll('a[href]:not([download])')]
  .map((link) => new URL(link.getAttribute('href'), location).href)"""
# What a page would send if each of its enabled buttons were pressed.
POSTS = """[...document.querySelectorAll('button:enabled')].flatMap((button) => {
  const by = button.closest('button[hx-post], form[hx-post]');
  if (by) return [by.getAttribute('hx-post')];
  if ((button.formMethod || button.form?.method) !== 'post' || button.type !== 'submit') return [];
  return [button.getAttribute('formaction') ?? button.form.getAttribute('action') ?? location.pathname];
})"""
TOO_WIDE = """[...document.querySelectorAll('body *:not(table *, svg *)')]
  .filter((each) => each.getBoundingClientRect().right > innerWidth).at(-1)?.outerHTML.slice(0, 120)"""
BROKEN_WORDS = """() => {
  const found = [], range = new Range(), texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    // An address can be wider than the screen.
    if (texts.currentNode.data.startsWith('http')) continue;
    for (const word of texts.currentNode.data.matchAll(/[A-Za-z]{2,}/g)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size > 1) found.push(word[0]);
    }
  }
  return found;
}"""


def crawl(page):
    """Opens one page of each kind that links lead to, from the one that is open."""
    root, waiting, seen = page.url, [page.url], set()
    for url in waiting:
        kind = re.sub(r"\d+", "1", urlsplit(url).path)
        if url.startswith(root) and kind not in seen and not NOT_PAGES.search(kind):
            seen.add(kind)
            status = page.goto(url).status
            waiting += page.evaluate(LINKS)
            yield kind, status


@pytest.fixture
def worked(transactional_db, lab):
    lab.configure(name="Parasympathetic innervation of the gastrointestinal tract")
    texts = [f"The [glossopharyngeal nerve] reaches [pterygopalatine ganglion] {n}." for n in range(3)]
    for name, label in (("Konstantinopoulou", "anatomical"), ("Venkataraghavan", "functional")):
        lab.person(name)
        lines = [line(text, (1, 2, label if n else "general")) for n, text in enumerate(texts)]
        lab.load([each | {"comment": "Unsure."} for each in lines], name="parasympathetic.jsonl", annotator=name)
    lab.fill(4)
    lab.lead.label(1)
    start_calibration(lab.project, "Calibration", 2, lab.project.members.exclude(role="lead"))
    lab.lead.api("POST", "releases/", {"name": "v1", "format": "jsonl"})
    lab.lead.api("PUT", f"{finished(lab, drugs(2))}review/", {"size": 2})
    return lab


def narrow_screen_faults(page):
    for width in (800, 375):
        page.set_viewport_size({"width": width, "height": 720})
        # Charts that scripts draw follow the new width a frame later.
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            yield f"{width} px: scrolls sideways, for {page.evaluate(TOO_WIDE)}"
        if words := page.evaluate(BROKEN_WORDS):
            yield f"{width} px: breaks {' '.join(words)}"


def test_no_page_scrolls_sideways_or_breaks_a_word_on_a_small_screen(worked, visit):
    page = visit(worked.lead)
    faults = {
        kind: list(narrow_screen_faults(page)) for kind, _ in crawl(page) if not EDITORS.search(urlsplit(page.url).path)
    }
    assert len(faults) > 20
    found = [f"{kind} at {fault}" for kind, own in faults.items() for fault in own]
    assert not found, "\n".join(found)


def test_an_archived_project_offers_nothing_that_it_would_refuse(worked, visit):
    people = [worked.lead, worked.person("Konstantinopoulou")]
    assert worked.lead.api("POST", "archive/").status_code == 200
    statuses, posts = set(), set()
    for person in people:
        page = visit(person)
        for kind, status in crawl(page):
            statuses.add((kind, status))
            posts.update(path.removeprefix(person.pages) for path in page.evaluate(POSTS))
    page = visit(worked.lead, "exports/?format=jsonl&check=1")
    expect(page.get_by_role("button", name="Freeze a release")).to_be_disabled()
    expect(page.get_by_role("link", name="Download lab")).to_have_attribute("href", re.compile("jsonl"))
    assert len(statuses) > 20
    assert [each for each in statuses if each[1] != 200] == []
    assert posts == {"/accounts/logout/", "settings/archive/undo/", "settings/delete/", "settings/delete/download/"}
