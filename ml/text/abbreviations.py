"""The short forms that a document defines (Schwartz and Hearst 2003, through scispaCy)."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ml.text.folding import even_separators
from ml.text.vocabulary import Matcher, VocabularyEntry

if TYPE_CHECKING:
    from spacy.vocab import Vocab

# One word in brackets, alone or as in "(SCG; Fig. 2)".
_BRACKETED = re.compile(r"[(\[]\s*([^\W\d_][\w-]{1,8})\s*[)\];,]")
# The other way round: "SCG (superior cervical ganglion)".
_EXPLAINED = re.compile(r"(?<![\w/-])([^\W\d_][\w-]{0,7}[A-Z]s?) \(([^\W\d][\w'’` -]{5,80})\)")
_CLAUSE_BREAK = re.compile(r"[;:()\[\]=]|[.,] ")
_WORD = re.compile(r"\w+(?:['’`]\w*)?")
_PEOPLE = re.compile(r" (patients?|group)$")
_NUMERALS = {"I": "1", "II": "2", "III": "3"}
_PLURAL = re.compile(r"(?<=\w[A-Z])s$")
_GRAMMAR = "a an and are as at by for from had has have in is no not of on or that the to was we were with"
_SMALL_WORDS = frozenset(_GRAMMAR.split())
_LONGEST_TERM = 200


def defined_abbreviations(document_text: str, matcher: Matcher) -> dict[str, VocabularyEntry]:
    """Each short form, and the vocabulary's entry for what it stands for. The first definition holds."""
    defined: dict[str, VocabularyEntry] = {}
    for short, before in _bracketed(document_text):
        if short not in defined and (entry := _meaning(short, before, matcher)):
            defined[short] = replace(entry, ambiguous=False)
    return defined


def _bracketed(text: str) -> Iterator[tuple[str, str]]:
    """Each word in brackets, and the text before it."""
    for bracket in _BRACKETED.finditer(text):
        # A short form with no capital, such as "in", would mark ordinary words all through the document.
        if not bracket[1].islower():
            yield bracket[1], text[max(0, bracket.start() - _LONGEST_TERM) : bracket.start()].rstrip()


def _meaning(short: str, before: str, matcher: Matcher) -> VocabularyEntry | None:
    """Loading spaCy takes seconds, so cheap tests come first."""
    listed = matcher.entry_of(short)
    last = next((match for match in matcher.matches(before)[-1:] if match.end == len(before)), None)
    if last and listed and listed.ambiguous and listed.concept == last.entry.concept:
        # "Primary visual cortex (V1)", which the letters do not spell.
        return listed
    term = even_separators(before[last.start :]) if last else ""
    if last and short[0].lower() in term.lower() and (long_form := _long_form(even_separators(short), term)):
        # In "left vagus nerve (VN)", VN is any vagus nerve, if the vocabulary has that term too.
        whole = matcher.entry_of(long_form)
        entry = whole if whole and not whole.ambiguous else last.entry
        # A doubtful long form and a doubtful short form that agree bear each other out.
        return listed if listed and whole and listed.concept == whole.concept else entry
    if listed and listed.concept not in (None, listed.text) and _means_another(short, before, listed, matcher):
        return replace(listed, concept=None)
    return None


def _means_another(short: str, before: str, listed: VocabularyEntry, matcher: Matcher) -> bool:
    """As in "cutaneous vasoconstrictor (CVC)", where the vocabulary's CVC is the choroid plexus vascular circuit."""
    words = _WORD.findall(_CLAUSE_BREAK.split(before)[-1])
    letters = short_key(short)
    count = _by_initials(letters, words)
    # One word may give two letters, as "vasoconstrictor" does.
    count = count or _by_initials(letters[:-1], words)
    known = [name.lower() for name in matcher.names_of(listed.concept) if name != listed.text]
    # The stems allow for Latin: "nucleus tractus solitarii (NTS)" is the nucleus of the solitary tract.
    stems = [word[:4].lower() for word in words[-count:] if word.lower() not in _SMALL_WORDS]
    return bool(count and known) and all(2 * sum(stem in name for stem in stems) < len(stems) for name in known)


