"""The cost of a round and of scoring, beside the baseline's in the same run. All times are CPU seconds."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from transformers import AutoTokenizer, ElectraConfig, ElectraModel

from benchmarks.learner import cache
from benchmarks.learner.baseline import BATCH, Baseline, all_pairs, count_steps, judged_pairs
from benchmarks.learner.corpus import SCHEMA, Fold, fold, pool, read
from benchmarks.support.data import SPARC
from ml.markup import Example
from ml.nn.encoders import FALLBACK_ENCODER, load_encoder
from ml.nn.frozen_layers import forget_states
from ml.nn.settings import TrainingSettings
from ml.relations.comparison import clearly_worse
from ml.relations.metrics import evaluate
from ml.relations.model import RelationModel
from ml.relations.training import MAX_VALIDATION, train
from ml.sampling.shortlist import SCORED, shortlist
from ml.sampling.strategies import rank

MID = {"embedding_size": 384, "hidden_size": 512, "num_attention_heads": 8, "intermediate_size": 2048}
SCORED_BATCHES = 20
# A worker's first round has no kept states.
ROUNDS = 3
# As in the worker's rounds.
MAX_TEST = 500


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def _prepare(shape: str) -> tuple[str, Path]:
    """An encoder, and a saved model on it. "mid" has Bio-ELECTRA Mid's shape, random weights and MiniLM's words."""
    if shape == "minilm":
        cache.trained("fold0", fold(0))
        return FALLBACK_ENCODER, cache.CACHE / "ours" / "fold0"
    encoder, model = cache.CACHE / "mid", cache.CACHE / "ours" / "mid"
    if not (model / "model.json").exists():
        ElectraModel(ElectraConfig.from_dict({"num_hidden_layers": 12, **MID})).save_pretrained(encoder)
        AutoTokenizer.from_pretrained(FALLBACK_ENCODER).save_pretrained(encoder)
        RelationModel.untrained(load_encoder(str(encoder)), SCHEMA).save(model)
    return str(encoder), model


def _round(source: Path, target: Path, parts: Fold, unlabelled: Sequence[Example], seed: int) -> None:
    """All that the worker does in a round, but for the database. The last 25 training sentences are new."""
    old = RelationModel.load(source)
    new = {example.id for example in parts.training[-25:]}
    validation, test = parts.validation[:MAX_VALIDATION], parts.test[:MAX_TEST]
    model = train(parts.training, validation, SCHEMA, start=old, new=new, settings=TrainingSettings(seed=seed))
    clearly_worse(validation, model.score(validation), old.score(validation), SCHEMA)
    evaluate(test, model.score(test), SCHEMA)
    chosen = shortlist(unlabelled, model.schema, model.words, seed=seed)[:SCORED]
    scores = model.score(chosen)
    for index in rank(chosen, scores):
        scores.relations(index)
    model.save(target)


def _baseline_scoring(baseline: Baseline, examples: Sequence[Example]) -> float:
    """From a sample of its batches."""
    texts = all_pairs(examples)
    starts = np.linspace(0, len(texts) // BATCH - 1, SCORED_BATCHES, dtype=int) * BATCH
    sample = [text for start in starts for text in texts[start : start + BATCH]]
    return _seconds(lambda: baseline.score(sample)) * len(texts) / len(sample)


def _compare(name: str, ours: float, theirs: float) -> None:
    print(f"{name:48} {ours:7.1f} s against {theirs:7.1f} s: {theirs / ours:.1f} times as fast", flush=True)


def round_time(shape: str, steps: int) -> None:
    """Both sides have fold 0's labels: they train on its training part, and score its test part."""
    encoder, folder = _prepare(shape)
    parts, unlabelled = fold(0), pool()
    baseline, rows = Baseline(encoder), judged_pairs(parts.training)
    run = baseline.steps(rows)
    next(run)  # The first step allocates the optimizer's state.
    training = _seconds(lambda: list(islice(run, steps))) * count_steps(rows) / steps
    scoring = _baseline_scoring(baseline, [*unlabelled, *parts.test])
    print(f"Baseline: training {training:.0f} s (from {steps} steps), scoring {scoring:.0f} s")
    forget_states()
    with TemporaryDirectory() as saved:
        for seed in range(ROUNDS):
            labelled = parts._replace(training=parts.training[: len(parts.training) - 25 * (ROUNDS - 1 - seed)])
            work = partial(_round, Path(saved) if seed else folder, Path(saved), labelled, unlabelled, seed)
            _compare(f"Round {seed + 1} of a worker", _seconds(work), training + scoring)


def scoring_time(shape: str) -> None:
    encoder, folder = _prepare(shape)
    baseline, model = Baseline(encoder), RelationModel.load(folder)
    for name in ("base.xml", "pool.xml"):
        _score_file(name, baseline, model)


def _score_file(name: str, baseline: Baseline, model: RelationModel) -> None:
    examples = read(SPARC / name)
    theirs = _baseline_scoring(baseline, examples)
    marks: list[float] = []
    ours = _seconds(lambda: model.score(examples, lambda *_: marks.append(time.process_time()), quantised=True))
    _compare(f"Scoring {name}", ours, theirs)
    _compare("  less preparing int8, and the first batch", ours - (marks[1] - marks[0]), theirs)
