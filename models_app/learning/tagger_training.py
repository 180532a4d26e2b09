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
from ml.text.tagger.cross_validation import cross_validated_marks
from ml.text.tagger.lexicon import term_roles
from ml.text.tagger.training import TAGGER_SETTINGS, train
from ml.unit_sizes import for_unit
from models_app.learning import datasets
from models_app.learning.evaluation import predict_mentions
from models_app.learning.models import ModelVersion

# With fewer, cross-validation on the training sentences adds to the evidence.
ENOUGH_VALIDATION_MENTIONS = 100


def train_tagger(
    context: JobContext,
    version: ModelVersion,
    pipeline: Pipeline,
    cases: list[Case],
    *,
    new: set[int],
    start: Pipeline | None,
    old: Pipeline | None,
) -> None:
    """Adds a tagger to the pipeline, continuing from `start` if given. It pre-marks only if it beats the vocabulary.

    A round has time to train one encoder, so in a project with labels the tagger is a word model alone. With
    mentions only, the tagger gets the encoder, and the version is held back if it is worse than the `old` one.
    """
    project, mentions_only = context.project, not context.project.schema.labels
    settings = replace(TAGGER_SETTINGS, seed=version.number, replay=for_unit(TAGGER_SETTINGS.replay, project.schema))
    terms = term_roles([entry.text for entry in pipeline.vocabulary])
    pipeline.tagger = train(
        cases,
        project.schema,
        start=(start and start.tagger) or (load_encoder(project.encoder or None) if mentions_only else None),
        terms=terms,
        new=new,
        settings=settings,
        progress=partial(context.progress, "Training the mention tagger"),
    )
    validation = datasets.mention_dataset(
        project, Split.VALIDATION, limit=for_unit(MAX_VALIDATION, project.schema)
    ).cases
    progress = partial(context.progress, "Checking the mention tagger")
    predicted = predict_mentions(pipeline, validation, progress)
    too_few = sum(len(case.gold) for case in validation) < ENOUGH_VALIDATION_MENTIONS
    checked, marks = (
        cross_validated_marks(cases, project.schema, pipeline.matcher, terms, progress) if too_few else ([], [])
    )
    figures = metrics.evaluate([*validation, *checked], [*predicted, *marks])
    pipeline.premarks = metrics.beats_vocabulary(figures)
    version.tagging = {
        "sentences": len(cases),
        "mentions": sum(len(case.gold) for case in cases),
        "validation": figures,
        "cross_validated": len(checked),
        "premarks": pipeline.premarks,
    }
    if pipeline.relations is None:
        card = pipeline.tagger.card
        version.encoder = card.encoder_name or "the tagger's word model"
        version.encoder_note, version.settings = card.encoder_note, asdict(settings) if mentions_only else {}
        version.held_back = bool(
            old and metrics.clearly_worse(validation, predicted, predict_mentions(old, validation, progress))
        )
