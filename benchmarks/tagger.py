"""The mention tagger against a vocabulary: python -m benchmarks.tagger NAME... See docs/figures.md.

Results are kept in .cache/tagger, so that a run can be resumed. Delete that folder after changing the tagger.
"""

import dataclasses
import hashlib
import importlib
import json
import statistics
import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from benchmarks.mention_corpora import CACHE, Corpus, corpus, dictionary_of, folds, sparc_terms
from benchmarks.support.keystrokes import correct_mentions
from ml.markup import Mention
from ml.nn.encoders import FALLBACK_ENCODER, load_encoder
from ml.nn.evaluation import DRAWS, interval
from ml.sampling import tagger_shortlist
from ml.sampling.strategies import rank
from ml.schema import Schema, SchemaTerm
from ml.text.tagger.cases import Case
from ml.text.tagger.lexicon import RoleCounts, term_roles
from ml.text.tagger.metrics import MentionsPerCase, evaluate, mention_metrics
from ml.text.tagger.model import Tagger
from ml.text.tagger.training import TAGGER_SETTINGS, train
from ml.text.vocabulary import Matcher

# The encoder trains on this many sentences: about what a project has after thirty rounds.
SUBSET = 800
SIZES = (25, 100, 300, None)


def kept(name: str, compute: Callable[[], Any]) -> Any:
    path = CACHE / "results" / f"{name}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def schema_of(data: Corpus) -> Schema:
    return Schema(tuple(map(SchemaTerm, data.types)))


def first(cases: Sequence[Case], count: int | None) -> list[Case]:
    """Whole documents, in an order that is random and the same each time."""
    return sorted(cases, key=lambda case: hashlib.md5(case.document.encode()).digest())[:count]


def marks_of(tagger: Tagger, cases: Sequence[Case]) -> MentionsPerCase:
    return [each.markup.mentions for each in tagger.score([case.given for case in cases]).marked(Matcher([]))]


def _corrections(case: Case, marked: Sequence[Mention]) -> int:
    start, gold = ([(each.start, each.end) for each in mentions] for mentions in (marked, case.gold))
    return correct_mentions(case.text, start, gold)[2]


@cache
def _sparc_roles() -> RoleCounts:
    return term_roles(sparc_terms())


def _cross_validated(size: int | None) -> dict[str, Any]:
    data = corpus("sparc")
    cases: list[Case] = []
    marks: list[Sequence[Mention]] = []
    for training, test in folds(data.training):
        cases += test
        marks += marks_of(train(first(training, size), schema_of(data), terms=_sparc_roles()), test)
    return _saving(cases, marks)


def _saving(cases: Sequence[Case], marks: MentionsPerCase) -> dict[str, Any]:
    _, documents = np.unique([case.document for case in cases], return_inverse=True)
    ours = np.bincount(documents, list(map(_corrections, cases, marks)))
    theirs = np.bincount(documents, [_corrections(case, case.matches) for case in cases])
    draws = np.random.default_rng(0).integers(len(ours), size=(DRAWS, len(ours)))
    saved = interval(1 - ours[draws].sum(axis=1) / theirs[draws].sum(axis=1))
    return evaluate(cases, marks) | {"ours": ours.sum(), "theirs": theirs.sum(), "saved": saved}


def sparc() -> None:
    for size in SIZES:
        got = kept(f"sparc-{size}", partial(_cross_validated, size))
        _print_saving(f"base.xml, trained on {size or 'all the other'} sentences", got)


def _shifted(forward: bool, size: int | None, *, vocabulary: bool) -> dict[str, Any]:
    data = corpus("sparc")
    training, test = (data.training, data.validation) if forward else (data.validation, data.training)
    if not vocabulary:
        training, test = ([replace(case, matches=()) for case in part] for part in (training, test))
    tagger = train(first(training, size), schema_of(data), terms=_sparc_roles() if vocabulary else {})
    return _saving(test, marks_of(tagger, test))


def shift() -> None:
    """Trains on one of SPARC's two samples, and marks the other."""
    for forward, size, vocabulary in ((True, None, True), (False, None, True), (False, 25, False), (False, 100, False)):
        sample = "base.xml" if forward else "the iterations"
        name = f"{size or 'all'} of {sample}, {'a' if vocabulary else 'no'} vocabulary"
        _print_saving(name, kept(f"shift {name}", partial(_shifted, forward, size, vocabulary=vocabulary)))


def _print_saving(name: str, got: dict[str, Any]) -> None:
    print(
        f"{name}: {got['ours']:.0f} corrections against "
        f"{got['theirs']:.0f}, {1 - got['ours'] / got['theirs']:.1%} fewer ({got['saved'][0]:.1%} to "
        f"{got['saved'][1]:.1%}); {_scores(got['tagger'])}; the vocabulary has {_scores(got['vocabulary'])}"
    )


def _scores(figures: dict[str, Any]) -> str:
    return ", ".join(f"{name} {figures[name] or 0:.1%}" for name in ("precision", "recall", "f1"))


