"""From sentences to causes, effects and a disease's factors."""

from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np
from msgspec.structs import replace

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


class Portion(msgspec.Struct, frozen=True):
    """What was found in some of the sentences, before any phrase has its node."""

    readings: list[Reading]
    sentences: int
    on_topic: int
    causal: int
    # The model that found the entities, if one did.
    entities_by: str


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
    marked = glossed(sentences, glossary)
    chunks = (marked[at : at + CHUNK] for at in range(0, len(marked), CHUNK))
    portions = [read(model, chunk, narrowed=bool(glossary.disease_id), report=report) for chunk in chunks]
    report("Merging names", 0, 0)
    return gathered(portions, glossary, vocabulary)


def glossed(sentences: Sequence[Example], glossary: Glossary) -> list[Example]:
    return [replace(each, markup=Markup(glossary.mentions(each))) for each in sentences if each.text.strip()]


def read(model: CausalModel, sentences: Sequence[Example], *, narrowed: bool, report: Report) -> Portion:
    """The sentences carry the glossary's mentions. If `narrowed`, causes are sought only where the disease is named."""
    drafts = [Draft(each) for each in sentences]
    scores = _tag_factors(model, drafts, report)
    on_topic = [each for each in drafts if each.diseases or not narrowed]
    _find_links(model, on_topic, report)
    readings = (each.reading(_classes(each, scores, index)) for index, each in enumerate(drafts))
    tagger = "the trained mention tagger" if model.entities or model.factors else ""
    return Portion(
        [each for each in readings if each.phrases or each.factors],
        len(drafts),
        len(on_topic),
        sum(each.claim >= THRESHOLD for each in drafts),
        f"scispaCy's {PIPELINE}" if spacy_installed() else tagger,
    )


def gathered(portions: Sequence[Portion], glossary: Glossary, vocabulary: Sequence[Entry]) -> Findings:
    finders = [*sorted({each.entities_by for each in portions} - {""}), *["the vocabulary"] * bool(vocabulary)]
    return Findings(
        *named([reading for each in portions for reading in each.readings], glossary),
        glossary.disease_id,
        sum(each.sentences for each in portions),
        sum(each.on_topic for each in portions),
        sum(each.causal for each in portions),
        " and ".join(finders) or "the documents' own abbreviations alone",
    )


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
