"""A lead who changes everything that can be changed. `populate` leaves something for every page to show."""

import re
from typing import Any
from urllib.parse import urlsplit

from benchmarks.load.installations import call
from benchmarks.load.sentences import relations
from benchmarks.load.timed_client import API, PAGES, TimedClient

TEXT = "The {} splanchnic nerve projects from the spinal cord to the celiac ganglion."
PASSWORDS = {"password1": "nerves of a sweep", "password2": "nerves of a sweep"}


def _file(word: str, field: str = "files") -> dict[str, Any]:
    return {field: (f"{word}.txt", TEXT.format(word))}


def populate(lead: TimedClient) -> None:
    for step in (_curate, _import, _release, _use_model, _find_causes):
        step(lead)


def finish(lead: TimedClient) -> None:
    for step in (_adjudicate, _end_causes, _ask_for_jobs, _edit_vocabulary, _edit_schema, _staff, _admit, _close):
        step(lead)


def _curate(lead: TimedClient) -> None:
    sentence = lead.api("POST", "next/")
    work = {"mentions": sentence["mentions"], "relations": relations(sentence), "revision": 0}
    lead.api("PUT", f"sentences/{sentence['id']}/draft/", work)
    lead.api("PUT", f"sentences/{sentence['id']}/annotation/", work)
    for sentence in lead.api("POST", "claims/")["sentences"]:
        lead.api("POST", f"sentences/{sentence['id']}/claim/")
        lead.api("POST", f"sentences/{sentence['id']}/skip/")
    lead.api("DELETE", "skips/")
    # Only a training sentence can be sent to the front, and the API does not tell which those are.
    for wanted in lead.api("GET", "sentences/?status=open")["results"]:
        if lead.api("POST", f"knowledge/queue/{wanted['id']}/", ok=(204, 400)) is None:
            break


def _import(lead: TimedClient) -> None:
    for word in ("greater", "lesser", "least"):
        with lead.job("Importing a sentence"):
            lead.api("POST", "imports/", files=_file(word))
    first, second, *_ = sorted((each["id"] for each in lead.api("GET", "imports/")["results"]), reverse=True)
    with lead.job("Undoing that"):
        lead.api("DELETE", f"imports/{first}/")
    with lead.job("Undoing that"):
        lead.form(f"imports/{second}/undo/")
    with lead.job("Previewing an upload"):
        lead.form("imports/", _file("lumbar", "uploads"))
    lead.api("POST", "vocabulary/", files={"files": ("terms.txt", "swept nerve")})
    preview = lead.form("vocabulary/upload/", {"file": ("terms.txt", "swept ganglion")})
    lead.send("GET", preview)
    lead.form(preview, **{"import": ""})
    with lead.job("Undoing a term list"):
        lead.form(lead.find("imports/", r'formaction="([^"]+/lists/\d+/undo/)" aria-label="Undo terms.txt"'))
    lead.form("settings/vocabulary/retry/")


def _release(lead: TimedClient) -> None:
    lead.api("POST", "releases/", {"format": "jsonl", "name": "v1"})
    lead.api("POST", "knowledge/export/", {"format": "csv"})


def _use_model(lead: TimedClient) -> None:
    with lead.job("A first prediction"):
        lead.api("POST", "predictions/", {"text": TEXT.format("greater")})
    with lead.job("Another prediction"):
        lead.api("POST", "predictions/files/", files=_file("lesser"))


def _find_causes(lead: TimedClient) -> None:
    run = lead.api("POST", "causes/files/", files=_file("greater"))["id"]
    call(lead.site, "stand_ins.find_causes", run)
    edge = lead.api("GET", f"causes/{run}/graph/")["edges"][0]["id"]
    lead.api("GET", f"causes/{run}/evidence/", params={"edge": edge})
    lead.api("PUT", f"causes/{run}/review/", {"size": 50})
    lead.form(f"causes/{run}/review/sample/", size=100)
    first, second, *_ = lead.api("GET", f"causes/{run}/review/edges/")["results"]
    lead.api("PUT", f"causes/{run}/review/edges/{first['id']}/", {"verdict": "associative"})
    lead.form(f"edges/{run}/", edge=second["id"], verdict="unrelated")


def _adjudicate(lead: TimedClient) -> None:
    path = f"sentences/{lead.api('GET', 'disputes/')['results'][0]}/verdict/"
    case = lead.api("GET", path)
    lead.api("PUT", path, {field: case[field] for field in ("mentions", "relations", "revision", "basis")})
    doubted = lead.api("GET", "review/")["results"][0]
    for method in ("GET", "POST"):
        lead.api(method, f"sentences/{doubted}/review/")
    lead.api("GET", f"knowledge/edges/{lead.api('GET', 'knowledge/')['edges'][0]['id']}/evidence/")


