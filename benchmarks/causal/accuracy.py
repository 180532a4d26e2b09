"""The three sentence classifiers, and the two routes to a disease's factors."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.causal.inputs import abstracts, corpora, findings_in, held_out, model
from ml.causal.corpora.labelled_sentence import CorpusSplit, LabelledSentence
from ml.causal.corpora.loader import FACTOR_CORPUS
from ml.causal.findings import Route
from ml.causal.model.card import Classifier
from ml.causal.model.causal_model import THRESHOLD
from ml.causal.training.evaluation import (
    CLASSIFICATION_CORPORA,
    MIN_OVERLAP,
    predict_causality,
    score_classification,
    score_factors,
)
from ml.causal.training.metrics import MatchCounts, sum_counts
from ml.causal.training.pipeline import train_bilstm
from ml.markup import Span
from ml.nn.evaluation import DRAWS
from ml.text.tagger.subwords import subwords_of
from ml.text.tagger.tags import Words
from ml.text.vocabulary import Matcher, VocabularyEntry


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _cells(counts: Sequence[MatchCounts]) -> list[str]:
    """F1 with its 95% interval, precision and recall."""
    rng = random.Random(0)
    low, high = np.quantile([sum_counts(rng.choices(counts, k=len(counts))).f1 for _ in range(DRAWS)], [0.025, 0.975])
    precision, recall, f1, _ = sum_counts(counts).figures().values()
    return [f"{f1:.3f} ({low:.2f} to {high:.2f})", f"{precision:.3f}", f"{recall:.3f}"]


def _classifier(kind: Classifier) -> Callable[[Sequence[LabelledSentence]], np.ndarray]:
    sentences = model().sentences
    if kind == Classifier.ENCODER:
        return lambda statements: predict_causality(sentences, statements)
    bilstm = train_bilstm(corpora(), sentences.network, kind, lambda done, total: None)
    tokenizer = sentences.network.reader.tokenizer
    return lambda statements: bilstm.predict(
        [subwords_of(tokenizer, s.text, Words.of(s.text)).tokens for s in statements]
    )


def _mean_of_classes(causal: MatchCounts, sentences: int) -> float:
    """The paper's measure: the mean of the F1 on causal sentences and that on the others."""
    called, wanted = sentences - causal.predicted, sentences - causal.gold
    return (causal.f1 + MatchCounts(called - causal.gold + causal.matched, called, wanted).f1) / 2


def classifiers() -> None:
    _row("Classifier", "Corpus", f"F1 at {THRESHOLD}", "Precision", "Recall", "Mean of both classes", "F1 at 0.5")
    _row(*["---"] * 7)
    for kind in Classifier:
        classify = _classifier(kind)
        for name in CLASSIFICATION_CORPORA[:2]:
            claims = classify(statements := held_out(name))
            counts = [score_classification(row[None], [each]) for row, each in zip(claims, statements, strict=True)]
            mean, lenient = (
                _mean_of_classes(sum_counts(counts), len(statements)),
                score_classification(claims, statements, 0.5).f1,
            )
            _row(kind, name, *_cells(counts), f"{mean:.3f}", f"{lenient:.3f}")


def factors() -> None:
    statements = held_out(FACTOR_CORPUS)
    documents = {each.document for each in statements}
    findings = findings_in([each for each in abstracts() if each.document in documents])
    readings = {(each.document, each.text): each for each in findings.readings}
    training = [each for each in corpora()[FACTOR_CORPUS] if each.split == CorpusSplit.TRAINING]
    dictionary = Matcher(
        VocabularyEntry(mention.surface(each.text)) for each in training for mention in each.markup.mentions
    )

    def by(*routes: Route) -> Callable[[LabelledSentence], list[Span]]:
        def spans(statement: LabelledSentence) -> list[Span]:
            reading = readings.get((statement.document, statement.text))
            return [(f.phrase.start, f.phrase.end) for f in (reading.factors if reading else ()) if f.route in routes]

        return spans

    def opposite(statement: LabelledSentence) -> list[Span]:
        """In the causal route's own spans, which give way to the tagger's where both find a factor."""
        reading = readings.get((statement.document, statement.text))
        links = [each for each in (reading.links if reading else ()) if each.certainty != "negated"]
        ends = ((one, other) for link in links for one, other in ((link.cause, link.effect), (link.effect, link.cause)))
        return sorted({(other.start, other.end) for one, other in ends if one.node == findings.disease})

    finders = {
        "A dictionary of the training terms": lambda each: [match[:2] for match in dictionary.matches(each.text)],
        "The causal route alone": opposite,
        "The tagger alone": by(Route.TAGGER, Route.BOTH),
        "Both routes": by(*Route),
    }
    print(f"{len(statements)} sentences of {len(documents)} abstracts\n")
    print("| Route | Overlap | F1 | Precision | Recall |\n|---|---|---|---|---|")
    for name, find in finders.items():
        for measure, least in (("half", MIN_OVERLAP), ("any", 0)):
            parts = ([each for each in statements if each.document == document] for document in sorted(documents))
            counts = [score_factors(list(map(find, part)), part, least) for part in parts]
            _row(name, measure, *_cells(counts))
