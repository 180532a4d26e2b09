"""The figures are those that the corpus's own description gives."""

from collections import Counter

import pytest

from tests.exchange.support import everything, exported, parsed, upload
from tests.lab import Lab, command
from tests.shared import SPARC, needs_corpora

pytestmark = needs_corpora
BASE, POOL, ITERATIONS = SPARC / "base.xml", SPARC / "pool.xml", SPARC / "iterations"


def figures(added):
    return added["sentences"], added["mentions"], added["labels"], len(added["set_aside"])


def test_base_goes_in_once_with_its_stale_frames_listed(lab):
    arguments = ("import_corpus", "lab", BASE, "--annotator", "curator-a", "--keep-all")
    added = command(*arguments)
    assert figures(added) == (805, 2525, 3886, 202)
    lines = BASE.read_text().split("\n")
    for item in added["set_aside"]:
        assert "stale" in item["why"]
        assert "<base-frame" in lines[int(item["where"].removeprefix("base.xml, line ")) - 1]
    labels = Counter(relation["label"] for line in parsed(exported(lab)) for relation in line["relations"])
    assert labels == {
        "anatomical": 306,
        "functional": 154,
        "structural": 156,
        "topological": 87,
        "general": 98,
        "no-relation": 3085,
    }
    before = everything(lab)
    assert figures(command(*arguments)) == (0, 0, 0, 202)
    assert everything(lab) == before


def test_base_through_the_page(lab):
    upload(lab.lead, {"base.xml": BASE.read_bytes()}, annotator="curator-a", keep="all")
    lab.work()
    page = lab.lead.get("imports/").text
    assert all(f">{figure}<" in page for figure in ("805", "2,525", "3,886", "202"))
    assert lab.lead.get(f"imports/{lab.project.imports.get().pk}/").text.count("matches no mention") == 202


def test_the_pool_may_come_before_or_after_the_labels(lab):
    other = Lab("other")
    command("import_corpus", "lab", BASE, ITERATIONS, POOL, "--annotator", "curator-a", "--keep-all")
    command("import_corpus", "other", POOL, BASE, ITERATIONS, "--annotator", "curator-a", "--keep-all")
    first, second = (sorted(each.sentences.values_list("document__name", "text", "state")) for each in (lab, other))
    assert first == second
    assert len(first) == 3839 + 805 - 7
    assert Counter(state for *_, state in first) == {"gold": 805 + 250, "open": 3839 - 250 - 7}
    assert sorted(exported(lab).splitlines()) == sorted(exported(other).splitlines())


@pytest.mark.parametrize("name", ["jsonl", "sparc"])
def test_base_comes_back_unchanged(lab, name, tmp_path):
    command("import_corpus", "lab", BASE, "--annotator", "curator-a")
    report = command("export_corpus", "lab", "--format", name, "--output", tmp_path / "out")
    assert report == {"sentences": 805, "mentions": 2525, "labels": 3886, "left_out": [], "partial_documents": 0}
    other = Lab("other")
    assert figures(command("import_corpus", "other", tmp_path / "out")) == (805, 2525, 3886, 0)
    assert exported(other) == exported(lab)
