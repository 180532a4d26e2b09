"""From sentences to causes, effects and a disease's factors."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ml.causal.card import Report
from ml.causal.drafts import Draft, claim_of
from ml.causal.findings import Findings, Reading
from ml.causal.glossary import Glossary
from ml.causal.merging import named
from ml.causal.model import THRESHOLD, CausalModel
from ml.causal.pairing import entities_in
from ml.causal.phrases import overlap
from ml.causal.spacy_entities import PIPELINE, spacy_entities, spacy_installed
from ml.causal.statements import Style
from ml.markup import Example, Markup, Span
from ml.text.tagger.scores import TagScores
from ml.text.tagger.tags import Words
from ml.text.vocabulary import Entry

# From here up to the threshold a sentence gives no edge, but is worth a curator's look.
DOUBTFUL = 0.5
# Sentences at a time, which bounds the memory.
CHUNK = 25_000


def extract(
    model: CausalModel,
    sentences: Sequence[Example],
    *,
    disease: str = "",
    aliases: Sequence[str] = (),
    vocabulary: Sequence[Entry] = (),
    report: Report,
) -> Findings:
    report("Finding names and abbreviations", 0, 0)
    glossary = Glossary(sentences, vocabulary, disease, aliases)
    drafts = [Draft(each, glossary.mentions(each)) for each in sentences if each.text.strip()]
    readings: list[Reading] = []
    for at in range(0, len(drafts), CHUNK):
        chunk = drafts[at : at + CHUNK]
        scores = _tag_factors(model, chunk, report)
        _find_links(model, [each for each in chunk if each.diseases or not disease.strip()], report)
        readings += [each.reading(_classes(each, scores, index)) for index, each in enumerate(chunk)]
    report("Merging names", 0, 0)
    kept, concepts = named([each for each in readings if each.phrases or each.factors], glossary)
    on_topic = sum(each.verdict is not None for each in drafts)
    causal = sum(each.claim >= THRESHOLD for each in drafts)
    return Findings(kept, concepts, glossary.disease_id, len(drafts), on_topic, causal, _source(model, vocabulary))


def _source(model: CausalModel, vocabulary: Sequence[Entry]) -> str:
    by_model = [f"scispaCy's {PIPELINE}"] if spacy_installed() else []
    if not by_model and (model.entities or model.factors):
        by_model = ["the trained mention tagger"]
    return " and ".join(by_model + ["the vocabulary"] * bool(vocabulary)) or "the documents' own abbreviations alone"


def _tag_factors(model: CausalModel, drafts: Sequence[Draft], report: Report) -> TagScores | None:
    if model.factors is None:
        return None
    examples = [Example(each.sentence.text, Markup()) for each in drafts]
    scores = model.factors.score(examples, partial(report, "Tagging factors"))
    for draft, found in zip(drafts, scores.found, strict=True):
        # The disease is no factor of itself, whichever disease the tagger learnt on.
        draft.tagged = [(span, kind) for span, kind in found if not any(overlap(span, each) for each in draft.diseases)]
    return scores


def _find_links(model: CausalModel, drafts: Sequence[Draft], report: Report) -> None:
    texts = [each.sentence.text for each in drafts]
    progress = partial(report, "Finding causes and effects")
    verdicts = model.sentences.read(texts, Style.PHRASE, lambda claims: claim_of(claims) >= DOUBTFUL, progress)
    for draft, verdict in zip(drafts, verdicts, strict=True):
        draft.verdict = verdict
    report("Finding entities", 0, 0)
    tagged = [each for each in drafts if each.claim >= DOUBTFUL]
    for draft, entities in zip(tagged, _entities(model, [each.sentence.text for each in tagged]), strict=True):
        draft.find_phrases(entities)
    causal = [each for each in tagged if each.claim >= THRESHOLD and len(each.phrases) > 1]
    scores = model.pairs.score([each.paired for each in causal], partial(report, "Pairing causes with effects"))
    for index, draft in enumerate(causal):
        draft.link(scores.relations(index), scores.target[scores.offsets[index] : scores.offsets[index + 1]])


def _entities(model: CausalModel, texts: Sequence[str]) -> list[list[Span]]:
    if (found := spacy_entities(texts)) is None:
        return entities_in(texts, model.entities)
    return [[mention.spans[0] for mention in mentions] for mentions in found]


def _classes(draft: Draft, scores: TagScores | None, index: int) -> dict[Span, str]:
    """For each phrase opposite the disease, the class that the tagger would give it if it had to."""
    classes = dict.fromkeys(draft.opposite_the_disease(), "")
    if scores and classes:
        words = Words.of(draft.sentence.text)
        tags = scores.probabilities[scores.offsets[index] : scores.offsets[index + 1], 1:]
        for start, end in classes:
            likeliest = np.argmax(tags[(words.ends > start) & (words.starts < end)].sum(axis=0))
            classes[start, end] = scores.classes[1 + likeliest].label
    return classes
