"""compose.yaml's own commands, variables and health checks, without Docker."""

import os
import re
import signal
import subprocess
import sys

import pytest
import yaml

from annotator.config.celery import QUEUES
from benchmarks.support.site import CHECKOUT, free_port
from tests.lab import pool_lines
from tests.system.people import PAGES, POOL, open_project

SERVICES = yaml.safe_load((CHECKOUT / "compose.yaml").read_text())["services"]
DOCKERFILE = (CHECKOUT / "Dockerfile").read_text()
OURS = [name for name, service in SERVICES.items() if "build" in service]


class Containers:
    """Puts the tests' servers in place of the two images, a folder in place of each volume, and a free port."""

    def __init__(self, site):
        self.site = site
        self.port = str(free_port())
        self.servers = {
            "postgres://axonote@postgres:5432/axonote": site.env["DATABASE_URL"],
            "redis://redis:6379/0": site.env["CELERY_BROKER_URL"],
        }
        self.given = {"AXONOTE_DATABASE_PASSWORD": os.environ.get("PGPASSWORD", "a:password@of/any#kind")}

    def local(self, text):
        text = re.sub(r"\$\{(\w+):[-?](.*?)\}", lambda match: self.given.get(match[1], match[2]), text)
        text = text.replace("$$", "$").replace("8000", self.port)
        return text.replace("0.0.0.0", "127.0.0.1").replace("localhost", "127.0.0.1")

    def folder(self, name, path):
        volumes = dict(reversed(each.split(":")) for each in SERVICES[name]["volumes"])
        folder = self.site.folder / (f"volume-{volumes[path]}" if path in volumes else f"{name}{path}")
        folder.mkdir(parents=True, exist_ok=True)
        return str(folder)

    def env(self, name):
        variables = dict(re.findall(r"^ENV (\w+)=(/data/\S+)$", DOCKERFILE, re.MULTILINE))
        variables |= {key: self.local(value) for key, value in SERVICES[name]["environment"].items() if value}
        for key in ("DATABASE_URL", "CELERY_BROKER_URL"):
            variables[key] = self.servers[variables[key]]
        return {key: self.folder(name, each) if each.startswith("/data/") else each for key, each in variables.items()}

    def command(self, name):
        return [self.local(word) for word in SERVICES[name]["command"]]

    def healthy(self, name):
        kind, *words = map(self.local, SERVICES[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else [sys.executable, *words[1:]]
        return subprocess.run(command, env=self.site.env | self.env(name), capture_output=True).returncode == 0


def test_each_queue_has_a_worker_and_nothing_is_open_by_default():
    assert sorted(each["command"][2] for each in SERVICES.values() if "worker" in each.get("command", [])) == QUEUES
    assert [port for each in SERVICES.values() for port in each.get("ports", [])] == ["127.0.0.1:8000:8000"]
    assert re.fullmatch(r"\$\{\w+:\?.*\}", SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"])
    assert re.findall(r"^USER (\w+)", DOCKERFILE, re.MULTILINE) == ["axonote"]


@pytest.mark.team
def test_a_lab_curates_through_the_services_and_an_outage_of_the_database(site, electra):
    containers = Containers(site)
    running = [name for name in OURS if name != "migrate"]
    assert not any(map(containers.healthy, running))
    assert site.spawn(*containers.command("migrate"), env=containers.env("migrate")).wait() == 0
    site.start_server(*containers.command("web"), env=containers.env("web"))
    assert site.living_workers() == dict.fromkeys(QUEUES, 0)
    site.workers += [site.spawn(*containers.command(name), env=containers.env(name)) for name in QUEUES]
    site.wait_for(lambda: site.living_workers() == dict.fromkeys(QUEUES, 1))
    site.wait_for(lambda: all(map(containers.healthy, running)))

    # The upload and the model each pass between two homes.
    lead = open_project(site, electra)
    lead.upload(pool_lines(POOL))
    site.wait_for(lambda: lead.api("POST", "claims/")["sentences"])
    lead.label(25)
    site.wait_for(lambda: lead.api("GET", "jobs/?kind=round&state=running")["count"])
    site.workers[QUEUES.index("training")].send_signal(signal.SIGSTOP)
    assert len(lead.get(f"/api{PAGES}export/?format=jsonl").text.splitlines()) == 25
    site.workers[QUEUES.index("training")].send_signal(signal.SIGCONT)
    assert site.wait_for(lead.versions) == [(1, True)]
    assert lead.get(f"{PAGES}model/versions/1/download/").content.startswith(b"PK")
    site.wait_for(lambda: re.search(r"lab: job \d+, 'Round', was done in [\d.]+ s", site.log))

    with site.database_away():
        assert not containers.healthy("web")
        for path in ("/healthz", PAGES, f"/api{PAGES}", "/accounts/login/"):
            response = lead.get(path)
            assert (response.status_code, response.headers["Retry-After"]) == (503, "5"), path
            assert "database" in response.text
    lead.label(2)
    assert "Traceback" not in site.log

    for worker in site.workers:
        worker.terminate()
    assert [worker.wait() for worker in site.workers] == [0] * len(QUEUES)
    assert "No worker is alive." in lead.get("/jobs/").text
    assert site.stop() == 0
    site.wait_for(lambda: not site.processes())