def _scored(name: str, part: str, size: int | None, model: str) -> dict[str, Any]:
    data = corpus(name)
    training, held_out = first(data.training, size), getattr(data, part)
    start = load_encoder(FALLBACK_ENCODER) if model == "encoder" else None
    began = time.process_time()
    if model == "dictionary":
        matcher = dictionary_of(training)
        trained = time.process_time()
        marks: MentionsPerCase = [matcher.find(case.text) for case in held_out]
    else:
        tagger = train(training, schema_of(data), start=start, terms=None if start else {})
        trained = time.process_time()
        marks = marks_of(tagger, held_out)
    return evaluate(held_out, marks) | {"training": trained - began, "marking": time.process_time() - trained}


def other_schemas(part: str, model: str) -> None:
    for name in ("bc5cdr", "anatem"):
        for size in (SUBSET,) if model == "encoder" else (SUBSET, None):
            got = kept(f"{name}-{part}-{size}-{model}", partial(_scored, name, part, size, model))
            low, high = got["intervals"]["f1"]
            print(
                f"{name} {part}, {model}, {size or 'all'} sentences: {_scores(got['tagger'])} ({low:.1%} to "
                f"{high:.1%}); {got['training']:.0f} CPU s to train, {got['marking']:.0f} to mark {got['sentences']:,}",
                flush=True,
            )


def _labelled_by(strategy: str, seed: int) -> float:
    data = corpus("bc5cdr")
    pool = [data.training[index] for index in np.random.default_rng(seed).permutation(len(data.training))[:1500]]
    chosen = list(range(25))
    while len(chosen) < 200:
        rest = [index for index in range(len(pool)) if index not in chosen]
        order: Sequence[int] = range(25)
        if strategy != "random":
            given = [pool[index].given for index in rest]
            scores = train([pool[index] for index in chosen], schema_of(data)).score(given)
            order = rank(given, scores, strategy=strategy, limit=25, seed=seed)
        chosen += [rest[place] for place in order]
    validation = first(data.validation, 1500)
    return mention_metrics(validation, marks_of(train([pool[i] for i in chosen], schema_of(data)), validation))["f1"]


def sampling() -> None:
    for strategy in ("uncertainty", "random"):
        runs = [kept(f"sampling-{strategy}-{seed}", partial(_labelled_by, strategy, seed)) for seed in range(3)]
        print(f"bc5cdr validation, 200 sentences by {strategy}: F1 {statistics.mean(runs):.1%}", np.round(runs, 3))


def cost() -> None:
    """What the word model adds to a round with relations, at the most sentences that each step takes."""
    data = corpus("sparc")
    began = time.process_time()
    tagger = train((data.training + data.validation)[:1000], schema_of(data), terms=_sparc_roles())
    trained = time.process_time()
    marks_of(tagger, (data.training * 4)[:2600])
    print(
        f"Training on 1,000 sentences: {trained - began:.1f} CPU s. Marking 2,600: {time.process_time() - trained:.1f}"
    )


def _quick_rounds() -> dict[str, float]:
    data, encoder = corpus("bc5cdr"), load_encoder(FALLBACK_ENCODER)
    cases = [replace(case, id=number) for number, case in enumerate(first(data.training, 250))]
    schema, validation = schema_of(data), first(data.validation, 600)
    tagger = train(cases[:150], schema, start=encoder)
    results = {"a full training on 150": mention_metrics(validation, marks_of(tagger, validation))["f1"]}
    for size in range(175, 251, 25):
        settings = dataclasses.replace(TAGGER_SETTINGS, seed=size)
        tagger = train(cases[:size], schema, start=tagger, new=range(size - 25, size), settings=settings)
    results["then four quick rounds to 250"] = mention_metrics(validation, marks_of(tagger, validation))["f1"]
    full = train(cases, schema, start=encoder)
    return results | {"a full training on 250": mention_metrics(validation, marks_of(full, validation))["f1"]}


def quick() -> None:
    for name, f1 in kept("quick-rounds", _quick_rounds).items():
        print(f"bc5cdr validation, {name}: F1 {f1:.1%}", flush=True)


def round_time() -> None:
    """The models' work in a quick round with mentions only, at the most sentences that each step takes."""
    data = corpus("bc5cdr")
    cases = [replace(case, id=number) for number, case in enumerate(first(data.training, 1000))]
    old = train(cases[:8], schema_of(data), start=load_encoder(FALLBACK_ENCODER))
    pool = [case.given for case in data.training + data.validation][: tagger_shortlist.SCREENED]
    # A worker has imported all that int8 needs by its second round.
    importlib.import_module("ml.nn.int8")
    began = time.process_time()
    tagger = train(cases, schema_of(data), start=old, new=range(25))
    trained = time.process_time()
    for model, count in ((tagger, 300), (old, 300), (tagger, 500), (tagger, 105)):
        marks_of(model, data.validation[:count])
    shortlist = tagger_shortlist.shortlist(pool, tagger)
    rank(shortlist, tagger.score(shortlist))
    print(f"A quick round: {time.process_time() - began:.0f} CPU s, {trained - began:.0f} of them training", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    whole = {"sparc": sparc, "shift": shift, "sampling": sampling, "cost": cost, "quick": quick, "round": round_time}
    parser.add_argument("names", nargs="+", choices=(*whole, "dictionary", "words", "encoder"))
    parser.add_argument("--part", choices=("validation", "test"), default="validation", help="of anatem and bc5cdr")
    options = parser.parse_args()
    for name in options.names:
        whole.get(name, partial(other_schemas, options.part, name))()


if __name__ == "__main__":
    main()
