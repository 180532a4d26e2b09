"""The learner on whole abstracts, with gold mentions: BioRED and BC5CDR. See docs/figures.md.

python -m benchmarks.abstracts biored [--words] [--seed N] [--threads N]
"""

import argparse
import gzip
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from annotator.exchange.formats.annotations import pubtator
from annotator.exchange.formats.records import InputFile
from benchmarks.support.data import SHARED
from ml.markup import Example, Markup, Relation
from ml.nn.encoders import FALLBACK_ENCODER, load_encoder
from ml.nn.settings import DEFAULT_SETTINGS
from ml.relations.blend import Blend, PartScores
from ml.relations.calibration import FIXED_THRESHOLD
from ml.relations.classes import allowed_classes, classes_of, restricted, target_mask
from ml.relations.model import RelationModel
from ml.relations.scores import Scores
from ml.relations.supervision import from_gold
from ml.relations.training import train
from ml.relations.word_model import WordModel, vectorise
from ml.schema import NO_RELATION, Label, Schema, SchemaTerm
from ml.validation import validated_markup

TEMPLATE = Path(__file__).resolve().parents[1] / "fixtures/templates/abstract-relations.json"
BIORED = msgspec.json.decode(TEMPLATE.read_bytes(), type=Schema)
CID = Label("CID", directed=True, target=True, between=(("Chemical", "Disease"),))
BC5CDR = Schema((SchemaTerm("Chemical"), SchemaTerm("Disease")), (CID, Label(NO_RELATION)), unit="document")
BATCH = 25


class Corpus(NamedTuple):
    schema: Schema
    training: str
    test: str


CORPORA = {
    "biored": Corpus(BIORED, "biored/Train.PubTator.gz", "biored/Dev.PubTator"),
    "bc5cdr": Corpus(BC5CDR, "bc5cdr/CDR_TrainingSet.PubTator.txt.gz", "bc5cdr/CDR_TestSet.PubTator.txt.gz"),
    "bc5cdr-dev": Corpus(BC5CDR, "bc5cdr/CDR_TrainingSet.PubTator.txt.gz", "bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz"),
}


def read(name: str, schema: Schema) -> list[Example]:
    """The pairs that a file does not list are no-relation."""
    path = SHARED / "corpora" / name
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    examples = []
    source = InputFile(path.name, content, whole_documents=True)
    for number, record in enumerate(pubtator.read(source, print)):
        markup = validated_markup(record.text, record.annotations[0].markup, schema)
        listed = {frozenset((each.head, each.tail)) for each in markup.relations}
        pairs = ((first.id, second.id) for first, second in schema.pairs(markup.mentions))
        rest = (Relation(*pair, NO_RELATION) for pair in pairs if frozenset(pair) not in listed)
        examples.append(
            Example(record.text, Markup(markup.mentions, (*markup.relations, *rest)), number, record.document)
        )
    return examples


def f1_scores(scores: Scores) -> str:
    """As BioRED's authors count: a relation between entities that make no allowed pair is a miss."""

    def facts(relations: Sequence[Sequence[Relation]], detail: int) -> set[tuple[object, ...]]:
        return {
            (index, frozenset((each.head, each.tail)), each.label, each.attributes.get("novelty"))[:detail]
            for index, own in enumerate(relations)
            for each in own
            if each.label != NO_RELATION
        }

    both = [each.markup.relations for each in scores.examples], list(map(scores.relations, range(len(scores))))
    cells = []
    for detail, name in enumerate(("pair", "with the label", "and novelty"), 2):
        gold, predicted = (facts(each, detail) for each in both)
        cells.append(f"{name} {200 * len(gold & predicted) / (len(gold) + len(predicted)):.1f}")
    return ", ".join(cells if scores.attributes else cells[:2])


@contextmanager
def timed(name: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{name}: {time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} CPU s", flush=True)


def measure(corpus: Corpus, seed: int, encoder: str) -> RelationModel:
    """A full training with the default settings, and then a quick round that takes the last batch as new."""
    schema, settings = corpus.schema, replace(DEFAULT_SETTINGS, seed=seed)
    training, test = read(corpus.training, schema), read(corpus.test, schema)
    with timed("Full training"):
        model = train(training, [], schema, start=load_encoder(encoder), settings=settings)
    with timed(f"Scoring {len(test)} abstracts"):
        scores = model.score(test, quantised=False)
    print(f"F1 on {corpus.test}: {f1_scores(scores)}", flush=True)
    with timed("Quick round"):
        later = train(training, [], schema, start=model, new=[each.id for each in training[-BATCH:]], settings=settings)
    print(f"F1 after it: {f1_scores(later.score(test, quantised=False))}", flush=True)
    return model


def measure_words(corpus: Corpus) -> None:
    """The word model alone, at the fixed threshold."""
    schema, classes = corpus.schema, classes_of(corpus.schema)
    training, test = read(corpus.training, schema), read(corpus.test, schema)
    with timed("Training"):
        words = WordModel.fit_with_classes(from_gold(training, schema), schema)
    vectors = vectorise(test, schema)
    logits = np.zeros((vectors.shape[0], len(classes)))
    parts = PartScores(logits, words.log_odds(vectors), logits + words.class_scores(vectors))
    blend = Blend(network=0, words=1, shift=0, label_network=0, label_words=1)
    probabilities = np.exp(blend.log_probabilities(parts, target_mask(classes)))
    probabilities = restricted(probabilities, allowed_classes(test, schema, classes), classes)
    print(f"F1 on {corpus.test}: {f1_scores(Scores(test, schema, classes, probabilities, FIXED_THRESHOLD))}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.abstracts", description=__doc__)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("--words", action="store_true", help="the word model alone, which takes seconds")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encoder", default=FALLBACK_ENCODER)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    if options.words:
        measure_words(CORPORA[options.corpus])
    else:
        measure(CORPORA[options.corpus], options.seed, options.encoder)


if __name__ == "__main__":
    main()
