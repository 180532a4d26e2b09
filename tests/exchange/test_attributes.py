"""Attributes come in from other tools and go out again. What cannot is listed, and a negation is never lost."""

import csv
import io
import json
import zipfile

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.curation.document_attributes import attributed_documents, document_outcomes
from annotator.curation.models import DocumentRevision, Revision
from annotator.exchange.exports.all_work import download_all_work
from annotator.exchange.formats.records import FileAnnotation, Record
from annotator.exchange.imports.mark import Marker
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.undo import start_undo
from annotator.projects.schemas import store_schema
from ml.markup import Markup, Mention, Relation, load_markup
from ml.schema import Attribute, Label, Schema, SchemaTerm
from tests.exchange.annotation_files import read_back, write
from tests.exchange.support import PAIR, exported, parsed, preview
from tests.exchange.test_imported_gold import arrow, bioc, brat, label_studio, labels, load, nodes, task
from tests.exchange.test_unkept_fields import ehost, inception
from tests.lab import Lab, command, line

PLAIN = Schema((SchemaTerm("thing"),), (Label("eases", directed=True, target=True),))
CERTAINTY = Attribute("certainty", on="relation", values=("asserted", "hedged", "negated"))
ATTRIBUTES = (
    CERTAINTY,
    Attribute("novel", on="relation"),
    Attribute("side", on="mention", values=("left", "right")),
    Attribute("species", on="document", values=("rat", "mouse")),
)
EASES = "R1\teases Arg1:T1 Arg2:T2"
DENIALS = {
    "brat flag": brat(EASES, "A1\tNegation R1"),
    "brat value": brat("A1\tAssertion R1 Absent", EASES),
    "brat polarity": brat(EASES, "M1\tPolarity R1 NEG"),
    "brat event": brat("T9\teases 8 13\teases", "E1\teases:T9 Theme:T2 Cause:T1", "M1\tNegation E1"),
    "bioc": bioc(nodes("T1", "T2", isNegated="yes")),
    "ehost": ehost("negated"),
    "webanno": inception("true"),
    "label studio": label_studio(task(arrow("Negated", "eases"))),
}


def with_schema(lab, *attributes, base=PLAIN):
    store_schema(lab.project, msgspec.structs.replace(base, attributes=attributes))
    return lab


def markup_of(lab):
    lab.project.refresh_from_db()
    return Revision.objects.get(sentence__project=lab.project).markup


def gold_of_papers(lab):
    lab.project.refresh_from_db()
    return [each.gold for each in document_outcomes(attributed_documents(lab.project), lab.project.schema).values()]


def reasons(result):
    return " ".join(item["why"] for item in result.get("set_aside", result.get("left_out")))


def attributed(document="doc", species="rat"):
    row = line(PAIR, (1, 2, "eases"), document=document) | {"attributes": {"species": species}}
    row["relations"][0]["attributes"] = {"certainty": "negated", "novel": True}
    row["mentions"][0]["attributes"] = {"side": "left"}
    return row


@pytest.mark.parametrize("kind", DENIALS)
def test_a_denied_relation_is_negated_or_else_not_judged(lab, kind):
    options = {"exhaustive": True, "annotator": "ann"}
    assert "negated" in reasons(load(with_schema(lab), DENIALS[kind], extend_schema=False, **options))
    assert labels(lab) == {("Aspirin", "fever"): "no-relation", ("pain", "fever"): "no-relation"}

    known = with_schema(Lab("known"), CERTAINTY)
    assert "--extend-schema" in reasons(load(known, DENIALS[kind], extend_schema=False, **options))
    assert markup_of(known).relations[0].attributes == {"certainty": "negated"}

    extended = with_schema(Lab("extended"))
    assert load(extended, DENIALS[kind], **options)["set_aside"] == []
    relation = markup_of(extended).relations[0]
    assert (relation.head, len(relation.attributes), extended.project.schema.is_negated(relation)) == ("m1", 1, True)


@pytest.mark.parametrize("files", [ehost("affirmed"), inception("false")], ids=["ehost", "webanno"])
def test_an_affirmed_relation_has_no_negation(lab, files):
    load(with_schema(lab), files)
    assert markup_of(lab).relations == (Relation("m1", "m2", "eases"),)


def test_a_denial_counts_though_an_earlier_file_added_its_attribute(lab):
    denied = {f"b{name}": data for name, data in brat(EASES, "A1\tPolarity R1 NEG").items()}
    denied["ba.txt"] = denied["ba.txt"].replace(".", " in rats.")
    load(with_schema(lab), brat(EASES, "A1\tPolarity R1 POS") | denied)
    lab.project.refresh_from_db()
    relations = [each.markup.relations[0] for each in Revision.objects.order_by("pk")]
    assert [lab.project.schema.is_negated(each) for each in relations] == [False, True]


def test_a_negation_that_is_neither_yes_nor_no_is_not_guessed(lab):
    with_schema(lab, Attribute("negation", on="relation"))
    assert "negation = possible" in reasons(load(lab, ehost("possible"), exhaustive=True))
    assert ("Aspirin", "pain") not in labels(lab)


