"""The paper's recipe, and what is kept of each paper."""

import pytest
from django.core.management import CommandError

from tests.exchange.support import add_terms, jsonl
from tests.lab import command, line


def about(organ, count, start=0):
    return [
        {"document": f"d{n}", "text": f"In rat {n} the vagus supplies the {organ}."}
        for n in range(start, start + count)
    ]


@pytest.fixture
def focused(lab):
    lab.configure(salt="fixed")
    add_terms(lab)
    add_terms(lab, b"stomach\nheart\n", "focus.txt", focus=True)
    return lab


def count(lab, word):
    return lab.sentences.filter(text__contains=word).count()


def test_a_focus_term_is_found_in_a_files_own_mentions_too(focused):
    lines = [line("The [vagus] and the [Hearts]."), line("The [vagus] and the [gut], not the heart.")]
    added = focused.load([*lines, line("[a] [b]", (1, 2, "general"))], focus=True)
    assert [each.text for each in focused.sentences] == ["The vagus and the Hearts.", "a b"]
    assert added["set_aside"][0]["why"].startswith("no focus term")


def test_distinct_holds_for_a_files_own_mentions(lab):
    lines = [line("The [vagus] and the [Vagus]."), line("The [vagus] and the [gut].")]
    assert lab.load(lines, distinct=True)["sentences"] == 1


def test_the_sample_is_capped_drawn_from_all_the_files_and_repeatable(focused, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(jsonl(about("stomach", 500) + about("heart and stomach", 50)))
    (tmp_path / "b.jsonl").write_bytes(jsonl(about("stomach", 500, 500) + about("heart", 3)))
    (tmp_path / "c.jsonl").write_bytes(jsonl(about("stomach", 500, 1000)) + b"{")
    for _ in range(2):
        with pytest.raises(CommandError, match=r"^Not imported: [^|]*c.jsonl: line 501[^|]*$"):
            command("import_corpus", "lab", tmp_path, "--per-focus", 40)
        assert (count(focused, "stomach"), count(focused, "the heart.")) == (40, 3)
    assert 10 < focused.sentences.filter(source__name__endswith="b.jsonl").count() < 33
    assert focused.load(about("stomach", 99, 2000) + about("heart", 5, 3), per_focus=40)["sentences"] == 5
    assert focused.load(about("stomach", 99, 2000), per_focus=45)["sentences"] == 5


def test_the_recipe_needs_focus_terms(lab, tmp_path):
    (tmp_path / "a").write_bytes(jsonl(about("heart", 1)))
    with pytest.raises(CommandError, match="no focus terms"):
        command("import_corpus", "lab", tmp_path, "--focus")


def test_picked_columns_give_a_document_its_details_even_after_its_labels(lab, tmp_path):
    add_terms(lab)
    lab.load([line("The [vagus] and the [heart].", (1, 2, "general"), document="paper-1")])
    rows = "Key;Named;When;Words\npaper-1;On nerves;2019;The vagus and the heart.\npaper-2;Guts;2020;Vagus, heart.\n"
    (tmp_path / "a.csv").write_text(rows)
    picks = [f"--column={each}" for each in ("text=Words", "document=Key", "title=Named", "YEAR=When")]
    command("import_corpus", "lab", tmp_path / "a.csv", *picks)
    details = lab.project.documents.order_by("pk").values_list("name", "title", "year")
    assert list(details) == [("paper-1", "On nerves", 2019), ("paper-2", "Guts", 2020)]
    with pytest.raises(CommandError, match="ROLE=HEADER"):
        command("import_corpus", "lab", tmp_path / "a.csv", "--column", "Words")
