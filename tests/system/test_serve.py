import re
import socket
import sys
from urllib.parse import urlsplit

import psutil
from django.urls import URLResolver, get_resolver

from annotator.config.celery import QUEUES
from benchmarks.support.site import Site
from tests.lab import PASSWORD, pool_lines
from tests.system.people import Visitor, go_round, open_project

COUNT_WORKERS = "from annotator.jobs.models import Worker; print(Worker.objects.count())"


def ask(site, code):
    return site.run("shell", "--verbosity", 0, "--command", code).stdout.strip()


def routes(resolver):
    for each in resolver.url_patterns:
        for rest in routes(each) if isinstance(each, URLResolver) else [""]:
            yield f"{each.pattern}{rest}"


def test_a_first_start_prints_one_link_that_works_once(site):
    site.start("--demo")
    assert site.url.startswith("http://127.0.0.1:")
    assert ask(site, "print(User.objects.count())") == "0"
    link = urlsplit(site.link).path
    first, second = Visitor(site), Visitor(site)
    assert link not in second.get("/").text
    assert second.get(f"/setup/{'0' * 32}/").status_code == 404

    assert "Demo" in first.fill_in(link, username="lead", password1=PASSWORD, password2=PASSWORD).text
    late = second.fill_in(link, username="second", password1=PASSWORD, password2=PASSWORD)
    assert "/accounts/login/" in late.url
    assert ask(site, "print(*User.objects.all())") == "lead"

    site.wait_for(lambda: ask(site, COUNT_WORKERS) == str(len(QUEUES)))
    assert site.stop() == 0
    assert site.processes() == []
    assert ask(site, COUNT_WORKERS) == "0"
    assert site.log == f"Axonote is running. Ctrl-C stops it. Open\n\n    {site.link}\n\n"

    site.start("--no-worker")
    assert site.link == f"{site.url}/"
    assert "Demo" in first.get("/").text


def test_ctrl_c_while_the_workers_are_starting_leaves_no_process(site):
    site.start()
    assert site.stop() == 0
    assert site.processes() == []
    assert "Traceback" not in site.log


def test_the_workers_end_when_serve_is_killed(site):
    site.start()
    site.wait_for(lambda: len(site.processes()) == 1 + len(QUEUES))
    site.server.kill()
    site.server.wait()
    site.wait_for(lambda: not site.processes())


def test_a_busy_port_is_named_and_nothing_starts(site):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = site.run("serve", "--port", port, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(rf".*Cannot listen on 127.0.0.1:{port}.*--port.*\n", done.stderr)
    assert site.processes() == []


def test_a_home_may_have_any_name(tmp_path):
    folder = tmp_path / "Labor; 50%25 für #1?"
    folder.mkdir()
    site = Site(folder)
    try:
        lead = open_project(site.start())
        lead.upload(pool_lines(3))
        site.wait_for(lambda: lead.api("POST", "claims/")["sentences"])
    finally:
        site.close()
    assert "WARNING" not in site.log
    assert list(tmp_path.iterdir()) == [folder]


def test_the_web_process_stays_under_200_mb_and_never_imports_torch_spacy_or_modal(site, electra):
    # Python lists each import in the log. The workers do not inherit the option.
    site.program[:1] = [sys.executable, "-X", "importtime"]
    site.start("--demo")
    site.program[1:3] = []
    lead = go_round(site, electra)
    lead.upload(pool_lines(3, start=100))
    for route in routes(get_resolver()):
        path = re.sub(r"<.*?>", "1", route.replace("<slug:slug>", "lab"))
        assert lead.get(f"/{path}").status_code < 500, route
    imported = set(re.findall(r"^import time:.*\| +(\w+)", site.log, re.MULTILINE))
    assert {"waitress", "models_app"} <= imported
    assert not imported & {"torch", "transformers", "spacy", "scispacy", "modAL", "openai", "sklearn"}
    assert psutil.Process(site.server.pid).memory_info().rss < 200 * 2**20
