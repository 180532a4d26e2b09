import argparse
from collections.abc import Callable

import torch

from benchmarks.learner import accuracy, learning_curves, paper, sampling, speed
from benchmarks.learner.corpora import CORPORA
from benchmarks.learner.corpus import FOLDS

BENCHMARKS: dict[str, Callable[[argparse.Namespace], None]] = {
    "accuracy": lambda options: accuracy.against_baseline(options.folds),
    "learning-curves": lambda options: learning_curves.learning_curves(options.corpora),
    "weak-labels": lambda options: learning_curves.weak_labels(),
    "int8": lambda options: accuracy.int8(options.folds),
    "quick-rounds": lambda options: accuracy.quick_rounds(options.folds),
    "paper-split": lambda options: paper.paper_split(),
    "round": lambda options: speed.round_time(options.shape, options.steps),
    "scoring": lambda options: speed.scoring_time(options.shape),
    "simulation": lambda options: sampling.simulation(),
    "shortlist": lambda options: sampling.shortlist_recall(),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learner", description="See docs/figures.md.")
    parser.add_argument("benchmarks", nargs="+", choices=BENCHMARKS)
    parser.add_argument("--folds", nargs="+", type=int, choices=range(FOLDS), default=range(FOLDS))
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA, help="of the learning curves")
    parser.add_argument("--shape", choices=("minilm", "mid"), default="minilm", help="of the encoder, in timings")
    parser.add_argument("--steps", type=int, default=50, help="of the baseline's training that are timed")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    for name in options.benchmarks:
        BENCHMARKS[name](options)


main()
