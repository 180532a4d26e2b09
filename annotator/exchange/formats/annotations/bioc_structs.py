"""BioC, as its XML and its JSON both have it: documents of passages, with annotations and relations."""

import re
from collections.abc import Collection
from typing import Any

import msgspec

from annotator.exchange.formats.annotations.attributes import SCORE_KEYS, as_text
from annotator.exchange.formats.annotations.pubtator import NOVELTY_VALUES
from annotator.exchange.formats.records import UnkeptCounter
from ml.markup import Attributes

CONCEPT_KEYS = ("identifier", "mesh", "cui", "concept", "concept_id", "conceptid", "ncbi gene", "omim")
LABEL_KEYS = ("type", "relation", "relation type", "label")
_MENTION_KEYS = ("type", *CONCEPT_KEYS, "note", "annotator")
RELATION_KEYS = (*LABEL_KEYS, *SCORE_KEYS, "annotator")
PAPER_KEYS = ("title", "year", "license", "licence")
# BioRED's names for the two concepts of a relation, and for its novelty.
END_KEYS = ("entity1", "entity2")
NOVEL = "novel"
# What TeamTat, PubTator and PMC record about an annotation or a paper. Any other infon is an attribute.
_BOOKKEEPING = re.compile(
    r"updated_at|created_at|valid|normalized(?:_id)?|name|accession|biotype|database|ncbi.homologene|compositerole"
    r"|tt_\w+|curatable|(?:article.)?id\w*|doi|pmid|pmcid|journal|authors?|date|source|url|note|score|confidence"
)
# Our exports put this before an attribute's name, where that would be read as one of the above.
_ATTRIBUTE = "attribute:"
_RESERVED = frozenset((*_MENTION_KEYS, *RELATION_KEYS, *PAPER_KEYS, *END_KEYS, "axonote"))


class Part(msgspec.Struct, kw_only=True):
    infons: dict[str, Any] = {}

    def infon(self, *keys: str) -> str:
        given = {key.lower(): value for key, value in self.infons.items() if value is not None}
        return next((str(given[key]) for key in keys if key in given), "")

    def attributes(self, what: str, read: Collection[str], where: str, counter: UnkeptCounter) -> Attributes:
        """The infons that are attributes. Lists the others, unless they are among those that the caller has `read`."""
        found: Attributes = {}
        for key, value in self.infons.items():
            if key.lower() in read or value in (None, ""):
                continue
            if key.lower() == "annotator" or _BOOKKEEPING.fullmatch(key.lower()) or isinstance(value, list | dict):
                counter.add(where, f"the infon {key!r} of a {what}")
            else:
                found[key.removeprefix(_ATTRIBUTE)] = value if isinstance(value, bool) else str(value)
        return found


class Location(msgspec.Struct):
    offset: int
    length: int


class Annotation(Part, kw_only=True):
    id: str | int = ""
    text: str | None = None
    locations: list[Location] = []


class Node(msgspec.Struct):
    refid: str | int
    role: str | None = ""


class Relation(Part, kw_only=True):
    id: str | int = ""
    nodes: list[Node] = []


class _Annotated(Part, kw_only=True):
    annotations: list[Annotation] = []
    relations: list[Relation] = []


class Passage(_Annotated, kw_only=True):
    """A passage, or one sentence of a passage."""

    offset: int
    text: str | None = None
    sentences: list["Passage"] = []


class Document(_Annotated, kw_only=True):
    id: str | int = ""
    passages: list[Passage]

    @property
    def holders(self) -> list[_Annotated]:
        return [self, *(part for each in self.passages for part in (each, *each.sentences))]


def infons_of(attributes: Attributes) -> dict[str, str]:
    def key(name: str) -> str:
        is_taken = name.lower() in _RESERVED or _BOOKKEEPING.fullmatch(name.lower()) or name.startswith(_ATTRIBUTE)
        is_taken = is_taken or (name == NOVEL and str(attributes[name]).casefold() in NOVELTY_VALUES)
        return _ATTRIBUTE + name if is_taken else name

    return {key(name): value for name, value in as_text(attributes).items()}
