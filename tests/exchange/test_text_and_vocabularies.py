import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.corpus.vocabulary import listed_entries
from annotator.projects.models import Project
from ml.errors import InputError
from tests.exchange.support import add_terms, upload
from tests.lab import Lab, command

PAPER = (
    "The vagus nerve supplies the\nstomach (Fig. 2). The vagus, or vagus nerve, is long. Rats were fed.\n\n"
    "Naïve cells of the nodose ganglia reach the heart."
)


def pool(lab):
    return [(each.text, [mention.surface(each.text) for mention in each.start.mentions]) for each in lab.sentences]


def terms(lab):
    return list(lab.project.terms.order_by("pk").values_list("text", "concept"))


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_sentences_with_two_distinct_structures_join_the_pool(lab, encoding, ending):
    add_terms(lab)
    added = lab.load(PAPER.replace("\n", ending).encode(encoding), "PMC7.txt")
    assert pool(lab) == [
        ("The vagus nerve supplies the stomach (Fig. 2).", ["vagus nerve", "stomach"]),
        ("Naïve cells of the nodose ganglia reach the heart.", ["nodose ganglia", "heart"]),
    ]
    assert [(item["where"], item["why"].split(":")[0]) for item in added["set_aside"]] == [
        ("PMC7.txt, sentence 2", "its mentions all name one thing"),
        ("PMC7.txt, sentence 3", "fewer than two mentions"),
    ]
    last = lab.sentences.last()
    assert (last.document.name, last.before, last.after) == ("PMC7", "Rats were fed.", "")


@pytest.mark.parametrize(
    "prose",
    [
        "First, the vagus.\nSecond, the heart.\n",
        "1.\tThe vagus is long.\n2.\tThe heart beats.\n",
        "\tThe vagus is long.\n\tThe heart beats.\n",
        "We saw 1,200 cells.\nThey saw 3,400 cells.\n",
        "[1] The vagus is long. <5% of it is motor.",
    ],
)
def test_prose_is_not_taken_for_a_table(lab, prose):
    assert lab.load(prose.encode(), keep_all=True)["errors"] == []


def test_text_with_no_vocabulary_is_kept_whole_unless_a_filter_needs_one(lab):
    assert lab.load(PAPER.encode(), distinct=True)["sentences"] == 0
    assert "The project has no vocabulary" in lab.lead.get("imports/").text
    added = lab.load(PAPER.encode())
    assert (added["errors"], added["set_aside"], added["mentions"]) == ([], [], 0)
    assert lab.person("ann").next()["text"] in " ".join(PAPER.split())


def test_the_starter_vocabulary_and_text_through_the_page(lab):
    assert "Added 293 terms" in lab.lead.post("vocabulary/upload/", starter="").text
    upload(lab.lead, {"paper.txt": PAPER.encode()})
    lab.work()
    assert lab.sentences.count() == 2


def test_a_vocabulary_through_the_command_and_the_page(lab, tmp_path):
    (tmp_path / "terms.txt").write_text("vagus nerve \n\nVagus Nerve\nlabel\nnerve, phrenic\n")
    assert command("import_vocabulary", "lab", tmp_path / "terms.txt") == {"terms": 3, "repeats": 1, "set_aside": []}
    page = lab.lead.post("vocabulary/upload/", file=SimpleUploadedFile("focus.txt", b"vagus nerve\nheart"), focus="on")
    page = lab.lead.post(page.request["PATH_INFO"].removeprefix(lab.lead.pages), focus="on", **{"import": ""})
    assert "Added 1 term, and found 1 there already." in page.text
    assert dict(lab.project.terms.values_list("text", "focus")) == {
        "vagus nerve": True,
        "label": False,
        "nerve, phrenic": False,
        "heart": True,
    }


@pytest.mark.parametrize(
    "table",
    [
        b'term,concept\n"nerve, vagus",V\nheart,H\n',
        "My terms\r\n\r\nID; Name\r\nV; nerve, vagus\r\n;\r\nH; heart\r\n".encode("utf-16"),
        b"nerve, vagus\tV\nheart\tH",
        b"Term|Concept_ID|\nnerve, vagus|V|\nTerm|Concept_ID|\nheart|H|",
    ],
)
def test_a_table_of_terms_however_it_is_saved(lab, table):
    assert add_terms(lab, table)["set_aside"] == []
    assert terms(lab) == [("nerve, vagus", "V"), ("heart", "H")]


def test_columns_and_rows_that_are_not_read_are_listed(lab):
    added = add_terms(lab, b"label,term,notes\nx,heart,cor\ny,,gaster\nz,--,\n")
    assert terms(lab) == [("heart", "heart")]
    assert [item.why for item in added["set_aside"]] == [
        "columns that are not read: label, notes",
        "rows with no term: 2",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"term,type\nheart,structure\nactin,gene", "line 3: unknown type 'gene'"),
        (b'term,concept\n"heart,H\nstomach,S\n', "line 2: a quotation mark"),
        (b"term,concept\nnerve, vagus,V\n", "line 2: it has more than 2 cells"),
        (b"organ,code\nheart,H\n", "no column headed term"),
        (b"heart\n" + b"long " * 50, "line 2: .*at most 200"),
        (b"format-version: 1.2\n[Term]\nname: heart", "line 2: this term has no id"),
        (b"PK\x03\x04", "damaged"),
        (b"term\n", "no term"),
    ],
)
def test_a_bad_vocabulary_adds_nothing(lab, content, message):
    with pytest.raises(InputError, match=f"terms.csv: .*{message}"):
        add_terms(lab, content)
    assert terms(lab) == []


def test_the_demo_is_one_click_and_a_second_changes_nothing(lab):
    Lab("demo")
    assert lab.lead.client.post("/demo/").status_code == 403
    lab.lead.member.user.is_superuser = True
    lab.lead.member.user.save()
    for _ in range(2):
        assert lab.lead.client.post("/demo/", follow=True).request["PATH_INFO"] == "/projects/axonote-demo/"
        lab.project = Project.objects.get(demo=True)
        assert (lab.sentences.filter(state="gold").count(), lab.sentences.filter(state="open").count()) == (50, 100)
        assert (lab.project.imports.count(), len(listed_entries(lab.project))) == (2, 293)
    assert set(lab.sentences.filter(state="gold").values_list("revisions__member__name", flat=True)) == {
        "model-labelled"
    }
