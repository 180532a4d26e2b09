"""doccano and Label Studio, on their default storage and on loopback, with 1,000 of the same sentences pre-marked.

Each needs a venv of its own, in the folder given as --rivals:
    doccano/        pip install doccano==1.8.4 'marshmallow<4' 'numpy<2' 'setuptools<80'
    label-studio/   pip install label-studio==1.23.2
"""

import json
import os
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.load.axonote import Measured
from benchmarks.load.clients import Client, one_and_eight
from benchmarks.load.installations import megabytes, note
from benchmarks.load.sentences import CACHE, LABELS, judged, pool
from benchmarks.support.site import free_port, wait_for

SIZE = 1000
TEAM = 8

# doccano has no queue, so each curator is given a stretch of the examples. Its pre-marks are shared by all only in a
# collaborative project.
DOCCANO_SEED = """
import json, sys
import backend.cli, django
django.setup()
from django.contrib.auth.models import User
from django.core.management import call_command
from rest_framework.authtoken.models import Token
from examples.models import Example
from label_types.models import RelationType, SpanType
from labels.models import Span
from projects.models import Member, SequenceLabelingProject
from roles.models import Role
call_command("migrate", verbosity=0)
call_command("create_roles")
sentences, labels, team = json.load(sys.stdin)
lead = User.objects.create(username="lead")
project = SequenceLabelingProject.objects.create(
    name="lab", project_type="SequenceLabeling", created_by=lead, use_relation=True, allow_overlapping=True,
    collaborative_annotation=True,
)
for number in range(team):
    user = User.objects.create(username=f"curator-{number}")
    Token.objects.create(user=user)
    Member.objects.create(project=project, user=user, role=Role.objects.get(name="annotator"))
kind = SpanType.objects.create(project=project, text="structure")
for label in labels:
    RelationType.objects.create(project=project, text=label)
examples = Example.objects.bulk_create(Example(project=project, text=each["text"]) for each in sentences)
Span.objects.bulk_create(
    Span(example=example, user=lead, label=kind, start_offset=mark["spans"][0][0], end_offset=mark["spans"][-1][1])
    for example, sentence in zip(examples, sentences) for mark in sentence["mentions"]
)
"""
LABEL_STUDIO_CONFIG = """<View><Relations>{}</Relations>
<Labels name="type" toName="text"><Label value="structure"/></Labels><Text name="text" value="$text"/></View>"""
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
}


def _environment(**added: object) -> dict[str, str]:
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
    return kept | {name: str(value) for name, value in added.items()}


