"""A project that has one of everything, all of it hostile, and for each route a request that works in it."""

import json
import re
from datetime import timedelta
from urllib.parse import urlencode

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone

from annotator.corpus.models import Split
from annotator.corpus.vocabulary import add_terms, dismiss_term
from annotator.curation.suggestions.store import save_suggestions
from annotator.curation.team.calibration import start_calibration
from annotator.curation.team.membership import change_member
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue
from annotator.projects import invitations, schemas
from annotator.projects.accounts.setup_link import setup_path
from annotator.projects.accounts.tokens import issue_token
from annotator.projects.models import Role, Token
from annotator.projects.schema_edits import fingerprint
from ml.causal.findings import Certainty, Concept, Factor, Findings, Link, Phrase, Route, SentenceFindings
from ml.schema import Attribute, Label, Schema, SchemaTerm
from ml.text.vocabulary import VocabularyEntry
from models_app.learning.review.queue import pair_key
from tests.agreement.team import give
from tests.causal.runs import drugs, finished
from tests.lab import Lab, line, relations

# It leaves an attribute, a script or a title, is a formula from its start and after a semicolon, and makes an <img>.
# `evil` is in nothing of ours. With one more word it still fits a label's 60 characters.
EVIL = "=\"'></script></title><img src=x evil>;=1,&amp;"
LABEL, OTHER_LABEL, TYPE = f"{EVIL} near", f"{EVIL} far", f"{EVIL} part"
PAPER = f"{EVIL} kind"
FILE_NAME = f"{EVIL}\r\nSet-Cookie: evil=1.jsonl"
GUIDELINES = f"""{EVIL}

<script>evil()</script>

[link](javascript:evil()) ![picture](/evil.png) \\\\<img evil>

| {EVIL} |
|---|
| `<img evil>` |
"""
SCHEMA = Schema(
    mention_types=(SchemaTerm(TYPE, EVIL, EVIL), SchemaTerm("spare")),
    labels=(Label(LABEL, EVIL, EVIL, target=True), Label(OTHER_LABEL, EVIL, EVIL, directed=True)),
    description=EVIL,
    attributes=(Attribute(PAPER, EVIL, on="document", values=(LABEL, OTHER_LABEL)),),
)


def sentence(number, *labels):
    made = line(f"[{EVIL}] meets [@gut {number % 3}] in rat {number}.", *labels, document=f"../{EVIL} {number}")
    made["mentions"][0] |= {"type": TYPE, "concept": EVIL}
    made["mentions"][1] |= {"type": TYPE}
    return made | dict.fromkeys(("title", "section", "licence", *(["comment"] if labels else [])), EVIL)


def upload(content=None):
    # Not FILE_NAME: the test client, unlike a browser, would not escape its line break and its quotes.
    return SimpleUploadedFile("=1+1'><img src=x evil>.jsonl", content or json.dumps(sentence(99)).encode())


def findings():
    names = [f"{EVIL} {each}" for each in "abc"]
    readings = []
    for cause, effect in (names[:2], names[1:]):
        text = f"{cause} causes {effect}"
        ends = Phrase(0, len(cause), cause), Phrase(len(text) - len(effect), len(text), effect)
        link, factor = Link(*ends, 0.9, Certainty("asserted")), Factor(ends[1], EVIL, Route("causal"))
        readings.append(SentenceFindings(EVIL, text, ends, (link,), (factor,)))
    return Findings(readings, [Concept(name, name, (EVIL,)) for name in names], names[0], 2, 2, 2, "the matcher")


def sampled_run(lab, found):
    path = finished(lab, found)
    lab.lead.api("PUT", f"{path}review/", {"size": 2})
    return lab.project.extractions.latest("pk")


