"""The mention tagger's part in a round."""

from dataclasses import asdict, replace
from functools import partial

from annotator.corpus.models import Split
from annotator.jobs.context import JobContext
from ml.nn.encoders import load_encoder
from ml.pipeline import Pipeline
from ml.relations.training import MAX_VALIDATION
from ml.text.tagger import metrics
from ml.text.tagger.cases import Case
from ml.text.tagger.training import TAGGER_SETTINGS, train
from models_app.learning import datasets
from models_app.learning.evaluation import predict_mentions
from models_app.learning.models import ModelVersion


def train_tagger(
    run: JobContext,
    version: ModelVersion,
    pipeline: Pipeline,
    cases: list[Case],
    *,
    new: set[int],
    start: Pipeline | None,
    old: Pipeline | None,
) -> None:
    """Trains one, going on from `start` if there is one, and lets it pre-mark if it beats the vocabulary.

    Beside a relation model it is the word model alone, as a round has time for one encoder. With mentions only it
    has the encoder, and is what the version is judged by against the `old` one.
    """
    project, alone = run.project, pipeline.relations is None
    settings = replace(TAGGER_SETTINGS, seed=version.number)
    pipeline.tagger = train(
        cases,
        project.schema,
        start=(start and start.tagger) or (load_encoder(project.encoder or None) if alone else None),
        new=new,
        settings=settings,
        progress=partial(run.progress, "Training the mention tagger"),
    )
    validation = datasets.mention_dataset(project, Split.VALIDATION, limit=MAX_VALIDATION).cases
    progress = partial(run.progress, "Checking the mention tagger")
    marks = predict_mentions(pipeline, validation, progress)
    figures = metrics.evaluate(validation, marks)
    pipeline.premarks = metrics.beats_vocabulary(figures)
    version.tagging = {
        "sentences": len(cases),
        "mentions": sum(len(case.gold) for case in cases),
        "validation": figures,
        "premarks": pipeline.premarks,
    }
    if alone:
        card = pipeline.tagger.card
        version.encoder, version.encoder_note, version.settings = card.encoder_name, card.encoder_note, asdict(settings)
        version.held_back = bool(
            old and metrics.clearly_worse(validation, marks, predict_mentions(old, validation, progress))
        )
