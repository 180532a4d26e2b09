"""From a record of running text to a record for each sentence, with the vocabulary's mentions."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from annotator.exchange.records import Record
from ml.text.abbreviations import defined_abbreviations
from ml.text.sentences import sentence_spans
from ml.text.vocabulary import Matcher
from ml.validation import MAX_SENTENCE

_LINE_BREAK = re.compile(r"[ \t]*(?:\r\n?|\n)\s*")


def sentences_of(record: Record, matcher: Matcher) -> Iterator[Record]:
    if record.is_sentence:
        yield record
        return
    abbreviations = defined_abbreviations(record.text, matcher)
    # A sentence is the same sentence however its file was wrapped.
    sentences = ((start, _LINE_BREAK.sub(" ", record.text[start:end])) for start, end in sentence_spans(record.text))
    before = ""
    for number, ((start, text), (_, after)) in enumerate(pairwise(chain(sentences, [(0, "")])), 1):
        yield Record(
            where=", ".join(filter(None, [record.where, f"sentence {number}"])),
            # A record with no place of its own is the whole file.
            reached=record.reached if record.where else start / len(record.text),
            document=record.document,
            title=record.title,
            year=record.year,
            licence=record.licence,
            section=record.section,
            text=text,
            mentions=matcher.find(text, abbreviations),
            before=before[-MAX_SENTENCE:],
            after=after[:MAX_SENTENCE],
        )
        before = text
