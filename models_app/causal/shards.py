"""Extraction in shards. Only the models' work is divided, since learning and merging names needs every sentence."""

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
# About how many stages `analyse` reports, for the progress bar.
_STAGES = 4


@lru_cache(maxsize=1)
def _cached_model(file: str) -> CausalModel:
    return load_model(TrainedModel(file=file))


class ExtractionTask(ShardTask):
    keep_results: ClassVar[bool] = True

    file: str
    disease_only: bool
    # The number of sentences in the whole job.
    sentences: int

    def load(self) -> CausalModel:
        return _cached_model(self.file)

    def compute(self, given: list[Example], progress: ShardProgress) -> PartialFindings:
        stages: set[str] = set()

        def report(stage: str, done: float, total: float) -> None:
            stages.add(stage)
            progress(min((len(stages) - 1 + done / (total or 1)) / _STAGES, 1))

        # The models choose how to run from the job's size. With one shard, they can count the sentences themselves.
        with job_size(self.sentences if self.sentences > SHARD_SIZE else 0):
            return analyse(self.load(), given, disease_only=self.disease_only, report=report)


def extract_in_shards(
    context: JobContext | None,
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

    task = ExtractionTask(file, bool(glossary.disease_id), len(sentences))
    report("Loading the model", 0, 0)
    with sharded(
        context, task, (with_glossary_mentions(each, glossary) for each in chunks(sentences, SHARD_SIZE)), progress
    ) as results:
        parts = list(results)
    report("Merging names", 0, 0)
    return combine(parts, len(given), glossary, terms)
