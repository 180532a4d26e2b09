"""Reading sentences from files, and predicting their mentions and relations. The command and the jobs share this."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from annotator.core.chunks import chunks
from annotator.corpus.concepts import cached_matcher
from annotator.exchange.formats.records import InputFile, ReportSetAside, SetAside
from annotator.exchange.imports.for_models import sentences_in
from annotator.exchange.imports.options import ImportOptions
from annotator.projects.models import Project
from ml.markup import Example, Markup, Mention, Relation
from ml.nn.progress import Progress

if TYPE_CHECKING:
    from ml.pipeline import Pipeline

# Sentences predicted at a time: enough to be worth quantising the encoder, and few enough to hold in memory.
CHUNK_SIZE = 2_000


class PredictedSentence(msgspec.Struct):
    """A jsonl line. Every pair has a relation, no-relation included, with the probability of its label."""

    document: str
    text: str
    mentions: tuple[Mention, ...]
    relations: tuple[Relation, ...]


class PredictionInput(NamedTuple):
    example: Example
    # True if the mentions came with the input, and so are kept. Otherwise the tagger may revise them.
    keep_mentions: bool


def read_inputs(
    project: Project, files: Sequence[InputFile], set_aside: ReportSetAside, format: str | None = None
) -> Iterator[PredictionInput]:
    """Every sentence, with the file's mentions or else those of the project's present vocabulary."""
    # The file's labels do not matter here, and a type that the project lacks is no reason to refuse it.
    options = ImportOptions(keep_all=True, as_pool=True, extend_schema=True, format=format)
    for record in sentences_in(project, files, set_aside, options):
        marked = record.mentions or ()
        mentions = tuple(each for each in marked if each.type in project.schema.type_names)
        if unknown := len(marked) - len(mentions):
            set_aside(SetAside(record.where, f"mentions of types that this project lacks: {unknown}"))
        keep_mentions = not record.found and bool(mentions or not unknown)
        if unknown and not keep_mentions:
            mentions = cached_matcher(project).find(record.text)
        markup = project.schema.resolve(Markup(mentions))
        if not keep_mentions:
            markup = project.schema.without_retired(markup)
        yield PredictionInput(Example(record.text, markup, 0, record.document), keep_mentions)


def predict(
    pipeline: "Pipeline", inputs: Iterable[PredictionInput], progress: Progress | None = None
) -> Iterator[PredictedSentence]:
    """Yields the sentences in order. `progress` starts again for each chunk of CHUNK_SIZE sentences."""
    for chunk in chunks(inputs, CHUNK_SIZE):
        marked = iter(pipeline.mark([each.example for each in chunk if not each.keep_mentions], progress))
        examples = [each.example if each.keep_mentions else next(marked) for each in chunk]
        scores = pipeline.relations.score(examples, progress) if pipeline.relations else None
        for index, (each, example) in enumerate(zip(chunk, examples, strict=True)):
            relations = () if scores is None else scores.relations(index)
            yield PredictedSentence(each.example.document, example.text, example.markup.mentions, relations)


def as_jsonl(sentence: PredictedSentence) -> bytes:
    return msgspec.json.encode(sentence) + b"\n"
