"""How good a causal model is on sentences that it never saw."""

from collections.abc import Sequence

import numpy as np

from ml.causal.corpora.reading import FACTORS, KINDS
from ml.causal.lessons import roles_of
from ml.causal.metrics import Tally, by_overlap, exactly, total
from ml.causal.model import THRESHOLD, CausalModel, SentenceModel
from ml.causal.pairing import pair_examples
from ml.causal.phrases import runs_of
from ml.causal.statements import CAUSAL, PAIR_SCHEMA, Corpora, Part, Statement, Style
from ml.markup import Example, Markup, Span
from ml.relations.outcomes import outcomes_of, target_metrics
from ml.relations.progress import Progress, part_of
from ml.text.tagger.tags import Words

# The others' negatives were picked by their wording, or are too many to be worth their time.
CLASSIFIED = ("semeval2010_task8", "pubmed_causal_language", "causal_timebank")
# These mark every pair of a sentence.
PAIRED = ("scite", "ade_v2")
# The measure of the Sjögren corpus: overlap over union.
LEAST_OVERLAP = 0.5

Figures = dict[str, dict[str, float]]


def _quiet(done: int, total: int) -> None:
    pass


def classified(claims: np.ndarray, statements: Sequence[Statement], threshold: float = THRESHOLD) -> Tally:
    called = np.flatnonzero(claims[:, CAUSAL].sum(axis=1) >= threshold)
    return exactly(set(called.tolist()), {index for index, each in enumerate(statements) if each.causal})


def claims_of(model: SentenceModel, statements: Sequence[Statement]) -> np.ndarray:
    verdicts = model.read([each.text for each in statements], Style.PHRASE, lambda claims: False, _quiet)
    return np.array([verdict.claims for verdict in verdicts])


def tagged(model: SentenceModel, statements: Sequence[Statement], style: Style) -> tuple[Tally, Tally]:
    """Words of causes and effects, then whole phrases. The role must be right too."""
    by_word, by_span = [], []
    verdicts = model.read([each.text for each in statements], style, lambda claims: True, _quiet)
    for statement, verdict in zip(statements, verdicts, strict=True):
        assert verdict.roles is not None
        both = verdict.roles.argmax(axis=1), roles_of(statement, Words.of(statement.text))
        by_word.append(exactly(*({(at, role) for at, role in enumerate(roles) if role} for roles in both)))
        by_span.append(exactly(*({(run, roles[run[0]]) for run in runs_of(roles)} for roles in both)))
    return total(by_word), total(by_span)


def factors_found(spans: Sequence[Sequence[Span]], statements: Sequence[Statement], least: float) -> Tally:
    return total(
        by_overlap(called, [(mention.start, mention.end) for mention in statement.markup.mentions], least)
        for called, statement in zip(spans, statements, strict=True)
    )


def evaluate(model: CausalModel, corpora: Corpora, part: Part, progress: Progress) -> Figures:
    figures: Figures = {}
    for number, (name, statements) in enumerate(corpora.items()):
        part_of(progress, 0, 1)(number, len(corpora))
        held_out = [each for each in statements if each.part == part]
        if name in CLASSIFIED and held_out:
            figures[f"Causal sentences, {name}"] = classified(claims_of(model.sentences, held_out), held_out).figures()
        if causal := [each for each in held_out if each.pairs]:
            words, spans = tagged(model.sentences, causal, KINDS[name].style)
            figures[f"Cause and effect words, {name}"] = words.figures()
            figures[f"Cause and effect phrases, {name}"] = spans.figures()
        if name in PAIRED and (examples := pair_examples({name: causal}, part, None)):
            outcomes = outcomes_of(examples, model.pairs.score(examples), PAIR_SCHEMA)
            scores = {key: target_metrics(outcomes)[key] or 0.0 for key in ("precision", "recall", "f1")}
            figures[f"Pairs of given phrases, {name}"] = scores | {"support": int(outcomes.positive.sum())}
        if name == FACTORS and model.factors and held_out:
            found = model.factors.score([Example(each.text, Markup()) for each in held_out]).found
            called = [[span for span, _ in each] for each in found]
            figures[f"Factors by the tagger, {name}"] = factors_found(called, held_out, LEAST_OVERLAP).figures()
    return dict(sorted(figures.items()))
