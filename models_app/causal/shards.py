"""Extraction in shards. Names are learnt and merged over all the sentences, so only the models' reading is divided."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

from annotator.corpus.chunks import chunks
from annotator.jobs.run import Run
from annotator.jobs.shards import Progress, Work, sharded
from ml.causal.card import Report
from ml.causal.extraction import Portion, gathered, glossed, read
from ml.causal.findings import Findings
from ml.causal.glossary import Glossary
from ml.causal.model import CausalModel
from ml.causal.papers import worth_reading
from ml.markup import Example
from ml.relations.scoring import part_of_job
from ml.text.vocabulary import Entry
from models_app.causal.models import TrainedModel
from models_app.causal.storage import load_model

# Sentences in a shard: a few seconds' work.
SHARD = 500
# `read` reports about so many stages.
_STAGES = 4


@lru_cache(maxsize=1)
def _kept(file: str) -> CausalModel:
    return load_model(TrainedModel(file=file))


class Extracting(Work):
    kept: ClassVar[bool] = True

    file: str
    narrowed: bool
    # Of the whole job.
    sentences: int

    def load(self) -> CausalModel:
        return _kept(self.file)

    def do(self, given: list[Example], progress: Progress) -> Portion:
        stages: set[str] = set()

        def report(stage: str, done: float, total: float) -> None:
            stages.add(stage)
            progress(min((len(stages) - 1 + done / (total or 1)) / _STAGES, 1))

        # In a job of one shard, each model can see for itself how much it has to read.
        with part_of_job(self.sentences if self.sentences > SHARD else 0):
            return read(self.load(), given, narrowed=self.narrowed, report=report)


def extract_in_shards(
    run: Run | None,
    file: str,
    given: Sequence[Example],
    titles: Mapping[str, str],
    glossary: Glossary,
    terms: Sequence[Entry],
    report: Report,
) -> Findings:
    sentences = worth_reading(given, titles, glossary)

    def progress(shards: float) -> None:
        report("Finding causes and effects", shards, -(-len(sentences) // SHARD))

    work = Extracting(file, bool(glossary.disease_id), len(sentences))
    report("Loading the model", 0, 0)
    with sharded(run, work, (glossed(each, glossary) for each in chunks(sentences, SHARD)), progress) as results:
        portions = list(results)
    report("Merging names", 0, 0)
    return gathered(portions, len(given), glossary, terms)
