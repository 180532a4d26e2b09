import pytest
from django.core.management import CommandError

from annotator.curation.gold import basis_of, read_cases, settle
from annotator.curation.models import Verdict
from tests.exchange.support import PAIR, labelled_lines, parsed, upload
from tests.lab import Lab, command, line


def download(person, **query):
    response = person.get("exports/", format="jsonl", **query)
    return parsed(b"".join(response.streaming_content)) if response.status_code == 200 else response.status_code


@pytest.fixture
def disputed(lab):
    """Two sentences, of which the first is in dispute."""
    lab.load(labelled_lines(2), annotator="first")
    lab.load(labelled_lines(1, "general"), annotator="second")
    return lab.sentences.first()


def test_each_role_gets_what_it_may_see(lab, disputed):
    viewer, curator, outsider = lab.person("viewer", "viewer"), lab.person("first"), Lab("other").lead
    outsider.pages = lab.lead.pages
    assert [each["document"] for each in download(lab.lead)] == ["doc1"]
    assert download(viewer) == download(lab.lead)
    assert "first" not in str(download(viewer))
    assert [len(each["annotations"]) for each in download(lab.lead, all_annotators="on")] == [2, 1]
    for check in ({}, {"check": 1}):
        assert download(viewer, all_annotators="on", **check) == download(curator, **check) == 403
    assert download(outsider) == 404
    for person, status in ((viewer, 403), (curator, 403), (outsider, 404)):
        assert upload(person, {"a.txt": b"a"}).status_code == status
        assert person.post("vocabulary/upload/", starter="").status_code == status
        assert person.get(f"imports/{disputed.source_id}/").status_code == status


def test_a_lead_is_blind_until_they_have_labelled(lab):
    lab.configure(overlap_share=1)
    first, _, viewer = lab.person("first"), lab.person("second"), lab.person("viewer", "viewer")
    lab.load([line(PAIR)])
    first.label(1)
    assert download(lab.lead, all_annotators="on") == download(viewer) == []
    assert "may still have to label" in lab.lead.get("exports/").text
    assert "may still have to label" not in viewer.get("exports/").text
    lab.lead.label(1)
    assert len(download(lab.lead, all_annotators="on")[0]["annotations"]) == 2


def test_a_lead_is_blind_to_work_imported_onto_their_claim(lab):
    lab.load([line(PAIR)])
    lab.lead.next()
    lab.load([line(PAIR, (1, 2, "general"))], annotator="first")
    assert download(lab.lead) == download(lab.lead, all_annotators="on") == []


def test_what_is_left_out_is_listed_by_the_command_and_the_page(lab, disputed, tmp_path):
    report = command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "gold.jsonl")
    [item] = report["left_out"]
    assert (report["sentences"], item["where"]) == (1, f"sentence {disputed.pk} of doc0")
    assert item["why"] in lab.lead.get("exports/", format="sparc", check=1).text


def test_an_adjudication_is_gold_and_is_listed_where_it_is_not_exported(lab, disputed, tmp_path):
    [case] = read_cases([disputed.pk])
    Verdict.objects.create(
        sentence=disputed,
        member=lab.lead.member,
        markup_json=case.annotations[1].markup_json,
        basis=basis_of(case.annotations),
    )
    settle(lab.project, [disputed.pk])
    assert download(lab.lead)[0]["relations"][0]["label"] == "general"
    lab.load(download(lab.lead))
    assert lab.sentences.first().state == "gold"
    report = command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "all", "--all-annotators")
    assert ["adjudication" in item["why"] for item in report["left_out"]] == [True]


def test_an_output_that_cannot_be_written_is_named(lab, tmp_path):
    with pytest.raises(CommandError, match="Cannot write"):
        command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "missing" / "out")
