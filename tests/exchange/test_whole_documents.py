"""Whole abstracts go in and out with their concept relations, and exports carry a document's whole text."""

import gzip
import io
import json
import zipfile
from collections import Counter

import pytest
from bioc import biocjson, biocxml, pubtator

from annotator.corpus.models import Sentence
from annotator.exchange.exports.export import Export
from annotator.exchange.exports.selection import ExportSelection
from annotator.exchange.formats import WRITERS
from annotator.projects.models import Project
from ml.markup import load_markup
from tests.exchange.support import PAIR, exported
from tests.lab import command, line
from tests.shared import SHARED, needs_corpora

CORPORA, FORMATS = SHARED / "corpora", SHARED / "formats"
TITLE = "Aspirin eases pain. "
ABSTRACT = "Rats 🧠 had it. Vision and hearing loss followed. NF1 binds itself, unlike X9."
MENTIONS = [
    ("Aspirin", "ChemicalEntity", "D001241"),
    ("pain", "DiseaseOrPhenotypicFeature", "D010146"),
    ("Vision and hearing loss", "DiseaseOrPhenotypicFeature", "D014786|D006311\tVision loss|hearing loss"),
    ("NF1", "GeneOrGeneProduct", "4763"),
    ("X9", "ChemicalEntity", "-1"),
]
RELATIONS = [
    "Negative_Correlation\tD010146\tD001241\tNo",
    "Positive_Correlation\tD001241\tD006311\tNovel",
    "Association\tD014786\tD001241\tNovel",
    "Bind\t4763\t4763\tNo",
]


def made_up(relations=RELATIONS):
    text = f"{TITLE} {ABSTRACT}"
    marks = [
        f"{text.index(words)}\t{text.index(words) + len(words)}\t{words}\t{kind}\t{to}" for words, kind, to in MENTIONS
    ]
    return "\n".join([f"1234|t|{TITLE}", f"1234|a|{ABSTRACT}", *(f"1234\t{row}" for row in (*marks, *relations)), "\n"])


@pytest.fixture
def abstracts(lab, tmp_path):
    """Makes a document project, and imports a path or a file's content into it."""

    def create(slug, given, *options):
        command("create_project", slug, "--template", "abstract-relations")
        if isinstance(given, str):
            (tmp_path / f"{slug}.txt").write_text(given)
            given = tmp_path / f"{slug}.txt"
        return command("import_corpus", slug, given, *options)

    return create


def export(slug, name, output, *options):
    return command("export_corpus", slug, "--format", name, "--output", output, *options)


def content(slug, name="jsonl"):
    return b"".join(Export(Project.objects.get(slug=slug), ExportSelection(format=name))).decode()


def work(slug):
    lines = map(json.loads, content(slug).splitlines())
    return [(each["text"], each["mentions"], sorted(map(json.dumps, each["relations"]))) for each in lines]


def rows(text):
    return Counter(row.rstrip("\r\t") for row in text.split("\n") if row.strip())


def reasons(result):
    return " ".join(item["why"] for item in result.get("set_aside", result.get("left_out")))


@pytest.mark.parametrize(
    "name",
    [
        "biored/Dev.PubTator",
        "biored/Train.PubTator.gz",
        *(f"bc5cdr/CDR_{part}Set.PubTator.txt.gz" for part in ("Training", "Development", "Test")),
    ],
)
@needs_corpora
def test_a_corpus_comes_back_as_it_went_in(abstracts, tmp_path, name):
    path = CORPORA / name
    assert abstracts("corpus", path, *(["--extend-schema"] if "bc5cdr" in name else []))["set_aside"] == []
    assert export("corpus", "pubtator", tmp_path / "out.txt")["left_out"] == []
    given = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    assert rows((tmp_path / "out.txt").read_text()) == rows(given.decode())


@pytest.mark.parametrize("name", ["jsonl", "dataset", "brat", "bioc-xml", "bioc-json", "label-studio", "doccano"])
def test_an_abstracts_work_goes_through_each_two_way_format(abstracts, tmp_path, name):
    abstracts("first", made_up(), "--exhaustive")
    export("first", name, tmp_path / "out")
    lost = abstracts("second", tmp_path / "out")["set_aside"]
    assert [item for item in lost if not item["why"].startswith("not data")] == []
    assert work("second") == work("first")
    assert "no-relation" in content("second")
    assert content("second", "pubtator") == made_up()
    again = command("import_corpus", "first", tmp_path / "out")
    assert (again["sentences"], again["annotations"]) == (0, 0)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_holds_or_lists_each_label_of_an_abstract(abstracts, tmp_path, name):
    abstracts("first", made_up())
    report = export("first", name, tmp_path / "out")
    lost = sum(item.get("labels", 0) for item in report["left_out"])
    assert (report["sentences"], report["labels"] + lost) == (1, 4)
    assert lost == (2 if name in ("sparc", "webanno-tsv", "ehost", "masked-tsv") else 0)


