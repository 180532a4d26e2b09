"""Scores a causal model on held-out sentences."""

from collections.abc import Sequence

import numpy as np

from ml.causal.corpora.labelled_sentence import CAUSAL, PAIR_SCHEMA, Corpora, CorpusSplit, LabelledSentence, SpanStyle
from ml.causal.corpora.loader import CORPUS_SPECS, FACTOR_CORPUS
from ml.causal.model.causal_model import THRESHOLD, CausalModel, SentenceModel
from ml.causal.names.phrases import role_runs
from ml.causal.training.metrics import MatchCounts, exact_matches, overlap_matches, sum_counts
from ml.causal.training.pair_examples import pair_examples
from ml.causal.training.sentence_instances import roles_of
from ml.markup import Example, Markup, Span
from ml.nn.progress import Progress, stage_progress
from ml.relations.outcomes import exact_metrics, outcomes_of
from ml.text.tagger.tags import Words

# The other corpora's negatives were picked by their wording, or are too many to score quickly.
CLASSIFICATION_CORPORA = ("semeval2010_task8", "pubmed_causal_language", "causal_timebank")
# The corpora that mark every pair of a sentence.
PAIR_CORPORA = ("scite", "ade_v2")
# A factor is matched if its intersection over union with a gold one is at least this.
MIN_OVERLAP = 0.5

Figures = dict[str, dict[str, float]]


def _no_progress(done: int, total: int) -> None:
    pass


def score_classification(
    causality: np.ndarray, sentences: Sequence[LabelledSentence], threshold: float = THRESHOLD
) -> MatchCounts:
    predicted = np.flatnonzero(causality[:, CAUSAL].sum(axis=1) >= threshold)
    return exact_matches(set(predicted.tolist()), {index for index, each in enumerate(sentences) if each.causal})


def predict_causality(model: SentenceModel, sentences: Sequence[LabelledSentence]) -> np.ndarray:
    all_scores = model.predict(
        [each.text for each in sentences], SpanStyle.PHRASE, lambda causality: False, _no_progress
    )
    return np.array([scores.causality for scores in all_scores])


def score_tagging(
    model: SentenceModel, sentences: Sequence[LabelledSentence], style: SpanStyle
) -> tuple[MatchCounts, MatchCounts]:
    """Counts by word, and by whole phrase. The role (cause or effect) must be right too."""
    by_word, by_span = [], []
    all_scores = model.predict([each.text for each in sentences], style, lambda causality: True, _no_progress)
    for sentence, scores in zip(sentences, all_scores, strict=True):
        assert scores.roles is not None
        both = scores.roles.argmax(axis=1), roles_of(sentence, Words.of(sentence.text))
        by_word.append(exact_matches(*({(at, role) for at, role in enumerate(roles) if role} for roles in both)))
        by_span.append(exact_matches(*({(run, roles[run[0]]) for run in role_runs(roles)} for roles in both)))
    return sum_counts(by_word), sum_counts(by_span)


def score_factors(
    spans: Sequence[Sequence[Span]], sentences: Sequence[LabelledSentence], min_overlap: float
) -> MatchCounts:
    return sum_counts(
        overlap_matches(predicted, [(mention.start, mention.end) for mention in sentence.markup.mentions], min_overlap)
        for predicted, sentence in zip(spans, sentences, strict=True)
    )


def evaluate(model: CausalModel, corpora: Corpora, split: CorpusSplit, progress: Progress) -> Figures:
    figures: Figures = {}
    for number, (name, sentences) in enumerate(corpora.items()):
        stage_progress(progress, 0, 1)(number, len(corpora))
        held_out = [each for each in sentences if each.split == split]
        if name in CLASSIFICATION_CORPORA and held_out:
            figures[f"Causal sentences, {name}"] = score_classification(
                predict_causality(model.sentences, held_out), held_out
            ).figures()
        if causal := [each for each in held_out if each.pairs]:
            words, spans = score_tagging(model.sentences, causal, CORPUS_SPECS[name].style)
            figures[f"Cause and effect words, {name}"] = words.figures()
            figures[f"Cause and effect phrases, {name}"] = spans.figures()
        if name in PAIR_CORPORA and (examples := pair_examples({name: causal}, split, None)):
            outcomes = outcomes_of(examples, model.pairs.score(examples), PAIR_SCHEMA)
            scores = {key: exact_metrics(outcomes)[key] or 0.0 for key in ("precision", "recall", "f1")}
            figures[f"Pairs of given phrases, {name}"] = scores | {"support": int(outcomes.positive.sum())}
        if name == FACTOR_CORPUS and model.factors and held_out:
            found = model.factors.score([Example(each.text, Markup()) for each in held_out]).found
            predicted = [[span for span, _ in each] for each in found]
            figures[f"Factors by the tagger, {name}"] = score_factors(predicted, held_out, MIN_OVERLAP).figures()
    return dict(sorted(figures.items()))
