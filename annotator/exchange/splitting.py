"""From a record of running text to a record for each sentence, with the vocabulary's mentions."""

import re
from collections.abc import Iterator

from annotator.exchange.records import Record
from ml.text.abbreviations import defined_abbreviations
from ml.text.sentences import split_sentences
from ml.text.vocabulary import Matcher

_LINE_BREAK = re.compile(r"[ \t]*(?:\r\n?|\n)\s*")


def sentences_of(record: Record, matcher: Matcher) -> Iterator[Record]:
    if record.is_sentence:
        yield record
        return
    abbreviations = defined_abbreviations(record.text, matcher)
    # A sentence is the same sentence however its file was wrapped.
    texts = ["", *(_LINE_BREAK.sub(" ", record.text[start:end]) for start, end in split_sentences(record.text)), ""]
    for number in range(1, len(texts) - 1):
        yield Record(
            where=", ".join(filter(None, [record.where, f"sentence {number}"])),
            document=record.document,
            text=texts[number],
            mentions=matcher.find(texts[number], abbreviations),
            before=texts[number - 1],
            after=texts[number + 1],
        )
