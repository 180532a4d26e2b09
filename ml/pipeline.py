"""All that a model version needs to read new text, in one zip file. It runs without Django, and offline.

from ml.pipeline import Pipeline
model = Pipeline.load("nerves-3.zip")
print(model.read("The vagus nerve supplies the stomach."))
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import msgspec

from ml.markup import Example, Markup
from ml.nn.model_files import PIPELINE_JSON, ModelFile, reading_model_zip, writing_model_zip
from ml.nn.progress import Progress
from ml.relations.model import RelationModel
from ml.relations.set_aside_scores import SetAsideScores
from ml.schema import NO_RELATION, Schema
from ml.text.abbreviations import defined_abbreviations
from ml.text.sentences import split_sentences
from ml.text.tagger.model import Tagger
from ml.text.vocabulary import Matcher, VocabularyEntry
from ml.validation import check_text


class _Contents(msgspec.Struct):
    schema: Schema
    vocabulary: list[VocabularyEntry]
    premarks: bool = False
    set_aside: SetAsideScores | None = None


@dataclass(eq=False)
class Pipeline:
    schema: Schema
    vocabulary: Sequence[VocabularyEntry]
    # None in a project with mentions only.
    relations: RelationModel | None
    tagger: Tagger | None = None
    # Whether the tagger beat the vocabulary on validation.
    premarks: bool = False
    # For weighing the relation model against other sources, in a project with too few validation sentences.
    set_aside: SetAsideScores | None = None

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.vocabulary)

    def fits(self, schema: Schema) -> bool:
        """Whether the schema still has the labels and mention types that this was trained for."""
        parts = [part for part in (self.relations, self.tagger) if part]
        return bool(self.relations) == bool(schema.labels) and all(part.fits(schema) for part in parts)

    def under(self, schema: Schema) -> Self:
        """The same model, taking and giving the names of a later form of its schema."""
        relations = self.relations.under(schema) if self.relations and schema.labels else None
        return replace(self, schema=schema, relations=relations, tagger=self.tagger and self.tagger.under(schema))

    def tag(self, examples: Sequence[Example], progress: Progress | None = None) -> list[Example]:
        """The examples with the tagger's mentions, whether or not the tagger beats the vocabulary."""
        return self.tagger.score(examples, progress).marked(self.matcher) if self.tagger else list(examples)

    def mark(self, examples: Sequence[Example], progress: Progress | None = None) -> list[Example]:
        """Takes sentences with the vocabulary's mentions, and gives them the mentions that this version pre-marks."""
        # With no vocabulary there is nothing for the tagger to beat.
        return self.tag(examples, progress) if self.premarks or not self.vocabulary else list(examples)

    def read(self, text: str) -> list[dict[str, Any]]:
        """Each sentence of a text, with its mentions and its related pairs, in the shape of a jsonl line.

        A model of whole abstracts takes the text as one abstract.
        """
        abbreviations = defined_abbreviations(text, self.matcher)
        sentences = [text[start:end] for start, end in split_sentences(text)]
        if sentences and self.schema.whole_documents:
            check_text(text, self.schema)
            sentences = [text]
        matched = [self.schema.resolve(Markup(self.matcher.find(each, abbreviations))) for each in sentences]
        examples = self.mark(list(map(Example, sentences, map(self.schema.without_retired, matched))))
        pairs = self.relations.score(examples).relations if self.relations else lambda index: ()
        return [
            msgspec.to_builtins(
                {
                    "text": example.text,
                    "mentions": example.markup.mentions,
                    "relations": [each for each in pairs(index) if each.label != NO_RELATION],
                }
            )
            for index, example in enumerate(examples)
        ]

    def save(self, file: ModelFile) -> None:
        with writing_model_zip(file) as folder:
            if self.relations:
                self.relations.save(folder / "relations")
            if self.tagger:
                self.tagger.save(folder / "tagger")
            contents = _Contents(self.schema, list(self.vocabulary), self.premarks, self.set_aside)
            (folder / PIPELINE_JSON).write_bytes(msgspec.json.encode(contents))

    @classmethod
    def load(cls, file: ModelFile) -> Self:
        with reading_model_zip(file) as folder:
            contents = msgspec.json.decode((folder / PIPELINE_JSON).read_bytes(), type=_Contents)
            relations, tagger = folder / "relations", folder / "tagger"
            return cls(
                contents.schema,
                contents.vocabulary,
                RelationModel.load(relations) if relations.exists() else None,
                Tagger.load(tagger) if tagger.exists() else None,
                contents.premarks,
                contents.set_aside,
            ).under(contents.schema)
