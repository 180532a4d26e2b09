import csv
import json
from collections import Counter
from pathlib import Path

from ml.markup import load_markup, pairs_of
from ml.text.sentences import split_sentences
from ml.text.vocabulary import Matcher, VocabularyEntry, term_key

FIXTURES = Path(__file__).parents[2] / "fixtures"


def lines(name):
    return (FIXTURES / "demo" / name).read_text(encoding="utf-8").splitlines()


def entries():
    return [
        VocabularyEntry(row["term"], row["concept"]) for row in csv.DictReader(lines("vocabulary.tsv"), delimiter="\t")
    ]


def test_terms_are_distinct_and_concepts_are_preferred_names():
    assert len({term_key(entry.text) for entry in entries()}) == len(entries())
    assert {entry.concept for entry in entries()} <= {entry.text for entry in entries()}


def test_every_pool_sentence_has_two_concepts_to_relate():
    matcher = Matcher(entries())
    texts = [json.loads(line)["text"] for line in lines("pool.jsonl")]
    assert len(set(texts)) == 100
    assert [text for text in texts if len({mention.concept for mention in matcher.find(text)}) < 2] == []


def test_every_labelled_mention_names_its_concept():
    matcher = Matcher(entries())
    for line in lines("labelled.jsonl"):
        for mention in load_markup(line).mentions:
            surface = mention.surface(json.loads(line)["text"])
            assert [found.concept for found in matcher.find(surface)] == [mention.concept]


def test_every_pair_is_labelled_and_every_label_is_well_used():
    markups = [load_markup(line) for line in lines("labelled.jsonl")]
    for markup in markups:
        judged = [(relation.head, relation.tail) for relation in markup.relations]
        assert judged == [(first.id, second.id) for first, second in pairs_of(markup.mentions)]
    counts = Counter(relation.label for markup in markups for relation in markup.relations)
    schema = json.loads((FIXTURES / "templates/connectivity.json").read_text(encoding="utf-8"))
    assert set(counts) == {label["name"] for label in schema["labels"]}
    assert min(counts.values()) >= 10


def test_every_line_is_one_sentence():
    texts = [json.loads(line)["text"] for line in lines("labelled.jsonl") + lines("pool.jsonl")]
    assert [text for text in texts if split_sentences(text) != [(0, len(text))]] == []
