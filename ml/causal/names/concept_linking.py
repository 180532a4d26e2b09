"""Links each phrase to its concept, which is its node in the graph."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ml.causal.findings import Concept, Phrase, SentenceFindings
from ml.causal.names.glossary import Glossary


def link_to_concepts(
    readings: Sequence[SentenceFindings], glossary: Glossary
) -> tuple[list[SentenceFindings], list[Concept]]:
    ids, concepts = glossary.concepts(
        (each.document, each.text[phrase.start : phrase.end]) for each in readings for phrase in _phrases(each)
    )
    return [_with_nodes(each, ids, glossary.disease_id) for each in readings], concepts


def _phrases(reading: SentenceFindings) -> Iterator[Phrase]:
    yield from reading.phrases
    yield from (factor.phrase for factor in reading.factors)


def _with_nodes(reading: SentenceFindings, ids: dict[tuple[str, str], str], disease: str) -> SentenceFindings:
    """Also drops a link between two names of one concept, and a factor that is the disease itself."""
    node = {
        phrase: replace(phrase, node=ids[reading.document, reading.text[phrase.start : phrase.end]])
        for phrase in _phrases(reading)
    }
    links = (replace(link, cause=node[link.cause], effect=node[link.effect]) for link in reading.links)
    factors = (replace(factor, phrase=node[factor.phrase]) for factor in reading.factors)
    surest = {
        (link.cause.node, link.effect.node, link.certainty, link.sign): link
        for link in sorted(links, key=lambda link: link.confidence)
        if link.cause.node != link.effect.node
    }
    return replace(
        reading,
        phrases=tuple(node[phrase] for phrase in reading.phrases),
        links=tuple(sorted(surest.values(), key=lambda link: (link.cause.start, link.effect.start))),
        factors=tuple(factor for factor in factors if factor.phrase.node != disease),
    )
