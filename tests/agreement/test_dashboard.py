import csv
import io
from xml.etree import ElementTree

import pytest

from annotator.agreement.plots import CHARTS
from annotator.agreement.tables import DOWNLOADS
from annotator.core.charts.line_charts import ChartPoint, line_chart
from annotator.core.downloads import csv_download
from annotator.curation.models import Exposure
from annotator.projects.models import Member
from tests.agreement.team import CELL, SPLIT, figures, give
from tests.lab import Lab, line

PAGES = ["", "methods/", *(f"{name}.svg" for name in CHARTS), *(f"{name}.csv" for name in DOWNLOADS)]


def rows_of(response):
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))


def open_all(person, **query):
    pages = {page: person.get(f"agreement/{page}", **query) for page in PAGES}
    for page, response in pages.items():
        assert response.status_code == 200, page
        assert "style=" not in response.text
        if page.endswith(".svg"):
            assert ElementTree.fromstring(response.content).tag == "{http://www.w3.org/2000/svg}svg"
        if page.endswith(".csv"):
            assert len({len(row) for row in rows_of(response)}) == 1, page
    return pages


def test_leads_and_viewers_see_figures_and_only_leads_see_sentences(lab, team):
    viewer, outsider = lab.person("viewer", "viewer"), Lab("other").lead
    outsider.pages = viewer.pages
    for person, figures_status, cell_status in (
        (lab.lead, 200, 200),
        (viewer, 200, 403),
        (team[0], 403, 403),
        (outsider, 404, 404),
    ):
        statuses = {person.get(f"agreement/{page}").status_code for page in ("", "methods/", "pairs.svg", "pairs.csv")}
        assert statuses | {person.api("GET", "agreement/").status_code} == {figures_status}
        assert person.get("agreement/cell/", **CELL).status_code == cell_status
    assert "agreement/cell/" in lab.lead.get("agreement/").text
    assert "agreement/cell/" not in viewer.get("agreement/").text


def test_a_cell_shows_its_own_sentences_and_records_that_they_were_seen(lab, team):
    lab.lead.get("agreement/")
    assert not Exposure.objects.exists()
    page = lab.lead.get("agreement/cell/", **CELL).text
    assert [f"In rat {n}" in page for n in range(4)] == [False, False, False, True]
    assert f"/sentences/{team[2][SPLIT]}/" in page
    assert list(Exposure.objects.values_list("member", "sentence", "help")) == [
        (lab.lead.member.pk, team[2][SPLIT], "others")
    ]


def test_an_empty_project_says_what_to_do(lab):
    assert "No data yet" in open_all(lab.lead)[""].text
    assert figures(lab.lead)["team"]["alpha"] is None


def test_a_single_label_reads_as_undefined(lab, team):
    for person in team[:2]:
        for sentence in team[2]:
            give(person, sentence, "general")
    pages = open_all(lab.lead)
    assert "Kappa is undefined" in pages[""].text
    assert rows_of(pages["measures.csv"])[2][:4] == ["Cohen's kappa", "undefined", "", ""]


def test_merged_figures_stand_beside_unmerged_ones_everywhere(lab, team):
    pages = open_all(lab.lead, merge="general=no-relation")
    assert "Unmerged <strong>75.0%" in pages[""].text
    assert "(0.60)" in pages["pairs.svg"].text
    header, agreement, *_ = rows_of(pages["paper.csv"])
    assert dict(zip(header, agreement, strict=True)).items() >= {
        ("Matched pairs, merged", "1.0"),
        ("Matched pairs, unmerged", "0.75"),
    }
    assert "unmerged and 100.0%" in pages["methods/"].text


def test_the_methods_paragraph_has_the_real_counts(lab, team):
    text = lab.lead.get("agreement/methods/").context["text"]
    for part in ("2 curators annotated 4 sentences", "independently", "4 pairs", "Cohen's kappa was 0.600 (95% CI"):
        assert part in text
    assert "1 sentence still in dispute" in text


def test_a_project_without_labels_is_measured_on_its_mentions(transactional_db):
    lab = Lab(template="disease-factors")
    for name, marked in (("first", "[Dry eyes] and [fatigue]."), ("second", "Dry [eyes] and [fatigue].")):
        lab.load([line(marked)], annotator=name)
    pages = open_all(lab.lead)
    assert "F1 1.000 by overlap, and 0.500 exactly" in pages[""].text
    assert "independently" not in pages["methods/"].context["text"]
    kind = lab.project.schema.default_type
    assert "<mark>Dry eyes</mark>" in lab.lead.get("agreement/cell/", row=kind, column="(unmatched)").text


def test_names_stay_text_in_pages_charts_and_spreadsheets(lab, team):
    name = '=1+1<i>&"é\x0b'
    Member.objects.filter(pk=team[0].member.pk).update(name=name)
    pages = open_all(lab.lead)
    assert "<i>" not in pages[""].text + lab.lead.get("agreement/cell/", **CELL).text
    assert rows_of(pages["pairs.csv"])[1][0] == f"'{name}"


@pytest.mark.parametrize("text", ["=A1", "+1", "-1", "@x", "\t=A1", " =A1"])
def test_a_spreadsheet_reads_no_text_as_a_formula_and_keeps_numbers(text):
    assert rows_of(csv_download("name", [[text, -0.5, None]])) == [[f"'{text}", "-0.5", ""]]


def test_a_line_chart_widens_its_axis_to_hold_an_interval():
    chart = ElementTree.fromstring(line_chart("Title", {"kappa": [ChartPoint(1, 0.1, (-0.3, 0.5))]}, {1: "one"}))
    assert {"-0.4", "1", "one", "kappa"} <= set(chart.itertext())


def test_a_bad_option_names_its_cause(lab, team):
    causes = {
        "match=near": "exact or overlap",
        "merge=general": "LABEL=LABEL",
        "curator=first": "at least two",
        "curator=first&curator=%00": "no member called",
        "set=Pilot": "no calibration set",
        "goal=-4": "number of sentences",
    }
    for query, cause in causes.items():
        for response in (lab.lead.api("GET", f"agreement/?{query}"), lab.lead.get(f"agreement/?{query}")):
            assert (response.status_code, cause in response.text) == (400, True), query
    assert lab.lead.get("agreement/cell/", row="vague", column="general").status_code == 400
    assert lab.lead.get("agreement/other.svg").status_code == lab.lead.get("agreement/other.csv").status_code == 404
