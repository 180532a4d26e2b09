from playwright.sync_api import expect

from annotator.corpus.models import Document
from annotator.curation.queue.ranking import publish_ranking, stage_ranking
from annotator.jobs.models import Job
from tests.lab import line

NAMES = "[superior mesenteric ganglion], the [intermediolateral cell column of the thoracic spinal cord] and [gut]"
CUT = "[...document.querySelectorAll('#pair-list, #pair-list .name')].filter(e => e.scrollWidth > e.clientWidth).length"


def test_names_colours_the_paper_and_the_first_round_can_be_read_at_1024_pixels(lab, editing):
    lab.configure(batch_size=1)
    lab.load([line(f"In rat {n}, the {NAMES}.", document="31234567") for n in range(4)])
    Document.objects.update(title="Nerves of the <gut>")
    editor = editing()
    page, batch = editor.page, editor.page.locator("#batch")
    page.set_viewport_size({"width": 1024, "height": 768})
    assert page.evaluate(CUT) == 0
    expect(page.locator("#source")).to_have_text("PMID 31234567 ↗ Nerves of the <gut>")
    for end in ("head", "tail"):
        # Found and read in one step, since the new window size redraws the underlines.
        colour = page.evaluate(f"getComputedStyle(document.querySelector('.underline.{end}')).borderTopColor")
        expect(page.locator(f"#colour-key .{end}")).to_have_css("border-bottom-color", colour)

    editor.submit()
    expect(batch).to_contain_text("the first model is waiting to be trained")
    Job.objects.filter(kind="round").update(state=Job.State.RUNNING)
    page.reload()
    expect(batch).to_contain_text("the first model is training")
    publish_ranking(stage_ranking(lab.project, 1, []))
    Job.objects.filter(kind="round").update(state=Job.State.DONE)
    expect(batch.locator(".hint")).to_have_text("picked by model 1")
