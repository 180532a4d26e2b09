"""From sentences to Findings, in three stages.

1. A Glossary learns the corpus's abbreviations and the disease's names. This needs every sentence.

2. `analyse` runs the models on each sentence alone, so a job can divide this stage into shards.

3. `combine` links phrases to concepts and classifies the factors. This needs every sentence again.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import msgspec
from msgspec.structs import replace

from ml.causal.corpora.labelled_sentence import SpanStyle
from ml.causal.extraction.class_evidence import supported_class
from ml.causal.extraction.entities import PIPELINE, find_entities, spacy_installed
from ml.causal.extraction.factor_classes import classify_factors
from ml.causal.extraction.paper_filter import relevant_sentences
from ml.causal.extraction.sentence_analysis import SentenceAnalysis, relation_probability
from ml.causal.findings import Findings, SentenceFindings
from ml.causal.model.card import StageProgress
from ml.causal.model.causal_model import THRESHOLD, CausalModel
from ml.causal.names.concept_linking import link_to_concepts
from ml.causal.names.glossary import Glossary
from ml.causal.names.phrases import overlap
from ml.markup import Example, Markup
from ml.text.vocabulary import VocabularyEntry

# A sentence between this probability and THRESHOLD gives no edge, but can be sent to curators.
UNCERTAIN_THRESHOLD = 0.5
# Sentences are analysed this many at a time, to bound the memory.
CHUNK_SIZE = 25_000


class PartialFindings(msgspec.Struct, frozen=True):
    """What was found in one chunk or shard of sentences, before phrases are linked to concepts."""

    readings: list[SentenceFindings]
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
    vocabulary: Sequence[VocabularyEntry] = (),
    titles: Mapping[str, str] = {},
    report: StageProgress,
) -> Findings:
    report("Finding names and abbreviations", 0, 0)
    glossary = Glossary(sentences, vocabulary, disease, aliases)
    marked = with_glossary_mentions(relevant_sentences(sentences, titles, glossary), glossary)
    chunks = (marked[at : at + CHUNK_SIZE] for at in range(0, len(marked), CHUNK_SIZE))
    parts = [analyse(model, chunk, disease_only=bool(glossary.disease_id), report=report) for chunk in chunks]
    report("Merging names", 0, 0)
    return combine(parts, len(sentences), glossary, vocabulary)


def with_glossary_mentions(sentences: Sequence[Example], glossary: Glossary) -> list[Example]:
    return [replace(each, markup=Markup(glossary.mentions(each))) for each in sentences]


def analyse(
    model: CausalModel, sentences: Sequence[Example], *, disease_only: bool, report: StageProgress
) -> PartialFindings:
    """Needs the glossary's mentions. With `disease_only`, links are sought only where the disease is named."""
    analyses = [SentenceAnalysis(each) for each in sentences]
    _tag_factors(model, analyses, report)
    on_topic = [each for each in analyses if each.diseases or not disease_only]
    _find_links(model, on_topic, report)
    readings = (each.findings() for each in analyses)
    tagger = "the trained mention tagger" if model.entities or model.factors else ""
    return PartialFindings(
        [each for each in readings if each.phrases or each.factors],
        len(on_topic),
        sum(each.probability >= THRESHOLD for each in analyses),
        f"scispaCy's {PIPELINE}" if spacy_installed() else tagger,
    )


def combine(
    parts: Sequence[PartialFindings], sentences: int, glossary: Glossary, vocabulary: Sequence[VocabularyEntry]
) -> Findings:
    """`sentences` counts every sentence that was given, including those of papers that do not name the disease."""
    recognisers = [*sorted({each.entities_by for each in parts} - {""}), *["the vocabulary"] * bool(vocabulary)]
    readings, concepts = link_to_concepts([reading for each in parts for reading in each.readings], glossary)
    return Findings(
        classify_factors(readings, glossary.disease_id, glossary),
        concepts,
        glossary.disease_id,
        sentences,
        sum(each.on_topic for each in parts),
        sum(each.causal for each in parts),
        " and ".join(recognisers) or "the documents' own abbreviations alone",
        signed=True,
    )


def _tag_factors(model: CausalModel, analyses: Sequence[SentenceAnalysis], report: StageProgress) -> None:
    if model.factors is None:
        return
    examples = [Example(each.sentence.text, Markup()) for each in analyses]
    scores = model.factors.score(examples, partial(report, "Tagging factors"))
    tagged = [index for index, found in enumerate(scores.found) if found]
    entities_of = find_entities([examples[index].text for index in tagged], model.entities)
    for index, entities in zip(tagged, entities_of, strict=True):
        analysis, text = analyses[index], examples[index].text
        analysis.tagged_factors = [
            (span, supported_class(text, span, kind, scores.confidence(index, span), entities, scores.memory))
            for span, kind in scores.found[index]
            # The tagger may have been trained on another disease, and mark this one as a factor of itself.
            if not any(overlap(span, each) for each in analysis.diseases)
        ]


def _find_links(model: CausalModel, analyses: Sequence[SentenceAnalysis], report: StageProgress) -> None:
    texts = [each.sentence.text for each in analyses]
    progress = partial(report, "Finding causes and effects")
    sentence_scores = model.sentences.predict(
        texts, SpanStyle.PHRASE, lambda causality: relation_probability(causality) >= UNCERTAIN_THRESHOLD, progress
    )
    for analysis, scores in zip(analyses, sentence_scores, strict=True):
        analysis.scores = scores
    report("Finding entities", 0, 0)
    tagged = [each for each in analyses if each.probability >= UNCERTAIN_THRESHOLD]
    found = find_entities([each.sentence.text for each in tagged], model.entities)
    for analysis, entities in zip(tagged, found, strict=True):
        analysis.find_phrases([*entities])
    causal = [each for each in tagged if each.probability >= THRESHOLD and len(each.phrases) > 1]
    pair_scores = model.pairs.score(
        [each.pair_example for each in causal], partial(report, "Pairing causes with effects")
    )
    for index, analysis in enumerate(causal):
        start, stop = pair_scores.offsets[index : index + 2]
        analysis.add_links(pair_scores.relations(index), pair_scores.target[start:stop])
