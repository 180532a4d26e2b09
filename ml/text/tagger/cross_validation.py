"""Judging a tagger before there are enough validation sentences, by cross-validation on its training sentences."""

from collections.abc import Sequence

from ml.markup import Mention
from ml.nn.progress import Progress
from ml.schema import Schema
from ml.text.tagger.cases import Case
from ml.text.tagger.lexicon import RoleCounts
from ml.text.tagger.phrase_memory import groups_of
from ml.text.tagger.training import train
from ml.text.vocabulary import Matcher
from ml.unit_sizes import for_unit

FOLDS = 4
# A tagger that helps after this many sentences helps after more, and a round should stay short.
MAX_SENTENCES = 300


def cross_validated_marks(
    cases: Sequence[Case], schema: Schema, matcher: Matcher, terms: RoleCounts, progress: Progress
) -> tuple[list[Case], list[tuple[Mention, ...]]]:
    """Some of the cases, and for each the mentions of a word model that was not trained on its document."""
    cases = [case for case in cases if case.text.strip()][-for_unit(MAX_SENTENCES, schema) :]
    groups = groups_of([case.curated for case in cases])
    fold_of = {group: number % FOLDS for number, group in enumerate(dict.fromkeys(groups))}
    checked: list[Case] = []
    marks: list[tuple[Mention, ...]] = []
    for fold in range(FOLDS):
        held_out = [case for case, group in zip(cases, groups, strict=True) if fold_of[group] == fold]
        training = [case for case, group in zip(cases, groups, strict=True) if fold_of[group] != fold]
        if held_out and training:
            scores = train(training, schema, terms=terms).score([case.given for case in held_out])
            checked += held_out
            marks += [example.markup.mentions for example in scores.marked(matcher)]
        progress(fold + 1, FOLDS)
    return checked, marks
