"""A file's sentences for a model to read, without importing them."""

from collections import defaultdict

from annotator.exchange import formats
from annotator.exchange.preparing import Options, Preparer
from annotator.exchange.records import SetAside, Source
from annotator.projects.models import Project
from ml.agreement.consensus import common_ground
from ml.errors import InputError
from ml.markup import Example, Markup
from ml.text.vocabulary import Matcher


def _ignore(item: SetAside) -> None:
    """Nothing is stored, so nothing is lost."""


def labelled_examples(project: Project, source: Source) -> tuple[list[Example], int]:
    """The labelled sentences, and how many others there are. Of several annotations, what they agree on counts."""
    schema = project.schema
    markups: defaultdict[tuple[str, str], list[Markup]] = defaultdict(list)
    preparer = Preparer(schema, Matcher([]), Options(keep_all=True), _ignore)
    try:
        for record in preparer.prepare(formats.read(source, _ignore)):
            markups[record.document, record.text] += [schema.resolve(work.markup) for work in record.works]
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    examples = [
        Example(text, common_ground(all_of_them, schema.directed), number, document)
        for number, ((document, text), all_of_them) in enumerate(markups.items())
        if all_of_them
    ]
    if not any(example.markup.relations for example in examples):
        raise InputError(f"{source.name}: it holds no labelled pair")
    return examples, len(markups) - len(examples)
