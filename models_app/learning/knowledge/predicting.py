"""A model version's mentions and relations for the sentences of any files. The command and the jobs share this."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from annotator.corpus.chunks import chunks
from annotator.corpus.concepts import cached_matcher
from annotator.exchange.examples import sentences_in
from annotator.exchange.options import Options
from annotator.exchange.records import Lose, SetAside, Source
from annotator.projects.models import Project
from ml.markup import Example, Markup, Mention, Relation
from ml.relations.progress import Progress

if TYPE_CHECKING:
    from ml.pipeline import Pipeline

# Enough to repay preparing the int8 encoder, and few enough to hold in memory.
AT_ONCE = 2_000


class Predicted(msgspec.Struct):
    """A jsonl line. Every pair has a relation, no-relation included, with the probability of its label."""

    document: str
    text: str
    mentions: tuple[Mention, ...]
    relations: tuple[Relation, ...]


class Input(NamedTuple):
    example: Example
    # Its mentions are the file's own, and stay as they are.
    given: bool


def inputs_in(project: Project, sources: Sequence[Source], lose: Lose, format: str | None = None) -> Iterator[Input]:
    """Every sentence, with the file's mentions or else those of the project's present vocabulary."""
    # The file's labels do not matter here, and a type that the project lacks is no reason to refuse it.
    options = Options(keep_all=True, as_pool=True, extend_schema=True, format=format)
    for record in sentences_in(project, sources, lose, options):
        marked = record.mentions or ()
        mentions = tuple(each for each in marked if each.type in project.schema.type_names)
        if strange := len(marked) - len(mentions):
            lose(SetAside(record.where, f"mentions of types that this project lacks: {strange}"))
        given = not record.found and bool(mentions or not strange)
        if strange and not given:
            mentions = cached_matcher(project).find(record.text)
        yield Input(Example(record.text, project.schema.resolve(Markup(mentions)), 0, record.document), given)


def predict(pipeline: "Pipeline", inputs: Iterable[Input], progress: Progress | None = None) -> Iterator[Predicted]:
    """In the order given. `progress` hears how far each lot of sentences has come."""
    for lot in chunks(inputs, AT_ONCE):
        marked = iter(pipeline.mark([each.example for each in lot if not each.given], progress))
        examples = [each.example if each.given else next(marked) for each in lot]
        scores = pipeline.relations.score(examples, progress) if pipeline.relations else None
        for index, (each, example) in enumerate(zip(lot, examples, strict=True)):
            relations = () if scores is None else scores.relations(index)
            yield Predicted(each.example.document, example.text, example.markup.mentions, relations)


def as_jsonl(sentence: Predicted) -> bytes:
    return msgspec.json.encode(sentence) + b"\n"
