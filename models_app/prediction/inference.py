"""Reading sentences from files, and predicting their mentions and relations. The command and the jobs share this."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.corpus.lookup import sentences_with_texts
from annotator.corpus.vocabulary import cached_matcher
from annotator.curation.blinding import withheld_suggestions
from annotator.curation.suggestions.combined import with_readable_mentions
from annotator.curation.suggestions.store import MODEL, read_by_source, suggestions_of
from annotator.exchange.formats.records import InputFile, ReportSetAside, SetAside
from annotator.exchange.imports.for_models import sentences_in
from annotator.exchange.imports.options import ImportOptions
from annotator.projects.models import Member, Project
from ml.markup import Example, Markup, Mention, Relation
from ml.nn.progress import Progress
from ml.unit_sizes import for_unit
from models_app.learning.models import ModelVersion
from models_app.learning.sources import outside_sources, project_scorer
from models_app.learning.storage import active_version, cached_pipeline

# Sentences predicted at a time: enough to be worth quantising the encoder, and few enough to hold in memory.
CHUNK_SIZE = 2_000
# Not 0, since a scorer looks up a sentence that has no id by its text.
_NOT_STORED = -1


class PredictedSentence(msgspec.Struct):
    """A jsonl line. Every allowed pair that was read has a relation, no-relation included, with its probability."""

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


def predicting_version(project: Project) -> ModelVersion | None:
    """The version in use. None if there is none yet, but other sources have suggestions."""
    if outside_sources(project) and not project.versions.filter(active=True).exists():
        return None
    return active_version(project)


def predict(
    project: Project,
    version: ModelVersion | None,
    inputs: Iterable[PredictionInput],
    progress: Progress | None = None,
    reader: Member | None = None,
) -> Iterator[PredictedSentence]:
    """Yields the sentences in order. `progress` starts again for each chunk of CHUNK_SIZE sentences."""
    pipeline = cached_pipeline(project, version) if version else None
    scorer = project_scorer(project, pipeline)
    for chunk in chunks(inputs, for_unit(CHUNK_SIZE, project.schema)):
        unmarked = [each.example for each in chunk if not each.keep_mentions]
        marked = iter(pipeline.mark(unmarked, progress) if pipeline else unmarked)
        ids = _stored_ids(project, [each.example.text for each in chunk], reader)
        stored = read_by_source(project, ids.values())
        examples = []
        for each in chunk:
            example = replace(each.example if each.keep_mentions else next(marked), id=ids[each.example.text])
            examples.append(example if each.keep_mentions else with_readable_mentions(example, stored, project.schema))
        scores = scorer.score(examples, progress) if scorer else None
        for index, (each, example) in enumerate(zip(chunk, examples, strict=True)):
            mentions = example.markup.mentions if scores is None else scores.mentions(index)
            relations = () if scores is None else scores.relations(index)
            yield PredictedSentence(each.example.document, example.text, mentions, relations)


def _stored_ids(project: Project, texts: Sequence[str], reader: Member | None) -> dict[str, int]:
    """For each text, the project's sentence whose stored suggestions the answer may use, or else _NOT_STORED."""
    same = [each.pk for each in sentences_with_texts(texts) if each.project_id == project.pk]
    found = dict.fromkeys(texts, _NOT_STORED)
    for ids in chunks(sorted(set(same) - withheld_suggestions(reader, same))):
        read = suggestions_of(project).filter(sentence__in=ids).exclude(source__name=MODEL)
        found.update(read.order_by("sentence").values_list("sentence__text", "sentence"))
    return found


def as_jsonl(sentence: PredictedSentence) -> bytes:
    return msgspec.json.encode(sentence) + b"\n"
