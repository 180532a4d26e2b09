"""The response types of the editor's routes, for the OpenAPI document. A test checks real responses against them."""

from typing import Literal

import msgspec

from annotator.core.rest import Problem
from ml.markup import Attributes, Mention, Relation, Span


class SentenceBase(msgspec.Struct):
    id: int
    text: str
    document: str
    title: str
    link: str | None


class LaidOutSentence(SentenceBase, kw_only=True):
    """A document project also gives the section's name, and the spans of the sentences in `text`."""

    section: str | msgspec.UnsetType = msgspec.UNSET
    sentences: list[Span] | msgspec.UnsetType = msgspec.UNSET


class AnnotationBase(msgspec.Struct):
    """A pair with no entry in `relations` is not judged, which is not the same as no-relation."""

    mentions: tuple[Mention, ...]
    relations: tuple[Relation, ...]
    unusable: str
    unsure: bool
    comment: str


class ServedDraft(AnnotationBase):
    # The paper's attributes, if the draft changes them.
    attributes: Attributes | None


class ServedSentence(LaidOutSentence):
    """Holds your own annotation, or else the mentions that everyone starts from. Send `revision` back with yours."""

    mentions: tuple[Mention, ...]
    relations: tuple[Relation, ...]
    unusable: str
    unsure: bool
    comment: str
    revision: int
    draft: ServedDraft | None
    # The values that you gave the paper's attributes, on any of its sentences.
    attributes: Attributes
    # The same. Send it back unchanged, and only the attributes that you change here are saved.
    attributes_seen: Attributes
    suggestions: tuple[Relation, ...]
    # By the mention's id.
    suggested_mention_attributes: dict[str, Attributes]
    # The sources that the suggestions were combined from.
    suggested_by: tuple[str, ...]


class ChosenSentence(ServedSentence):
    """`claimed` is false if the sentence needs no annotation from you."""

    claimed: bool
    # A lead has written to you about it.
    answered: bool


class SubmittedAnnotation(AnnotationBase):
    id: int
    revision: int


class RevisionConflict(Problem):
    current: ServedSentence


class BatchProgress(msgspec.Struct):
    """`model` is the version that ordered the queue: 0 if it was ranked before any model, and null if it is random.

    `round` is the state of the training round under way, if any.
    """

    number: int
    done: int
    size: int
    model: int | None
    round: Literal["queued", "running"] | None


class ClaimedSentences(msgspec.Struct):
    sentences: list[ServedSentence]
    batch: BatchProgress
    # Changes when the schema does.
    schema: int
    skipped: int


class Ids(msgspec.Struct):
    results: list[int]
