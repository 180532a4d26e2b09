"""Replays the labelling of a corpus under several strategies, as in Table 4 and Figure 1 of Ozyurt et al. (2021)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.model_selection import GroupKFold

from ml.errors import InputError
from ml.markup import Example
from ml.nn.progress import Progress, stage_progress
from ml.relations.outcomes import outcomes_of, target_metrics
from ml.relations.pairs import without_disallowed
from ml.sampling.learners import Learner
from ml.sampling.learning_curves import SimulationStep, summarise
from ml.sampling.strategies import rank
from ml.sampling.strategy_names import check_strategy
from ml.schema import Schema


@dataclass(frozen=True, kw_only=True)
class SimulationPlan:
    strategies: Sequence[str] = ("uncertainty",)
    seeds: int = 2
    folds: int = 5
    batch_size: int = 25
    # How many sentences a run labels, if its pool has as many.
    budget: int = 500


def simulate(
    examples: Sequence[Example],
    schema: Schema,
    new_learner: Callable[[int], Learner],
    plan: SimulationPlan,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Plain JSON, as `learning_curves.summarise` describes. Random sampling always runs, as the control.

    Each fold of documents is held out in turn. Runs with one seed start from the same random batch.
    """
    allowed = (replace(each, markup=without_disallowed(each.markup, schema)) for each in examples)
    distinct = {example.text: example for example in allowed if example.markup.relations}
    examples = [replace(example, id=number) for number, example in enumerate(distinct.values())]
    _check(examples, schema, plan)
    folds = _folds(examples, plan.folds)
    budget = min(plan.budget, *(len(pool) for pool, _ in folds))
    strategies = list(dict.fromkeys([*plan.strategies, "random"]))
    runs: dict[str, list[list[list[SimulationStep]]]] = {strategy: [[] for _ in folds] for strategy in strategies}
    work = list(product(strategies, range(len(folds)), range(plan.seeds)))
    for done, (strategy, fold, seed) in enumerate(work):
        report, steps = stage_progress(progress, done / len(work), (done + 1) / len(work)), []
        for step in _run(*folds[fold], schema, new_learner(seed), strategy, plan.batch_size, budget, seed):
            steps.append(step)
            report(int(step.sentences), budget)
        runs[strategy][fold].append(steps)
    return summarise({strategy: np.array(steps) for strategy, steps in runs.items()})


def _documents(examples: Sequence[Example]) -> list[str]:
    return [example.document or example.text for example in examples]


def _count_targets(examples: Sequence[Example], schema: Schema) -> int:
    return sum(relation.label in schema.targets for example in examples for relation in example.markup.relations)


def _check(examples: Sequence[Example], schema: Schema, plan: SimulationPlan) -> None:
    for strategy in plan.strategies:
        check_strategy(strategy)
    if plan.folds < 2 or min(plan.seeds, plan.batch_size, plan.budget) < 1:
        raise InputError("A simulation needs two folds or more, and at least 1 for its seeds, batch size and budget.")
    if (documents := len(set(_documents(examples)))) < plan.folds:
        raise InputError(f"{plan.folds} folds need labelled pairs from as many documents, and there are {documents}.")
    if not _count_targets(examples, schema):
        raise InputError("No pair has a target label, so there is nothing for a simulation to find.")


def _folds(examples: Sequence[Example], count: int) -> list[tuple[list[Example], list[Example]]]:
    splits = GroupKFold(count).split(examples, groups=_documents(examples))
    return [([examples[index] for index in pool], [examples[index] for index in held_out]) for pool, held_out in splits]


def _run(
    pool: list[Example],
    held_out: list[Example],
    schema: Schema,
    learner: Learner,
    strategy: str,
    batch_size: int,
    budget: int,
    seed: int,
) -> Iterator[SimulationStep]:
    labelled: list[Example] = []
    pool = [pool[index] for index in np.random.default_rng(seed).permutation(len(pool))]
    batch, in_pool = list(range(batch_size)), _count_targets(pool, schema)
    while len(labelled) < budget:
        chosen = set(batch[: budget - len(labelled)])
        labelled = labelled + [pool[index] for index in sorted(chosen)]
        pool = [example for index, example in enumerate(pool) if index not in chosen]
        score = learner(labelled)
        metrics = target_metrics(outcomes_of(held_out, score(held_out), schema))
        pairs = sum(len(example.markup.relations) for example in labelled)
        found = _count_targets(labelled, schema) / max(in_pool, 1)
        yield SimulationStep(
            len(labelled), pairs, found=found, **{name: value or 0.0 for name, value in metrics.items()}
        )
        # The pool is in random order already, so the control need not score it.
        if strategy != "random" and len(labelled) < budget:
            batch = rank(pool, score(pool), strategy=strategy, batch_size=batch_size, limit=batch_size, seed=seed)