class World:
    def __init__(self, encoder):
        self.lab = lab = Lab(encoder=str(encoder), name=EVIL)
        self.project = lab.project
        lab.configure(schema_json=schemas.encode_schema(SCHEMA))
        lab.project.guidelines.create(version=2, text=GUIDELINES, author=lab.lead.member)
        self.other = Lab("other", demo=True)
        self._gather_people()
        self._curate()
        self._learn()
        self._leave_loose_ends()

    def _gather_people(self):
        lab, setup = self.lab, setup_path()
        self.people = {role: lab.person(role, role) for role in ("curator", "viewer")}
        self.people |= {"lead": lab.lead, "outsider": self.other.lead, "former lead": lab.person("former", "lead")}
        change_member(self.people["former lead"].member, removed=True)
        self.second = lab.person("second")
        self.users = {name: person.member.user for name, person in self.people.items()}
        self.users["administrator"] = User.objects.create(username="administrator", is_superuser=True)
        self.tokens = {name: issue_token(user) for name, user in self.users.items()}
        self.users["curator"].tokens.update(name=EVIL)
        # Even a refused request counts as a use of its token, and that one write is not what these tests look for.
        Token.objects.update(last_used=timezone.now() + timedelta(days=1))
        self.sessions = {}
        for name, user in self.users.items():
            (client := Client()).force_login(user)
            self.sessions[name] = client.cookies["sessionid"].value
        for member in lab.project.members.all():
            lab.project.members.filter(pk=member.pk).update(name=f"{EVIL} {member.name}")
        User.objects.filter(pk=self.users["lead"].pk).update(username=EVIL)
        _, _, _, uid, token, _ = invitations.reset_path(lab.lead.member, self.second.member).split("/")
        self.links = {
            "/setup/<token>/": {"token": setup.split("/")[2]},
            "/accounts/reset/<uidb64>/<token>/": {"uidb64": uid, "token": token},
            "/invitation/<secret>/": {"secret": invitations.invite(lab.project, Role.VIEWER).split("/")[2]},
        }

    def _curate(self):
        lab, curators = self.lab, (self.people["curator"], self.second)
        labelled = [sentence(n, (1, 2, (LABEL, OTHER_LABEL, "no-relation")[n % 3])) for n in range(9)]
        lab.load(labelled, name=FILE_NAME, annotator=f"{EVIL} imported")
        lab.load([sentence(n) for n in range(9, 16)], name=FILE_NAME)
        lab.sentences.update(split=Split.TRAINING)
        lab.sentences.filter(pk__in=[each.pk for each in lab.sentences[:3]]).update(split=Split.TEST)
        self.calibration = start_calibration(lab.project, EVIL, 3, [each.member for each in curators])
        self.gold, self.disputed, settled = sorted(set(self.calibration.assignments.values_list("sentence", flat=True)))
        for person, label in zip(curators, (LABEL, OTHER_LABEL), strict=True):
            give(person, self.gold, LABEL, comment=EVIL, seconds=5)
            for pk in (self.disputed, settled):
                mentions = [each | {"edited": True} for each in person.open(pk)["mentions"]]
                give(person, pk, label, comment=EVIL, seconds=5, mentions=mentions, attributes={PAPER: label})
        body = self._verdict(settled) | {"comment": EVIL, "example": True}
        assert lab.lead.api("PUT", f"sentences/{settled}/verdict/", body).status_code == 200
        self.paper = lab.lead.api("GET", "disputes/documents/").json()["results"][0]
        item = f"inbox/{self.gold}/{self.second.member.pk}/"
        self.answer = {"action": "answer", "text": EVIL, "version": lab.lead.api("GET", item).json()["version"]}
        curators[0].api("POST", f"answers/{self.gold}/", {"text": EVIL})
        self.verdict, self.served = self._verdict(self.disputed), lab.lead.open(self.gold)
        markup = lab.sentences.get(pk=self.gold).revisions.first().markup
        lab.sentences.get(pk=self.gold).doubts.create(
            pair=pair_key({each.id: each for each in markup.mentions}, markup.relations[0]), label=LABEL, strength=0.9
        )
        self.open = lab.sentences.filter(state="open").first().pk
        add_terms(lab.project, [VocabularyEntry(f"{EVIL} term", EVIL, TYPE), VocabularyEntry("rat", EVIL, TYPE)])
        lab.lead.post("vocabulary/upload/", file=SimpleUploadedFile("t.tsv", f"{EVIL} listed\t{EVIL}".encode()))
        self.waiting_terms = lab.project.uploads.get(is_vocabulary=True).pk
        lab.project.term_lists.create(name=EVIL)
        dismiss_term(lab.project, f"{EVIL} dismissed")
        assert lab.lead.api("POST", "releases/", {"name": "v1", "format": "jsonl", "text": EVIL}).status_code == 201

    def _verdict(self, pk):
        shown = self.lab.lead.api("GET", f"sentences/{pk}/verdict/").json()
        return {name: shown[name] for name in ("mentions", "revision", "basis")} | {
            "relations": relations((1, 2, LABEL))
        }

    def _learn(self):
        lab = self.lab
        lab.lead.api("POST", "models/", {})
        lab.work()
        asked = self.people["viewer"].api("POST", "predictions/", {"text": f"{EVIL} term meets a rat."})
        self.prediction_request = asked.json()["id"]
        self.run, self.other_run = sampled_run(lab, findings()), sampled_run(self.other, drugs(2))
        lab.project.extractions.update(source=FILE_NAME, disease=EVIL, aliases=[EVIL])
        self.sampled = self.run.sample.first()
        for person in (self.people["curator"], self.second):
            person.api("PUT", f"causes/{self.run.pk}/review/edges/{self.sampled.pk}/", {"verdict": "associative"})
        save_suggestions(lab.project, EVIL, {self.open: lab.sentences.get(pk=self.open).start})
        self.edge = lab.lead.api("GET", "knowledge/").json()["edges"][0]["id"]

    def _leave_loose_ends(self):
        lab = self.lab
        lab.load([sentence(20, (1, 2, EVIL))], name=FILE_NAME, annotator=f"{EVIL} imported")
        self.failed_import = lab.project.imports.exclude(error="").get()
        lab.load([sentence(21) | {EVIL: "is set aside"}], name=FILE_NAME)
        self.last_import = lab.project.imports.latest("pk")
        lab.lead.post("imports/", uploads=upload())
        lab.work()
        assert list(Job.objects.exclude(state=Job.State.DONE).values_list("error")) == []
        for kind in ("round", "import"):
            Job.objects.filter(pk=enqueue(lab.project, kind, EVIL).pk).update(state="failed", error=f"{EVIL} quoted")
        self.job = enqueue(lab.project, "ranking", EVIL)
        # With as many imports as the demo has files, it counts as loaded.
        for _ in range(2):
            self.other.fill(1)
        self.ids = {
            "calibration_id": self.calibration.pk,
            "dismissal_id": lab.project.dismissals.get().pk,
            "document_id": self.paper["id"],
            "edge_id": self.edge,
            "file": "edges.csv",
            "import_id": self.last_import.pk,
            "request_id": self.prediction_request,
            "invitation_id": lab.project.invitations.get().pk,
            "job_id": self.job.pk,
            "list_id": lab.project.term_lists.first().pk,
            "member_id": self.second.member.pk,
            "name": "v1",
            "number": 1,
            "run_id": self.run.pk,
            "sampled_id": self.sampled.pk,
            "sentence_id": self.gold,
            "slug": "lab",
            "source_id": lab.project.sources.get(name=EVIL).pk,
            "term_id": lab.project.terms.first().pk,
            "token_id": self.users["curator"].tokens.get().pk,
            "upload_id": lab.project.uploads.get(is_vocabulary=False).pk,
        }

    def url(self, rule, **ids):
        special = self.links | {
            "page:imports/terms/<upload_id>/": {"upload_id": self.waiting_terms},
            "page:agreement/<name>.csv": {"name": "curators"},
            "page:agreement/<name>.svg": {"name": "confusion"},
            "page:settings/guidelines/<number>/": {"number": 2},
            "api:knowledge/queue/<sentence_id>/": {"sentence_id": self.open},
            "api:sentences/<sentence_id>/draft/": {"sentence_id": self.open},
            "api:sentences/<sentence_id>/skip/": {"sentence_id": self.open},
            "api:sentences/<sentence_id>/verdict/": {"sentence_id": self.disputed},
        }
        ids = self.ids | special.get(rule.route, {}) | ids
        path = re.sub(r"<(\w+)>", lambda match: str(ids[match[1]]), rule.path)
        query = {
            "GET page:agreement/cell/": {"row": LABEL, "column": LABEL},
            "GET page:exports/": {"format": "pubtator", "check": 1},
            "POST page:exports/": {"format": "jsonl"},
            "GET page:settings/schema/attribute/": {"name": PAPER},
            "GET page:settings/schema/label/": {"name": LABEL},
            "GET page:settings/schema/type/": {"name": TYPE},
            "DELETE api:": {"name": EVIL},
            "GET api:causes/<run_id>/evidence/": {"edge": self.sampled.edge},
            "GET api:causes/<run_id>/search/": {"name": "e"},
            "GET api:knowledge/search/": {"name": "e"},
            "GET api:export/": {"format": "jsonl"},
            "GET api:export/report/": {"format": "jsonl"},
        }.get(str(rule))
        return f"{path}?{urlencode(query)}" if query else path

    def body(self, rule):
        """For a page, the fields of its form. For the API, JSON, unless there are files."""
        work = {"mentions": self.served["mentions"], "revision": 0}
        paper = {"revision": self.paper["revision"]}
        agreed = {"address": settings.LANGUAGE_MODEL.address}
        return {
            "POST /new/": {"name": f"{EVIL} new", "template": "connectivity"},
            "POST /api/projects/": {"slug": "new"},
            "POST /accounts/me/": {"new_token": 1},
            "POST page:answers/<sentence_id>/": {"text": EVIL},
            "POST page:causes/start/": {"uploads": upload(), "disease": EVIL},
            "POST page:causes/<run_id>/corrections/": {"count": 1},
            "POST page:causes/<run_id>/review/sample/": {"size": 2},
            "POST page:disputes/papers/": paper
            | {"document": self.paper["id"], "attribute": PAPER, "value": f"={LABEL}"},
            "POST page:edges/<run_id>/": {"edge": self.sampled.pk, "verdict": "unrelated"},
            "POST page:exports/": {"name": "v2"},
            "POST page:imports/": {"uploads": upload()},
            "POST page:imports/previews/<upload_id>/": {"discard": 1},
            "POST page:imports/pubmed/": {"query": EVIL, "limit": 1},
            "POST page:inbox/<sentence_id>/<member_id>/": self.answer,
            "POST page:model/language-model/": agreed | {"limit": 5},
            "POST page:model/language-model/trial/": agreed,
            "POST page:model/try/": {"text": EVIL},
            "POST page:settings/": {"name": f"{EVIL} 2", "strategy": "uncertainty", "batch_size": 30},
            "POST page:settings/delete/": {"name": EVIL},
            "POST page:settings/guidelines/": {"based_on": 1, "text": EVIL},
            "POST page:settings/guidelines/preview/": {"text": GUIDELINES},
            "POST page:settings/schema/attribute/": {"name": f"{EVIL} new", "on": "mention"},
            "POST page:settings/schema/attribute/act/": {"name": PAPER, "action": "retire"},
            "POST page:settings/schema/upload/": {
                "action": "add",
                "schema": '{"mention_types": [{"name": "new"}]}',
                "seen": fingerprint(self.project.schema),
            },
            "POST page:settings/schema/label/": {"name": f"{EVIL} new"},
            "POST page:settings/schema/label/act/": {"name": OTHER_LABEL, "action": "retire"},
            "POST page:settings/schema/type/": {"name": f"{EVIL} new"},
            "POST page:settings/schema/type/act/": {"name": TYPE, "action": "retire"},
            "POST page:settings/filters/": {"keep": "all"},
            "PUT api:filters/": {"keep_all": True},
            "POST page:settings/team/": {"form": "overlap", "percent": 50, "curators": 2},
            "POST page:settings/team/invite/": {"role": "lead"},
            "POST page:settings/team/members/<member_id>/": {"action": "reset"},
            "POST page:settings/vocabulary/accept/": {"text": EVIL, "type": TYPE},
            "POST page:settings/vocabulary/dismiss/": {"text": EVIL},
            "POST api:sentences/<sentence_id>/paper-concept/": {"words": EVIL, "concept": EVIL},
            "POST page:imports/terms/<upload_id>/": {"import": 1},
            "POST page:vocabulary/upload/": {"file": upload(b"vagus")},
            "POST api:queue/front/": {"text": "e"},
            "PATCH api:": {"suggestions": True},
            "POST api:causes/<run_id>/export/": {"file": "edges.csv"},
            "POST page:corpus/papers/<document_id>/add/": {"start": 0},
            "POST api:documents/<document_id>/sentences/": {"start": 0},
            "POST api:answers/<sentence_id>/": {"text": EVIL},
            "POST api:causes/files/": {"files": upload()},
            "PUT api:causes/<run_id>/review/edges/<sampled_id>/": {"verdict": "unrelated"},
            "PUT api:disputes/documents/<document_id>/": paper | {"attributes": {PAPER: LABEL}},
            "POST api:imports/": {"files": upload()},
            "POST api:imports/pubmed/": {"query": EVIL},
            "POST api:inbox/<sentence_id>/<member_id>/": self.answer,
            "POST api:invitations/": {"role": "lead"},
            "POST api:knowledge/export/": {"format": "csv"},
            "POST api:language-model/": agreed,
            "POST api:language-model/trial/": agreed,
            "POST api:members/": {"name": "former", "role": "viewer"},
            "PATCH api:members/<member_id>/": {"role": "lead"},
            "POST api:predictions/": {"text": EVIL},
            "POST api:predictions/files/": {"files": upload()},
            "POST api:releases/": {"name": "v2", "format": "jsonl"},
            "PUT api:sentences/<sentence_id>/annotation/": work,
            "PUT api:sentences/<sentence_id>/draft/": work,
            "PUT api:sentences/<sentence_id>/verdict/": self.verdict,
            "POST api:vocabulary/": {"files": upload(b"vagus")},
        }.get(str(rule), {})

    def ask(self, client, who, rule, *, token=None, body=None, **ids):
        """With a token in the API, and a session elsewhere. A stream is read to its end, into `data`."""
        client.cookies.clear()
        headers = {}
        if who != "stranger" and (rule.in_api if token is None else token):
            headers["Authorization"] = f"Token {self.tokens[who]}"
        elif who != "stranger":
            client.cookies["sessionid"] = self.sessions[who]
        body = self.body(rule) if body is None else body
        if rule.method in ("GET", "HEAD"):
            sent = ()
        elif rule.in_api and "files" not in body:
            sent = msgspec.json.encode(body), "application/json"
        else:
            sent = encode_multipart(BOUNDARY, body), MULTIPART_CONTENT
        response = client.generic(rule.method, self.url(rule, **ids), *sent, headers=headers)
        response.data = b"".join(response)
        return response
