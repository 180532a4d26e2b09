"""`web` and workers apart, each in a home of its own."""

import http.client
import re
import shutil
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest

from benchmarks.support.site import CHECKOUT, free_port
from tests.lab import PASSWORD
from tests.system.people import Visitor

HTTPS = {"AXONOTE_URL": "https://lab.example", "AXONOTE_PROXIES": "127.0.0.1"}
# A worker that restarts itself after any job, and prunes at once.
IMPATIENT = """
import os, django
os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.config.settings"
django.setup()
from annotator.config import cli, worker, worker_recycling
worker_recycling.IDLE_SECONDS = worker_recycling.MAX_IDLE_BYTES = worker.FIRST_PRUNING_SECONDS = 0
worker.HOUSEKEEPING_SECONDS = 0.3
cli.main()
"""


@pytest.mark.team
def test_web_processes_in_other_homes_share_the_key_and_end_with_their_parent(site):
    site.start_team(workers=0, web_processes=1)
    link, port, lead = site.link, urlsplit(site.url).port, Visitor(site)
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/accounts/login/", headers={"Content-Length": str(3 << 30)})
        assert connection.getresponse().status == 413

    site.server.kill()
    site.server.wait()
    site.wait_for(lambda: not site.processes())
    site.start_server("web", "--port", port, env=site.new_home())
    assert site.link == link
    lead.fill_in(urlsplit(link).path, username="lead", password1=PASSWORD, password2=PASSWORD)
    assert "Jobs and workers" in lead.get("/jobs/").text
    assert list(site.folder.rglob("secret_key")) == [site.folder / "storage" / "secret_key"]


def test_web_replaces_a_process_that_dies_and_stops_them_all_on_ctrl_c(site):
    site.start_team(workers=0, web_processes=2)
    children = psutil.Process(site.server.pid).children
    site.wait_for(lambda: len(children()) == 2)
    for child in children():
        child.kill()
    site.wait_for(lambda: site.log.count("Starting it again") == 2)
    assert site.get("/healthz").status_code == 200
    assert site.stop() == 0
    assert site.processes() == []
    assert "Traceback" not in site.log


@pytest.mark.team
def test_a_worker_prunes_and_gives_back_its_memory_when_idle(site):
    site.run("migrate")
    prepare = (
        "from annotator.jobs.queue import enqueue; from annotator.projects import creation, schemas;"
        "enqueue(creation.create_project('lab', schemas.template('connectivity')), 'upkeep', 'Upkeep', task='states')"
    )
    site.run("shell", "--command", prepare)
    site.env["PYTHONPATH"] = str(CHECKOUT)
    site.program = [sys.executable, "-c", IMPATIENT]
    worker = site.add_worker("short")
    site.wait_for(lambda: any("prune" in each.cmdline() for each in psutil.Process(worker.pid).children()))
    site.wait_for(lambda: "starts afresh" in site.log)
    alive = next(site.folder.rglob("worker-alive"))
    alive.unlink()
    site.wait_for(alive.exists)
    worker.terminate()
    assert worker.wait() == 0
    assert site.log.count("'Upkeep', was done") == 1
    assert "Traceback" not in site.log


def test_the_deployment_checks_are_clean_behind_tls(site):
    site.env |= HTTPS | {"AXONOTE_STORAGE": str(site.folder)}
    done = site.run("check", "--deploy", "--fail-level", "WARNING")
    assert done.stdout == "System check identified no issues (2 silenced).\n"


@pytest.mark.skipif(not shutil.which("redis-server"), reason="Redis is not installed")
def test_a_broker_that_refuses_the_password_is_named(site):
    port = str(free_port())
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", "right"]
    with subprocess.Popen(command, cwd=site.folder, stdout=subprocess.PIPE) as redis:
        try:
            assert any(b"eady to accept" in line for line in redis.stdout)
            site.env["CELERY_BROKER_URL"] = f"redis://:hidden@127.0.0.1:{port}/0"
            done = site.run("worker", check=False)
        finally:
            redis.terminate()
    assert done.returncode == 1
    assert re.fullmatch(r"CommandError: The broker in CELERY_BROKER_URL cannot be used: .*password.*\n", done.stderr)
    assert "hidden" not in done.stderr
