"""From sentences to causes, effects and a disease's factors."""

from collections.abc import Mapping, Sequence
from functools import partial

import msgspec
from msgspec.structs import replace

from ml.causal.corpora.labelled_sentence import SpanStyle
from ml.causal.extraction.factor_classes import classify_factors
from ml.causal.extraction.paper_filter import relevant_sentences
from ml.causal.extraction.sentence_analysis import SentenceAnalysis, relation_probability
from ml.causal.extraction.spacy_entities import PIPELINE, spacy_entities, spacy_installed
from ml.causal.findings import Findings, SentenceFindings
from ml.causal.model.card import StageProgress
from ml.causal.model.causal_model import THRESHOLD, CausalModel
from ml.causal.names.concept_linking import link_to_concepts
from ml.causal.names.glossary import Glossary
from ml.causal.names.phrases import overlap
from ml.causal.training.pair_examples import tag_entities
from ml.markup import Example, Markup, Span
from ml.text.vocabulary import VocabularyEntry

# From here up to the threshold a sentence gives no edge, but is worth a curator's look.
UNCERTAIN_THRESHOLD = 0.5
# Sentences at a time, which bounds the memory.
CHUNK = 25_000


class PartialFindings(msgspec.Struct, frozen=True):
    """What was found in some of the sentences, before any phrase has its node."""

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
    chunks = (marked[at : at + CHUNK] for at in range(0, len(marked), CHUNK))
    portions = [analyse(model, chunk, narrowed=bool(glossary.disease_id), report=report) for chunk in chunks]
    report("Merging names", 0, 0)
    return combine(portions, len(sentences), glossary, vocabulary)


def with_glossary_mentions(sentences: Sequence[Example], glossary: Glossary) -> list[Example]:
    return [replace(each, markup=Markup(glossary.mentions(each))) for each in sentences]


def analyse(
    model: CausalModel, sentences: Sequence[Example], *, narrowed: bool, report: StageProgress
) -> PartialFindings:
    """The sentences carry the glossary's mentions. If `narrowed`, causes are sought only where the disease is named."""
    drafts = [SentenceAnalysis(each) for each in sentences]
    _tag_factors(model, drafts, report)
    on_topic = [each for each in drafts if each.diseases or not narrowed]
    _find_links(model, on_topic, report)
    readings = (each.reading() for each in drafts)
    tagger = "the trained mention tagger" if model.entities or model.factors else ""
    return PartialFindings(
        [each for each in readings if each.phrases or each.factors],
        len(on_topic),
        sum(each.claim >= THRESHOLD for each in drafts),
        f"scispaCy's {PIPELINE}" if spacy_installed() else tagger,
    )


def combine(
    portions: Sequence[PartialFindings], sentences: int, glossary: Glossary, vocabulary: Sequence[VocabularyEntry]
) -> Findings:
    """`sentences` counts all that were given, with those of the papers that do not name the disease."""
    finders = [*sorted({each.entities_by for each in portions} - {""}), *["the vocabulary"] * bool(vocabulary)]
    readings, concepts = link_to_concepts([reading for each in portions for reading in each.readings], glossary)
    return Findings(
        classify_factors(readings, glossary.disease_id, glossary),
        concepts,
        glossary.disease_id,
        sentences,
        sum(each.on_topic for each in portions),
        sum(each.causal for each in portions),
        " and ".join(finders) or "the documents' own abbreviations alone",
        signed=True,
    )


def _tag_factors(model: CausalModel, drafts: Sequence[SentenceAnalysis], report: StageProgress) -> None:
    if model.factors is None:
        return
    examples = [Example(each.sentence.text, Markup()) for each in drafts]
    scores = model.factors.score(examples, partial(report, "Tagging factors"))
    for draft, found in zip(drafts, scores.found, strict=True):
        # The disease is no factor of itself, whichever disease the tagger learnt on.
        draft.tagged = [(span, kind) for span, kind in found if not any(overlap(span, each) for each in draft.diseases)]


def _find_links(model: CausalModel, drafts: Sequence[SentenceAnalysis], report: StageProgress) -> None:
    texts = [each.sentence.text for each in drafts]
    progress = partial(report, "Finding causes and effects")
    verdicts = model.sentences.read(
        texts, SpanStyle.PHRASE, lambda claims: relation_probability(claims) >= UNCERTAIN_THRESHOLD, progress
    )
    for draft, verdict in zip(drafts, verdicts, strict=True):
        draft.verdict = verdict
    report("Finding entities", 0, 0)
    tagged = [each for each in drafts if each.claim >= UNCERTAIN_THRESHOLD]
    for draft, entities in zip(tagged, _entities(model, [each.sentence.text for each in tagged]), strict=True):
        draft.find_phrases(entities)
    causal = [each for each in tagged if each.claim >= THRESHOLD and len(each.phrases) > 1]
    scores = model.pairs.score([each.paired for each in causal], partial(report, "Pairing causes with effects"))
    for index, draft in enumerate(causal):
        draft.link(scores.relations(index), scores.target[scores.offsets[index] : scores.offsets[index + 1]])


def _entities(model: CausalModel, texts: Sequence[str]) -> list[list[Span]]:
    if (found := spacy_entities(texts)) is None:
        return tag_entities(texts, model.entities)
    return [[mention.spans[0] for mention in mentions] for mentions in found]
