"""How many labels flipped at random reach the top of the review queue: python -m benchmarks.label_review"""

import random
import statistics
import time
from collections.abc import Mapping

from msgspec.structs import replace

from benchmarks.learner.corpus import SCHEMA, labelled
from benchmarks.support.sources import random_source, recorded_source
from ml.markup import Example
from ml.relations.scorer import Scorer
from ml.sampling.label_errors import suspect_labels
from ml.sampling.learners import word_learners
from ml.schema import NO_RELATION

FLIPPED, TOP, MISSED, SEEDS = 0.05, 0.1, 100, 5

Pair = tuple[int, str, str]


def flip(examples: list[Example], seed: int) -> tuple[list[Example], dict[Pair, str]]:
    """A flipped target becomes no-relation, and a flipped no-relation becomes one of the targets."""
    draw = random.Random(seed)
    labels = {(one.id, each.head, each.tail): each.label for one in examples for each in one.markup.relations}
    eligible = [pair for pair, label in labels.items() if label in SCHEMA.targets or label == NO_RELATION]
    flips = {
        pair: draw.choice(sorted(SCHEMA.targets)) if labels[pair] == NO_RELATION else NO_RELATION
        for pair in draw.sample(eligible, round(FLIPPED * len(eligible)))
    }

    def noisy(one: Example) -> Example:
        relations = (replace(r, label=flips.get((one.id, r.head, r.tail), r.label)) for r in one.markup.relations)
        return replace(one, markup=replace(one.markup, relations=tuple(relations)))

    return [noisy(one) for one in examples], flips


def measure(title: str, sources: Mapping[str, Scorer]) -> None:
    print(title)
    shares, lost_targets, first_missed = [], [], []
    began = time.process_time()
    for seed in range(SEEDS):
        examples, flips = flip(labelled(), seed)
        queue = suspect_labels(examples, SCHEMA, word_learners(SCHEMA), sources=sources)
        top = {(each.example.id, each.relation.head, each.relation.tail) for each in queue[: round(TOP * len(queue))]}
        shares.append(len(top & flips.keys()) / len(flips))
        lost_targets += [pair in top for pair, label in flips.items() if label == NO_RELATION]
        # The page lists the possibly missed relations by themselves too.
        missed = [each for each in queue if each.relation.label not in SCHEMA.targets][:MISSED]
        listed = {(each.example.id, each.relation.head, each.relation.tail) for each in missed}
        first_missed += [pair in listed for pair, label in flips.items() if label == NO_RELATION]
    print(f"{len(flips)} flips among {len(queue):,} labels; {(time.process_time() - began) / SEEDS:.1f} CPU s a search")
    print(
        f"In the top tenth: {statistics.mean(shares):.1%} (from {min(shares):.1%} to {max(shares):.1%} over the seeds)"
    )
    print(f"Of the targets that were flipped to no-relation: {statistics.mean(lost_targets):.1%}")
    print(f"Of those, among the first {MISSED} possibly missed relations: {statistics.mean(first_missed):.1%}")


def main() -> None:
    measure("The word model alone", {})
    measure("With the recorded language model", {"recorded": recorded_source()})
    measure("With a random source too", {"recorded": recorded_source(), "random": random_source(labelled(), SCHEMA)})


if __name__ == "__main__":
    main()
