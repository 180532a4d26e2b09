"""Full trainings of a tagger, and quick rounds that go on from the last one."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import NamedTuple

import msgspec
import numpy as np

from ml.errors import InputError
from ml.relations.encoders import Encoder
from ml.relations.progress import Progress, part_of
from ml.relations.settings import Settings
from ml.schema import Schema
from ml.text.tagger.cases import Case
from ml.text.tagger.features import features_of
from ml.text.tagger.memory import Counts, Memory
from ml.text.tagger.model import Card, Tagger, types_of
from ml.text.tagger.tags import Run, Words, tags_of
from ml.text.tagger.words import WordTagger

DEFAULTS = Settings(learning_rate=2e-4, head_learning_rate=3e-3, epochs=3)
# Up to this many sentences, even a quick round fits the word model afresh. Beyond, it goes on with about as many.
REFITTED = 1000


class Lesson(NamedTuple):
    case: Case
    words: Words
    matches: list[Run]
    tags: np.ndarray
    # What its own document gave to the memory.
    remembered: Counts


def train(
    training: Sequence[Case],
    schema: Schema,
    *,
    start: Encoder | Tagger | None = None,
    new: Collection[int] = (),
    settings: Settings = DEFAULTS,
    progress: Progress | None = None,
) -> Tagger:
    """With no `start`, the word model alone, in seconds; from an encoder, both. From a tagger, a quick round of what
    that has, on the cases with ids in `new` and a replay of the others. `start` is left as it was."""
    if isinstance(start, Tagger) and not start.fits(schema):
        raise InputError("The mention types have changed since this tagger was trained: train in full.")
    card, lessons = _lessons([case for case in training if case.text.strip()], schema)
    shuffled = [lessons[index] for index in np.random.default_rng(settings.seed).permutation(len(lessons))]
    fresh = [each for each in shuffled if each.case.id in new]
    old = [each for each in shuffled if each.case.id not in new]
    if isinstance(start, Tagger) and len(lessons) > REFITTED:
        words, taught = start.words, fresh + old[: max(REFITTED - len(fresh), len(fresh))]
    else:
        words, taught = WordTagger.untrained(2 * len(card.types) + 1), lessons
    encoded = isinstance(start, Encoder) or bool(start and start.network)
    share = 0.1 if encoded else 1
    columns = [each.words for each in taught], [each.matches for each in taught]
    features = features_of(*columns, card.memory, [each.remembered for each in taught])
    tags = [each.tags for each in taught]
    tagger = Tagger(card, words.taught(features, tags, seed=settings.seed, progress=part_of(progress, 0, share)))
    if start and encoded:
        _add_network(tagger, start, fresh, old, settings, part_of(progress, share, 1))
    return tagger


def _lessons(cases: Sequence[Case], schema: Schema) -> tuple[Card, list[Lesson]]:
    if not cases:
        raise InputError("There is nothing to train on: no training sentence has been annotated yet.")
    types, sentences = types_of(schema), [Words.of(case.text) for case in cases]
    memory, shares = Memory.of([case.curated for case in cases], sentences)
    lessons = [
        Lesson(case, words, words.runs(case.matches), tags_of(words.runs(case.gold), len(words.forms), types), share)
        for case, words, share in zip(cases, sentences, shares, strict=True)
    ]
    retired = tuple(term.name for term in schema.mention_types if term.retired)
    return Card(types, memory, retired, any(case.matches for case in cases)), lessons


def _add_network(
    tagger: Tagger,
    start: Encoder | Tagger,
    fresh: list[Lesson],
    old: list[Lesson],
    settings: Settings,
    report: Progress,
) -> None:
    import torch

    from ml.text.tagger.network import Tagged, TagNetwork

    torch.manual_seed(settings.seed)
    if isinstance(start, Encoder):
        network, name, note = TagNetwork(deepcopy(start), len(tagger.words.steps)), start.name, start.note
        lessons = fresh + old
        epochs = [list(range(len(lessons)))] * settings.epochs
    else:
        assert start.network
        network, name, note = deepcopy(start.network), start.card.encoder_name, start.card.encoder_note
        lessons = fresh + old[: settings.replay]
        epochs = [[*range(len(fresh)), *range(len(fresh) + half, len(lessons), 2)] for half in (0, 1)]
        settings = settings.paced(len(fresh) / (len(fresh) + len(old)))
    tagger.network, tagger.card = network, msgspec.structs.replace(tagger.card, encoder_name=name, encoder_note=note)
    pieces = [tagger.pieces(each.case.text, each.words, each.matches) for each in lessons]
    tagged = [Tagged(*each, lesson.tags) for each, lesson in zip(pieces, lessons, strict=True)]
    network.finetune([[tagged[index] for index in epoch] for epoch in epochs], settings, report)
