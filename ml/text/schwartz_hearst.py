"""scispaCy's implementation of Schwartz and Hearst (2003), called without loading spaCy.

`import scispacy.abbreviation` imports all of spaCy, and through thinc torch too: hundreds of megabytes and several
seconds. The two functions that we call need none of that, so they alone are compiled from scispaCy's installed source,
and are given plain strings in place of spaCy's tokens. A test compares the result with scispaCy imported as usual.
"""

import __future__

import ast
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any


def is_short_form(letters: str) -> bool:
    """Whether it has 2 to 9 characters, starts with a letter, and is at least half letters."""
    return _scispacy("short_form_filter")(_Span([_Token(letters)]))


def long_form_length(short: str, words: Sequence[str]) -> int:
    """How many of the last words the short form abbreviates: 2 for "VN" and "the left vagus nerve". 0 if none."""
    # Whole words: with spaCy's own tokens, "Sjogren's syndrome (SS)" is cut down to "'s syndrome".
    _, found = _scispacy("find_abbreviation")(_Span(map(_Token, words)), _Span([_Token(short)]))
    return len(found or ())


class _Token(str):
    """The part of `spacy.tokens.Token` that the two functions use."""

    @property
    def text(self) -> str:
        return self

    @property
    def text_with_ws(self) -> str:
        return f"{self} "


class _Span(list[_Token]):
    """The part of `spacy.tokens.Span` that the two functions use."""

    @property
    def text(self) -> str:
        return " ".join(self)


@cache
def _scispacy(function: str) -> Callable[..., Any]:
    source = files("scispacy") / "abbreviation.py"
    module = ast.parse(source.read_bytes())
    module.body = [node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == function]
    namespace: dict[str, Any] = {}
    # The flag leaves the type annotations, which name spaCy's classes, unevaluated.
    exec(compile(module, str(source), "exec", __future__.annotations.compiler_flag), namespace)
    return namespace[function]
