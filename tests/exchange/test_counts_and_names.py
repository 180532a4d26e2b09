"""What an import says of itself: how much it set aside, whose work it took, and what its options are called."""

import json

import pytest
from django.core.management import CommandError, call_command

from annotator.corpus.models import SetAsideRow
from annotator.curation.models import Revision
from annotator.exchange.imports.set_aside import reason_groups
from tests.exchange.support import PAIR, add_terms, jsonl, labelled_lines, preview
from tests.lab import command, line

TITLES = "".join(f"{100 + n},The vagus nerve and stomach of rat {n},,2020\n" for n in range(5))
PAPERS = f"pmid,title,abstract,year\n{TITLES}".encode()


def named(*names):
    return jsonl(each | {"annotator": name} for each, name in zip(labelled_lines(len(names)), names, strict=True))


def authors():
    return sorted(Revision.objects.values_list("member__name", flat=True))


def test_one_line_for_five_records_counts_as_five(lab):
    add_terms(lab)
    assert [item["count"] for item in lab.load(PAPERS, "papers.csv")["set_aside"]] == [5]
    (listed,) = lab.lead.api("GET", "imports/").json()["results"]
    assert listed["counts"]["set_aside"] == 5
    assert lab.lead.api("GET", f"imports/{listed['id']}/set-aside/").json()["results"][0]["count"] == 5
    assert "5 items could not be imported" in lab.lead.get(f"imports/{listed['id']}/").text


@pytest.mark.django_db(transaction=True)
def test_totals_that_were_stored_as_lines_are_counted_again(lab):
    add_terms(lab)
    lab.load(PAPERS, "papers.csv")
    source = lab.project.imports.get()
    source.set_aside_rows.create(where="PubMed", why="papers past the limit of 50: 1,150")
    source.set_aside_rows.create(where="a.txt, line 2", why="fewer than two mentions: 1999")
    SetAsideRow.objects.update(count=1)
    call_command("migrate", "corpus", "0006", verbosity=0)
    call_command("migrate", verbosity=0)
    assert source.set_aside_rows.count() == 3
    assert lab.project.imports.get().counts["set_aside"] == 5 + 1150 + 1


def test_an_export_counts_each_mention_that_it_leaves_out(lab):
    lab.load([line(f"{PAIR} So do [a] and [b] and [c].", (1, 2, "anatomical"))], annotator="ann")
    page = lab.lead.get("exports/", format="pairs", check=1).text
    assert "Left out: 3" in page
    assert "3 × mentions that are in no row" in page


@pytest.mark.parametrize(
    ("fields", "title"), [("a", "'a' is not kept"), ("ab", "'a' is not kept (and others like it)")]
)
def test_a_reason_keeps_its_values(lab, fields, title):
    task = {"text": "The vagus and gut.", "label": [[4, 9, "structure"], [14, 17, "structure"]]}
    lab.load([task | dict.fromkeys(fields, 1)], annotator="ann")
    assert [kind.title for kind in reason_groups(lab.project.imports.get())] == [f"the field {title}"]


def test_a_name_that_gives_way_to_the_files_own_is_reported(lab):
    (note,) = lab.load(named("ann", "bo", ""), annotator="cy")["set_aside"]
    assert "'cy' is not used where the files name someone else: that work is kept under ann, bo" in note["why"]
    assert authors() == ["ann", "bo", "cy"]


def test_a_name_can_override_the_files_own(lab, tmp_path):
    (path := tmp_path / "work.jsonl").write_bytes(named("ann", "bo"))
    with pytest.raises(CommandError, match="Give a name in the option --annotator"):
        command("import_corpus", "lab", path, "--override-annotators")
    assert command("import_corpus", "lab", path, "--annotator", "cy", "--override-annotators")["set_aside"] == []
    assert authors() == ["cy", "cy"]


def test_each_interface_names_an_option_in_its_own_way(lab, tmp_path):
    (path := tmp_path / "new.jsonl").write_bytes(jsonl(labelled_lines(1, "inhibits")))
    with pytest.raises(CommandError, match="the option --extend-schema adds it"):
        command("import_corpus", "lab", path)
    listed = json.dumps(lab.lead.api("GET", "imports/").json() | {"jobs": lab.lead.api("GET", "jobs/").json()})
    assert listed.count("the option `extend_schema` adds it") == 2
    page = lab.lead.get("imports/").text
    assert "labels and mention types to the schema” adds it" in page
    assert "--extend" not in page


def test_a_guessed_column_can_be_set_to_none(lab, tmp_path):
    table = b"id,title,text,year\nx,A title,The vagus nerve runs to the stomach.,2020\n"
    shown = preview(lab.lead, {"t.csv": table})
    lab.work()
    lab.lead.post(shown, keep="all", column_title=" none", column_year=" none", **{"import": ""})
    lab.work()
    assert list(lab.project.documents.values_list("name", "title", "year")) == [("x", "", None)]
    (path := tmp_path / "u.csv").write_bytes(table.replace(b"stomach", b"heart"))
    command("import_corpus", "lab", path, "--keep-all", "--column", "document=", "--column", "title=")
    assert lab.project.documents.order_by("pk").last().name == "u-1"


def test_a_refusal_that_comes_at_once_names_its_option_in_the_same_way(lab):
    assert "“These are focus terms”" in lab.lead.post("imports/pubmed/", query="vagus", limit=5, focus="on").text
    assert "the option `focus`" in lab.lead.api("POST", "imports/pubmed/", {"query": "vagus", "focus": True}).text
