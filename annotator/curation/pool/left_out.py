"""The sentences that are only in their document's text: marking them as an import would, and giving them rows."""

import random
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple

from annotator.core.bulk_insert import insert_rows
from annotator.corpus.layout import PlacedUnit, load_layout
from annotator.corpus.models import Document, DocumentPart, Sentence, Split
from annotator.corpus.splits import split_of, text_digest
from annotator.projects.models import Project
from ml.markup import Markup, Mention
from ml.text.abbreviations import defined_abbreviations
from ml.text.folding import Folded
from ml.text.vocabulary import Matcher, TermMatch, VocabularyEntry
from ml.validation import MAX_SENTENCE

_COLUMNS = (
    "source",
    "document",
    "digest",
    "split",
    "text",
    "folded",
    "section",
    "before",
    "after",
    "start_json",
    "file_mentions",
    "rank",
)


class LeftOut(NamedTuple):
    source_id: int
    document: Document
    unit: PlacedUnit
    # The sentences on either side, in its paragraph.
    neighbours: tuple[str, str]
    mentions: tuple[Mention, ...]
    # None if its file marked nothing, and all its mentions are the vocabulary's.
    from_file: tuple[Mention, ...] | None


# Adds some of the vocabulary's matches to a file's mentions.
AddMatches = Callable[[tuple[Mention, ...], Sequence[TermMatch]], tuple[Mention, ...]]


def left_out_of(
    part: DocumentPart, stored: Container[str], matcher: Matcher, add_matches: AddMatches
) -> Iterator[LeftOut]:
    """The part's units whose text is not among the `stored`."""
    layout = load_layout(part.layout_json)
    units, passages = list(layout.units(part.text)), layout.passages[::-1]
    abbreviations: dict[str, VocabularyEntry] = {}
    start = end = 0
    for at, unit in enumerate(units):
        if unit.text in stored:
            continue
        while passages and passages[-1].start < unit.end:
            start, end = passages[-1].start, passages.pop().end
            abbreviations = defined_abbreviations(part.text[start:end], matcher) | abbreviations
        if (given := layout.mentions.get(unit.start)) is None:
            mentions = matcher.find(unit.text, abbreviations)
        else:
            mentions = add_matches(given, matcher.matches(unit.text, abbreviations))
        before, after = (
            units[other].text[:MAX_SENTENCE] if 0 <= other < len(units) and start <= units[other].start < end else ""
            for other in (at - 1, at + 1)
        )
        yield LeftOut(part.source_id, part.document, unit, (before, after), mentions, given)


def add_rows(project: Project, sentences: Sequence[LeftOut]) -> list[int]:
    """The caller holds the queue lock. A sentence that has got a row meanwhile gets no second one."""
    digests = [text_digest(each.unit.text) for each in sentences]
    # With the project in the query, SQLite would not use the index on the digest.
    same = Sentence.objects.filter(digest__in=digests).values_list("project", "digest", "split", "document", "text")
    copies = [row[1:] for row in same if row[0] == project.pk]
    splits, stored = {digest: split for digest, split, *_ in copies}, {(pk, text) for *_, pk, text in copies}
    if sentences and not Sentence.objects.filter(project=project).exists():
        _train_on(project, sentences[0].document)
    rows = []
    for each, digest in zip(sentences, digests, strict=True):
        document, text = each.document, each.unit.text
        if (document.pk, text) not in stored:
            stored.add((document.pk, text))
            split = splits.setdefault(digest, document.split if document.name else split_of(project, text).value)
            texts = text, Folded(text).text, each.unit.section, *each.neighbours
            marks = Markup(each.mentions).dumps(), "\n".join(mention.id for mention in each.from_file or ())
            rows.append((each.source_id, document.pk, digest, split, *texts, *marks, random.random()))
    return insert_rows(Sentence(project=project), _COLUMNS, rows)


def _train_on(project: Project, document: Document) -> None:
    """As in an import, the first document trains. Otherwise a project of one long text could be all test data."""
    if document.name and document.split != Split.TRAINING and not document.named_splits.exists():
        document.split = Split.TRAINING.value
        document.save(update_fields=["split"])
        project.always_trained.append(document.name)
        project.save(update_fields=["always_trained"])
