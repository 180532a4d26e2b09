"""The three sentence classifiers, and the two routes to a disease's factors."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.causal.material import abstracts, corpora, findings_in, held_out, model
from ml.causal.card import Classifier
from ml.causal.corpora.reading import FACTORS
from ml.causal.evaluation import CLASSIFIED, LEAST_OVERLAP, claims_of, classified, factors_found
from ml.causal.findings import Route
from ml.causal.metrics import Tally, total
from ml.causal.model import THRESHOLD
from ml.causal.statements import Part, Statement
from ml.causal.training import train_bilstm
from ml.markup import Span
from ml.relations.bootstrap import DRAWS
from ml.text.tagger.pieces import pieces_of
from ml.text.tagger.tags import Words
from ml.text.vocabulary import Entry, Matcher


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _cells(tallies: Sequence[Tally]) -> list[str]:
    """F1 with its 95% interval, precision and recall."""
    rng = random.Random(0)
    low, high = np.quantile([total(rng.choices(tallies, k=len(tallies))).f1 for _ in range(DRAWS)], [0.025, 0.975])
    precision, recall, f1, _ = total(tallies).figures().values()
    return [f"{f1:.3f} ({low:.2f} to {high:.2f})", f"{precision:.3f}", f"{recall:.3f}"]


def _classifier(kind: Classifier) -> Callable[[Sequence[Statement]], np.ndarray]:
    sentences = model().sentences
    if kind == Classifier.ENCODER:
        return lambda statements: claims_of(sentences, statements)
    bilstm = train_bilstm(corpora(), sentences.network, kind, lambda done, total: None)
    tokenizer = sentences.network.reader.tokenizer
    return lambda statements: bilstm.claims([pieces_of(tokenizer, s.text, Words.of(s.text)).tokens for s in statements])


def _mean_of_classes(causal: Tally, sentences: int) -> float:
    """The paper's measure: the mean of the F1 on causal sentences and that on the others."""
    called, wanted = sentences - causal.called, sentences - causal.wanted
    return (causal.f1 + Tally(called - causal.wanted + causal.found, called, wanted).f1) / 2


def classifiers() -> None:
    _row("Classifier", "Corpus", f"F1 at {THRESHOLD}", "Precision", "Recall", "Mean of both classes", "F1 at 0.5")
    _row(*["---"] * 7)
    for kind in Classifier:
        classify = _classifier(kind)
        for name in CLASSIFIED[:2]:
            claims = classify(statements := held_out(name))
            tallies = [classified(row[None], [each]) for row, each in zip(claims, statements, strict=True)]
            mean, lenient = _mean_of_classes(total(tallies), len(statements)), classified(claims, statements, 0.5).f1
            _row(kind, name, *_cells(tallies), f"{mean:.3f}", f"{lenient:.3f}")


def factors() -> None:
    statements = held_out(FACTORS)
    documents = {each.document for each in statements}
    findings = findings_in([each for each in abstracts() if each.document in documents])
    readings = {(each.document, each.text): each for each in findings.readings}
    taught = [each for each in corpora()[FACTORS] if each.part == Part.TRAINING]
    dictionary = Matcher(Entry(mention.surface(each.text)) for each in taught for mention in each.markup.mentions)

    def by(*routes: Route) -> Callable[[Statement], list[Span]]:
        def spans(statement: Statement) -> list[Span]:
            reading = readings.get((statement.document, statement.text))
            return [(f.phrase.start, f.phrase.end) for f in (reading.factors if reading else ()) if f.route in routes]

        return spans

    def opposite(statement: Statement) -> list[Span]:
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
        for measure, least in (("half", LEAST_OVERLAP), ("any", 0)):
            parts = ([each for each in statements if each.document == document] for document in sorted(documents))
            tallies = [factors_found(list(map(find, part)), part, least) for part in parts]
            _row(name, measure, *_cells(tallies))
