"""Finding nodes by name, for the search boxes of Knowledge and Causes, the API and the command."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Annotated, NamedTuple

import msgspec

from ml.normalize.names import keyed_words, word_key
from ml.normalize.spelling import variants
from ml.text.folding import Folded
from models_app.graph.name_resolver import NameResolver
from models_app.graph.node_names import standard_name, synonyms_of
from models_app.graph.structs import Node
from models_app.graph.triples import short_id

# standalone.js cuts a query into words in the same places, to look each one up.
_WORD = re.compile(r"[^\W\d_]+|\d+|\+")


class NameQuery(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, msgspec.Meta(max_length=500, description="A name, or the beginning of its words.")] = ""


class NodeMatch(msgspec.Struct, frozen=True, omit_defaults=True):
    node: str
    # True if the query is a whole name of this node, and not just part of one.
    exact: bool = False
    # The name that matched, if it is not the node's own.
    alias: str = ""


class NodeMatches(msgspec.Struct):
    results: list[NodeMatch]


class _SearchKeys(NamedTuple):
    folded: str
    key: str
    word_keys: tuple[str, ...]


@lru_cache(maxsize=1 << 17)
def _search_keys(name: str) -> _SearchKeys:
    return _SearchKeys(Folded(name).text, standard_name(name).key, tuple(key for _, _, key in keyed_words(name)))


def _names(node: Node) -> list[str]:
    return [node.name, *node.aliases, *node.gathers, *([node.concept] if node.concept else [])]


def search_nodes(nodes: Iterable[Node], query: str, resolver: NameResolver | None = None) -> list[NodeMatch]:
    """The nodes with every word of the query in one of their names. A project's `resolver` adds its vocabulary."""
    if not (query := query.strip()):
        return []
    wanted, key = _search_keys(query), resolver.key_of(query) if resolver else None
    words = wanted.folded.split()

    def holds_every_word(forms: _SearchKeys) -> bool:
        joined = "".join(forms.word_keys)
        by_key = bool(wanted.word_keys) and all(each in joined for each in wanted.word_keys)
        # Half a word, as it is being typed, may have no key in common with the whole.
        return by_key or all(each in forms.folded for each in words)

    def match(node: Node) -> NodeMatch | None:
        names = [(name if name != node.name else "", _search_keys(name)) for name in _names(node)]
        for alias, forms in names:
            if forms.key == wanted.key or forms.folded == wanted.folded:
                return NodeMatch(node.id, True, alias)
        if key and node.id == short_id(node.type, key):
            return NodeMatch(node.id, True)
        return next((NodeMatch(node.id, False, alias) for alias, forms in names if holds_every_word(forms)), None)

    return [found for node in nodes if (found := match(node))]


def spellings_of(nodes: Iterable[Node]) -> dict[str, object]:
    """The lookup tables with which the exported page searches, as it cannot call `search_nodes`.

    `names` lists each node's names with the keys of their words. `keys` maps every other spelling of a word to its key.
    """
    keys = {"the": word_key("the")}

    def keys_of(name: str) -> Iterator[str]:
        for word in _WORD.findall(name.lower()):
            key, forms = _ways_to_write(word)
            keys.update(dict.fromkeys(forms, key))
            yield key

    names = [
        (node.id, [(name, "".join(keys_of(name))) for name in dict.fromkeys([*_names(node), *synonyms_of(node.name)])])
        for node in nodes
    ]
    return {"names": names, "keys": list(keys.items())}


@lru_cache(maxsize=1 << 16)
def _ways_to_write(word: str) -> tuple[str, list[str]]:
    key = word_key(word)
    return key, sorted(each for each in {word, *variants(Folded(word).text)} - {key} if word_key(each) == key)
