"""What the editor's routes answer with, for the OpenAPI document. A test holds the answers to these."""

from typing import Literal

import msgspec

from annotator.projects.rest import Problem
from ml.markup import Mention, Relation


class SentenceBase(msgspec.Struct):
    id: int
    text: str
    document: str
    title: str
    link: str | None


class WorkBase(msgspec.Struct):
    """A pair with no entry in `relations` is not judged, which is not the same as no-relation."""

    mentions: tuple[Mention, ...]
    relations: tuple[Relation, ...]
    unusable: str
    unsure: bool
    comment: str


class Served(SentenceBase):
    """With your own annotation, or else the mentions that everyone starts from. Send `revision` back with yours."""

    mentions: tuple[Mention, ...]
    relations: tuple[Relation, ...]
    unusable: str
    unsure: bool
    comment: str
    revision: int
    draft: WorkBase | None
    suggestions: tuple[Relation, ...]


class Chosen(Served):
    """`claimed` is false if the sentence needs no annotation from you."""

    claimed: bool


class Submitted(WorkBase):
    id: int
    revision: int


class Stale(Problem):
    current: Served


class Batch(msgspec.Struct):
    """`model` is the version that ordered the queue. `round` is the state of the training round under way, if any."""

    number: int
    done: int
    size: int
    model: int | None
    round: Literal["queued", "running"] | None


class Claims(msgspec.Struct):
    sentences: list[Served]
    batch: Batch
    # Changes when the schema does.
    schema: int
    skipped: int


class Ids(msgspec.Struct):
    results: list[int]


class Concept(msgspec.Struct):
    term: str
    concept: str


class Concepts(msgspec.Struct):
    exact: str | None
    results: list[Concept]
