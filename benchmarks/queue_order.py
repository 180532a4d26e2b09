"""What the queue serves, from no labels, with `serve` and its workers: python -m benchmarks.queue_order BENCHMARK

One curator answers with the corpus's own labels. `first-batches` waits for no round, and `likeliest` for every one.
`sources-only` is `likeliest` with SPARC's recorded suggestions, and with no worker after the first ranking.
`likeness` ranks 1,500 sentences at most, with no server.
`word-model` replays `likeliest` on ten splits, with no server and the word model as the learner.
`unfound` draws samples as the queue does, and counts how often the interval holds the truth.
"""

import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks.learner import corpora
from benchmarks.learner.corpus import SCHEMA, labelled
from benchmarks.rounds import Curator
from benchmarks.support.data import SPARC
from benchmarks.support.site import Site
from ml.markup import Example
from ml.nn.encoders import FALLBACK_ENCODER, load_encoder
from ml.relations.combination import MODEL, CombinedScorer
from ml.relations.combination_fitting import fit_combination
from ml.relations.metrics import evaluate
from ml.relations.scorer import SuggestionScorer
from ml.relations.scores import Scores
from ml.sampling.learners import word_learners
from ml.sampling.likeness import likeness
from ml.sampling.strategies import EarlierOrder, earlier_weight, rank, rank_by_value
from ml.sampling.unfound import SampledSentence, estimate_unfound
from ml.schema import Schema
from ml.validation import MAX_MENTIONS

ACTIVE = ("queued", "running")
# Written for this benchmark, before any measurement.
DDI_LABELS = {
    "MECHANISM": (
        "One drug changes how the other is absorbed, metabolised or cleared.",
        "Rifampin lowers the plasma concentration of warfarin.",
    ),
    "EFFECT": (
        "Taken together, the drugs have a changed or harmful effect.",
        "Alcohol increases the sedation caused by diazepam.",
    ),
    "ADVISE": ("A recommendation about using the two drugs together.", "Aspirin should not be given with heparin."),
    "INT": ("An interaction is stated with no detail.", "Digoxin interacts with quinidine."),
}


def corpus(name: str) -> tuple[Schema, list[Example]]:
    if name == "sparc":
        return SCHEMA, labelled()
    schema, fold = corpora.load("ddi")
    words = {name: {"definition": text, "example": example} for name, (text, example) in DDI_LABELS.items()}
    labels = tuple(replace(each, **words.get(each.name, {})) for each in schema.labels)
    by_text = {each.text: each for each in fold.training if len(each.markup.mentions) <= MAX_MENTIONS}
    return replace(schema, labels=labels), list(by_text.values())


def targets(example: Example, schema: Schema) -> int:
    return sum(relation.label in schema.targets for relation in example.markup.relations)


