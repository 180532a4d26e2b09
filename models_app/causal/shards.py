"""Extraction in shards. Names are learnt and merged over all the sentences, so only the models' reading is divided."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

from annotator.core.chunks import chunks
from annotator.jobs.context import JobContext
from annotator.jobs.shards import ShardProgress, ShardTask, sharded
from ml.causal.extraction.paper_filter import relevant_sentences
from ml.causal.extraction.pipeline import PartialFindings, analyse, combine, with_glossary_mentions
from ml.causal.findings import Findings
from ml.causal.model.card import StageProgress
from ml.causal.model.causal_model import CausalModel
from ml.causal.names.glossary import Glossary
from ml.markup import Example
from ml.nn.inference import job_size
from ml.text.vocabulary import VocabularyEntry
from models_app.causal.models import TrainedModel
from models_app.causal.storage import load_model

# Sentences in a shard: a few seconds' work.
SHARD_SIZE = 500
# `read` reports about so many stages.
_STAGES = 4


@lru_cache(maxsize=1)
def _kept(file: str) -> CausalModel:
    return load_model(TrainedModel(file=file))


class ExtractionTask(ShardTask):
    kept: ClassVar[bool] = True

    file: str
    disease_only: bool
    # Of the whole job.
    sentences: int

    def load(self) -> CausalModel:
        return _kept(self.file)

    def do(self, given: list[Example], progress: ShardProgress) -> PartialFindings:
        stages: set[str] = set()

        def report(stage: str, done: float, total: float) -> None:
            stages.add(stage)
            progress(min((len(stages) - 1 + done / (total or 1)) / _STAGES, 1))

        # In a job of one shard, each model can see for itself how much it has to read.
        with job_size(self.sentences if self.sentences > SHARD_SIZE else 0):
            return analyse(self.load(), given, disease_only=self.disease_only, report=report)


def extract_in_shards(
    run: JobContext | None,
    file: str,
    given: Sequence[Example],
    titles: Mapping[str, str],
    glossary: Glossary,
    terms: Sequence[VocabularyEntry],
    report: StageProgress,
) -> Findings:
    sentences = relevant_sentences(given, titles, glossary)

    def progress(shards: float) -> None:
        report("Finding causes and effects", shards, -(-len(sentences) // SHARD_SIZE))

    work = ExtractionTask(file, bool(glossary.disease_id), len(sentences))
    report("Loading the model", 0, 0)
    with sharded(
        run, work, (with_glossary_mentions(each, glossary) for each in chunks(sentences, SHARD_SIZE)), progress
    ) as results:
        portions = list(results)
    report("Merging names", 0, 0)
    return combine(portions, len(given), glossary, terms)
