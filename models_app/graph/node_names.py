"""Which node a name belongs to: by standard anatomical synonyms, or else by its spelling."""

import re
from functools import cache
from typing import NamedTuple

from annotator.corpus.spellings import anatomy_names, spelling_key, variant_pattern
from ml.entities import IDENTIFIER
from ml.normalize.names import concept_key

# "miR-155" and "CD133" look like identifiers, but have several spellings, so they are normalised as names are.
_SYMBOL = re.compile(r"[A-Za-z]{2}[^:_|]*")


class NodeName(NamedTuple):
    # Names of one type that have the same key are one node.
    key: str
    # The name in the vocabulary or the list of synonyms. If it is empty, the node shows its commonest spelling.
    preferred: str = ""
    identifier: str = ""


@cache
def _synonyms() -> dict[str, NodeName]:
    return {
        spelling_key(name): NodeName(spelling_key(names[0]), names[0])
        for names in anatomy_names().synonyms
        for name in names
    }


def standard_name(name: str) -> NodeName:
    key = spelling_key(name)
    return _synonyms().get(key) or NodeName(key)


def node_name(words: str) -> NodeName:
    """For a name or an identifier, with no vocabulary."""
    if IDENTIFIER.fullmatch(words):
        return NodeName(concept_key(words) if _SYMBOL.fullmatch(words) else f"#{words}", "", words)
    return standard_name(words)


def standard_spellings(name: str) -> list[str]:
    """The `spelling_key` of every name that has this one's standard name."""
    standard = standard_name(name)
    return [key for key, each in _synonyms().items() if each == standard] if standard.preferred else [standard.key]


def synonyms_of(name: str) -> list[str]:
    """The standard anatomical names for the same thing, and the spellings that stand for a word of this one."""
    anatomy, preferred = anatomy_names(), standard_name(name).preferred
    listed = next((names for names in anatomy.synonyms if names[0] == preferred), []) if preferred else []
    if not (found := variant_pattern().search(name)):
        return listed
    usual = anatomy.spellings[found[1].lower()]
    others = [usual, *(each for each, meaning in anatomy.spellings.items() if meaning == usual)]
    return [*listed, *(name[: found.start()] + each + name[found.end() :] for each in others)]


def broader_names(name: str) -> list[str]:
    """For "left cervical vagus": "cervical vagus" and "vagus"."""
    first, _, rest = name.partition(" ")
    return [rest, *broader_names(rest)] if rest and first.lower() in anatomy_names().narrowing else []