def test_label_studios_choices_belong_to_their_span_or_to_the_paper(lab):
    def choice(name, value, **place):
        return {"id": "T2" if place else "x", "type": "choices", "from_name": name, "value": place | {"choices": value}}

    results = (
        choice("Side", ["Left"], start=14, end=18),
        choice("species", ["pig", "rat"]),
        arrow("eases", "novel=true"),
    )
    result = load(with_schema(lab, *ATTRIBUTES), label_studio(task(*results)))
    assert "a second choice for 'species'" in reasons(result)
    markup = markup_of(lab)
    assert [each.attributes for each in markup.mentions] == [{}, {"side": "left"}, {}]
    assert (markup.relations[0].attributes, gold_of_papers(lab)) == ({"novel": True}, [{"species": "pig"}])


def test_biocs_bookkeeping_and_free_text_do_not_enter_the_schema(lab):
    result = load(with_schema(lab), bioc(nodes("T1", "T2"), updated_at="2020", remark="x" * 99, side="left"))
    assert "'updated_at'" in reasons(result)
    assert "'remark' is not kept" in reasons(result)
    assert markup_of(lab).mentions[0].attributes == {"side": "left"}
    assert [each.name for each in lab.project.schema.attributes] == ["side"]


def test_jsonl_names_an_unknown_attribute_and_the_preview_what_would_be_added(lab):
    refused = with_schema(lab).load([attributed()])
    assert "side" in refused["errors"][0]
    assert "--extend-schema" in refused["errors"][0]
    path = preview(lab.lead, {"a.jsonl": json.dumps(attributed()).encode()})
    lab.lead.post(path, extend_schema="on")
    lab.work()
    assert "side (mention attribute: left)" in lab.lead.get(path).content.decode()


@pytest.mark.parametrize("value", [["a"], "text", {"journal": {"name": "x"}}, {"journal": "x"}])
def test_a_line_with_other_attributes_still_imports(lab, value):
    result = with_schema(lab).load([line(PAIR, (1, 2, "eases")) | {"attributes": value}])
    assert (result["labels"], len(result["set_aside"])) == (1, 1)


def test_a_suggestion_keeps_its_attributes(lab):
    result = with_schema(lab, *ATTRIBUTES).load([attributed()], suggestions="tool")
    assert "species" in reasons(result)
    markup = load_markup(lab.project.imports.get().suggestions.get().markup_json)
    assert (markup.relations[0].attributes["certainty"], markup.mentions[0].attributes) == ("negated", {"side": "left"})


def test_a_papers_attributes_are_a_persons_work_until_the_import_is_undone(lab):
    with_schema(lab, *ATTRIBUTES).load([attributed()], annotator="first")
    assert "species = mouse" in reasons(lab.load([attributed(species="mouse")], annotator="first"))
    lab.load([attributed(species="mouse")], annotator="second")
    assert "attributes" not in parsed(exported(lab))[0]
    assert "'species': its curators differ" in reasons(lab.lead.api("GET", "export/report/?format=jsonl").json())
    everyone = parsed(exported(lab, all_annotators=True))[0]["annotations"]
    assert [each["attributes"]["species"] for each in everyone] == ["rat", "mouse"]
    start_undo(lab.project.imports.latest("pk"))
    lab.work()
    assert (DocumentRevision.objects.count(), gold_of_papers(lab)) == (1, [{"species": "rat"}])
    archive = zipfile.ZipFile(io.BytesIO(b"".join(download_all_work(lab.lead.member).streaming_content)))
    assert parsed(archive.read("document-attributes.jsonl"))[0]["attributes"] == {"species": "rat"}


TWO_WAY = ["jsonl", "sparc", "brat", "bioc-xml", "bioc-json", "label-studio", "doccano"]


def test_each_format_brings_its_attributes_to_a_project_that_lacks_them(lab, tmp_path):
    with_schema(lab, *ATTRIBUTES).load([attributed(), line(PAIR, (1, 2, "eases"), document="other")])
    for name in [*TWO_WAY, "dataset"]:
        report = command("export_corpus", "lab", "--format", name, "--output", tmp_path / name)
        assert ("negation of relations" in reasons(report)) == (name in ("sparc", "doccano")), name
        again = command("import_corpus", "lab", tmp_path / name)
        assert (again["annotations"], DocumentRevision.objects.filter(member__project=lab.project).count()) == (0, 1)
        other = with_schema(Lab(name))
        command("import_corpus", name, tmp_path / name, "--extend-schema")
        found = [
            {key: row.get(key) for key in ("mentions", "relations", "attributes")} for row in parsed(exported(other))
        ]
        wanted = [{key: row.get(key) for key in found[0]} for row in parsed(exported(lab))]
        assert sorted(found, key=str) == sorted(wanted, key=str), name


def content(lab):
    """Each sentence's gold, whatever its mentions' ids."""
    found = []
    for row in parsed(exported(lab)):
        mentions = {each.pop("id"): each for each in row["mentions"]}
        relations = [each | {end: mentions[each[end]] for end in ("head", "tail")} for each in row["relations"]]
        found.append((row["document"], row["text"], row["mentions"], relations))
    return found