@contextmanager
def new_project(schema: Schema, examples: Sequence[Example], strategy: str) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.env["AXONOTE_RANK_ON_IMPORT"] = "true"
        (site.folder / "schema.json").write_bytes(msgspec.json.encode(schema))
        pool = [{"document": each.document, "text": each.text, "mentions": each.markup.mentions} for each in examples]
        (site.folder / "pool.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(pool))
        site.start()
        options = "--schema", "schema.json", "--encoder", FALLBACK_ENCODER, "--strategy", strategy
        site.run("create_project", "lab", *options)
        site.run("import_corpus", "lab", "pool.jsonl")
        yield site


def serve(site: Site, examples: Sequence[Example], *, wait_for_rounds: bool, workers: bool = True) -> Iterator[Example]:
    curator, gold = Curator(site), {each.text: each for each in examples}

    def wait() -> None:
        site.wait_for(lambda: not any(curator.call("GET", f"jobs/?state={each}")["count"] for each in ACTIVE))

    wait()
    if not workers:
        before = site.url
        site.stop()
        curator.url = curator.url.replace(before, site.start("--no-worker").url)
    while True:
        sentence = curator.call("POST", "next/")
        answer = gold[sentence["text"]]
        body = msgspec.to_builtins(answer.markup) | {"revision": sentence["revision"]}
        curator.call("PUT", f"sentences/{sentence['id']}/annotation/", body)
        yield answer
        if wait_for_rounds:
            wait()


def first_batches(name: str) -> None:
    schema, examples = corpus(name)
    with new_project(schema, examples, "uncertainty") as site:
        served = islice(serve(site, examples, wait_for_rounds=False), 50)
        with_target = sum(targets(each, schema) > 0 for each in served)
    chance = 50 * np.mean([targets(each, schema) > 0 for each in examples])
    print(f"{name}: {with_target} of the first 50 hold a target, and {chance:.0f} would at random")


def likeliest(name: str, *, suggestions: bool, rounds: bool = True) -> None:
    schema, examples = corpus(name)
    with new_project(schema, examples, "likeliest") as site:
        if suggestions:
            site.run(
                "import_corpus", "lab", SPARC / "suggestions" / "model-labelled.jsonl", "--suggestions", "recorded"
            )
        wanted, found, with_target = 0.8 * sum(targets(each, schema) for each in examples), 0, 0
        for read, example in enumerate(serve(site, examples, wait_for_rounds=rounds, workers=rounds), 1):
            found += (count := targets(example, schema))
            with_target += count > 0
            if read % 50 == 0:
                print(f"{with_target} of the first {read} hold a target: {0.8 * found / wanted:.0%} of all", flush=True)
            if found >= wanted:
                break
    print(f"{name}: 80% of the targets in the first {read / len(examples):.1%} of the pool")


def likeness_alone(name: str) -> None:
    schema, examples = corpus(name)
    examples = corpora.first(examples, 1500, seed=0)
    values = likeness(examples, schema, load_encoder(FALLBACK_ENCODER))
    holds = np.array([targets(each, schema) > 0 for each in examples])
    best = rank_by_value(examples, values, limit=50)
    print(f"{name}: {holds[best].sum()} of the top 50 hold a target, and {50 * holds.mean():.0f} would at random")
    random, precisions = np.random.default_rng(0), []
    for _ in range(5):
        pool, test = np.array_split(random.permutation(len(examples)), 2)
        alike = pool[rank_by_value([examples[each] for each in pool], values[pool], limit=100)]
        learnt = (word_learners(schema)(0)([examples[each] for each in part]) for part in (alike, pool[:100]))
        tested = [examples[each] for each in test]
        precisions.append([evaluate(tested, score(tested), schema)["target"]["average_precision"] for score in learnt])
    print("The word model's average precision after 100: {:.3f}, and {:.3f} at random".format(*np.mean(precisions, 0)))


def word_model(name: str, *, suggestions: bool) -> None:
    schema, examples = corpus(name)
    examples = corpora.first(examples, 1500, seed=0)
    values = likeness(examples, schema, load_encoder(FALLBACK_ENCODER))
    learn, results = word_learners(schema)(0), []
    recorded = {each.id: corpora.recorded_suggestions()[each.text] for each in examples if suggestions}
    sources: dict[str, Any] = {"recorded": SuggestionScorer(schema, recorded)} if suggestions else {}
    names, documents = np.unique([each.document for each in examples], return_inverse=True)
    for seed in range(10):
        random, served, done = np.random.default_rng(seed), list[Example](), list[Example]()
        held_out = [examples[each] for each in np.flatnonzero((random.random(len(names)) >= 0.7)[documents])]
        turn = dict(zip((each.id for each in held_out), random.random(len(held_out)), strict=True))
        pool = [examples[index] for index in rank_by_value(examples, values, limit=len(examples))]
        wanted, found = 0.8 * sum(targets(each, schema) for each in pool), [0]
        while found[-1] < wanted:
            if scorers := sources | ({MODEL: SimpleNamespace(score=partial(_score, learn(done)))} if done else {}):
                scores = CombinedScorer(schema, scorers, fit_combination(schema, scorers, done, [])).score(pool)
                earlier = None if sources else EarlierOrder([each.id for each in pool], earlier_weight(done, schema))
                pool = [pool[index] for index in rank(pool, scores, strategy="likeliest", earlier=earlier)]
            # As in the queue: 25 training sentences finish a batch, and later batches have two random held-out ones.
            end = [at for at, each in enumerate(pool, 1) if each.id not in turn][:25][-1]
            waiting = sorted((each for each in pool[end:] if each.id in turn), key=lambda each: turn[each.id])
            drawn = waiting[: 2 if served else 0]
            served, pool = served + drawn + pool[:end], [each for each in pool[end:] if each not in drawn]
            done = [each for each in served if each.id not in turn]
            found = np.cumsum([targets(each, schema) for each in served]).tolist()
        results.append((np.searchsorted(found, wanted) + 1) / len(examples))
    print(f"{name}: 80% of the targets in the first {np.mean(results):.1%} ({min(results):.1%} to {max(results):.1%})")


def _score(
    score: Callable[[Sequence[Example]], Scores], examples: Sequence[Example], progress: object = None
) -> Scores:
    return score(examples)


def unfound(name: str) -> None:
    schema, examples = corpus(name)
    relations, random = np.array([targets(each, schema) for each in examples]), np.random.default_rng(0)
    names, documents = np.unique([each.document for each in examples], return_inverse=True)
    for size in (50, 100, 250):
        covered, widths = [], []
        for _ in range(2000):
            drawn = random.permutation(np.flatnonzero((random.random(len(names)) < 0.3)[documents]))[:size]
            sample = [SampledSentence(names[documents[each]], relations[each]) for each in drawn]
            if estimate := estimate_unfound(sample, others=len(examples) - len(drawn), found=0):
                truth = relations.sum() - relations[drawn].sum()
                covered.append(estimate.low <= truth <= estimate.high)
                widths.append((estimate.low / truth, estimate.high / truth))
        low, high = np.median(widths, axis=0)
        print(
            f"{name}, {size} sampled: {np.mean(covered):.1%} of {len(covered)} intervals; {low:.2f} to {high:.2f} times"
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    names = "first-batches", "likeliest", "sources-only", "word-model", "likeness", "unfound"
    parser.add_argument("benchmark", choices=names)
    parser.add_argument("--corpus", choices=("sparc", "ddi"), default="sparc")
    parser.add_argument("--suggestions", action="store_true", help="import SPARC's recorded suggestions first")
    options = parser.parse_args()
    if options.benchmark == "sources-only":
        likeliest("sparc", suggestions=True, rounds=False)
    elif options.benchmark in ("likeliest", "word-model"):
        (likeliest if options.benchmark == "likeliest" else word_model)(options.corpus, suggestions=options.suggestions)
    else:
        {"first-batches": first_batches, "likeness": likeness_alone, "unfound": unfound}[options.benchmark](
            options.corpus
        )


if __name__ == "__main__":
    main()
