"""What browsers do each in their own way: selecting, dragging, measuring text, keys and double clicks.

Playwright cannot drive Debian's Firefox, so this uses Marionette, the driver that is built into Firefox.
"""

import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from annotator.curation.models import Revision
from benchmarks.support.browser import FIREFOX
from tests.browser.editor import BOX, stored
from tests.lab import Lab, line

pytestmark = pytest.mark.skipif(not FIREFOX, reason="firefox is not on PATH")


@pytest.fixture
def firefox(live_server, transactional_db, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    driver = Marionette(bin=FIREFOX, port=port, headless=True, workspace=str(tmp_path), gecko_log=str(tmp_path))
    try:
        driver.start_session()
        driver.set_window_rect(width=1100, height=860)
        yield driver
    finally:
        driver.cleanup()


class FirefoxEditor:
    def __init__(self, driver):
        self.driver = driver

    def wait_for(self, selector, text):
        def shown(_):
            return any(text in each.text for each in self.driver.find_elements(By.CSS_SELECTOR, selector))

        Wait(self.driver, timeout=60).until(shown, message=f"{selector} does not show {text!r}")

    def edge(self, words, side):
        box = self.driver.execute_script(f"return ({BOX})(arguments[0])", [words])
        return round(box[side] + (1 if side == "left" else -1)), round(box["top"] + box["height"] / 2)

    def mouse(self):
        return self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})

    def drag(self, start, end):
        self.mouse().pointer_move(*start).pointer_down().pointer_move(*end, duration=100).pointer_up().perform()

    def type(self, *keys):
        self.driver.find_element(By.ID, "pair-list").send_keys(*keys)


def test_a_sentence_is_corrected_and_labelled_in_firefox(firefox, live_server):
    lab = Lab("causes", "cause-effect")
    text = "𝛼 Sjo\u0308gren's: [anaemia] due to [blood] loss and [age] in rats."
    lab.load([line(f"{n} {text}") for n in range(2)], keep_all=True)
    firefox.navigate(f"{live_server.url}/accounts/login/")
    firefox.add_cookie({"name": "sessionid", "value": lab.lead.client.cookies["sessionid"].value})
    firefox.navigate(f"{live_server.url}{lab.lead.pages}curate/")
    editor = FirefoxEditor(firefox)
    editor.wait_for(".text", "anaemia")

    label = firefox.find_element(By.CSS_SELECTOR, "#legend button")
    editor.mouse().click(label).click().perform()
    editor.type(Keys.SHIFT, "f")
    editor.type("b")
    editor.drag(editor.edge("blood", "right"), editor.edge("loss", "right"))
    editor.drag(editor.edge("rats", "left"), editor.edge("rats", "right"))
    editor.type(Keys.ESCAPE, "d")
    editor.mouse().pointer_move(*editor.edge("ge in", "left")).click().click().perform()
    editor.type("1")
    editor.wait_for("#saved", "Draft saved")
    firefox.refresh()
    editor.wait_for("#pair-list", "rats")
    editor.mouse().click(firefox.find_element(By.ID, "submit")).click().perform()
    editor.wait_for("#saved", "Saved")

    assert Revision.objects.count() == 1
    assert stored() == (["anaemia", "blood loss", "age", "rats"], ["blood loss causes anaemia", "rats causes age"])
