"""Stand-ins for what would take hours to train, made inside a site. The pages that show them do their real work."""

import random
from pathlib import Path

from msgspec.structs import replace

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.gold import iter_annotated
from annotator.jobs.runner import run_queued
from annotator.projects.models import Project
from benchmarks.support.causal_findings import findings_of, says
from benchmarks.support.causal_stand_in import finding, install_card
from benchmarks.support.tiny_encoders import build_tiny_electra
from models_app.causal.models import Extraction
from models_app.learning.models import ModelVersion
from models_app.learning.review.models import Doubt
from models_app.learning.review.queue import pair_key

DOUBTED = 0.05
CAUSAL = 0.05


def make_encoder(folder: str) -> None:
    build_tiny_electra(Path(folder))


def add_models() -> None:
    """`lab` takes the model that another project has trained, and doubts a few of its own labels."""
    lab = Project.objects.get(slug="lab")
    ModelVersion.objects.update(project=lab)
    install_card()
    gold = Sentence.objects.filter(project=lab, state=State.GOLD, split=Split.TRAINING)
    markups = {case.id: case.outcome(lab.schema).markup for case in list(iter_annotated(gold))[:: round(1 / DOUBTED)]}
    Doubt.objects.bulk_create(
        Doubt(
            sentence_id=pk,
            pair=pair_key({each.id: each for each in markup.mentions}, markup.relations[0]),
            label=markup.relations[0].label,
            strength=0.9,
        )
        for pk, markup in markups.items()
    )


def find_causes(run_id: int) -> None:
    """Finishes a run with findings in proportion to the project. As in real ones, a few names are far the commonest."""
    run, chance = Extraction.objects.get(pk=run_id), random.Random(0)
    count = round(CAUSAL * Sentence.objects.filter(project=run.project).count())

    def name(kind: str) -> str:
        return f"{kind} {int(count ** chance.random())}"

    readings = (
        says(name("Factor"), name(chance.choice(["factor", "sign"])), document=f"PMC{n // 3}") for n in range(count)
    )
    with finding(findings_of(*(replace(each, doubt=chance.random()) for each in readings))):
        assert run.job_id
        run_queued(run.job_id)