@pytest.mark.parametrize("name", ["webanno-tsv", "ehost"])
def test_a_relation_across_sentences_goes_through_the_formats_with_no_extras(abstracts, tmp_path, name):
    abstracts("first", made_up(["Association\t4763\tD001241\tNovel"]))
    export("first", name, tmp_path / "out")
    abstracts("second", tmp_path / "out")
    assert [(text, relations) for text, _, relations in work("second")] == [(t, r) for t, _, r in work("first")]


@pytest.mark.parametrize("name", ["bioc-xml", "bioc-json"])
def test_bioc_has_relations_as_biored_writes_them_and_reads_without_our_extras(abstracts, tmp_path, name):
    abstracts("first", made_up())
    library = biocxml if name == "bioc-xml" else biocjson
    collection = library.loads(content("first", name))
    [document] = collection.documents
    assert [(each.offset, each.text) for each in document.passages] == [(0, TITLE), (len(TITLE) + 1, ABSTRACT)]
    keys = ("type", "entity1", "entity2", "novel")
    assert ["\t".join(each.infons[key] for key in keys) for each in document.relations] == RELATIONS
    document.infons = {}
    for each in document.relations:
        each.nodes, each.infons = [], {key: each.infons[key] for key in keys}
    assert abstracts("second", library.dumps(collection))["set_aside"] == []
    assert content("second", "pubtator") == made_up().replace("\tVision loss|hearing loss", "")


@needs_corpora
def test_bc5cdrs_bioc_relates_concepts_by_nodes_or_by_infons(abstracts):
    sample = (FORMATS / "bioc/bconv_BC5CDR-example.xml").read_text()
    infons = "".join(
        f'<infon key="{k}">{v}</infon>'
        for k, v in (("relation", "CID"), ("Disease", "D003866"), ("Chemical", "D008012"))
    )
    abstracts(
        "cdr", sample.replace("</document>", f'<relation id="R0">{infons}</relation></document>'), "--extend-schema"
    )
    related = [row.split("\t")[1:] for row in content("cdr", "pubtator").splitlines() if "\tCID\t" in row]
    assert related == [["CID", "D008012", "D006323"], ["CID", "D008012", "D003866"]]


@pytest.mark.parametrize(
    ("name", "options"),
    [("pubtator3-a.json", []), ("pubtator3-a.json", ["--annotator", "me"]), ("pubtator3-a.pubtator", [])],
)
@needs_corpora
def test_pubtator_3_is_never_gold_and_can_be_suggestions(abstracts, name, options):
    path = FORMATS / "pubtator3" / name
    assert abstracts("pool", path, *options)["annotations"] == 0
    assert (content("pool"), Sentence.objects.filter(project__slug="pool").count()) == ("", 1)
    command("import_corpus", "pool", path, "--suggestions", "pubtator")
    suggestion, _combined = Sentence.objects.get(project__slug="pool").suggestions.order_by("pk")
    related = [
        (each.head, each.label, each.tail)
        for each in load_markup(suggestion.markup_json).relations
        if each.label != "no-relation"
    ]
    assert (related, content("pool")) == ([("MESH:D010024", "Association", "5594")], "")


def test_a_relation_that_cannot_be_kept_leaves_its_pair_not_judged(abstracts):
    result = abstracts("first", made_up([RELATIONS[0], "Bind\t4763\tD999999\tNo"]), "--exhaustive")
    assert "no mention has one of its concepts" in reasons(result)
    pairs = [{each["head"], each["tail"]} for each in json.loads(content("first"))["relations"]]
    assert {"4763", "D001241"} in pairs
    assert {"4763", "m5"} not in pairs


