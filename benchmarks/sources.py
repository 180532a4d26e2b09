"""The sources and their combination on held-out documents: python -m benchmarks.sources [--words]"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks.learner import cache
from benchmarks.learner.corpora import first, load
from benchmarks.learner.corpus import FOLDS, Fold
from benchmarks.support.sources import noisy_source, random_source, recorded_source
from ml.markup import Example, Markup
from ml.nn.encoders import FALLBACK_ENCODER, load_encoder
from ml.nn.progress import Progress
from ml.relations.blend import Blend, PartScores
from ml.relations.calibration import FIXED_THRESHOLD
from ml.relations.classes import classes_of, target_mask
from ml.relations.combination import MODEL, CombinedScorer
from ml.relations.combination_fitting import fit_combination
from ml.relations.outcomes import Outcomes, exact_metrics, outcomes_of, target_metrics
from ml.relations.scorer import Scorer, SuggestionScorer, suggestions_in
from ml.relations.scores import Scores
from ml.relations.set_aside_scores import SetAsideScores
from ml.relations.supervision import from_gold, from_suggestions
from ml.relations.training import train
from ml.relations.word_model import WordModel, vectorise
from ml.schema import Schema

SIZES = {"sparc": (0, 50, 200, None), "semeval": (0, 50, 200, 1000)}


class Stage(NamedTuple):
    """A project part of the way through its labelling."""

    schema: Schema
    training: list[Example]
    validation: list[Example]
    pool: list[Example]
    test: list[Example]


def stage_of(schema: Schema, parts: Fold, size: int | None, seed: int) -> Stage:
    """One validation sentence is labelled for every seven training sentences, as in a project."""
    shuffled = first(parts.training, None, seed)
    training, validation = shuffled[:size], first(parts.validation, size and size // 7, seed)
    pool = [replace(each, markup=Markup(each.markup.mentions)) for each in shuffled[len(training) :]]
    return Stage(schema, training, validation, pool, parts.test)


@dataclass(frozen=True)
class CachedModel:
    """A model's scores on some examples, which are all that it can be asked about."""

    scores: Scores
    set_aside: SetAsideScores

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> Scores:
        offsets, places = (
            self.scores.offsets,
            {each.id: n for n, each in enumerate(self.scores.examples)},
        )
        rows = [row for each in examples for row in range(offsets[places[each.id]], offsets[places[each.id] + 1])]
        return Scores(
            examples, self.scores.schema, self.scores.classes, self.scores.probabilities[rows], self.scores.threshold
        )


def combined(stage: Stage, scorers: Mapping[str, Scorer]) -> CombinedScorer:
    set_aside = model.set_aside if isinstance(model := scorers.get(MODEL), CachedModel) else None
    combination = fit_combination(stage.schema, scorers, stage.training + stage.pool[:600], stage.validation, set_aside)
    return CombinedScorer(stage.schema, scorers, combination)


def weak_labels(stage: Stage, sources: Mapping[str, Scorer]) -> list[Example]:
    suggested = suggestions_in(combined(stage, sources).score(stage.pool))
    return [replace(each, markup=suggested[each.id]) for each in stage.pool if each.id in suggested]


def word_model(name: str, stage: Stage, held_out: list[Example], sources: Mapping[str, Scorer]) -> CachedModel:
    """The learner without its encoder: a second to train in place of minutes, and weaker."""
    classes, vectors = classes_of(stage.schema), vectorise(held_out, stage.schema)
    supervised = from_gold(stage.training, stage.schema) + from_suggestions(weak_labels(stage, sources), stage.schema)
    words = WordModel.fit_with_classes(supervised, stage.schema)
    by_class = np.asarray(words.class_scores(vectors))
    parts = PartScores(np.zeros_like(by_class), words.log_odds(vectors), by_class)
    blend = Blend(network=0, words=1, label_network=0, label_words=1)
    probabilities = np.exp(blend.log_probabilities(parts, target_mask(classes)))
    return CachedModel(Scores(held_out, stage.schema, classes, probabilities, FIXED_THRESHOLD), SetAsideScores())