def definitions(sentence: str) -> Iterator[tuple[str, str]]:
    """Each short form that the sentence defines, and its long form as written. No vocabulary is needed."""
    if "(" not in sentence and "[" not in sentence:
        return
    for bracket in _BRACKETED.finditer(sentence):
        before = sentence[max(0, bracket.start() - _LONGEST_TERM) : bracket.start()].rstrip()
        if long_form := _spelt_by(bracket[1], _CLAUSE_BREAK.split(before)[-1]):
            yield bracket[1], long_form
    for short, explanation in _EXPLAINED.findall(sentence):
        if _spelt_by(short, explanation) == explanation:
            yield short, explanation


def short_key(short: str) -> str:
    """One key for "IL-6" and "IL6", and for "DRG" and "DRGs". Case is kept."""
    return _PLURAL.sub("", even_separators(short).replace(" ", ""))


def _spelt_by(short: str, clause: str) -> str | None:
    letters = short_key(short)
    if short.islower() or (short.istitle() and short.isalpha() and (len(short) > 3 or short.lower() in _SMALL_WORDS)):
        return None
    # In "systemic sclerosis patients (SS)", the last word is not part of the name.
    if (people := _PEOPLE.search(clause)) and people[1][0] not in letters[1:].lower():
        clause = clause[: people.start()]
    found = list(_WORD.finditer(clause))[-min(len(letters) + 5, 2 * len(letters)) :]
    words = [_NUMERALS[word[0]] if _NUMERALS.get(word[0], "?") in letters else word[0] for word in found]
    count = _by_initials(letters, words) or len((_long_form(letters, " ".join(words)) or "").split())
    return clause[found[-count].start() :] if count and _is_plausible(letters, words[-count:]) else None


def _by_initials(letters: str, words: list[str]) -> int:
    """How many of the last words spell the letters by their initials, if any do.

    The detector takes the fewest words that will do, and so reads "systemic sclerosis (SS)" as "sclerosis".
    """
    for count in range(len(letters), len(words) + 1):
        initials = "".join(word[0] for word in words[-count:]).lower()
        if re.fullmatch(".{0,2}".join(map(re.escape, letters.lower())), initials):
            return count if _is_plausible(letters, words[-count:]) else 0
    return 0


def _is_plausible(letters: str, words: list[str]) -> bool:
    """The detector finds a short form's letters in almost any run of words that is long enough."""
    unused = [word for word in words if word[0].lower() not in letters.lower() and word.lower() not in _SMALL_WORDS]
    return (
        len(unused) <= 1
        and len("".join(words)) > len(letters) + 1
        and letters not in map(short_key, words)
        and not _SMALL_WORDS & {words[0].lower(), words[-1]}
    )


@lru_cache(maxsize=1 << 14)
def _long_form(short: str, term: str) -> str | None:
    """The end of the term that the short form spells, if any.

    The detector sees the term alone, so that "stimulation of the vagus nerve (SVN)" defines no nerve.
    """
    from scispacy.abbreviation import find_abbreviation, short_form_filter
    from spacy.tokens import Doc

    # The "s" of "DRGs" is nowhere in "dorsal root ganglia".
    letters = Doc(_vocab(), words=_PLURAL.sub("", short).split())[:]
    # Whole words: with spaCy's tokens, the detector cuts "Sjogren's syndrome" down to "'s syndrome".
    _, found = find_abbreviation(Doc(_vocab(), words=term.split())[:], letters)
    return found.text if found is not None and short_form_filter(letters) else None


@cache
def _vocab() -> "Vocab":
    from spacy.vocab import Vocab

    return Vocab()
