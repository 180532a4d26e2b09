"""A team deployment on servers of its own. Jobs run in the project "lab", and curators work in "crowd"."""

import itertools
import json
import sys
from urllib.parse import urlsplit

import psycopg

from benchmarks.support.site import CHECKOUT
from tests.lab import PASSWORD, pool_lines, relations
from tests.system.people import PAGES, Visitor, jsonl

CURATORS = 3
CROWD_POOL = 3000
IMPORTED = 5
SETTING_UP = """
import json
from django.core.management import call_command
call_command("migrate", verbosity=0)
from tests.system.drills.team import set_up
print(json.dumps(set_up({encoder!r})))
"""


def set_up(encoder):
    """In one process of the site's, as each command would cost a second. Returns the curators' tokens."""
    from django.contrib.auth.models import User

    from annotator.projects.accounts.tokens import issue_token
    from annotator.projects.members import join
    from tests.lab import Lab

    lab, crowd = Lab("lab", encoder=encoder, test_share=0), Lab("crowd")
    lab.load(
        [each | {"relations": relations((1, 2, "anatomical"), (1, 3, "general"))} for each in pool_lines(12)],
        annotator="first",
    )
    lab.fill(12)
    # So that the crowd starts no round.
    crowd.configure(batch_size=CROWD_POOL)
    crowd.fill(CROWD_POOL)
    users = [User.objects.create(username=f"curator-{number}") for number in range(CURATORS)]
    return {join(crowd.project, user, "curator").pk: issue_token(user) for user in users}


class Team:
    def __init__(self, site, postgres, broker, encoder):
        self.site, self.postgres, self.broker = site, postgres, broker
        self.storage, self.temporary, self._faults = (site.folder / name for name in ("storage", "temporary", "faults"))
        for folder in (self.storage, self.temporary, self._faults):
            folder.mkdir()
        site.env |= {
            "CELERY_BROKER_URL": broker.url,
            "AXONOTE_STORAGE": str(self.storage),
            "AXONOTE_WEB_PROCESSES": "1",
            "TMPDIR": str(self.temporary),
            "PYTHONPATH": str(CHECKOUT),
        }
        self.sound = True
        self._lines = itertools.count(1000, IMPORTED)
        printed = site.run("shell", "--verbosity", 0, "--command", SETTING_UP.format(encoder=str(encoder))).stdout
        self.tokens = {int(member): token for member, token in json.loads(printed).items()}
        self._web, self._worker = site.program, [sys.executable, "-m", "tests.system.drills.worker"]
        site.program = self._worker
        self.short_worker, self.training_worker = site.add_worker("short"), site.add_worker("training")
        self.start_web()
        self.lead = Visitor(site)
        assert self.lead.fill_in("/accounts/login/", username="lab-lead", password=PASSWORD).url == f"{site.url}/"

    def start_web(self):
        """On the port that it had."""
        self.site.program = self._web
        self.site.start_server("web", "--port", urlsplit(self.site.url).port or 0)
        self.site.program = self._worker

    def mend(self):
        """Takes the faults away, and replaces a dead worker as a service manager would."""
        self.release()
        if self.short_worker.poll() is not None:
            self.short_worker = self.site.add_worker("short")

    def arrange(self, fault):
        (self._faults / fault).touch()

    def wait_until_held(self, point):
        self.site.wait_for((self._faults / f"held-{point}").exists)

    def release(self, pattern="*"):
        for fault in list(self._faults.glob(pattern)):
            fault.unlink()

    def sql(self, query, *values):
        with psycopg.connect(self.site.env["DATABASE_URL"]) as connection:
            return connection.execute(query, values).fetchall()

    def job(self, job):
        return self.lead.api("GET", f"jobs/{job}/")

    def ended(self, job):
        self.site.wait_for(lambda: not self.job(job)["active"])
        return self.job(job)

    def deliveries(self, job):
        """How many of its messages the workers are through with."""
        return self.site.log.count(f"Delivered {job}.")

    def start_import(self, name="lines"):
        files = {"files": (f"{name}.jsonl", jsonl(pool_lines(IMPORTED, next(self._lines))))}
        return self.lead.request("POST", f"/api{PAGES}imports/", files=files).json()["id"]

    def import_held_at(self, point):
        """At "writing" its rows are there but unpublished. At "ending" all is done but the closing of the job."""
        self.arrange(f"hold-{point}")
        job = self.start_import()
        self.wait_until_held(point)
        return job

    def expect_imported(self, job, *, attempts):
        ended = self.ended(job)
        assert (ended["state"], ended["error"]) == ("done", "")
        assert (ended["result"]["sentences"], ended["result"]["errors"]) == (IMPORTED, [])
        assert self.sql("SELECT attempt FROM jobs_job WHERE id = %s", job) == [(attempts,)]
        written = """SELECT published, (SELECT count(*) FROM corpus_sentence WHERE source_id = corpus_import.id)
                     FROM corpus_import WHERE job_id = %s"""
        assert self.sql(written, job) == [(True, IMPORTED)]

    def train(self):
        return self.ended(self.lead.api("POST", "models/", {})["id"])

    def model_files(self):
        return sorted(self.storage.glob("models/*/*"))

    def continued_from(self, number):
        query = """SELECT old.number FROM learning_modelversion new
                   LEFT JOIN learning_modelversion old ON old.id = new.continued_from_id WHERE new.number = %s"""
        return self.sql(query, number)[0][0]
