"""A trained mention tagger: scoring, saving and loading. Only a tagger with an encoder imports torch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec
import numpy as np
from safetensors.numpy import load_file, save_file

from ml.markup import Example, Span
from ml.nn.model_files import blank_encoder, explaining_load_errors, load_weights, save_network
from ml.nn.progress import Progress, stage_progress
from ml.nn.type_aliases import type_aliases
from ml.schema import Schema
from ml.text.tagger.crf import forward_backward, viterbi
from ml.text.tagger.lexicon import Lexicon
from ml.text.tagger.phrase_memory import PhraseMemory
from ml.text.tagger.scores import TagScores, tag_classes
from ml.text.tagger.subwords import Subwords, subwords_of
from ml.text.tagger.tags import Words, WordSpan, tags_of, word_spans_of
from ml.text.tagger.word_features import features_of
from ml.text.tagger.word_model import WordTagger

if TYPE_CHECKING:
    from ml.text.tagger.network import TagNetwork

# Both chosen on validation. The word model underrates the mentions that it has never seen.
NETWORK_WEIGHT, SHIFT = 1.0, 0.5
BATCH = 64


class TaggerCard(msgspec.Struct, frozen=True):
    """What a saved tagger holds beside its weights."""

    types: tuple[str, ...]
    memory: PhraseMemory
    # Types that the tagger has learnt, but never marks.
    retired: tuple[str, ...] = ()
    # Whether any training sentence had a match of the vocabulary.
    saw_matches: bool = True
    # Empty for the word model alone.
    encoder_name: str = ""
    encoder_note: str = ""
    lexicon: Lexicon | None = None


@dataclass(eq=False)
class Tagger:
    card: TaggerCard
    words: WordTagger
    network: "TagNetwork | None" = None
    # Set if the schema has changed since training: the tagger then takes and gives today's names.
    schema: Schema | None = None

    def fits(self, schema: Schema) -> bool:
        return self.card.types == schema.current_types

    def under(self, schema: Schema) -> Self:
        """The same weights, taking and giving the names of a later form of its schema."""
        return replace(self, schema=schema)

    def _marked_as(self) -> dict[str, str]:
        """Each trained type that it may mark, and today's name for it."""
        if self.schema is None:
            return {name: name for name in self.card.types if name not in self.card.retired}
        return {name: now for name, now in self.schema.type_names.items() if name not in self.schema.retired_types}

    def save(self, folder: Path | str) -> None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "tagger.json").write_bytes(msgspec.json.encode(self.card))
        save_file(vars(self.words), folder / "words.safetensors")
        if self.network:
            save_network(self.network, self.network.reader, folder)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        with explaining_load_errors(folder, "tagger"):
            card = msgspec.json.decode((folder / "tagger.json").read_bytes(), type=TaggerCard)
            tagger = cls(card, WordTagger(**load_file(folder / "words.safetensors")))
            if card.encoder_name:
                from ml.text.tagger.network import TagNetwork

                tagger.network = TagNetwork(blank_encoder(folder), len(tagger.words.steps))
                load_weights(tagger.network, folder)
        return tagger

    def subwords(self, text: str, words: Words, matches: Sequence[WordSpan]) -> Subwords:
        assert self.network
        return subwords_of(
            self.network.reader.tokenizer, text, words, tags_of(matches, len(words.forms), self.card.types)
        )

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> TagScores:
        """The examples carry the vocabulary's mentions, if there are any."""
        card, transitions = self.card, self.words.steps
        sentences = [Words.of(example.text) for example in examples]
        aliases, marked_as = type_aliases(card.types, self.schema) if self.schema else {}, self._marked_as()
        matches = [
            [
                span._replace(type=aliases.get(span.type, span.type))
                for span in words.word_spans(example.markup.mentions if card.saw_matches else ())
            ]
            for example, words in zip(examples, sentences, strict=True)
        ]
        lengths = [len(words.forms) for words in sentences]
        order = sorted(np.flatnonzero(lengths).tolist(), key=lengths.__getitem__)
        share, by_network = 0.9 * bool(self.network), {}
        if self.network:
            subwords = [self.subwords(examples[index].text, sentences[index], matches[index]) for index in order]
            log_probabilities = self.network.log_probabilities(subwords, stage_progress(progress, 0, share))
            by_network = dict(zip(order, log_probabilities, strict=True))
        offsets = np.cumsum([0, *lengths])
        probabilities = np.zeros((offsets[-1], len(transitions)), dtype=np.float32)
        found: list[list[tuple[Span, str]]] = [[] for _ in examples]
        for at in range(0, len(order), BATCH):
            batch = order[at : at + BATCH]
            features = features_of(
                [sentences[i] for i in batch], [matches[i] for i in batch], card.memory, lexicon=card.lexicon
            )
            scores, sizes = self.words.scores(features), [lengths[index] for index in batch]
            scores[:, 0] -= SHIFT
            if by_network:
                scores += NETWORK_WEIGHT * np.concatenate([by_network[index] for index in batch])
            rows = np.concatenate([np.arange(offsets[index], offsets[index + 1]) for index in batch])
            probabilities[rows] = forward_backward(scores, transitions, sizes)[0]
            for index, tags in zip(
                batch, np.split(viterbi(scores, transitions, sizes), np.cumsum(sizes)), strict=False
            ):
                spans = [span for span in word_spans_of(tags, card.types) if span.type in marked_as]
                found[index] = [(sentences[index].span(span), marked_as[span.type]) for span in spans]
            stage_progress(progress, share, 1)(at + len(batch), len(order))
        return TagScores(
            examples,
            tag_classes(card.types),
            probabilities,
            lengths=lengths,
            found=found,
            memory=card.memory,
            corrects_matches=card.saw_matches,
            marks_for=self.schema or Schema(()),
        )
