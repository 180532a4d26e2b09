"""The knowledge page's speed, in Chromium: python -m benchmarks.knowledge [sparc] [large] [--model FOLDER]

sparc: the SPARC corpus and pool, with a real model. large: made-up projects, and a graph of 5,000 edges.
"""

import os
import random
import statistics
import tempfile
import time
from argparse import ArgumentParser
from itertools import accumulate, product
from pathlib import Path
from typing import Any

import django
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.support.browser import chromium, sign_in
from benchmarks.support.data import SPARC
from benchmarks.support.site import PATIENCE, Site
from ml.markup import Markup, Mention, Relation

PASSWORD = "ganglion-and-plexus"
VISITS = 5
TEXT = "Fibres of the vagus nerve leave the nodose ganglion and end in the stomach."
LABELS = ["anatomical", "functional", "structural", "topological", "general"]
STRUCTURES, GOLD_SHARE, RELATED_SHARE = 3_000, 0.1, 0.4
# Resolves, with the time by the browser's clock, in the frame in which the selector first matches.
SEEN = """selector => new Promise(done => (function look() {
    document.querySelector(selector) ? done(performance.timeOrigin + performance.now()) : requestAnimationFrame(look)
})())"""
# One real event in each frame. It gives the times between frames, and then the longest in the second that follows.
FRAMES = """async (gesture) => {
    const canvas = document.querySelector('.canvas canvas'), box = canvas.getBoundingClientRect();
    const frame = () => new Promise(requestAnimationFrame), times = [], after = [];
    const at = (n) => ({bubbles: true, cancelable: true, clientX: box.x + 6 + n, clientY: box.y + 6 + n, buttons: 1});
    if (gesture === 'pan') canvas.dispatchEvent(new MouseEvent('mousedown', at(0)));
    let last = await frame();
    for (let n = 0; n < 120; n++) {
        if (gesture === 'pan') canvas.dispatchEvent(new MouseEvent('mousemove', at(n)));
        if (gesture === 'zoom') canvas.dispatchEvent(new WheelEvent('wheel', {...at(200), deltaY: n < 60 ? -3 : 3}));
        times.push(-last + (last = await frame()));
    }
    if (gesture === 'pan') canvas.dispatchEvent(new MouseEvent('mouseup', at(120)));
    for (const end = last + 1000; last < end; ) after.push(-last + (last = await frame()));
    return [times, Math.max(...after)];
}"""
VIEW = "JSON.stringify([(cy = document.querySelector('.canvas')._cyreg.cy).pan(), cy.zoom(), cy.edges().length])"


def new_project(slug: str) -> Any:
    from annotator.projects import schemas
    from annotator.projects.creation import create_project
    from annotator.projects.members import add_member
    from annotator.projects.models import Role

    project = create_project(slug, schemas.template("connectivity"))
    add_member(project, f"{slug}-lead", Role.LEAD, password=PASSWORD)
    return project


def load_sparc(site: Site, model: Path | None) -> None:
    from benchmarks.learner import cache, corpus
    from ml.pipeline import Pipeline
    from ml.relations.model import RelationModel
    from models_app.learning.storage import store_pipeline

    project = new_project("sparc")
    site.run("import_vocabulary", "sparc", SPARC / "vocabulary.txt")
    site.run("import_corpus", "sparc", SPARC / "base.xml", SPARC / "iterations", "--annotator", "sparc")
    site.run("import_corpus", "sparc", SPARC / "pool.xml")
    relations = RelationModel.load(model) if model else cache.trained("fold0", corpus.fold(0))
    file = store_pipeline(project, Pipeline(project.schema, [], relations))
    unknown = {"settings": {}, "data": {}, "sentences": 0, "pairs": 0, "test": {"pairs": 0}, "seconds": 0}
    project.versions.create(number=1, active=True, encoder=relations.encoder_name, file=file, **unknown)


