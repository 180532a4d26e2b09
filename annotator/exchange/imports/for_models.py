"""Files' sentences for a model to read, without importing them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from annotator.exchange.formats.records import InputFile, Record, ReportSetAside
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.pipeline import SentencePipeline
from annotator.exchange.imports.read import FILE_ERRORS, file_error, ignore
from annotator.exchange.imports.recognise import recognise
from annotator.exchange.imports.unpack import unpack
from annotator.projects.models import Project
from ml.agreement.consensus import consensus
from ml.errors import InputError
from ml.markup import Example, Markup

EVERY_SENTENCE = ImportOptions(keep_all=True)


def sentences_in(
    project: Project | None,
    given: Sequence[InputFile],
    set_aside: ReportSetAside = ignore,
    options: ImportOptions = EVERY_SENTENCE,
) -> Iterator[Record]:
    """Every checked sentence, with the file's mentions or else the vocabulary's. A broken file is an InputError.

    `given` comes from `files_at(paths)` or `input_files_of(store_uploads(files))`, and may be packed.
    """
    # With no project, only the text matters.
    pipeline = SentencePipeline(project, options if project else replace(options, as_pool=True))
    with unpack(given) as unpacked:
        files, ignored, _ = recognise(unpacked, options, whole_documents=pipeline.marker.schema.whole_documents)
        for item in ignored:
            set_aside(item)
        for file in files:
            try:
                yield from pipeline.sentences(file, set_aside)
            except FILE_ERRORS as error:
                raise InputError(file_error(file.source.name, error)) from None


def labelled_examples(project: Project, *given: InputFile) -> tuple[list[Example], int]:
    """The labelled sentences, and how many others there are. Of several annotations, what they agree on counts."""
    schema = project.schema
    markups: defaultdict[tuple[str, str], list[Markup]] = defaultdict(list)
    for record in sentences_in(project, given):
        markups[record.document, record.text] += [
            schema.resolve(annotation.markup) for annotation in record.annotations
        ]
    examples = [
        Example(text, consensus(all_of_them, schema).markup, number, document)
        for number, ((document, text), all_of_them) in enumerate(markups.items())
        if all_of_them
    ]
    if not any(example.markup.relations for example in examples):
        raise InputError(f"{given[0].name}: it holds no labelled pair")
    return examples, len(markups) - len(examples)