@contextmanager
def _home(name: str, seed: Callable[[Path], None]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        if (CACHE / name).exists():
            shutil.copytree(CACHE / name, home, dirs_exist_ok=True)
        else:
            note(f"Seeding {name}")
            seed(home)
            shutil.copytree(home, CACHE / name)
        yield home


@contextmanager
def _serving(command: list[Any], env: dict[str, str], port: int) -> Iterator[tuple[str, int]]:
    """The server's address and process id."""
    with tempfile.NamedTemporaryFile("r") as log:
        arguments = list(map(str, command))
        with Path(log.name).open("a") as output:
            server = subprocess.Popen(
                arguments, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=0
            )

        def listens() -> bool:
            assert server.poll() is None, log.read()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_for(listens, log.read)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def _clients(url: str, database: Path) -> list[Client]:
    with closing(sqlite3.connect(database)) as rows:
        tokens = rows.execute("SELECT key FROM authtoken_token ORDER BY user_id").fetchall()
    return [Client(url, Authorization=f"Token {token}") for (token,) in tokens]


class DoccanoCurator:
    API = "/v1/projects/1/examples"

    def __init__(self, client: Client, offset: int) -> None:
        self.client, self.offsets = client, count(offset)
        self._next()

    def _next(self) -> None:
        [self.example] = self.client.call("GET", f"{self.API}?limit=1&offset={next(self.offsets)}")["results"]
        self.path = f"{self.API}/{self.example['id']}"
        self.spans = self.client.call("GET", f"{self.path}/spans")
        self.client.call("GET", f"{self.path}/relations")

    def save_and_next(self) -> None:
        for head, tail, label in judged(self.example["text"], self.spans):
            relation = {"from_id": head["id"], "to_id": tail["id"], "type": LABELS.index(label) + 1}
            self.client.call("POST", f"{self.path}/relations", relation)
        self.client.call("POST", f"{self.path}/states", {})
        self._next()


def doccano(venv: Path, sentences: int) -> Measured:
    def seed(home: Path) -> None:
        given = json.dumps([pool()[:SIZE], LABELS, TEAM])
        command = [str(venv / "bin/python"), "-c", DOCCANO_SEED]
        subprocess.run(
            command,
            input=given.encode(),
            env=_environment(DOCCANO_HOME=home),
            cwd=home,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    with _home("doccano", seed) as home:
        port, [package] = free_port(), venv.glob("lib/*/site-packages/backend")
        # As its `webserver` command does, but for the interface.
        workers = 2 * (os.cpu_count() or 1) + 1
        command = [venv / "bin/gunicorn", "config.wsgi", "--chdir", package, "-b", f"127.0.0.1:{port}", "-w", workers]
        env = _environment(STANDALONE=True, DATABASE_URL=f"sqlite:///{home}/db.sqlite3", MEDIA_ROOT=home / "media")
        with _serving(command, env, port) as (url, pid):
            clients = _clients(url, home / "db.sqlite3")
            # The first also works alone, and so gets the longest stretch.
            curators = [
                DoccanoCurator(client, (TEAM - 1 - at) * SIZE // (TEAM + 2)) for at, client in enumerate(clients)
            ]
            return Measured(*one_and_eight(curators, sentences, pid), megabytes(pid))


class LabelStudioCurator:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._next()

    def _next(self) -> None:
        self.task = self.client.call("GET", "/api/projects/1/next/")

    def save_and_next(self) -> None:
        marks = self.task["predictions"][0]["result"]
        relations = [
            {"type": "relation", "from_id": head["id"], "to_id": tail["id"], "direction": "bi", "labels": [label]}
            for head, tail, label in judged(self.task["data"]["text"], marks)
        ]
        self.client.call("POST", f"/api/tasks/{self.task['id']}/annotations/", {"result": marks + relations})
        self._next()


def _task(sentence: dict[str, Any]) -> dict[str, Any]:
    marks = [
        {
            "id": mention["id"],
            "from_name": "type",
            "to_name": "text",
            "type": "labels",
            "value": {"start": mention["spans"][0][0], "end": mention["spans"][-1][1], "labels": ["structure"]},
        }
        for mention in sentence["mentions"]
    ]
    return {"data": {"text": sentence["text"]}, "predictions": [{"model_version": "vocabulary", "result": marks}]}


def label_studio(venv: Path, sentences: int) -> Measured:
    def serving(home: Path, *options: str) -> Any:
        port = free_port()
        command = [venv / "bin/label-studio", "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", port]
        env = _environment(LABEL_STUDIO_BASE_DATA_DIR=home, **OFFLINE)
        return _serving([*command, "--enable-legacy-api-token", *options], env, port)

    def seed(home: Path) -> None:
        token = secrets.token_hex(20)
        account = ("--username", "lead@example.org", "--password", secrets.token_hex(8), "--user-token", token)
        with serving(home, *account) as (url, _):
            lead = Client(url, Authorization=f"Token {token}")
            config = LABEL_STUDIO_CONFIG.format("".join(f'<Relation value="{label}"/>' for label in LABELS))
            lead.call("POST", "/api/projects/", {"title": "lab", "label_config": config, "model_version": "vocabulary"})
            lead.call("POST", "/api/projects/1/import", [_task(each) for each in pool()[:SIZE]])
            for name in (f"curator-{number}" for number in range(1, TEAM)):
                lead.call(
                    "POST", "/api/users/", {"username": name, "email": f"{name}@example.org", "active_organization": 1}
                )

    with _home("label-studio", seed) as home, serving(home) as (url, pid):
        curators = [LabelStudioCurator(client) for client in _clients(url, home / "label_studio.sqlite3")]
        # It is several times slower than the others.
        return Measured(*one_and_eight(curators, max(2, sentences // 3), pid), megabytes(pid))


RIVALS = {"doccano": doccano, "label-studio": label_studio}
