"""A project's sentences as models see them."""

import zlib
from itertools import islice
from typing import NamedTuple

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.gold import annotated, cases_of
from annotator.curation.models import Queue
from annotator.projects.models import Project
from ml.markup import Example, load_markup

# Its multiples spread evenly, however many there are.
_GOLDEN = 0.6180339887


class Labelled(NamedTuple):
    examples: list[Example]
    # Annotated sentences that are not gold.
    left_out: int


def labelled(project: Project, split: Split, *, limit: int | None = None) -> Labelled:
    """Gold. For training, also the pairs that the curators of an unsettled sentence agree on."""
    sentences = annotated(project).filter(split=split)
    if limit:
        sentences = Sentence.objects.filter(
            pk__in=list(sentences.order_by("rank").values_list("pk", flat=True)[:limit])
        )
    examples, left_out = [], 0
    for case in cases_of(sentences):
        outcome = case.outcome(project.schema)
        if outcome.state == State.GOLD or (split == Split.TRAINING and outcome.markup.relations):
            examples.append(Example(case.text, outcome.markup, case.id, case.document))
        else:
            left_out += 1
    return Labelled(examples, left_out)


def pool(project: Project, *, limit: int, turn: int = 0) -> list[Example]:
    """What a model may rank: held-out sentences are served at random.

    Of a larger pool, the best of the last ranking and a slice of the rest, which moves on with each `turn`.
    """
    sentences = Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING)
    ranked = sentences.filter(ranks__ranking__in=Queue.objects.filter(project=project).values("ranking"))
    start = turn * _GOLDEN % 1
    parts = [
        (ranked.order_by("ranks__position"), limit // 10),
        (sentences.filter(rank__gte=start).order_by("rank"), limit),
        (sentences.filter(rank__lt=start).order_by("rank"), limit),
    ]
    rows: dict[int, tuple[str, str]] = {}
    for part, most in parts:
        if len(rows) < limit:
            rows |= {pk: (text, marks) for pk, text, marks in part.values_list("pk", "text", "start_json")[:most]}
    resolve = project.schema.resolve
    return [Example(text, resolve(load_markup(marks)), pk) for pk, (text, marks) in islice(rows.items(), limit)]


def fingerprints(examples: list[Example]) -> dict[str, int]:
    return {str(example.id): zlib.crc32(example.markup.dumps().encode()) for example in examples}