def test_brats_and_label_studios_relations_across_sentences_are_kept(abstracts, tmp_path):
    text, places = (
        "Aspirin was given.\nThe pain went.",
        [("ChemicalEntity", 0, 7), ("DiseaseOrPhenotypicFeature", 23, 27)],
    )
    (folder := tmp_path / "brat").mkdir()
    (folder / "a.txt").write_text(text)
    marks = [f"T{start}\t{kind} {start} {end}\t{text[start:end]}" for kind, start, end in places]
    (folder / "a.ann").write_text(
        "\n".join([*marks, "N1\tReference T23 MESH:D010146\tpain", "R1\tAssociation Arg1:T23 Arg2:T0"])
    )
    result = [
        {"id": kind, "type": "labels", "value": {"start": a, "end": b, "labels": [kind]}} for kind, a, b in places
    ]
    result.append({"type": "relation", "from_id": places[1][0], "to_id": places[0][0], "labels": ["Association"]})
    abstracts("brat", folder)
    abstracts("tasks", json.dumps([{"data": {"text": text}, "annotations": [{"result": result}]}]))
    for slug, head in (("brat", "MESH:D010146"), ("tasks", "m2")):
        assert json.loads(content(slug))["relations"] == [{"head": head, "tail": "m1", "label": "Association"}]


def test_what_is_edited_in_brat_comes_back_edited(abstracts, tmp_path):
    abstracts("first", made_up(RELATIONS[:2]), "--exhaustive")
    export("first", "brat", tmp_path / "out")
    file = tmp_path / "out/1234.ann"
    ids = {row.split("\t")[2]: row.split("\t")[0] for row in file.read_text().splitlines() if row[0] == "T"}
    edited = file.read_text().replace("\tPositive_Correlation", "\tAssociation")
    file.write_text(f"{edited}R99\tBind Arg1:{ids['NF1']} Arg2:{ids['Aspirin']}\n")
    assert abstracts("second", tmp_path / "out")["set_aside"] == []
    assert [row for row in content("second", "pubtator").splitlines()[7:] if row] == [
        f"1234\t{row}" for row in (RELATIONS[0], "Association\tD001241\tD006311\tNovel", "Bind\t4763\tD001241")
    ]


@pytest.mark.parametrize("name", ["brat", "bioc-xml", "label-studio", "ehost", "webanno-tsv"])
def test_two_curators_work_on_one_section_of_a_paper_goes_out_and_in(abstracts, tmp_path, name):
    sections = {"title": "On pain.", "abstract": "It hurts.", "results": "Aspirin was given. Pain went.", "end": "So."}
    passages = [
        {"offset": 40 * n, "text": text, "infons": {"type": kind}} for n, (kind, text) in enumerate(sections.items())
    ]
    abstracts("first", json.dumps({"documents": [{"id": "P1", "infons": {}, "passages": passages}]}), "--keep-all")
    for who, label in (("ann", "Association"), ("bob", "Bind")):
        given = line("[Aspirin] was given. [Pain] went.", (1, 2, label), document="P1") | {"annotator": who}
        (tmp_path / "work.jsonl").write_text(json.dumps(given))
        command("import_corpus", "first", tmp_path / "work.jsonl")
    export("first", name, tmp_path / "out", "--all-annotators")
    abstracts("second", tmp_path / "out")
    for slug in ("first", "second"):
        export(slug, "jsonl", tmp_path / f"{slug}.jsonl", "--all-annotators")
    first, second = (json.loads((tmp_path / f"{slug}.jsonl").read_text()) for slug in ("first", "second"))
    assert (second["text"], second["annotations"]) == (sections["results"], first["annotations"])


PAPER = (
    "A 🧠 study of nerves.\n\nThe heart has a vagus nerve. In rats the vagus\n  nerve supplies the stomach.  It ends."
)
LABELLED = "In rats the [vagus nerve] supplies the [stomach]."
DOCUMENT_FORMATS = ["brat", "bioc-xml", "bioc-json", "webanno-tsv", "ehost"]


@pytest.fixture
def paper(lab, tmp_path):
    """A sentence project with a whole text, of which one wrapped sentence is labelled."""
    (tmp_path / "paper.txt").write_text(PAPER)
    command("import_corpus", "lab", tmp_path / "paper.txt", "--keep-all")
    lab.load([line(LABELLED, (1, 2, "anatomical"), document="paper")])
    assert lab.project.documents.count() == 1


def files_of(lab, name, **filters):
    with zipfile.ZipFile(io.BytesIO(exported(lab, name, **filters))) as archive:
        return {path: archive.read(path).decode() for path in archive.namelist()}


