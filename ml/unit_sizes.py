"""Limits and sample sizes are stated in sentences. A project of whole abstracts takes as much text, in fewer units."""

from math import ceil

from ml.schema import Schema

SENTENCES_PER_ABSTRACT = 10


def for_unit(sentences: int, schema: Schema) -> int:
    return ceil(sentences / SENTENCES_PER_ABSTRACT) if schema.whole_documents else sentences


def as_sentences(units: int, schema: Schema) -> int:
    return units * SENTENCES_PER_ABSTRACT if schema.whole_documents else units
