"""Every route, by every method and every kind of person, held to the table in rules.py."""

import re

from django.test import Client

from annotator.config.middleware import CONTENT_SECURITY_POLICY
from tests.security.rules import ADMINISTRATORS, EVERYONE, MEMBERS, OVERSEERS, RULES, served_paths
from tests.security.trials import Trials

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
ROLES = {"lead", "curator", "viewer"}
# For a thing that is not there, these lead back to its list, or give an empty one.
NOT_THERE = {
    "GET page:imports/previews/<upload_id>/": 302,
    "POST page:imports/previews/<upload_id>/": 302,
    "POST page:settings/team/invitations/<invitation_id>/withdraw/": 302,
    "POST page:settings/vocabulary/dismissed/<dismissal_id>/undo/": 302,
    "POST page:settings/vocabulary/terms/<term_id>/remove/": 302,
    "POST page:settings/vocabulary/lists/<list_id>/undo/": 302,
    "GET page:imports/terms/<upload_id>/": 302,
    "POST page:imports/terms/<upload_id>/": 302,
    "GET api:knowledge/edges/<edge_id>/evidence/": 200,
}


def test_every_route_has_one_rule_for_each_method_and_every_rule_a_route():
    assert sorted(served_paths()) == sorted({rule.path for rule in RULES})
    assert len(set(map(str, RULES))) == len(RULES)


def test_the_api_describes_the_same_methods_and_roles(client):
    described = {
        (method.upper(), path.replace("{", "<").replace("}", ">")): about["description"].rpartition("Roles:")[2]
        for path, methods in client.get("/api/schema/").json()["paths"].items()
        for method, about in methods.items()
    }
    stated = {(rule.method, rule.path): rule for rule in RULES if rule.path.startswith("/api/projects/")}
    assert described.keys() == stated.keys()
    for key, rule in stated.items():
        if rule.in_project and rule.allowed != ADMINISTRATORS:
            roles = OVERSEERS if "<request_id>" in rule.route else rule.allowed
            assert set(re.findall(r"\w+", described[key])) == roles & ROLES, rule


def test_static_files_have_the_policy_too(client):
    assert client.get("/static/logo.svg")["Content-Security-Policy"] == CONTENT_SECURITY_POLICY


def test_every_route_admits_whom_its_rule_names_and_nobody_else(world):
    """One test, since its project takes seconds to make. It lists every fault."""
    walk = Walk(world)
    for rule in RULES:
        walk.as_everyone(rule)
        walk.through_another_project(rule)
        walk.from_another_site(rule)
    for route in {rule.route for rule in RULES}:
        walk.by_other_methods({rule.method: rule for rule in RULES if rule.route == route})
    walk.in_the_storage()
    assert not walk.faults, "\n".join(walk.faults)


class Walk:
    def __init__(self, world):
        self.world, self.trials, self.faults = world, Trials(), []
        self.client, self.strict_client = Client(), Client(enforce_csrf_checks=True)

    def ask(self, who, rule, client=None, **options):
        with self.trials.one() as changed:
            response = self.world.ask(client or self.client, who, rule, **options)
        # An administrator joins any project that they open, and the ledger of wrong links is no change to anything.
        response.changed = changed - {"throttling_failure", *(["projects_member"] if who in ADMINISTRATORS else [])}
        response.about = f"{rule} as {who}: {response.status_code}, changed {sorted(response.changed)}"
        response.to_sign_in = response.get("Location", "").startswith("/accounts/login/?next=")
        self.expect(response.get("Content-Security-Policy") == CONTENT_SECURITY_POLICY, response, "has no policy")
        self.expect(response.get("X-Content-Type-Options") == "nosniff", response, "may be sniffed")
        return response

    def expect(self, holds, response, fault):
        if not holds:
            self.faults.append(f"{response.about}: {fault}")

    def as_everyone(self, rule):
        for who in sorted(EVERYONE):
            response = self.ask(who, rule)
            if who not in rule.allowed:
                self.expect(self.is_refusal(who, rule, response), response, "was not refused as it should be")
                self.expect_nothing(response, in_sight=who in MEMBERS or not rule.in_project)
                continue
            # The curator's own annotation is newer than the one sent, and a member cannot use an invitation.
            late = {"PUT api:sentences/<sentence_id>/annotation/": 409, "POST /invitation/<secret>/": 400}
            works = response.status_code < 400 or response.status_code == late.get(str(rule))
            self.expect(works and not response.to_sign_in, response, f"failed with {response.data[-200:]}")
            if who in ("curator", "viewer"):
                self.expect(b" quoted" not in response.data, response, "shows a job's error")
            if who not in MEMBERS and rule.route != "/invitation/<secret>/" and rule.method == "GET":
                self.expect(b"evil" not in response.data, response, "shows the project")

    def is_refusal(self, who, rule, response):
        if who == "stranger":
            if rule.in_api:
                return response.status_code == 401 and (rule.method == "HEAD" or list(response.json()) == ["detail"])
            return response.to_sign_in
        if rule.in_project and who not in MEMBERS:
            return response.status_code == 404
        # Another person's thing is not found.
        owned = not rule.in_project or "<request_id>" in rule.route
        return response.status_code in ((403, 404) if owned else (403,))

    def expect_nothing(self, response, *, in_sight=False):
        self.expect(not response.changed, response, "changed something")
        self.expect(in_sight or b"evil" not in response.data, response, "shows the project")

    def through_another_project(self, rule):
        """Its lead asks for this project's things under their own project's name."""
        if not rule.in_project or not re.search(r"<(?!name>\.)", rule.route):
            return
        names_an_edge = "<sampled_id>" in rule.route or "edge" in self.world.body(rule)
        for ids in ({}, {"run_id": self.world.other_run.pk})[: 1 + names_an_edge]:
            response = self.ask("outsider", rule, slug="other", **ids)
            missing = response.status_code == NOT_THERE.get(str(rule), 404)
            self.expect(missing, response, "reached into another project")
            self.expect_nothing(response)

    def from_another_site(self, rule):
        """A browser sends its session along, but no CSRF token. An API token opens no page."""
        who = max(rule.allowed - {"stranger"})
        if rule.method != "GET":
            response = self.ask(who, rule, self.strict_client, token=False)
            self.expect(response.status_code == 403, response, "can be forged")
            self.expect_nothing(response, in_sight=True)
        elif not rule.in_api and rule.allowed != EVERYONE:
            response = self.ask(who, rule, token=True)
            self.expect(response.to_sign_in, response, "takes a token")

    def by_other_methods(self, stated):
        """A method with no rule is not allowed, or does no more than GET and for nobody else."""
        like = stated.get("GET") or next(iter(stated.values()))
        for method in (each for each in METHODS if each not in stated):
            rule = like._replace(method=method)
            response = self.ask(max(like.allowed - {"stranger"}), rule, body={})
            if response.status_code == 405 or (method, like.route) == ("OPTIONS", "/accounts/logout/"):
                self.expect_nothing(response)
                continue
            self.expect("GET" in stated, response, "has no rule")
            self.expect(response.changed <= self.ask(max(like.allowed), like).changed, response, "has no rule")
            for who in EVERYONE - like.allowed:
                response = self.ask(who, rule, body={})
                self.expect(self.is_refusal(who, rule, response), response, "was not refused as it should be")

    def in_the_storage(self):
        """No address leads to a stored file, even for an administrator."""
        name = self.world.project.versions.get().file
        for start in ("/", "/files/", "/media/", "/static/", "/static/../files/", "/admin/"):
            response = self.ask("administrator", RULES[0]._replace(route=start + name))
            self.expect(response.status_code == 404, response, "is served")
