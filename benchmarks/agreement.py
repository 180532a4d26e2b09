"""Agreement on the two SPARC curators' files, and the dashboard's speed: python -m benchmarks.agreement [--pairs N]

The teams whose dashboards are timed are made up. Each first visit is to a server that has just been started.
"""

import os
import random
import statistics
import tempfile
import time
from argparse import ArgumentParser
from datetime import timedelta
from itertools import combinations
from pathlib import Path

import django
import numpy as np

from benchmarks.support.data import SPARC
from benchmarks.support.site import Site
from ml.agreement.report import AgreementReport
from ml.markup import Markup, Mention, Relation
from ml.schema import NO_RELATION

LABELS = ["anatomical", "functional", "structural", "topological", "general", NO_RELATION]
# As in SPARC's base.xml.
WEIGHTS = [306, 154, 156, 87, 98, 3085]
PARTS = ["vagus nerve", "nodose ganglion", "gastric wall", "celiac plexus", "spinal cord", "left atrium"]
CURATORS, DAYS, SET_SIZE = 10, 90, 25
# The share of sentences that get more than one curator, and how many they get.
TEAMS = {"little": (0.1, 2), "double": (1, 2), "total": (1, CURATORS)}


def sparc_rows() -> None:
    from django.core.management import call_command

    from annotator.agreement.annotations import BLIND, read_annotations
    from annotator.projects.models import Project

    with Path(os.devnull).open("w") as quiet:
        call_command("create_project", "sparc", stdout=quiet, stderr=quiet)
        for name in ("curator_a", "curator_b"):
            path = SPARC / "agreement" / f"{name}.xml"
            call_command("import_corpus", "sparc", str(path), annotator=name, stdout=quiet, stderr=quiet)
    work = read_annotations(Project.objects.get(slug="sparc"), None)
    table = work.table.only(work.made(BLIND))
    pairs = np.bincount(table.relations[0], minlength=len(table.sentence))
    as_many = np.array([len(set(pairs[table.sentence == sentence])) == 1 for sentence in table.sentence])
    for name, rows in (("All sentences", table), ("Both have as many pairs", table.only(as_many))):
        [merged] = AgreementReport(rows, work.names, merges={"general": NO_RELATION}).curator_pairs
        pair = merged | merged["unmerged"]
        print(
            f"{name} ({pair['sentences']}): {pair['matched']} matched, {pair['only_first']} / {pair['only_second']} "
            f"unmatched, {pair['agreement']}, kappa {pair['kappa']} ({pair['kappa'].range}), with unmatched "
            f"{pair['kappa_with_unmatched']}; general merged: {merged['agreement']}, kappa {merged['kappa']}"
        )


def made_up(rng: random.Random, number: int, slips: list[float]) -> tuple[str, list[Markup]]:
    """A sentence, and for each rate of slips an annotation with labels, boundaries and mentions that go astray."""
    parts = rng.sample(PARTS, rng.choices([2, 3, 4, 5, 6], [30, 30, 22, 12, 6])[0])
    text = f"In rat {number}, fibres {'were ' * rng.randrange(8)}traced to the {' and the '.join(parts)}."
    truth = {ends: rng.choices(LABELS, WEIGHTS)[0] for ends in combinations(parts, 2)}
    markups = []
    for slip in slips:
        starts = {part: text.index(part) for part in parts if rng.random() > slip / 5}
        mentions = [
            Mention(part, ((start - 4 * (rng.random() < slip / 2), start + len(part)),), "structure")
            for part, start in starts.items()
        ]
        relations = [
            Relation(head, tail, rng.choices(LABELS, [1, 1, 1, 1, 2, 6])[0] if rng.random() < slip else label)
            for (head, tail), label in truth.items()
            if head in starts and tail in starts
        ]
        markups.append(Markup(tuple(mentions), tuple(relations)))
    return text, markups