def trained_model(name: str, stage: Stage, held_out: list[Example], sources: Mapping[str, Scorer]) -> CachedModel:
    """As in a round, it also learns from the sources' combined suggestions for the pool."""

    def score() -> dict[str, object]:
        weak = weak_labels(stage, sources)
        model = train(stage.training, stage.validation, stage.schema, start=load_encoder(FALLBACK_ENCODER), weak=weak)
        set_aside = SetAsideScores.of(model.set_aside_scores) if model.set_aside_scores else SetAsideScores()
        probabilities = model.score(held_out, quantised=False).probabilities
        return {"probabilities": probabilities, "threshold": model.threshold, "aside": msgspec.json.encode(set_aside)}

    kept = cache.arrays(f"ours/sources-{name}", score)
    scores = Scores(held_out, stage.schema, classes_of(stage.schema), kept["probabilities"], float(kept["threshold"]))
    return CachedModel(scores, msgspec.json.decode(kept["aside"].item(), type=SetAsideScores))


def variants(stage: Stage, model: Scorer, source: SuggestionScorer, everything: list[Example]) -> dict[str, Scorer]:
    useless = random_source(everything, stage.schema)
    poor = noisy_source(everything, stage.schema, 0.3, confidence=0.99, seed=2)
    markups = source.suggestions
    half = SuggestionScorer(stage.schema, {pk: each for pk, each in markups.items() if pk % 2})
    bare = {
        pk: Markup(each.mentions, tuple(replace(r, confidence=None) for r in each.relations))
        for pk, each in markups.items()
    }
    return {
        "The model alone": model,
        "The source alone": source,
        "Combined": combined(stage, {MODEL: model, "source": source}),
        "  with a random source too": combined(stage, {MODEL: model, "source": source, "random": useless}),
        "  with a poor, confident source too": combined(stage, {MODEL: model, "source": source, "poor": poor}),
        "  with no confidences": combined(stage, {MODEL: model, "source": SuggestionScorer(stage.schema, bare)}),
        "  if the source read only half": combined(stage, {MODEL: model, "source": half}),
        "The model and a random source": combined(stage, {MODEL: model, "random": useless}),
        "The source and a random one": combined(stage, {"source": source, "random": useless}),
    }


def corpus_of(name: str, fold: int) -> tuple[Schema, Fold, SuggestionScorer]:
    """SemEval has no recorded suggestions, so its source is simulated: its errors are random, unlike a real one's."""
    schema, parts = load(name, fold)
    if name == "sparc":
        return schema, parts, recorded_source()
    examples = [replace(each, id=n) for n, each in enumerate(first(parts.training, 3200, seed=0))]
    parts = Fold(examples[:2000], examples[2000:2200], examples[2200:])
    return schema, parts, noisy_source(examples, schema, 0.6)


def measure(name: str, size: int | None, learn: Callable[..., CachedModel] = trained_model) -> dict[str, Outcomes]:
    by_fold: dict[str, list[Outcomes]] = {}
    for fold in range(FOLDS if name == "sparc" else 1):
        schema, parts, source = corpus_of(name, fold)
        stage = stage_of(schema, parts, size, fold)
        model = learn(f"{name}{fold}-{size}", stage, parts.validation + parts.test, {"source": source})
        everything = sorted((each for part in parts for each in part), key=lambda each: each.id)
        for title, scorer in variants(stage, model, source, everything).items():
            by_fold.setdefault(title, []).append(outcomes_of(stage.test, scorer.score(stage.test), schema))
    return {title: Outcomes(*map(np.concatenate, zip(*folds, strict=True))) for title, folds in by_fold.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sources", description="See docs/figures.md.")
    parser.add_argument("corpora", nargs="*", default=list(SIZES), help="sparc or semeval")
    parser.add_argument("--words", action="store_true", help="the word model alone, in place of the whole learner")
    options = parser.parse_args()
    for name in options.corpora:
        columns = [measure(name, size, word_model if options.words else trained_model) for size in SIZES[name]]
        print(
            f"{name + ': F1, target / exact':38}", *(f"{'all' if size is None else size:>13}" for size in SIZES[name])
        )
        for title in columns[0]:
            scores = [
                [100 * (by(each[title])["f1"] or 0) for by in (target_metrics, exact_metrics)] for each in columns
            ]
            print(f"{title:38}", *(f"{target:6.1f} /{exact:5.1f}" for target, exact in scores), flush=True)


if __name__ == "__main__":
    main()
