import pytest

from tests.browser.editor import Editor


@pytest.fixture
def context(browser):
    """A browser profile in which any script error, or breach of the Content-Security-Policy, fails the test."""
    made = browser.new_context(viewport={"width": 1100, "height": 760})
    faults = []
    made.on("weberror", lambda error: faults.append(str(error.error)))
    made.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield made
    made.close()
    assert faults == []


@pytest.fixture
def visit(live_server, transactional_db, context):
    """Opens one of a person's project pages in a new tab."""

    def open_page(person, path=""):
        cookie = {"name": "sessionid", "value": person.client.cookies["sessionid"].value, "url": live_server.url}
        context.add_cookies([cookie])
        page = context.new_page()
        page.goto(live_server.url + person.pages + path)
        return page

    yield open_page
    # A request that is still under way would meet a database that is being emptied.
    for page in context.pages:
        page.close()


@pytest.fixture
def editing(lab, visit):
    """Opens the editor on these jsonl lines, which are served in the order given."""

    def open_editor(*lines, at=lab):
        if lines:
            at.load(list(lines), keep_all=True)
        for rank, sentence in enumerate(at.sentences):
            at.sentences.filter(pk=sentence.pk).update(rank=rank, split="training")
        return Editor(visit(at.lead, "curate/"))

    return open_editor
