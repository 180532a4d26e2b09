"""Full trainings of a tagger, and quick rounds that go on from the last one."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import NamedTuple

import msgspec
import numpy as np

from ml.errors import InputError
from ml.nn.encoders import Encoder
from ml.nn.progress import Progress, stage_progress
from ml.nn.settings import TrainingSettings
from ml.schema import Schema
from ml.text.tagger.cases import Case
from ml.text.tagger.lexicon import Lexicon, RoleCounts
from ml.text.tagger.model import Tagger, TaggerCard
from ml.text.tagger.phrase_memory import PhraseCounts, PhraseMemory, groups_of
from ml.text.tagger.tags import Words, WordSpan, tags_of
from ml.text.tagger.word_features import features_of
from ml.text.tagger.word_model import WordTagger
from ml.unit_sizes import for_unit

TAGGER_SETTINGS = TrainingSettings(learning_rate=2e-4, head_learning_rate=3e-3, epochs=3)
# Up to this many sentences, even a quick round fits the word model afresh. Beyond, it trains on about as many.
MAX_REFIT_SENTENCES = 1000


class PreparedCase(NamedTuple):
    case: Case
    words: Words
    matches: list[WordSpan]
    tags: np.ndarray
    # What the case's own document added to the phrase memory, and to the lexicon.
    remembered: PhraseCounts
    roles: RoleCounts


def train(
    training: Sequence[Case],
    schema: Schema,
    *,
    start: Encoder | Tagger | None = None,
    terms: RoleCounts | None = None,
    new: Collection[int] = (),
    settings: TrainingSettings = TAGGER_SETTINGS,
    progress: Progress | None = None,
) -> Tagger:
    """`start` says what is trained, and is not changed.

    None: the word model alone, in seconds. An encoder: the word model and a network. A tagger: a quick round of
    whichever parts it has, on the cases with ids in `new` and a sample of the others.

    `terms` is the `term_roles` of the vocabulary, even of an empty one. Without it, the tagger has no lexicon.
    """
    if isinstance(start, Tagger) and not start.fits(schema):
        raise InputError("The mention types have changed since this tagger was trained: train in full.")
    card, prepared = _prepare([case for case in training if case.text.strip()], schema, terms)
    shuffled = [prepared[index] for index in np.random.default_rng(settings.seed).permutation(len(prepared))]
    fresh = [each for each in shuffled if each.case.id in new]
    old = [each for each in shuffled if each.case.id not in new]
    most_refitted = for_unit(MAX_REFIT_SENTENCES, schema)
    if isinstance(start, Tagger) and len(prepared) > most_refitted:
        words, fitted = start.words, fresh + old[: max(most_refitted - len(fresh), len(fresh))]
    else:
        words, fitted = WordTagger.untrained(2 * len(card.types) + 1), prepared
    has_network = isinstance(start, Encoder) or bool(start and start.network)
    share = 0.1 if has_network else 1
    columns = [each.words for each in fitted], [each.matches for each in fitted]
    features = features_of(
        *columns, card.memory, [each.remembered for each in fitted], card.lexicon, [each.roles for each in fitted]
    )
    tags = [each.tags for each in fitted]
    tagger = Tagger(
        card, words.partial_fit(features, tags, seed=settings.seed, progress=stage_progress(progress, 0, share))
    )
    tagger.schema = schema
    if start and has_network:
        _add_network(tagger, start, fresh, old, settings, stage_progress(progress, share, 1))
    return tagger


def _prepare(cases: Sequence[Case], schema: Schema, terms: RoleCounts | None) -> tuple[TaggerCard, list[PreparedCase]]:
    if not cases:
        raise InputError(f"There is nothing to train on: no training {schema.noun} has been annotated yet.")
    types, sentences = schema.current_types, [Words.of(case.text) for case in cases]
    curated = [case.curated for case in cases]
    gold = [words.word_spans(case.gold) for case, words in zip(cases, sentences, strict=True)]
    memory, shares = PhraseMemory.of(curated, sentences)
    lexicon, roles = Lexicon.of(terms or {}, sentences, gold, groups_of(curated))
    prepared = [
        PreparedCase(case, words, words.word_spans(case.matches), tags_of(spans, len(words.forms), types), share, own)
        for case, words, spans, share, own in zip(cases, sentences, gold, shares, roles, strict=True)
    ]
    retired = tuple(term.name for term in schema.mention_types if term.retired)
    saw_matches = any(case.matches for case in cases)
    return TaggerCard(types, memory, retired, saw_matches, lexicon=None if terms is None else lexicon), prepared


def _add_network(
    tagger: Tagger,
    start: Encoder | Tagger,
    fresh: list[PreparedCase],
    old: list[PreparedCase],
    settings: TrainingSettings,
    report: Progress,
) -> None:
    import torch

    from ml.text.tagger.network import TagInstance, TagNetwork

    torch.manual_seed(settings.seed)
    if isinstance(start, Encoder):
        network, name, note = TagNetwork(deepcopy(start), len(tagger.words.steps)), start.name, start.note
        prepared = fresh + old
        epochs = [list(range(len(prepared)))] * settings.epochs
    else:
        assert start.network
        network, name, note = deepcopy(start.network), start.card.encoder_name, start.card.encoder_note
        prepared = fresh + old[: settings.replay]
        epochs = [[*range(len(fresh)), *range(len(fresh) + half, len(prepared), 2)] for half in (0, 1)]
        settings = settings.for_quick_round(len(fresh) / (len(fresh) + len(old)))
    tagger.network, tagger.card = network, msgspec.structs.replace(tagger.card, encoder_name=name, encoder_note=note)
    subwords = [tagger.subwords(each.case.text, each.words, each.matches) for each in prepared]
    instances = [TagInstance(*each, case.tags) for each, case in zip(subwords, prepared, strict=True)]
    network.finetune([[instances[index] for index in epoch] for epoch in epochs], settings, report)
