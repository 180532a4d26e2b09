"""Schemathesis against a server of the test's own. AXONOTE_FUZZ_EXAMPLES makes the run longer."""

import os
import subprocess
import sys

import schemathesis

from annotator.projects.accounts.tokens import issue_token
from tests.exchange.support import labelled_lines

# A request that fits the schema may still name a label that the project lacks, so 400 is a fair answer to one.
CONFIG = """
[checks]
positive_data_acceptance.enabled = false

[parameters]
"path.slug" = "lab"
"path.name" = "v1"
"path.sentence_id" = {sentence}
"path.member_id" = {member}
"path.job_id" = {job}
"path.import_id" = {source}
"""


def fill(lab):
    lab.load(labelled_lines(3), annotator="first")
    lab.load(labelled_lines(1, "general"), annotator="second")
    lab.fill(3)
    assert lab.lead.api("POST", "releases/", {"name": "v1", "format": "jsonl"}).status_code == 201
    sentence = lab.sentences.first()
    first, job = lab.project.members.get(name="first"), lab.project.jobs.first()
    return {"sentence": sentence.pk, "member": first.pk, "job": job.pk, "source": sentence.source_id}


def test_made_up_requests_get_the_answers_that_are_described(lab, live_server, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(**fill(lab)))
    examples = os.environ.get("AXONOTE_FUZZ_EXAMPLES")
    options = {
        "--header": f"Authorization: Token {issue_token(lab.lead.member.user)}",
        "--max-examples": examples or "3",
        "--phases": "coverage,fuzzing" if examples else "fuzzing",
        "--seed": "1",
        "--generation-database": "none",
        # It asks for a job that would call NCBI.
        "--exclude-path-regex": "/pubmed/",
    }
    arguments = [f"{live_server.url}/api/schema/", *(part for option in options.items() for part in option)]
    command = [sys.executable, "-m", "schemathesis.cli", "run", *arguments]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0
    # Its requests got past the door.
    assert lab.project.invitations.exists()


def test_the_editors_answers_have_the_shapes_that_are_described(lab, live_server):
    """Made-up bodies are seldom valid markup, so these go by hand."""
    pk = fill(lab)["sentence"]
    schema = schemathesis.openapi.from_url(f"{live_server.url}/api/schema/")
    headers = {"Authorization": f"Token {issue_token(lab.lead.member.user)}"}

    def call(method, name, status, **body):
        operation = schema[f"/api/projects/{{slug}}/sentences/{{sentence_id}}/{name}/"][method]
        given = {"body": body} if body else {}
        response = operation.Case(path_parameters={"slug": "lab", "sentence_id": pk}, **given).call(headers=headers)
        assert response.status_code == status
        operation.validate_response(response)
        return response.content and response.json()

    work = {"mentions": call("GET", "annotation", 200)["mentions"], "revision": 0}
    call("PUT", "draft", 204, **work)
    assert call("GET", "annotation", 200)["draft"]
    for name, status in (("annotation", 200), ("annotation", 409), ("draft", 409), ("verdict", 409)):
        call("PUT", name, status, **work)
    call("PUT", "verdict", 200, basis=call("GET", "verdict", 200)["basis"], **work)
