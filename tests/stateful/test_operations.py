"""The real operations in random order, against what should be stored. The invariants are the rules of the data.

For a long run: AXONOTE_STATEFUL_RUNS=300 make test ARGS=tests/stateful
"""

import json
import os
import random
from copy import deepcopy
from dataclasses import replace
from itertools import combinations, count, repeat

import msgspec
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotator.curation.document_attributes import attributed_documents, document_outcomes
from annotator.curation.models import Assignment, Claim, DocumentRevision, Draft, Revision, Source, Verdict
from annotator.curation.schema.changes import change_schema
from annotator.curation.suggestions.combined import sources_changed
from annotator.curation.suggestions.store import COMBINED, LANGUAGE_MODEL, save_suggestions, suggested_ids
from annotator.jobs.models import Job
from annotator.jobs.runner import run_queued
from annotator.projects.models import Project
from annotator.projects.schema_edits import fingerprint
from annotator.projects.schemas import store_schema
from ml.markup import Markup
from ml.schema import Attribute, Label, Schema, SchemaTerm
from tests.lab import Lab, command, line
from tests.stateful.expected import DIRECTED, LABELS, TYPES, Expected, Sentence, Work

RUNS = int(os.environ.get("AXONOTE_STATEFUL_RUNS", 5))
LEAD = "lab-lead"
CURATORS = ("first", "second", "third")
# Three documents of three sentences, few enough for operations to meet. The emoji is two UTF-16 units.
LINES = [
    line(f"🐀 {number}: the [vagus] reaches the [gut] and [heart].", document=f"10.1000/doc{number % 3}")
    for number in range(9)
]
SPANS = {number: mention["spans"] for number, mention in enumerate(LINES[0]["mentions"], 1)}
NUMBERS = {str(spans): number for number, spans in SPANS.items()}

people = st.sampled_from([*CURATORS, LEAD])
# Choices among what exists are made with this, as that depends on the steps before.
dice = st.builds(random.Random, st.integers(0, 10**6))


ATTRIBUTES = (
    Attribute("certainty", on="relation", values=("hedged", "negated")),
    Attribute("left", on="mention"),
    Attribute("species", on="document", values=("rat", "mouse")),
)
NOT_TWO_CELLS = (("structure", "structure"), ("structure", "cell"), ("cell", "structure"))


def work_of(shown, terms):
    numbers = {each["id"]: NUMBERS[str(each["spans"])] for each in shown["mentions"]}
    numbers |= {each["concept"]: numbers[each["id"]] for each in shown["mentions"] if each.get("concept")}
    return Work(
        frozenset((numbers[each["id"]], terms[each["type"]]) for each in shown["mentions"]),
        frozenset((numbers[each["head"]], numbers[each["tail"]], terms[each["label"]]) for each in shown["relations"]),
        shown.get("unusable", ""),
        frozenset(
            (tuple(sorted(numbers[each[end]] for end in ("id", "head", "tail") if end in each)), value)
            for each in (*shown["mentions"], *shown["relations"])
            for value in each.get("attributes", {}).values()
        ),
    )


def stored_terms(schema):
    return dict(zip((*LABELS, *TYPES), (*schema.labels, *schema.mention_types), strict=True))


