"""Made-up sentences and scores for the learner's tests."""

import random
import re

import numpy as np

from ml.markup import Example, Markup, Mention, Relation
from ml.relations.classes import classes_of
from ml.relations.scores import Scores
from ml.schema import NO_RELATION, Label, Schema, SchemaTerm

SCHEMA = Schema(
    (SchemaTerm("organ"), SchemaTerm("nerve")),
    (Label("causes", directed=True, target=True), Label("supplies", target=True), Label("near"), Label(NO_RELATION)),
)
CLASSES = classes_of(SCHEMA)
ORGANS = ["stomach", "heart", "liver", "spleen", "colon", "bladder", "kidney", "lung"]
FILLERS = ["the", "a", "of", "in", "we", "was", "with", "by", "from", "to"]
VERBS = {
    "causes": "a>b causes",
    "follows": "b>a causes",
    "supplies": "a>b supplies",
    "near": "a>b near",
    "and": f"a>b {NO_RELATION}",
}


def sentence(marked: str, *judged: str, id: int = 0) -> Example:
    """Mentions are in brackets, and are named a, b, c and on. A judgement reads "b>a causes"."""
    mentions = tuple(
        Mention(chr(97 + n), ((match.start() - 2 * n, match.end() - 2 * n - 2),), "organ")
        for n, match in enumerate(re.finditer(r"\[.*?\]", marked))
    )
    relations = tuple(Relation(each[0], each[2], each[4:]) for each in judged)
    return Example(re.sub(r"[\[\]]", "", marked), Markup(mentions, relations), id)


def corpus(size: int, seed: int = 0, verbs: tuple[str, ...] = tuple(VERBS)) -> list[Example]:
    """The verb decides the first pair's label; a third mention has nothing to do with either."""
    rng = random.Random(seed)
    examples = []
    for number in range(size):
        a, b, c = rng.sample(ORGANS, 3)
        verb = verbs[number % len(verbs)]
        marked = f"{' '.join(rng.choices(FILLERS, k=3))} [{a}] {verb} [{b}], {rng.choice(FILLERS)} [{c}]."
        judged = (VERBS[verb], f"a>c {NO_RELATION}", f"b>c {NO_RELATION}")
        examples.append(sentence(marked, *judged, id=1000 * seed + number))
    return examples


def scored(examples: list[Example], rows: list[dict[str, float]], threshold: float = 0.5) -> Scores:
    """A row for each pair. "causes<" is that label backwards, and no-relation has what is left."""
    names = [each.label + ("<" if each.direction < 0 else "") for each in CLASSES]
    full = [{NO_RELATION: 1 - sum(row.values()), **row} for row in rows]
    probabilities = np.array([[row.get(name, 0.0) for name in names] for row in full]).reshape(-1, len(names))
    return Scores(examples, SCHEMA, CLASSES, probabilities, threshold)
