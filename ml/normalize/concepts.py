"""Concepts, as an ontology, a term list or a set of annotations describes them."""

import re
from collections.abc import Iterable

import msgspec

from ml.text.vocabulary import VocabularyEntry

IS_A, PART_OF, XREF = "is_a", "part_of", "xref"


class ConceptName(msgspec.Struct, frozen=True, gc=False):
    text: str
    # False for a broader, narrower or related synonym.
    exact: bool = True
    # How many annotated mentions have these words and this concept.
    uses: int = 0


class ConceptRecord(msgspec.Struct, gc=False):
    id: str
    name: str
    definition: str = ""
    # All that it can be found by, its name included. Several concepts may share one.
    names: list[ConceptName] = []
    # Each is IS_A, PART_OF or XREF, and the other id.
    links: list[tuple[str, str]] = []


def concepts_of(entries: Iterable[VocabularyEntry], described: Iterable[ConceptRecord] = ()) -> list[ConceptRecord]:
    """The terms' concepts, each named by its first term, with whatever else is `described` of them."""
    found: dict[str, ConceptRecord] = {}
    for entry in entries:
        concept = entry.concept or entry.text
        found.setdefault(concept, ConceptRecord(concept, entry.text)).names.append(ConceptName(entry.text))
    for each in described:
        if record := found.get(each.id):
            record.definition = record.definition or each.definition
            record.links += each.links
            # What is said of a name replaces the default.
            record.names = list({name.text: name for name in (*record.names, *each.names)}.values())
    return list(found.values())


def id_spellings(identifier: str) -> set[str]:
    """Ontologies write MeSH's ids as MESH:D006394 or MSH:D006394, and PubTator with no prefix."""
    bare = re.sub("^ME?SH:", "", identifier)
    return {bare, f"MESH:{bare}", f"MSH:{bare}"} if re.fullmatch(r"[CD]\d{6,9}", bare) else {identifier}


def id_key(identifier: str) -> str:
    """What people type of an id: "d006394" for MESH:D006394, and "0000945" for UBERON:0000945 or UBERON_0000945."""
    return re.split("[:_]", identifier.strip().lower())[-1][: len(identifier)]
