"""Keeps the papers that name the disease, since only those can say what its factors are."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from ml.causal.names.glossary import DISEASE, Glossary
from ml.markup import Example, Markup, Span


def disease_spans(sentence: Example, glossary: Glossary) -> list[Span]:
    return [mention.spans[0] for mention in glossary.mentions(sentence) if mention.type == DISEASE]


def papers_naming(sentences: Iterable[Example], glossary: Glossary) -> set[str]:
    papers: set[str] = set()
    for sentence in sentences:
        if sentence.document not in papers and disease_spans(sentence, glossary):
            papers.add(sentence.document)
    return papers


def relevant_sentences(sentences: Sequence[Example], titles: Mapping[str, str], glossary: Glossary) -> list[Example]:
    """With a disease, the sentences of the papers that name it in their title or text. Otherwise all."""
    written = [each for each in sentences if each.text.strip()]
    if not glossary.disease_id:
        return written
    headings = (Example(title, Markup(), 0, document) for document, title in titles.items() if title.strip())
    papers = papers_naming(chain(headings, written), glossary)
    return [each for each in written if each.document in papers]