class Operations(RuleBasedStateMachine):
    def __init__(self, folder, unit):
        super().__init__()
        call_command("flush", interactive=False, verbosity=0)
        self.lab = Lab(overlap_share=0.5)
        self.lab.configure(salt="fixed", suggestions=True)
        labels = (Label(name, directed=name in DIRECTED, target=name != "no-relation") for name in LABELS)
        schema = Schema(tuple(map(SchemaTerm, TYPES)), tuple(labels), attributes=ATTRIBUTES, unit=unit)
        store_schema(self.lab.project, schema)
        # In an abstract, the first two mentions have a concept, which is what relations then point at.
        self.concepts = {1: "D001", 2: "D002"} if unit == "document" else {}
        self.people = {name: self.lab.person(name) for name in CURATORS} | {LEAD: self.lab.lead}
        self.lead = self.lab.lead
        self.expected = Expected(roles=dict.fromkeys(CURATORS, "curator") | {LEAD: "lead"})
        self.backup_path = folder / "backup.zip"
        self.backup_path.unlink(missing_ok=True)
        self.backed_up = None
        self.serial = count(1)

    # From the model's terms to the API's, and back

    def some_work(self, dice):
        """Usually one of two, so that people often agree."""
        labels, types = self.expected.offered(LABELS), self.expected.offered(TYPES)
        if dice.random() < 0.6:
            mentions = frozenset((n, types[0] if n == 1 else types[-1]) for n in SPANS)
            relations = [(1, 2, dice.choice(labels[:2])), (2, 3, "no-relation")][: dice.choice([1, 1, 2])]
            return Work(mentions, frozenset(relations), "", frozenset([((1, 2), "negated")] * (dice.random() < 0.2)))
        numbers = sorted(dice.sample(list(SPANS), dice.randint(1, 3)))
        relations = set()
        for pair in combinations(numbers, 2):
            if label := dice.choice([*labels, None]):
                relations.add((*(dice.sample(pair, 2) if label in DIRECTED else pair), label))
        mentions = frozenset((number, dice.choice(types)) for number in numbers)
        related = sorted(tuple(sorted(ends)) for *ends, label in relations if label != "no-relation")
        possible = [((n,), True) for n in numbers] + [(pair, dice.choice(["hedged", "negated"])) for pair in related]
        attributes = frozenset(each for each in possible if dice.random() < 0.3)
        return Work(mentions, frozenset(relations), "bad-split" if dice.random() < 0.15 else "", attributes)

    def as_json(self, work):
        names, values = self.expected.names, dict(work.attributes)
        ends = {n: f"m{n}" for n in SPANS} | self.concepts

        def attributes(name, *numbers):
            value = values.get(tuple(sorted(numbers)))
            return {"attributes": {name: value}} if value else {}

        return {
            "mentions": [
                {"id": f"m{n}", "spans": SPANS[n], "type": names[kind], "concept": self.concepts.get(n)}
                | attributes("left", n)
                for n, kind in sorted(work.mentions)
            ],
            "relations": [
                {"head": ends[head], "tail": ends[tail], "label": names[label]}
                | attributes(self.expected.certainty, head, tail)
                for head, tail, label in sorted(work.relations)
            ],
            "unusable": work.unusable,
        }

    def from_json(self, shown):
        return self.expected.read(work_of(shown, {name: term for term, name in self.expected.names.items()}))

    def some_sentence(self, dice, *states):
        sentences = self.expected.sentences.items()
        fitting = [each for each in sentences if self.expected.state(each[1]) in states]
        return dice.choice(fitting or list(sentences))

    def run_jobs(self):
        """Rounds stay queued: they train a model, and store no work."""
        while job := Job.objects.filter(state="queued", kind__regex="^(import|upkeep)").order_by("pk").first():
            run_queued(job.pk)

    def has_sentences(self):
        return bool(self.expected.sentences)

    # Importing

    @initialize(dice=dice)
    def start(self, dice):
        """With some history already, which a short run would seldom reach."""
        self.import_lines([(each, None) for each in LINES[:6]], "")
        self.suggest(dice, "tool")
        self.label_next(["first", "second", "third", "first"], dice)
        self.adjudicate(dice, unchanged=True)

    @rule(dice=dice, annotator=st.sampled_from(["", "first", "earlier"]))
    def import_file(self, dice, annotator):
        chosen = dice.sample(LINES, dice.randint(1, 3))
        # A line with no relation is not work: it joins the pool.
        works = (work for work in map(self.some_work, repeat(dice)) if work.relations)
        self.import_lines([(each, next(works) if annotator else None) for each in chosen], annotator)

    def import_lines(self, lines, annotator):
        expected = self.expected
        rows = [each | self.as_json(work) if work else each for each, work in lines]
        file = SimpleUploadedFile("lines.jsonl", "\n".join(map(json.dumps, rows)).encode())
        answer = self.lead.client.post("/api/projects/lab/imports/", {"files": file, "annotator": annotator})
        assert answer.status_code == (400 if expected.archived else 202), answer.content
        if expected.archived:
            return
        self.run_jobs()
        source = self.lab.project.imports.get(job=answer.json()["id"])
        assert source.published, source.error
        expected.imports.append(source.pk)
        for each, work in lines:
            if each["text"] not in expected.sentences:
                row = self.lab.sentences.get(text=each["text"])
                expected.sentences[row.text] = Sentence(row.pk, each["document"], row.split, source.pk)
            sentence = expected.sentences[each["text"]]
            if work and annotator not in sentence.annotations:
                self.annotate(sentence, annotator, work)
                sentence.imported[annotator] = source.pk

    @precondition(lambda self: self.expected.imports)
    @rule(dice=dice)
    def undo_import(self, dice):
        expected = self.expected
        source = dice.choice(expected.imports[-2:])
        answer = self.lead.api("DELETE", f"imports/{source}/")
        assert answer.status_code in (202, 400), answer.content
        if answer.status_code == 400:
            return
        self.run_jobs()
        expected.imports.remove(source)
        for text, sentence in list(expected.sentences.items()):
            for name in [name for name, brought in sentence.imported.items() if brought == source]:
                del sentence.imported[name], sentence.annotations[name]
                sentence.needed -= bool(sentence.assigned) and name not in sentence.assigned
            if sentence.source == source:
                assert not sentence.annotations, "An undo took somebody's work"
                del expected.sentences[text]

    # Curating

    def annotate(self, sentence, name, work):
        if name not in sentence.annotations and sentence.assigned and name not in sentence.assigned:
            # Someone outside a calibration set does not take a participant's place.
            sentence.needed += 1
        sentence.annotations[name] = self.expected.revised(sentence.annotations.get(name), work)
        sentence.imported.pop(name, None)

    def claim(self, name):
        answer = self.people[name].api("POST", "next/")
        assert (answer.status_code in (200, 204)) == self.expected.may_label(name), answer.content
        if answer.status_code != 200:
            return None
        served = answer.json()
        sentence = self.expected.sentences[served["text"]]
        assert name not in sentence.annotations
        assert not served["relations"]
        assert not {kind for _, kind in self.from_json(served).mentions} & self.expected.retired
        if self.expected.state(sentence) == "open":
            # Whether it is an overlap sentence is drawn now.
            sentence.needed = self.lab.sentences.get(pk=sentence.id).needed
        else:
            assert self.expected.is_due(name, sentence)
        assert not served["suggestions"] or (sentence.needed, sentence.split) == (1, "training")
        return served["text"]

    def save(self, name, text, work, *, stale=False, species=None):
        sentence, person = self.expected.sentences[text], self.people[name]
        number = Revision.objects.current().filter(sentence=sentence.id, member=person.member).values("number").first()
        body = self.as_json(work) | {"revision": (number["number"] if number else 0) + stale}
        body |= {"keep_disallowed": True} | ({"attributes": {"species": species}} if species else {})
        body |= {"key": f"key{next(self.serial)}", "comment": self.expected.drafts.get((name, text), "")}
        answer = person.api("PUT", f"sentences/{sentence.id}/annotation/", body)
        if not self.expected.may_label(name):
            assert answer.status_code in (400, 403, 404)
            return
        assert answer.status_code == (409 if stale else 200), answer.content
        # As after a lost answer.
        assert person.api("PUT", f"sentences/{sentence.id}/annotation/", body).status_code == answer.status_code
        assert Revision.objects.filter(key=body["key"]).count() == 1
        if not stale:
            self.annotate(sentence, name, work)
            self.expected.drafts.pop((name, text), None)
            if species:
                self.expected.species.setdefault(sentence.document, {})[name] = species

    @rule(name=people)
    def claim_next(self, name):
        self.claim(name)

    @rule(names=st.lists(people, min_size=1, max_size=3), dice=dice)
    def label_next(self, names, dice):
        for name in names:
            if text := self.claim(name):
                self.save(name, text, self.some_work(dice), species=dice.choice([None, "rat", "mouse"]))

    @precondition(has_sentences)
    @rule(name=people, dice=dice, stale=st.sampled_from([False, False, True]))
    def label_any(self, name, dice, stale):
        self.save(name, self.some_sentence(dice, "gold", "waiting", "disputed")[0], self.some_work(dice), stale=stale)

    @rule()
    def save_again_unchanged(self):
        for text, sentence in self.expected.sentences.items():
            for name in sorted(sentence.annotations.keys() & self.people.keys()):
                if self.expected.may_label(name):
                    self.save(name, text, self.from_json(self.people[name].open(sentence.id)))
            if sentence.verdict:
                self.settle(sentence, None)

    @precondition(has_sentences)
    @rule(name=people, dice=dice)
    def draft(self, name, dice):
        text, sentence = self.some_sentence(dice)
        person, comment = self.people[name], f"draft {next(self.serial)}"
        revision = person.open(sentence.id).get("revision", 0)
        body = self.as_json(self.some_work(dice)) | {"revision": revision, "comment": comment}
        answer = person.api("PUT", f"sentences/{sentence.id}/draft/", body)
        assert (answer.status_code == 204) == self.expected.may_label(name), answer.content
        if answer.status_code == 204:
            self.expected.drafts[name, text] = comment

    @precondition(lambda self: self.expected.retired - self.expected.merged.keys())
    @rule(name=people)
    def label_with_a_retired_term(self, name):
        expected = self.expected
        term = min(expected.retired - expected.merged.keys())
        kind = term if term in TYPES else expected.offered(TYPES)[0]
        work = Work(frozenset((n, kind) for n in SPANS), frozenset([(1, 2, "no-relation" if term in TYPES else term)]))
        if text := self.claim(name):
            path = f"sentences/{expected.sentences[text].id}/annotation/"
            assert self.people[name].api("PUT", path, self.as_json(work) | {"revision": 0}).status_code == 400

    @rule(name=people)
    def skip(self, name):
        if text := self.claim(name):
            assert (
                self.people[name].api("POST", f"sentences/{self.expected.sentences[text].id}/skip/").status_code == 204
            )

    @precondition(has_sentences)
    @rule(dice=dice, unchanged=st.booleans())
    def adjudicate(self, dice, unchanged):
        _, sentence = self.some_sentence(dice, "disputed", *(["gold"] * unchanged))
        self.settle(sentence, None if unchanged else self.some_work(dice))

    def settle(self, sentence, work):
        """With no `work`, as the sentence is presented."""
        expected = self.expected
        path = f"sentences/{sentence.id}/verdict/"
        answer = self.lead.api("GET", path)
        if answer.status_code != 200:
            held = Claim.objects.filter(sentence=sentence.id, member=self.lead.member).exists()
            assert held or expected.state(sentence) in ("open", "waiting")
            return
        assert expected.state(sentence) not in ("open", "waiting")
        shown = answer.json()
        assert {side["name"]: self.from_json(side) for side in shown["sides"]} == {
            name: expected.read(work) for name, work in sentence.annotations.items()
        }
        work = work or self.from_json(shown)
        body = self.as_json(work) | {key: shown[key] for key in ("revision", "basis", "attributes")}
        answer = self.lead.api("PUT", path, body | {"keep_disallowed": True})
        assert answer.status_code == (400 if expected.archived else 200), answer.content
        if answer.status_code == 200:
            sentence.verdict, sentence.basis = expected.revised(sentence.verdict, work), dict(sentence.annotations)

    @precondition(lambda self: self.expected.species and not self.expected.archived)
    @rule(species=st.sampled_from(["rat", "mouse"]))
    def settle_papers(self, species):
        expected = self.expected
        for paper in self.lead.api("GET", "disputes/documents/").json()["results"]:
            name = paper["document"]
            assert bool(paper["disputed"]) == (len(expected.species_of(name)) > 1)
            if paper["disputed"]:
                body = {"attributes": {"species": species}, "revision": paper["revision"]}
                assert self.lead.api("PUT", f"disputes/documents/{paper['id']}/", body).status_code == 200
                expected.decided[name] = species, dict(expected.species[name])

    # Suggesting. Nothing expected changes, so the invariants show that a machine's output never becomes work.

    @precondition(lambda self: self.expected.sentences and not self.expected.archived)
    @rule(dice=dice, source=st.sampled_from(["tool", LANGUAGE_MODEL]))
    def suggest(self, dice, source):
        project, ids = Project.objects.get(), [self.some_sentence(dice)[1].id for _ in range(4)]
        markups = {pk: msgspec.convert(self.as_json(self.some_work(dice)), Markup) for pk in ids}
        save_suggestions(project, source, markups)
        sources_changed(project, ids)

    @precondition(lambda self: Source.objects.exclude(name=COMBINED).exists())
    @rule(dice=dice)
    def delete_source(self, dice):
        source = dice.choice(list(Source.objects.exclude(name=COMBINED).order_by("pk")))
        assert self.lead.api("DELETE", f"sources/{source.pk}/").status_code == (400 if self.expected.archived else 202)
        self.run_jobs()
        assert Source.objects.filter(pk=source.pk).exists() == self.expected.archived

    # Leading

    @rule(dice=dice, action=st.sampled_from(["merge", "merge", "unmerge", "retire", "restore", "rename"]))
    def edit_schema(self, dice, action):
        expected = self.expected
        kind, terms = dice.choice([("label", LABELS[:-1]), ("label", LABELS[:-1]), ("type", TYPES)])
        changed = {"unmerge": expected.merged, "restore": expected.retired}.get(action, terms)
        term = dice.choice([each for each in terms if each in changed] or terms)
        into = dice.choice([each for each in terms if each != term])
        name, new_name = expected.names[term], f"{term} {next(self.serial)}"
        if action == "rename":
            flags = {"target": "on"} | ({"directed": "on"} if term in DIRECTED else {})
            page = f"settings/schema/{kind}/?name={name}"
            seen = fingerprint(stored_terms(Project.objects.get().schema)[term])
            self.lead.post(page, name=new_name, seen=seen, **flags)
        else:
            self.lead.post(f"settings/schema/{kind}/act/", name=name, action=action, into=expected.names[into])
        self.run_jobs()
        # Which edits are allowed is tested elsewhere. Here the subject is what they do to stored work.
        stored = stored_terms(Project.objects.get().schema)
        before = deepcopy((expected.names, expected.merged, expected.retired))
        expected.names = {term: each.name for term, each in stored.items()}
        terms = {name: term for term, name in expected.names.items()}
        expected.merged = {term: terms[each.merged_into] for term, each in stored.items() if each.merged_into}
        expected.retired = {term for term, each in stored.items() if each.retired}
        expected.narrowed = all(stored[label].between for label in expected.offered(LABELS[:-1]))
        assert not expected.archived or before == (expected.names, expected.merged, expected.retired)
        assert expected.archived or action != "rename" or expected.names[term] == new_name

    @precondition(lambda self: not self.expected.archived)
    @rule(narrow=st.sampled_from([True, True, False]))
    def change_types_and_rename_an_attribute(self, narrow):
        expected, new_name = self.expected, f"certainty {next(self.serial)}"
        between = tuple((expected.names[head], expected.names[tail]) for head, tail in NOT_TWO_CELLS if narrow)

        def edit(schema):
            *related, unrelated = schema.labels
            labels = (*(msgspec.structs.replace(each, between=between) for each in related), unrelated)
            old, *others = schema.attributes
            renamed = msgspec.structs.replace(old, name=new_name, former_names=(*old.former_names, old.name))
            return msgspec.structs.replace(schema, labels=labels, attributes=(renamed, *others))

        change_schema(Project.objects.get(), edit)
        self.run_jobs()
        expected.narrowed, expected.certainty = narrow, new_name

    @rule(name=st.sampled_from(CURATORS), change=st.sampled_from(["viewer", "curator", "lead", "remove", "restore"]))
    def change_member(self, name, change):
        expected = self.expected
        body = {"removed": change == "remove"} if change in ("remove", "restore") else {"role": change}
        answer = self.lead.api("PATCH", f"members/{self.people[name].member.pk}/", body)
        assert answer.status_code == (400 if expected.archived else 200), answer.content
        if not expected.archived:
            expected.roles[name] = body.get("role", expected.roles[name])
            if "removed" in body:
                (expected.removed.add if body["removed"] else expected.removed.discard)(name)

    @rule(names=st.lists(people, min_size=2, max_size=3, unique=True))
    def start_calibration(self, names):
        ids, title = [self.people[name].member.pk for name in names], f"Set {next(self.serial)}"
        self.lead.post("settings/team/", form="calibration", name=title, size=2, participants=ids)
        for text in set(Assignment.objects.filter(calibration__name=title).values_list("sentence__text", flat=True)):
            sentence = self.expected.sentences[text]
            assert self.expected.state(sentence) == "open"
            assert all(map(self.expected.may_label, names))
            sentence.calibration, sentence.assigned, sentence.needed = title, set(names), len(names)

    @precondition(lambda self: any(each.assigned for each in self.expected.sentences.values()))
    @rule(dice=dice)
    def close_calibration(self, dice):
        title = dice.choice([each.calibration for each in self.expected.sentences.values() if each.assigned])
        self.lead.post(f"settings/team/sets/{self.lab.project.calibrations.get(name=title).pk}/close/")
        for sentence in self.expected.sentences.values():
            if sentence.calibration == title and not self.expected.archived:
                if self.expected.state(sentence) == "waiting":
                    sentence.needed = len(sentence.annotations) or 1
                sentence.assigned &= sentence.annotations.keys()

    @rule(archived=st.sampled_from([False, False, True]))
    def archive(self, archived):
        assert self.lead.api("POST", "archive/" if archived else "archive/undo/").status_code == 200
        self.expected.archived = archived

    @precondition(lambda self: self.expected.archived)
    @rule()
    def unarchive(self):
        self.archive(False)

    # Once a run, as these two take as long as all the other steps together.
    @precondition(lambda self: not self.backup_path.exists())
    @rule()
    def back_up(self):
        command("backup", self.backup_path)
        self.backed_up = deepcopy(self.expected)

    @precondition(lambda self: self.backed_up)
    @rule()
    def restore(self):
        command("restore", self.backup_path, "--overwrite")
        self.expected, self.backed_up = self.backed_up, None
        for person in self.people.values():
            person.client.force_login(person.member.user)

    # The rules of the data

    @invariant()
    def sentences_keep_their_text_document_and_split_and_have_the_right_state(self):
        expected = self.expected
        rows = self.lab.sentences.values_list("text", "pk", "document__name", "split", "state")
        assert {text: rest for text, *rest in rows} == {
            text: [each.id, each.document, each.split, expected.state(each)]
            for text, each in expected.sentences.items()
        }
        assert len({(each.document, each.split) for each in expected.sentences.values()}) == len(
            {each.document for each in expected.sentences.values()}
        )

    @invariant()
    def what_people_saved_is_never_altered(self):
        fields = ("sentence", "member", "markup_json", "unusable", "comment")
        tables = {"revision": Revision.objects.filter(source=None), "verdict": Verdict.objects.all()}
        now = {(name, pk): rest for name, rows in tables.items() for pk, *rest in rows.values_list("pk", *fields)}
        papers = DocumentRevision.objects.values_list("pk", "document", "member", "attributes_json")
        now |= {("paper", pk): rest for pk, *rest in papers}
        assert {key: now.get(key) for key in self.expected.saved} == self.expected.saved
        self.expected.saved = now

    @invariant()
    def undoing_every_merge_would_bring_back_what_was_saved(self):
        schema = Project.objects.get().schema
        unmerged = replace(self.expected, merged={})
        terms = {name: term for term, each in stored_terms(schema).items() for name in (each.name, *each.former_names)}
        sentences = {each.id: each for each in self.expected.sentences.values()}
        for row in Revision.objects.current().select_related("member"):
            saved = work_of(json.loads(row.markup_json) | {"unusable": row.unusable}, terms)
            assert unmerged.read(saved) == unmerged.read(sentences[row.sentence_id].annotations[row.member.name])
        for row in {row.sentence_id: row for row in Verdict.objects.order_by("pk")}.values():
            saved = work_of(json.loads(row.markup_json) | {"unusable": row.unusable}, terms)
            assert unmerged.read(saved) == unmerged.read(sentences[row.sentence_id].verdict)

    @invariant()
    def a_paper_has_the_species_that_all_gave_or_a_lead_decided(self):
        project = Project.objects.get()
        names = dict(project.documents.values_list("pk", "name"))
        outcomes = document_outcomes(attributed_documents(project), project.schema)
        values = {name: self.expected.species_of(name) for name in self.expected.species}
        assert {names[pk]: each.gold.get("species") for pk, each in outcomes.items()} == {
            name: min(standing) if len(standing) == 1 else None for name, standing in values.items()
        }

    @invariant()
    def a_combined_suggestion_rests_on_a_source(self):
        project = Project.objects.get()
        assert suggested_ids(project, COMBINED) <= suggested_ids(project)

    @invariant()
    def drafts_are_kept(self):
        for (name, text), comment in self.expected.drafts.items():
            mine = {"member__name": name, "sentence__text": text}
            assert Draft.objects.filter(**mine, content_json__contains=f'"{comment}"').exists()

    @invariant()
    def the_export_is_the_gold_and_judges_no_other_pair(self):
        answer = self.lead.api("GET", "export/?format=jsonl")
        lines = b"".join(answer.streaming_content).splitlines() if answer.status_code == 200 else []
        held = set(self.lead.member.claims.values_list("sentence", flat=True))
        outcomes = {text: self.expected.outcome(each) for text, each in self.expected.sentences.items()}
        hidden = {t for t, each in self.expected.sentences.items() if each.id in held and LEAD not in each.annotations}
        assert {each["text"]: self.from_json(each) for each in map(json.loads, lines)} == {
            text: gold for text, (_, gold) in outcomes.items() if gold and text not in hidden
        }

    @invariant()
    def nobody_sees_work_on_a_sentence_that_they_may_have_to_label(self):
        expected = self.expected
        for name, person in self.people.items():
            if name in expected.removed or expected.roles[name] == "viewer":
                continue
            held = set(person.member.claims.values_list("sentence", flat=True))
            shown = person.api("GET", "annotations/").json()["results"]
            assert {(each["sentence"], each["annotator"]): self.from_json(each) for each in shown} == {
                (sentence.id, author): expected.read(work)
                for sentence in expected.sentences.values()
                for author, work in sentence.annotations.items()
                if author == name
                or (
                    expected.roles[name] == "lead"
                    and not expected.is_due(name, sentence)
                    and (sentence.id not in held or name in sentence.annotations)
                )
            }

    @invariant()
    def only_a_calibration_sentence_is_held_by_two(self):
        held = list(Claim.objects.filter(sentence__assignments=None).values_list("sentence", flat=True))
        assert len(held) == len(set(held))


@pytest.mark.parametrize("unit", ["sentence", "document"])
def test_operations_in_any_order_store_what_they_should(transactional_db, tmp_path, unit):
    # Shrinking would replay hundreds of runs. The steps of a failure are printed as they were.
    phases = [Phase.generate]
    options = settings(
        report_multiple_bugs=False,
        max_examples=RUNS or 5,
        stateful_step_count=40,
        phases=phases,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Operations(tmp_path, unit), settings=options)