def build_team(slug: str, pairs: int, share: float, overlap: int) -> str:
    """Three months' work, with three calibration sets and a third of the disputes settled. Gives the lead's session."""
    from django.test import Client
    from django.utils import timezone

    from annotator.core.chunks import chunks
    from annotator.corpus.models import Sentence, State
    from annotator.curation.gold import annotations_fingerprint, iter_annotated, refresh_states
    from annotator.curation.models import Assignment, Revision, Verdict
    from annotator.projects import schemas
    from annotator.projects.creation import create_project
    from annotator.projects.members import add_member
    from annotator.projects.models import Role

    rng, project = random.Random(0), create_project(slug, schemas.template("connectivity"))
    lead = add_member(project, f"{slug}-lead", Role.LEAD)
    people = [project.members.create(name=f"curator-{letter}", role=Role.CURATOR) for letter in "abcdefghij"]
    sets = [project.calibrations.create(name=f"Set {n}", guidelines=project.guidelines.get()) for n in (1, 2, 3)]
    source = project.imports.create(position=0, name="made-up", published=True, settled=True)
    common = {"project": project, "source": source, "split": "training"}
    document = project.documents.create(name="made-up", **common)
    sentences: list[Sentence] = []
    revisions, assignments, labelled = [], [], 0
    while labelled < pairs:
        stage = len(sentences) // SET_SIZE
        team = people if stage < len(sets) else rng.sample(people, overlap if rng.random() < share else 1)
        slips = [(0.04 + people.index(each) / 150) * max(1, 3.5 - stage) for each in team]
        text, markups = made_up(rng, len(sentences), slips)
        row = Sentence(document=document, text=text, digest=0, rank=0, start_json=Markup().dumps(), **common)
        sentences.append(row)
        for member, markup in zip(team, markups, strict=True):
            seconds = rng.lognormvariate(2.5, 0.5)
            revisions.append(
                Revision(sentence=row, member=member, number=1, markup_json=markup.dumps(), seconds=seconds)
            )
            assignments += [Assignment(calibration=each, sentence=row, member=member) for each in sets[stage:][:1]]
            labelled += len(markup.relations)
    Sentence.objects.bulk_create(sentences)
    Revision.objects.bulk_create(revisions)
    Assignment.objects.bulk_create(assignments)
    for ago, day in enumerate(chunks(reversed(revisions), len(revisions) // DAYS + 1)):
        Revision.objects.filter(pk__in=[each.pk for each in day]).update(created=timezone.now() - timedelta(ago))
    ids = [each.pk for each in sentences]
    refresh_states(project, ids)
    Verdict.objects.bulk_create(
        Verdict(
            sentence_id=case.id,
            member=lead,
            basis=annotations_fingerprint(case.annotations),
            markup_json=work.markup_json,
        )
        for case in list(iter_annotated(Sentence.objects.filter(project=project, state=State.DISPUTED)))[::3]
        for work in rng.sample(case.annotations, 1)
    )
    refresh_states(project, ids)
    client = Client()
    client.force_login(project.members.get(pk=lead.pk).user)  # type: ignore[arg-type]
    return client.cookies["sessionid"].value


def visit(site: Site, path: str, session: str) -> float:
    start = time.perf_counter()
    response = site.get(path, cookies={"sessionid": session}, allow_redirects=False)
    if response.status_code != 200:
        raise SystemExit(f"{path} answered {response.status_code}.\n{site.log}")
    return time.perf_counter() - start


def time_dashboard(site: Site, slug: str, session: str) -> None:
    site.start("--no-worker")
    # A lead comes by way of the project's front page, which computes no agreement.
    visit(site, f"/projects/{slug}/", session)
    page = f"/projects/{slug}/agreement/"
    first, *later = (visit(site, page, session) for _ in range(4))
    hardest = [visit(site, f"{page}?match=overlap&merge=general=no-relation", session) for _ in range(3)]
    site.stop()
    print(
        f"{slug}: first visit {first:.2f} s, later {statistics.median(later):.2f} s, "
        f"by overlap and merged {statistics.median(hardest):.2f} s"
    )


def main() -> None:
    from django.core.management import call_command

    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=100_000)
    pairs = parser.parse_args().pairs
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        # This process writes the teams straight into the site's own database.
        os.environ.clear()
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE="annotator.config.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        sparc_rows()
        for slug, (share, overlap) in TEAMS.items():
            time_dashboard(site, slug, build_team(slug, pairs, share, overlap))


if __name__ == "__main__":
    main()
