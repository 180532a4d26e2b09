"""Trains every part of the causal model in turn, on all the corpora together."""

import hashlib
import shutil
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import torch

from ml.causal.corpora.labelled_sentence import PAIR_SCHEMA, Corpora, CorpusSplit, LabelledSentence, from_gold
from ml.causal.corpora.loader import (
    ENTITY_CORPUS,
    FACTOR_CORPUS,
    PROJECT_FACTORS,
    PROJECT_PAIRS,
    read_corpora,
    without_leakage,
)
from ml.causal.model.bilstm import BiLSTM
from ml.causal.model.card import Classifier, ModelCard, StageProgress
from ml.causal.model.causal_model import CausalModel, SentenceModel
from ml.causal.model.sentence_network import SentenceInstance, SentenceNetwork
from ml.causal.training.checkpoints import load_or_train
from ml.causal.training.evaluation import evaluate
from ml.causal.training.pair_examples import pair_examples
from ml.causal.training.sentence_instances import epochs_of
from ml.errors import InputError
from ml.markup import Example
from ml.nn.encoders import Encoder, load_encoder
from ml.nn.progress import Progress
from ml.nn.settings import TrainingSettings
from ml.nn.training_loop import fit, training_batches
from ml.relations import training as relations
from ml.relations.model import RelationModel
from ml.schema import Schema, SchemaTerm
from ml.text.tagger import training as tagging
from ml.text.tagger.cases import Case
from ml.text.tagger.model import Tagger

SENTENCES = TrainingSettings(learning_rate=1.5e-4, epochs=4, batch_size=16)
BILSTM = TrainingSettings(epochs=8, batch_size=32, head_learning_rate=2e-3)
PAIRS = TrainingSettings(epochs=2, batch_size=16)
FACTOR_TAGS = replace(tagging.TAGGER_SETTINGS, epochs=5)
# Curators' corrections are repeated, as they are few beside the corpora but come from the text that will be read.
GOLD_REPEATS = 3


def train(
    data: Path,
    work: Path,
    *,
    encoder: str | None = None,
    classifier: Classifier = Classifier.ENCODER,
    gold: Sequence[Example] = (),
    factor_gold: Sequence[Example] = (),
    report: StageProgress,
) -> CausalModel:
    """`work` holds the checkpoints. A second call with the same inputs resumes from them."""
    report("Reading the corpora", 0, 0)
    projects = {
        PROJECT_PAIRS: [from_gold(each) for each in gold] * GOLD_REPEATS,
        PROJECT_FACTORS: [
            LabelledSentence(each.text, CorpusSplit.TRAINING, markup=each.markup) for each in factor_gold
        ],
    }
    corpora = without_leakage({**read_corpora(data), **projects})
    training = {name: [each for each in all_ if each.split == CorpusSplit.TRAINING] for name, all_ in corpora.items()}
    if not any(each.pairs for sentences in training.values() for each in sentences):
        raise InputError(f"No corpus in {data} marks causes and effects. Add one, such as semeval2010_task8.")
    report("Loading the encoder", 0, 0)
    start = load_encoder(encoder)
    # The tokenizer is among the inputs, since a checkpoint is useless with another one.
    work = _checkpoint_folder(
        work, [corpora, start.name, start.tokenizer.to_str(), classifier, SENTENCES, BILSTM, PAIRS, FACTOR_TAGS]
    )

    progress = partial(report, "1 of 5: causal sentences, causes and effects")
    sentence_model = load_or_train(
        work / "sentences", SentenceModel.load, partial(_train_sentence_model, corpora, start, classifier, progress)
    )
    # Starting the pair model and the factor tagger from this fine-tuned encoder saves each an epoch or more.
    tuned = replace(start, transformer=sentence_model.network.reader.transformer)
    progress = partial(report, "2 of 5: diseases and chemicals")
    entities = _train_tagger(work / "entities", training.get(ENTITY_CORPUS, []), None, progress)
    progress = partial(report, "3 of 5: pairs")
    pairs = load_or_train(
        work / "pairs", RelationModel.load, partial(_train_pair_model, corpora, tuned, entities, progress)
    )
    progress = partial(report, "4 of 5: disease factors")
    factors = _train_tagger(
        work / "factors", training.get(FACTOR_CORPUS, []) + training.get(PROJECT_FACTORS, []), tuned, progress
    )

    counts = {name: len(set(sentences)) for name, sentences in training.items()}
    model = CausalModel(ModelCard(start.name, start.note, classifier, counts), sentence_model, pairs, entities, factors)
    figures = evaluate(model, corpora, CorpusSplit.TEST, partial(report, "5 of 5: scoring held-out sentences"))
    model.card = msgspec.structs.replace(model.card, figures=figures)
    return model


def _checkpoint_folder(work: Path, inputs: object) -> Path:
    """The folder for these inputs' checkpoints. Those of any other inputs are deleted."""
    folder = work / hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()[:16]
    for stale in set(work.glob("[0-9a-f]" * 16)) - {folder}:
        shutil.rmtree(stale)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _train_sentence_model(
    corpora: Corpora, start: Encoder, classifier: Classifier, progress: Progress, checkpoint: Path
) -> SentenceModel:
    epochs = epochs_of(corpora, start.tokenizer, SENTENCES.epochs)
    if not any(instance.weight for instance in epochs[0]):
        raise InputError("No corpus has both causal and other sentences. Add one, such as semeval2010_task8.")
    torch.manual_seed(SENTENCES.seed)
    model = SentenceModel(SentenceNetwork(deepcopy(start)))
    fit(model.network, _batches(epochs, SENTENCES), model.network.loss, SENTENCES, progress, checkpoint)
    if classifier != Classifier.ENCODER:
        model.bilstm = train_bilstm(corpora, model.network, classifier, progress)
    return model


def train_bilstm(corpora: Corpora, network: SentenceNetwork, classifier: Classifier, progress: Progress) -> BiLSTM:
    epochs = epochs_of(corpora, network.reader.tokenizer, BILSTM.epochs)
    torch.manual_seed(BILSTM.seed)
    bilstm = BiLSTM(network.reader.word_embeddings, transformed=classifier == Classifier.WALSH_HADAMARD)
    batches = _batches([[instance for instance in epoch if instance.weight] for epoch in epochs], BILSTM)
    fit(bilstm, batches, bilstm.loss, BILSTM, progress)
    return bilstm


def _batches(epochs: Sequence[Sequence[SentenceInstance]], settings: TrainingSettings) -> list[list[SentenceInstance]]:
    return training_batches(epochs, settings, np.random.default_rng(settings.seed))


def _train_pair_model(
    corpora: Corpora, start: Encoder, entities: Tagger | None, progress: Progress, checkpoint: Path
) -> RelationModel:
    training, validation = (
        pair_examples(corpora, split, entities) for split in (CorpusSplit.TRAINING, CorpusSplit.VALIDATION)
    )
    return relations.train(
        training, validation, PAIR_SCHEMA, start=start, settings=PAIRS, progress=progress, checkpoint=checkpoint
    )


def _train_tagger(
    file: Path, sentences: Sequence[LabelledSentence], start: Encoder | None, progress: Progress
) -> Tagger | None:
    cases = [Case(each.text, (), each.markup.mentions, each.document) for each in sentences]
    schema = Schema(tuple(map(SchemaTerm, {mention.type for case in cases for mention in case.gold})))
    if not schema.mention_types:
        return None
    return load_or_train(
        file, Tagger.load, lambda _: tagging.train(cases, schema, start=start, settings=FACTOR_TAGS, progress=progress)
    )
