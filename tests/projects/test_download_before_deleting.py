import io
import json
import zipfile

import pytest

from annotator.curation.models import Exposure, Revision
from annotator.curation.team.calibration import start_calibration
from annotator.projects.models import Project
from tests.agreement.team import give, settle
from tests.lab import Lab

DOWNLOAD = "settings/delete/download/"


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(b"".join(response))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def lines(content):
    return [json.loads(line) for line in content.splitlines()]


@pytest.fixture
def withheld(lab):
    """Ann's work on three sentences that the lead has yet to label. She has corrected one."""
    lab.fill(3)
    ann = lab.person("ann")
    start_calibration(lab.project, "First", 3, [ann.member, lab.lead.member])
    ids = ann.label(3)
    give(ann, ids[0], "functional", comment="On second thoughts")
    assert lab.lead.api("GET", "export/report/?format=jsonl&all_annotators=true").json()["sentences"] == 0
    return ids


@pytest.mark.parametrize("way", ["page", "api", "archived"])
def test_the_download_holds_the_work_that_blinding_withholds_and_imports_again(lab, withheld, way):
    if way == "archived":
        lab.lead.post("settings/archive/")
    files = unzipped(lab.lead.api("POST", "export/all-work/") if way == "api" else lab.lead.post(DOWNLOAD))
    history = [(each["by"], each["relations"][0]["label"], each["comment"]) for each in lines(files["revisions.jsonl"])]
    assert history == [("ann", "anatomical", "")] * 3 + [("ann", "functional", "On second thoughts")]
    other = Lab("other")
    other.load(files["annotations.jsonl"])
    assert Revision.objects.filter(member__project=other.project, member__name="ann").count() == 3


def test_the_download_is_no_silent_way_round_blinding(lab, withheld):
    assert "work on 3 sentences that you may still have to label" in lab.lead.get("settings/delete/").text
    assert lab.lead.get(DOWNLOAD).status_code == 405
    assert not Exposure.objects.exists()
    # On record even if the download is cut off.
    lab.lead.post(DOWNLOAD).close()
    lab.lead.label(3)
    assert list(lab.lead.member.revisions.values_list("help", flat=True)) == ["others"] * 3
    assert lab.lead.api("GET", "agreement/").json()["counts"]["after_seeing_others"] == 3


def test_the_download_holds_verdicts_gold_and_the_comments_of_skips(lab):
    lab.fill(2)
    ann, bo = lab.person("ann"), lab.person("bo")
    start_calibration(lab.project, "First", 1, [ann.member, bo.member])
    [disputed] = ann.label(1)
    bo.label(1, "functional")
    settle(lab.lead, disputed, "general")
    skipped = ann.next()
    draft = {"mentions": skipped["mentions"], "revision": 0, "comment": "Which nerve?"}
    ann.api("PUT", f"sentences/{skipped['id']}/draft/", draft)
    ann.api("POST", f"sentences/{skipped['id']}/skip/")
    files = unzipped(lab.lead.post(DOWNLOAD))
    assert [each["relations"][0]["label"] for each in lines(files["verdicts.jsonl"] + files["gold.jsonl"])] == [
        "general"
    ] * 2
    assert [(each["by"], each["comment"]) for each in lines(files["skips.jsonl"])] == [("ann", "Which nerve?")]
    assert lines(files["guidelines.jsonl"])[0]["text"] == json.loads(files["schema.json"])["guidelines"]


@pytest.mark.parametrize("again", [False, True])
def test_work_saved_after_the_download_stops_the_deletion_once(lab, again):
    lab.fill(2)
    ann = lab.person("ann")
    ann.label(1)
    unzipped(lab.lead.post(DOWNLOAD))
    ann.label(1)
    if again:
        assert len(lines(unzipped(lab.lead.post(DOWNLOAD))["revisions.jsonl"])) == 2
    else:
        assert "your download lacks 1 save made since" in lab.lead.post("settings/delete/", name="lab").text
        assert Project.objects.exists()
    lab.lead.post("settings/delete/", name="lab")
    assert not Project.objects.exists()