def load_made_up(slug: str, count: int) -> None:
    """Names follow Zipf's law, as in real text. Rows are written directly: this is no test of imports."""
    from annotator.core.chunks import chunks
    from annotator.corpus.models import Document, Sentence
    from annotator.curation.models import Revision
    from annotator.curation.suggestions.store import COMBINED, MODEL, save_suggestions

    project, rng = new_project(slug), random.Random(0)
    source = project.imports.create(position=0, name="made up", published=True, settled=True)
    member, shared = project.members.get(), {"project": project, "source": source, "split": "training"}
    stems = map("".join, product("bdfgklmnprstvz", "aiou", "lmnrt", "aiou", "bdgk"))
    names = ["vagus nerve", *(f"{stem}ic ganglion" for stem in stems)][:STRUCTURES]
    weights = list(accumulate(1 / (rank + 5) for rank in range(STRUCTURES)))
    documents = Document.objects.bulk_create(Document(name=f"PMC{n + 1}", **shared) for n in range(count // 5))
    for numbers in chunks(range(count), 2_000):
        sentences, gold, predicted = [], [], []
        for number in numbers:
            first, second = rng.choices(names, cum_weights=weights, k=2)
            text = f"The {first} sends fibres to the {second} in rat {number}."
            spans = [(4, 4 + len(first)), (len(first) + 25, len(first) + 25 + len(second))]
            mentions = tuple(Mention(f"m{at}", (span,), "structure") for at, span in enumerate(spans))
            is_gold, related = rng.random() < GOLD_SHARE, rng.random() < RELATED_SHARE
            label = rng.choices(LABELS, [306, 154, 156, 87, 98])[0] if related else "no-relation"
            markup = Markup(mentions, (Relation("m0", "m1", label, confidence=None if is_gold else 0.7),))
            row = {"text": text, "digest": number, "rank": rng.random(), "start_json": Markup(mentions).dumps()}
            sentence = Sentence(document=documents[number // 5], state="gold" if is_gold else "open", **row, **shared)
            sentences.append(sentence)
            if is_gold:
                gold.append(Revision(sentence=sentence, member=member, number=1, markup_json=markup.dumps()))
            else:
                predicted.append((sentence, markup))
        Sentence.objects.bulk_create(sentences)
        Revision.objects.bulk_create(gold)
        for name in (MODEL, COMBINED):
            save_suggestions(project, name, {each.pk: markup for each, markup in predicted}, model_version=1)


def lead_of(browser: Browser, site: Site, slug: str) -> Page:
    page = sign_in(browser, site.url, f"{slug}-lead", PASSWORD)
    page.set_default_timeout(PATIENCE * 1000)
    return page


def ask_about_the_vagus(page: Page) -> float:
    """Seconds from a click on Knowledge, through a click on the nerve as soon as it shows, to its first sentence."""
    page.get_by_role("link", name="Knowledge").click()
    page.wait_for_url("**/knowledge/", wait_until="commit")
    second_click = "[...document.querySelectorAll('.chip')].find(chip => chip.textContent === 'vagus nerve').click()"
    script = f"async () => {{ await ({SEEN})('.chip'); {second_click}; return await ({SEEN})('.evidence .quote') }}"
    return (page.evaluate(script) - page.evaluate("performance.timeOrigin")) / 1000


def time_question(page: Page, site: Site, slug: str) -> None:
    assert site.server
    server, seconds, costs = psutil.Process(site.server.pid), [], []
    for _ in range(1 + VISITS):
        page.goto(f"{site.url}/projects/{slug}/")
        before = sum(server.cpu_times()[:2])
        seconds.append(ask_about_the_vagus(page))
        costs.append(sum(server.cpu_times()[:2]) - before)
    answer = page.request.get(f"{site.url}/api/projects/{slug}/knowledge/")
    graph = answer.json()
    print(
        f"{slug}: {len(graph['nodes']):,} nodes, {len(graph['edges']):,} edges, {len(answer.body()) / 1e6:.1f} MB. "
        f"Two clicks: {seconds[0]:.2f} s on a new server, then a median of {statistics.median(seconds[1:]):.2f} s. "
        f"The server's processor time: {costs[0]:.2f} s, then {statistics.median(costs[1:]):.2f} s. "
        f"The vagus nerve has {page.locator('[data-part=count]').inner_text()}."
    )


def time_model(page: Page, site: Site) -> None:
    page.goto(f"{site.url}/projects/sparc/model/try/")
    page.get_by_label("Text for the model to read").fill(TEXT)
    for turn in ("first", "second", "third"):
        page.evaluate("document.querySelector('#answer').replaceChildren()")
        page.get_by_role("button", name="Read it").click()
        began = time.time()
        print(f"Try it, {turn} answer: {page.evaluate(SEEN, '#answer .quote') / 1000 - began:.2f} s")
    page.goto(f"{site.url}/projects/sparc/knowledge/")
    began = time.time()
    page.get_by_role("button", name="Predict over the pool").click()
    page.get_by_role("button", name="Predict again").wait_for(timeout=0)
    print(f"{time.time() - began:.0f} s: {' '.join(page.locator('.prediction-status').inner_text().split())}")


def time_frames(page: Page, site: Site, slug: str) -> None:
    page.goto(f"{site.url}/projects/{slug}/")
    page.goto(f"{site.url}/projects/{slug}/knowledge/#most=5000")
    page.get_by_role("button", name="Graph", exact=True).click()
    began = time.time()
    drawn = page.evaluate(SEEN, ".canvas[aria-busy=false]") / 1000 - began
    print(f"{page.locator('[data-part=count]').inner_text()}: laid out in {drawn:.1f} s")
    page.wait_for_timeout(3000)
    for gesture in ("still", "pan", "zoom"):
        before = page.evaluate(VIEW)
        times, longest_after = page.evaluate(FRAMES, gesture)
        assert (page.evaluate(VIEW) == before) == (gesture == "still"), "The gesture did not move the graph."
        middle, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"{gesture}: frames of {middle:.1f} ms (p50), {slow:.1f} ms (p95); longest after: {longest_after:.0f} ms")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["sparc", "large"])
    parser.add_argument("--model", type=Path, help="a saved relation model; default: the learner benchmark's first")
    parser.add_argument("--sentences", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site, chromium() as browser:
        site.run("migrate")
        # Playwright's event loop runs in this thread, which Django takes for async code.
        ours = {"DJANGO_SETTINGS_MODULE": "annotator.config.settings", "DJANGO_ALLOW_ASYNC_UNSAFE": "true"}
        os.environ.update(site.env | ours)
        django.setup()
        if "sparc" in options.parts:
            load_sparc(site, options.model)
            time_model(lead_of(browser, site.start(), "sparc"), site)
            site.stop()
            time_question(lead_of(browser, site.start("--no-worker"), "sparc"), site, "sparc")
            site.stop()
        if "large" in options.parts:
            load_made_up("large", options.sentences)
            page = lead_of(browser, site.start("--no-worker"), "large")
            time_question(page, site, "large")
            time_frames(page, site, "large")
        print(f"Load average: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
