"""A project with people in it, and short ways to do what they do."""

import io
import json

import msgspec
from django.core.management import call_command
from django.test import Client

from annotator.corpus.models import Sentence, Split
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.pipeline import import_files
from annotator.exchange.imports.set_aside import set_aside_by
from annotator.exchange.imports.store import totals
from annotator.jobs.models import Job
from annotator.jobs.runner import run_in_foreground, run_queued
from annotator.projects import schemas
from annotator.projects.creation import create_project
from annotator.projects.members import add_member
from annotator.projects.models import Role

PASSWORD = "ganglion-and-plexus"


def line(marked, *labels, document="doc"):
    """A jsonl line from text with [mentions] in brackets, and labels such as (1, 2, "anatomical")."""
    text, mentions = "", []
    for part in marked.split("]"):
        plain, _, name = part.partition("[")
        text += plain + name
        if name:
            mentions.append({"id": f"m{len(mentions) + 1}", "spans": [[len(text) - len(name), len(text)]]})
    return {"document": document, "text": text, "mentions": mentions, "relations": relations(*labels)}


def relations(*labels):
    return [{"head": f"m{head}", "tail": f"m{tail}", "label": label} for head, tail, label in labels]


def pool_lines(count, start=0):
    return [
        line(f"In rat {n} the [vagus nerve] supplies the [stomach] and [heart].", document=f"doc{n}")
        for n in range(start, start + count)
    ]


def command(*arguments):
    """Runs a command with --json, and returns what it printed."""
    output = io.StringIO()
    call_command(*map(str, arguments), "--json", stdout=output, stderr=io.StringIO())
    return json.loads(output.getvalue())


class Person:
    def __init__(self, member):
        self.member = member
        self.client = Client()
        self.client.force_login(member.user)
        self.pages = f"/projects/{member.project.slug}/"

    def api(self, method, path, body=None):
        url = f"/api{self.pages}{path}"
        return self.client.generic(method, url, "" if body is None else json.dumps(body), "application/json")

    def get(self, path="", **query):
        return self.client.get(self.pages + path, query)

    def post(self, path, **data):
        return self.client.post(
            self.pages + path, data, follow=True, headers={"Referer": f"http://testserver{self.pages}"}
        )

    def next(self):
        response = self.api("POST", "next/")
        return response.json() if response.status_code == 200 else None

    def open(self, sentence_id):
        return self.api("GET", f"sentences/{sentence_id}/annotation/").json()

    def submit(self, sentence, *labels, **fields):
        body = {"mentions": sentence["mentions"], "relations": relations(*labels), "revision": sentence["revision"]}
        return self.api("PUT", f"sentences/{sentence['id']}/annotation/", body | fields)

    def label(self, count, label="anatomical"):
        """Labels the first pair of each of the next sentences, and returns their ids."""
        ids = []
        while len(ids) < count and (sentence := self.next()):
            response = self.submit(sentence, (1, 2, label))
            assert response.status_code == 200, response.content
            ids.append(sentence["id"])
        return ids


def summary(imports):
    """What `import_corpus --json` prints."""
    return totals(imports) | {"set_aside": msgspec.to_builtins(list(set_aside_by(imports)))}


class Lab:
    def __init__(self, slug="lab", template="connectivity", **options):
        self.project = create_project(slug, schemas.template(template), **{"overlap_share": 0} | options)
        self.lead = self.person(f"{slug}-lead", Role.LEAD)

    def person(self, name, role=Role.CURATOR):
        return Person(add_member(self.project, name, Role(role), password=PASSWORD))

    def configure(self, **fields):
        type(self.project).objects.filter(pk=self.project.pk).update(**fields)
        self.project.refresh_from_db()

    def load(self, content, name="file", **options):
        """Imports bytes, or a list of jsonl lines, and returns the summary."""
        data = content if isinstance(content, bytes) else "\n".join(map(json.dumps, content)).encode()
        self.project.refresh_from_db()

        def work(run):
            return summary(import_files(run, [InputFile(name, data)], ImportOptions(**options)))

        return run_in_foreground(self.project, "import", name, work, show=False)

    def fill(self, count):
        """A pool in which no sentence is held out."""
        self.load(pool_lines(count, self.sentences.count()))
        self.sentences.update(split=Split.TRAINING)

    @property
    def sentences(self):
        return Sentence.objects.of(self.project).order_by("pk")

    def work(self):
        """Does what a worker would, until no job is queued."""
        while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
            run_queued(job.pk)
