"""The matcher against the curators' mentions in base.xml: python -m benchmarks.vocabulary_matching

A mention is right if both its ends are. The curators started from a match of the same vocabulary, and the file holds
single sentences, so few of the papers' abbreviations are defined in it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from annotator.exchange.formats.records import InputFile
from annotator.exchange.formats.xml import elements, whole_number
from annotator.exchange.imports.vocabulary import entries_in
from benchmarks.support.data import SHARED, SPARC
from ml.markup import Span
from ml.schema import Schema, SchemaTerm
from ml.text.abbreviations import defined_abbreviations
from ml.text.vocabulary import Matcher, VocabularyEntry

SCHEMA = Schema(mention_types=(SchemaTerm("structure"),), labels=())
VOCABULARIES = {"SPARC": SPARC / "vocabulary.txt", "UBERON": SHARED / "formats/obo/uberon_nervous-minimal.obo.gz"}
_TOKEN = re.compile(r"\w+|[^\w\s]")

# From a document's sentences to the mentions in each.
Finder = Callable[[list[str]], Iterator[set[Span]]]


def curated() -> list[dict[str, set[Span]]]:
    documents: dict[str, dict[str, set[Span]]] = defaultdict(dict)
    for document in elements(InputFile("base.xml", (SPARC / "base.xml").read_bytes()), "document"):
        for sentence in document.iter("sentence"):
            spans = {(whole_number(each, "start"), whole_number(each, "end")) for each in sentence.iter("ne")}
            documents[document.get("PMID")][sentence.findtext("text")] = spans
    return list(documents.values())


def longest_match(terms: set[tuple[str, ...]], sentences: list[str]) -> Iterator[set[Span]]:
    """From the left, whole words, in any case."""
    most = max(map(len, terms))
    for text in sentences:
        tokens, spans, at = list(_TOKEN.finditer(text)), set(), 0
        words = tuple(token[0].lower() for token in tokens)
        while at < len(words):
            end = next((end for end in range(min(at + most, len(words)), at, -1) if words[at:end] in terms), 0)
            if end:
                spans.add((tokens[at].start(), tokens[end - 1].end()))
            at = end or at + 1
        yield spans


def our_match(matcher: Matcher, sentences: list[str]) -> Iterator[set[Span]]:
    abbreviations = defined_abbreviations("\n".join(sentences), matcher)
    return ({match[:2] for match in matcher.matches(text, abbreviations)} for text in sentences)


def finders(entries: list[VocabularyEntry]) -> dict[str, Finder]:
    terms = {tuple(_TOKEN.findall(entry.text.lower())) for entry in entries}
    return {"plain longest match": partial(longest_match, terms), "Axonote": partial(our_match, Matcher(entries))}


def score(find: Finder, documents: list[dict[str, set[Span]]]) -> tuple[float, float]:
    pairs = [pair for each in documents for pair in zip(find(list(each)), each.values(), strict=True)]
    right = sum(len(found & gold) for found, gold in pairs)
    return right / sum(len(found) for found, _ in pairs), right / sum(len(gold) for _, gold in pairs)


def main() -> None:
    documents = curated()
    sentences = [spans for document in documents for spans in document.values()]
    print(f"{len(sentences):,} sentences, {sum(map(len, sentences)):,} mentions\n")
    print("| Vocabulary | Matcher | Precision | Recall | F1 |\n|---|---|---|---|---|")
    for name, path in VOCABULARIES.items():
        entries = list(entries_in(InputFile(path.name, path.read_bytes()), SCHEMA, lambda item: None))
        for method, find in finders(entries).items():
            precision, recall = score(find, documents)
            f1 = 2 * precision * recall / (precision + recall)
            print(f"| {name} | {method} | {precision:.1%} | {recall:.1%} | {f1:.1%} |")


if __name__ == "__main__":
    main()
