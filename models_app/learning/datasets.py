"""A project's sentences as models see them."""

import zlib
from typing import NamedTuple

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.gold import annotated, cases_of
from annotator.projects.models import Project
from ml.markup import Example, load_markup


class Labelled(NamedTuple):
    examples: list[Example]
    # Annotated sentences that are not gold.
    left_out: int


def labelled(project: Project, split: Split) -> Labelled:
    """Gold. For training, also the pairs that the curators of an unsettled sentence agree on."""
    examples, left_out = [], 0
    for case in cases_of(annotated(project).filter(split=split)):
        outcome = case.outcome(project.schema)
        if outcome.state == State.GOLD or (split == Split.TRAINING and outcome.markup.relations):
            examples.append(Example(case.text, outcome.markup, case.id, case.document))
        else:
            left_out += 1
    return Labelled(examples, left_out)


def pool(project: Project) -> list[Example]:
    """What a model may rank. Held-out sentences are served at random."""
    sentences = Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING).order_by("rank")
    rows = sentences.values_list("text", "start_json", "pk")
    return [Example(text, project.schema.resolve(load_markup(start)), pk) for text, start, pk in rows]


def fingerprints(examples: list[Example]) -> dict[str, int]:
    return {str(example.id): zlib.crc32(example.markup.dumps().encode()) for example in examples}
