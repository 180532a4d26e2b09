"""The sentence classifier and the tagger of cause and effect, as two heads on one encoder."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from ml.causal.corpora.labelled_sentence import Causality, SpanStyle
from ml.nn.backbone import Backbone, best_device
from ml.nn.encoders import Encoder
from ml.nn.inference import states_by_batch
from ml.nn.progress import Progress
from ml.nn.tokens import Tokens
from ml.text.tagger.subwords import Subwords

HIDDEN = 256
DROPOUT = 0.1
# The tagger's classes: the role of a word.
OTHER, CAUSE, EFFECT = range(3)


class SentenceInstance(NamedTuple):
    """One training sentence, tokenised."""

    tokens: Tokens
    # The index of each word's first subword.
    firsts: np.ndarray
    style: SpanStyle
    # Each word's role. None if the sentence has no pair, because the tagger only ever reads causal sentences.
    roles: np.ndarray | None
    causality: tuple[Causality, ...]
    # Its weight in the classifier's loss.
    weight: float


class SentenceScores(NamedTuple):
    # The probability of each class of Causality.
    causality: np.ndarray
    # For each word, the probability of other, cause and effect. None if the tagger was not asked.
    roles: np.ndarray | None


def causality_loss(logits: Tensor, batch: Sequence[SentenceInstance]) -> Tensor:
    """Cross-entropy with partial labels: any of a sentence's possible classes counts as right."""
    possible = logits.new_tensor([[label in (each.causality or Causality) for label in Causality] for each in batch])
    right = (logits.log_softmax(dim=1) + possible.log()).logsumexp(dim=1)
    return -(right * logits.new_tensor([each.weight for each in batch])).mean()


class SentenceNetwork(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.reader = Backbone(encoder, 0)
        width = self.reader.width
        self.cues = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(width, HIDDEN), nn.GELU())
        self.classify = nn.Linear(2 * HIDDEN, len(Causality))
        # One corpus marks "rain" where another marks "heavy rain", so the tagger is told which is wanted.
        self.styles = nn.Embedding(len(SpanStyle), width)
        nn.init.normal_(self.styles.weight, std=0.2)
        self.gru = nn.GRU(width, HIDDEN, bidirectional=True)
        self.tag = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(2 * HIDDEN, 3))
        self.to(best_device())

    def causality_logits(self, states: Sequence[Tensor]) -> Tensor:
        """Uses max pooling as well as mean pooling, because one word can make a sentence causal."""
        cues = self.cues(torch.cat(list(states))).split([len(rows) for rows in states])
        return self.classify(torch.stack([torch.cat([rows.amax(dim=0), rows.mean(dim=0)]) for rows in cues]))

    def role_logits(self, words: Sequence[Tensor], styles: Sequence[SpanStyle]) -> list[Tensor]:
        inputs = [rows + self.styles.weight[style] for rows, style in zip(words, styles, strict=True)]
        packed = self.gru(pack_sequence(inputs, enforce_sorted=False))[0]
        return unpack_sequence(packed._replace(data=self.tag(packed.data)))

    def loss(self, batch: Sequence[SentenceInstance]) -> Tensor:
        states = self.reader.encode([each.tokens for each in batch])
        loss = causality_loss(self.causality_logits(states), batch)
        tagged = [(rows, each) for rows, each in zip(states, batch, strict=True) if each.roles is not None]
        if not tagged:
            return loss
        logits = self.role_logits([rows[each.firsts] for rows, each in tagged], [each.style for _, each in tagged])
        gold = torch.cat([torch.tensor(each.roles) for _, each in tagged]).to(self.reader.device)
        # Summed over words, and scaled so that a sentence's tags count about twice as much as its class.
        return loss + nn.functional.cross_entropy(torch.cat(logits), gold, reduction="sum") / (8 * len(batch))

    @torch.no_grad()
    def predict(
        self,
        sentences: Sequence[Subwords],
        style: SpanStyle,
        should_tag: Callable[[np.ndarray], bool],
        progress: Progress,
    ) -> list[SentenceScores]:
        self.eval()
        scores: dict[int, SentenceScores] = {}
        for indexes, states in states_by_batch(self.reader, [each.tokens for each in sentences]):
            causality = dict(zip(indexes, self.causality_logits(states).softmax(dim=1).cpu().numpy(), strict=True))
            words = {
                i: rows[sentences[i].firsts]
                for i, rows in zip(indexes, states, strict=True)
                if should_tag(causality[i])
            }
            logits = self.role_logits(list(words.values()), [style] * len(words)) if words else []
            roles = {index: rows.softmax(dim=1).cpu().numpy() for index, rows in zip(words, logits, strict=True)}
            scores |= {index: SentenceScores(causality[index], roles.get(index)) for index in indexes}
            progress(len(scores), len(sentences))
        return [scores[index] for index in range(len(sentences))]