def _end_causes(lead: TimedClient) -> None:
    run = lead.api("GET", "causes/")["results"][0]["id"]
    lead.api("POST", f"causes/{run}/review/unblind/")
    lead.form(f"causes/{run}/review/unblind/")
    lead.api("POST", f"causes/{run}/corrections/", {"count": 25})
    lead.form(f"causes/{run}/delete/")
    lead.api("DELETE", lead.form("causes/start/", _file("lesser", "uploads")).removeprefix(PAGES))
    # A large project is counted, and then refused.
    lead.api("POST", "causes/", {}, ok=(202, 400))
    lead.cancel_jobs()


def _ask_for_jobs(lead: TimedClient) -> None:
    """No worker trains, and predicting over the pool is called off."""
    lead.send("POST", f"{PAGES}jobs/{lead.api('POST', 'models/', {})['id']}/cancel/")
    lead.form("model/train/")
    lead.api("POST", "models/1/use/")
    lead.form("model/versions/1/use/")
    lead.api("POST", "knowledge/predict/")
    lead.form("knowledge/predict/")
    lead.cancel_jobs()


def _edit_vocabulary(lead: TimedClient) -> None:
    path = "settings/vocabulary/"
    with lead.job("Marking a new term in the pool"):
        lead.form(f"{path}accept/", text="fibres", concept="fibres", type="structure")
    term = lead.find(f"{path}terms/?q=swept", r"terms/(\d+)/remove/")
    with lead.job("Marking a rare term"):
        lead.form(f"{path}terms/{term}/mark/")
    lead.form(f"{path}terms/{term}/remove/")
    lead.form(f"{path}dismiss/", text="rat")
    lead.form(lead.find(path, rf"({path}dismissed/\d+/undo/)"))


def _edit_schema(lead: TimedClient) -> None:
    with lead.job("Merging two labels"):
        lead.form("settings/schema/label/act/", name="general", action="merge", into="anatomical")
    lead.form("settings/schema/type/", name="cell")
    lead.form("settings/schema/type/act/", name="cell", action="retire")
    lead.send("POST", f"{PAGES}settings/guidelines/preview/", data={"text": "# Guidelines"})
    lead.form("settings/guidelines/", based_on=1, text="# Guidelines")
    lead.api("PATCH", "", {"suggestions": True})


def _staff(lead: TimedClient) -> None:
    first, second, *_ = (each["id"] for each in lead.api("GET", "members/")["results"])
    lead.form("settings/team/", form="calibration", name="Sweep", size=25, participants=[first, second])
    lead.form(lead.find("settings/team/", r"(settings/team/sets/\d+/close/)"))
    lead.form("settings/team/invite/", role="viewer")
    lead.form(lead.find("settings/team/", r"(settings/team/invitations/\d+/withdraw/)"))
    lead.api("PATCH", f"members/{first}/", {"role": "viewer"})
    lead.form(f"settings/team/members/{second}/", action="reset")
    lead.send("GET", lead.find("settings/team/", r"/accounts/reset/[\w-]+/[\w-]+/"), ok=(302,))
    lead.send("POST", "/accounts/me/", data={"new_token": ""})
    lead.form(lead.find("/accounts/me/", r"/accounts/tokens/\d+/revoke/"))


def _admit(lead: TimedClient) -> None:
    """The first administrator goes on from here."""
    invitation = re.findall(r"/invitation/[\w-]+/", str(lead.api("POST", "invitations/", {"role": "viewer"})))[0]
    lead.form("/accounts/logout/")
    lead.send("GET", invitation)
    lead.form(urlsplit(lead.site.link).path, username="administrator", **PASSWORDS)
    lead.form("/demo/")
    lead.send("POST", "/api/projects/", json={"slug": "new"})
    training = lead.api("POST", "causes/model/", {"data": str(lead.site.folder)})
    lead.form(f"/jobs/{training['id']}/cancel/")


def _close(lead: TimedClient) -> None:
    lead.cancel_jobs()
    for path in ("archive/", "archive/undo/"):
        lead.api("POST", path)
    for path in ("settings/archive/", "settings/archive/undo/"):
        lead.form(path)
    lead.send("DELETE", API, params={"name": lead.api("GET", "")["name"]})