@pytest.mark.parametrize("name", ["webanno-tsv", "ehost"])
def test_webanno_and_ehost_get_all_but_the_papers_attributes(lab, tmp_path, name):
    odd = line("A 🧠 x_1|[vagus]-> * \\ [gut] and [colon] wall.", (2, 1, "eases"), (3, 1, "eases"))
    odd["mentions"][1] |= {"concept": "UBERON_1;[2]", "attributes": {"side": "right"}}
    odd["mentions"][2]["spans"].append([len(odd["text"]) - 3, len(odd["text"]) - 1])
    odd["relations"][1]["attributes"] = {"certainty": "hedged"}
    with_schema(lab, *ATTRIBUTES).load([odd, attributed()])
    for whose in ([], ["--all-annotators"]):
        folder, other = tmp_path / str(len(whose)), with_schema(Lab(f"other-{len(whose)}"), *ATTRIBUTES)
        report = command("export_corpus", "lab", "--format", name, "--output", folder, *whose)
        assert reasons(report) == "the format has no place for attributes of documents"
        assert command("import_corpus", other.project.slug, folder)["set_aside"] == []
        assert content(other) == content(lab)


def test_tables_have_a_column_for_each_attribute_and_masked_rows_leave_negated_relations_out(lab, tmp_path):
    with_schema(lab, *ATTRIBUTES, Attribute("label", on="relation"), Attribute("=1+1", on="relation"))
    lab.load([attributed(), line(f"Yes. {PAIR}", (1, 2, "eases"))])
    table = csv.DictReader(io.StringIO(exported(lab, "pairs").decode("utf-8-sig")))
    wanted = {"label": "eases", "certainty": "negated", "novel": "yes", "head_side": "left", "document_species": "rat"}
    assert (wanted | {"tail_side": "", "'=1+1": ""}).items() <= next(table).items()
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(exported(lab, "pairs-xlsx"))).read("xl/worksheets/sheet1.xml")
    report = command("export_corpus", "lab", "--format", "masked-tsv", "--output", tmp_path / "a.tsv")
    assert report["labels"] == 1
    assert "negated relations" in reasons(report)
    assert "of documents" in reasons(report)
    assert [row[:4] for row in (tmp_path / "a.tsv").read_text().splitlines()[1:]] == ["Yes."]


ODD_NAMES = ["certainty", "type", "Negation", "a=b %3D", "侧 别", "score", "title", "attribute:x", "polarity", "value"]
ODD_VALUES = ["negated", "true", "no", "a|b, c=d", "左", "Negative", "*", "x[1]_y"]
TEXT = "Aspirin eases 🧠 pain and fever."
SPANS = [((0, 7),), ((16, 20),), ((14, 15), (25, 30))]


@st.composite
def attributed_corpora(draw, annotators):
    kinds = st.just(()) | st.lists(st.sampled_from(ODD_VALUES), min_size=1, unique=True).map(tuple)
    declared = [
        Attribute(name, on=level, values=draw(kinds))
        for level in ("relation", "mention", "document")
        for name in draw(st.lists(st.sampled_from(ODD_NAMES), max_size=3, unique=True))
    ]
    schema = msgspec.structs.replace(PLAIN, attributes=tuple(declared))

    def values(level):
        chosen = (each for each in schema.attributes_on(level) if draw(st.booleans()))
        return {each.name: draw(st.sampled_from(each.values)) if each.values else True for each in chosen}

    papers = {name: values("document") for name in annotators}
    records = [Record(where="", document="d", text=f"{TEXT} {number}") for number in range(2)]
    for record, name in ((record, name) for record in records for name in annotators):
        marked = SPANS[: draw(st.integers(0, 3))]
        mentions = [Mention(f"m{n}", each, "thing", attributes=values("mention")) for n, each in enumerate(marked, 1)]
        relations = [Relation(each.id, "m1", "eases", attributes=values("relation")) for each in mentions[1:]]
        markup = Markup(tuple(mentions), tuple(relations))
        record.annotations += (FileAnnotation(markup, name, attributes=papers[name]),)
    return schema, records


@pytest.mark.parametrize("name", TWO_WAY)
@settings(max_examples=25, derandomize=True, suppress_health_check=list(HealthCheck))
@given(corpus=st.sampled_from([[""], ["first", "second"]]).flatmap(attributed_corpora))
def test_a_round_trip_changes_no_attribute(name, corpus):
    schema, records = corpus
    back, marker, lost = read_back(write(name, records, schema)[0]), Marker(None, ImportOptions()), []
    marker.schema = schema
    sentences = list(marker.mark(((each, each) for each in back.sentences), lost.append))
    assert back.lost + lost + [item for each in sentences for item in each.set_aside] == []
    found, wanted = ({(r.text, a.annotator): a for r in rows for a in r.annotations} for rows in (sentences, records))
    assert found == wanted
