"""The short forms that a document defines for vocabulary terms (Schwartz and Hearst 2003, through scispaCy)."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from ml.text.folding import even_separators
from ml.text.vocabulary import Entry, Matcher

if TYPE_CHECKING:
    from spacy.language import Language

# One word in brackets, alone or as in "(SCG; Fig. 2)".
_BRACKETED = re.compile(r"[(\[]\s*([^\W\d_][\w-]{1,8})\s*[)\];,]")
_LONGEST_TERM = 200


def defined_abbreviations(document_text: str, matcher: Matcher) -> dict[str, Entry]:
    """Each short form, and the vocabulary's entry for what it stands for. The first definition holds."""
    defined: dict[str, Entry] = {}
    for short, term, entry in _candidates(document_text, matcher):
        if short not in defined and (long_form := _long_form(short, term)):
            # In "left vagus nerve (VN)", VN is any vagus nerve, if the vocabulary has that term too.
            whole = (match.entry for match in matcher.matches(long_form) if match[:2] == (0, len(long_form)))
            defined[short] = next(whole, entry)
    return defined


def _candidates(text: str, matcher: Matcher) -> Iterator[tuple[str, str, Entry]]:
    """Bracketed words straight after a term. Loading spaCy takes seconds, so cheap tests come first."""
    for bracket in _BRACKETED.finditer(text):
        short = bracket[1]
        # A short form with no capital, such as "in", would mark ordinary words all through the document.
        if short.islower():
            continue
        before = text[max(0, bracket.start() - _LONGEST_TERM) : bracket.start()].rstrip()
        for start, end, entry in matcher.matches(before)[-1:]:
            if end == len(before) and short[0].lower() in before[start:].lower():
                yield short, even_separators(before[start:]), entry


def _long_form(short: str, term: str) -> str | None:
    """The end of the term that the short form spells, if any.

    The detector sees the term alone, so that "stimulation of the vagus nerve (SVN)" defines no nerve.
    """
    from scispacy.abbreviation import find_abbreviation, short_form_filter

    # The "s" of "DRGs" is nowhere in "dorsal root ganglia".
    letters = _tokenizer()(re.sub(r"(?<=\w[A-Z])s$", "", even_separators(short)))[:]
    _, found = find_abbreviation(_tokenizer()(term)[:], letters)
    if found is None or not short_form_filter(letters):
        return None
    # The detector cuts "Sjogren's syndrome" down to "'s syndrome", so go back to the start of the word.
    return term[term.rfind(" ", 0, found.start_char) + 1 :]


@cache
def _tokenizer() -> "Language":
    import spacy

    return spacy.blank("en")