def test_a_sentence_project_exports_the_whole_text_with_its_offsets(lab, paper):
    at = PAPER.index("stomach")
    brat, ehost = files_of(lab, "brat"), files_of(lab, "ehost")
    assert brat["paper.txt"] == ehost["corpus/paper.txt"] == PAPER
    assert f"structure {at} {at + 7}\tstomach" in brat["paper.ann"]
    # These two count the emoji twice.
    assert f'start="{at + 1}" end="{at + 8}"' in ehost["saved/paper.txt.knowtator.xml"]
    assert f"\t{at + 1}-{at + 8}\tstomach\t" in files_of(lab, "webanno-tsv")["paper.tsv"]
    [document] = biocjson.loads(exported(lab, "bioc-json").decode()).documents
    assert all(PAPER.startswith(each.text, each.offset) for each in document.passages)
    assert " ".join(each.text for each in document.passages).split() == PAPER.split()
    assert [each.total_span.offset for p in document.passages for each in p.annotations][-1] == at
    [abstract] = pubtator.loads(exported(lab, "pubtator").decode())
    assert f"{abstract.title} {abstract.abstract}" == PAPER.replace("\n", " ")
    assert abstract.annotations[-1].start == at


@pytest.mark.parametrize("name", DOCUMENT_FORMATS)
def test_sentences_that_nobody_labelled_do_not_come_back_as_gold(lab, paper, tmp_path, name):
    assert export("lab", name, tmp_path / "out")["partial_documents"] == 0
    other = type(lab)("other")
    command("import_corpus", "other", tmp_path / "out", "--keep-all", "--exhaustive")
    assert Counter(other.sentences.values_list("state", flat=True)) == {"gold": 1, "open": 3}
    assert work("other") == work("lab")
    again = command("import_corpus", "lab", tmp_path / "out")
    assert (again["sentences"], again["annotations"]) == (0, 0)


def test_a_sentence_marked_in_brat_since_the_export_becomes_work(lab, paper, tmp_path):
    export("lab", "brat", tmp_path / "out")
    with (tmp_path / "out/paper.ann").open("a") as file:
        file.write(f"T99\tstructure {PAPER.index('heart')} {PAPER.index('heart') + 5}\theart\n")
    (tmp_path / "out/paper.txt").write_bytes(PAPER.replace("\n", "\r\n").encode())
    type(lab)("other")
    command("import_corpus", "other", tmp_path / "out")
    assert [text for text, _, _ in work("other")] == ["The heart has a vagus nerve.", work("lab")[0][0]]


@pytest.mark.parametrize("name", [*DOCUMENT_FORMATS, "pubtator"])
def test_an_export_of_one_split_has_no_text_of_another(lab, paper, tmp_path, name):
    lab.project.documents.update(split="test")
    lab.sentences.update(split="test")
    lab.sentences.filter(state="gold").update(split="training")
    report = export("lab", name, tmp_path / "out", "--split", "training")
    written = "".join(each.read_text() for each in (tmp_path / "out", *(tmp_path / "out").rglob("*")) if each.is_file())
    assert ("stomach" in written, "heart" in written, "study" in written) == (True, False, False)
    assert "outside the chosen splits" in reasons(report)


@needs_corpora
def test_a_sentence_project_gives_bioreds_texts_and_mentions_back_at_their_offsets(lab):
    def places(text):
        return Counter(
            tuple(row.split("\t")[:5]) for row in rows(text) if "\t" not in row or row.split("\t")[1].isdigit()
        )

    path = CORPORA / "biored/Dev.PubTator"
    command("create_project", "mentions", "--template", "blank")
    command("import_corpus", "mentions", path, "--annotator", "ncbi", "--extend-schema", "--exhaustive")
    written, given = places(content("mentions", "pubtator")), places(path.read_text())
    assert written - given == Counter()
    # A sentence that holds a relation between concepts is not finished work, so a few documents have no gold.
    with_gold = Sentence.objects.filter(project__slug="mentions", state="gold").values("document").distinct()
    assert sum(len(row) == 1 for row in written) == 2 * with_gold.count() > 180
    assert written.total() > 1000


def test_the_page_says_when_a_documents_whole_text_is_not_stored(lab):
    lab.load([line(PAIR, (1, 2, "anatomical"))])
    assert "whole text is not stored" in lab.lead.get("exports/", format="pubtator", check=1).text
    assert "whole text is not stored" not in lab.lead.get("exports/", format="jsonl", check=1).text
    assert b"doc|t|" in b"".join(lab.lead.api("GET", "export/?format=pubtator").streaming_content)
