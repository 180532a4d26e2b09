"""The abbreviations that a text defines, as in "superior cervical ganglion (SCG)".

`_long_form` is the only detector. Its three callers differ in what they know beside the text, and so in what they can
say that a short form means: `definitions` gives words, `defined_abbreviations` a vocabulary's entry, and
`mention_definitions` the concept of a marked mention.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ml.markup import UNKNOWN_CONCEPTS, Mention, Span
from ml.text.folding import even_separators
from ml.text.schwartz_hearst import is_short_form, long_form_length
from ml.text.vocabulary import Matcher, VocabularyEntry

# One word in brackets, alone or as in "(SCG; Fig. 2)".
_BRACKETED = re.compile(r"[(\[]\s*((?=[\d-]*[^\W\d_])[^\W_][\w-]{1,8})\s*[)\];,]")
# The other way round: "SCG (superior cervical ganglion)".
_EXPLAINED = re.compile(r"(?<![\w/-])([^\W\d_][\w-]{0,7}[A-Z]s?) \(([^\W\d][\w'’` -]{5,80})\)")
_TWO_CAPITALS = re.compile(r"(?=\S*[A-Z]\S*[A-Z])[^\W_][\w-]{1,8}")
_CLAUSE_BREAK = re.compile(r"[;:()\[\]=]|[.,]\s")
_WORD = re.compile(r"\w+(?:['’`]\w*)?")
_PEOPLE = re.compile(r"\s+(patients?|group)$")
_NUMERALS = {"I": "1", "II": "2", "III": "3"}
_PLURAL = re.compile(r"(?<=\w[A-Z])s$")
_GRAMMAR = "a an and are as at by for from had has have in is no not of on or that the to was we were with"
_SMALL_WORDS = frozenset(_GRAMMAR.split())
# In characters.
_MAX_LONG_FORM = 200


def short_key(short: str) -> str:
    """One key for "IL-6" and "IL6", and for "DRG" and "DRGs". Case is kept."""
    return _PLURAL.sub("", even_separators(short).replace(" ", ""))


def as_short_form(words: str) -> str | None:
    """The words in the singular, if they look like an abbreviation: "DRG" for "DRGs", and None for "ganglia"."""
    return words.removesuffix("s") if _TWO_CAPITALS.fullmatch(words) else None


def definitions(sentence: str) -> Iterator[tuple[str, str]]:
    """Each short form that the sentence defines, and its long form as written."""
    for candidate in _candidates(sentence):
        if span := _long_form(sentence, candidate):
            yield candidate.short, sentence[slice(*span)]


def defined_abbreviations(document_text: str, matcher: Matcher) -> dict[str, VocabularyEntry]:
    """Each short form, and the vocabulary's entry for what it stands for. The first definition holds."""
    defined: dict[str, VocabularyEntry] = {}
    for candidate in _candidates(document_text):
        # A short form with no capital, such as "in", would mark ordinary words all through the document.
        if candidate.short in defined or candidate.short.islower():
            continue
        if entry := _entry_meant(document_text, candidate, matcher):
            defined[candidate.short] = replace(entry, ambiguous=False)
    return defined


def mention_definitions(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[str, str]]:
    """Each short form, in the singular, with the concept of the mention that is its long form, or else the words."""
    for candidate in _candidates(text):
        short = as_short_form(candidate.short)
        names = [each for each in mentions if each.end == candidate.end]
        own = {each.concept for each in mentions if each.spans == (candidate.short_span,)} - set(UNKNOWN_CONCEPTS)
        # In "primary visual cortex (V1)" the letters do not spell the name, but the two mentions have one concept.
        if concept := next((each.concept for each in names if each.concept and each.concept in own), None):
            yield short or candidate.short, concept
        elif short and (span := _long_form(text, candidate, min((each.start for each in names), default=None))):
            concept = next((each.concept for each in names if each.start == span[0]), None)
            yield short, concept or " ".join(text[slice(*span)].split())


class _Candidate(NamedTuple):
    """A possible short form, and the stretch of text that its long form would end."""

    short: str
    short_span: Span
    start: int
    end: int
    # As in "SCG (superior cervical ganglion)", where the long form must be the whole stretch.
    short_first: bool = False


def _candidates(text: str) -> Iterator[_Candidate]:
    if "(" not in text and "[" not in text:
        return
    for found in _BRACKETED.finditer(text):
        short, start = found[1], max(0, found.start() - _MAX_LONG_FORM)
        before = text[start : found.start()].rstrip()
        # In "systemic sclerosis patients (SS)", the last word is not part of the name.
        if (people := _PEOPLE.search(before)) and people[1][0] not in short_key(short)[1:].lower():
            before = before[: people.start()]
        yield _Candidate(short, found.span(1), start, start + len(before))
    for found in _EXPLAINED.finditer(text):
        yield _Candidate(found[1], found.span(1), *found.span(2), short_first=True)


def _long_form(text: str, candidate: _Candidate, name_start: int | None = None) -> Span | None:
    """Where the candidate's long form is, if it has one.

    `name_start` is the start of a term or a mention that ends where the long form would. Such a name is better
    evidence than plain words, so within it the plausibility tests are waived: "5-fluorouracil (5-FU)".
    """
    letters, end = short_key(candidate.short), candidate.end
    words = _clause_words(text, candidate)[-min(len(letters) + 5, 2 * len(letters)) :]
    plausible = is_short_form(letters) and not _is_ordinary_word(candidate.short)
    count = _plausible_length(letters, [word[0] for word in words]) if plausible else 0
    if not count and name_start is not None:
        words = list(_WORD.finditer(text, name_start, end))
        count = long_form_length(letters, [word[0] for word in words])
    if not count or (candidate.short_first and words[-count].start() != candidate.start):
        return None
    return words[-count].start(), end


def _clause_words(text: str, candidate: _Candidate) -> list[re.Match[str]]:
    breaks = _CLAUSE_BREAK.finditer(text, candidate.start, candidate.end)
    return list(_WORD.finditer(text, max((each.end() for each in breaks), default=candidate.start), candidate.end))


def _is_ordinary_word(short: str) -> bool:
    """As in "a journal of pain (Japan)" and "the heart (ht)"."""
    if short.istitle() and short.isalpha():
        return len(short) > 3 or short.lower() in _SMALL_WORDS
    return short.islower()


def _plausible_length(letters: str, words: list[str]) -> int:
    """How many of the last words are a plausible long form. 0 if none are."""
    words = [_NUMERALS[word] if _NUMERALS.get(word, "?") in letters else word for word in words]
    count = _length_by_initials(letters, words) or long_form_length(letters, words)
    return count if count and _is_plausible(letters, words[-count:]) else 0


def _length_by_initials(letters: str, words: list[str]) -> int:
    """How many of the last words spell the letters by their initials. 0 if none do.

    Schwartz and Hearst take the fewest words that will do, and so read "systemic sclerosis (SS)" as "sclerosis".
    """
    for count in range(len(letters), len(words) + 1):
        initials = "".join(word[0] for word in words[-count:]).lower()
        if re.fullmatch(".{0,2}".join(map(re.escape, letters.lower())), initials):
            return count if _is_plausible(letters, words[-count:]) else 0
    return 0


def _is_plausible(letters: str, words: list[str]) -> bool:
    """Schwartz and Hearst find a short form's letters in almost any run of words that is long enough."""
    unused = [word for word in words if word[0].lower() not in letters.lower() and word.lower() not in _SMALL_WORDS]
    return (
        len(unused) <= 1
        and len("".join(words)) > len(letters) + 1
        and letters not in map(short_key, words)
        and not _SMALL_WORDS & {words[0].lower(), words[-1]}
    )


def _entry_meant(text: str, candidate: _Candidate, matcher: Matcher) -> VocabularyEntry | None:
    """An entry with no concept says that the short form does not mean here what it means in the vocabulary."""
    listed, before = matcher.entry_of(candidate.short), text[candidate.start : candidate.end]
    term = next((match for match in matcher.matches(before)[-1:] if match.end == len(before)), None)
    if term and listed and listed.ambiguous and listed.concept == term.entry.concept:
        # "Primary visual cortex (V1)", which the letters do not spell.
        return listed
    if term:
        term_start = candidate.start + term.start
        span = _long_form(text, candidate, term_start)
        # The long form must lie within the term: "stimulation of the vagus nerve (SVN)" defines no nerve.
        if span and span[0] >= term_start:
            # In "left vagus nerve (VN)", VN is any vagus nerve, if the vocabulary has that term too.
            exact = matcher.entry_of(text[slice(*span)])
            # An ambiguous long form and an ambiguous short form with one concept confirm each other.
            if listed and exact and listed.concept == exact.concept:
                return listed
            return exact if exact and not exact.ambiguous else term.entry
    if listed and listed.concept not in (None, listed.text) and _means_another(text, candidate, listed, matcher):
        return replace(listed, concept=None)
    return None


def _means_another(text: str, candidate: _Candidate, listed: VocabularyEntry, matcher: Matcher) -> bool:
    """As in "cutaneous vasoconstrictor (CVC)", where the vocabulary's CVC is the choroid plexus vascular circuit."""
    words = [word[0] for word in _clause_words(text, candidate)]
    letters = short_key(candidate.short)
    # One word may give two letters, as "vasoconstrictor" does.
    count = _length_by_initials(letters, words) or _length_by_initials(letters[:-1], words)
    known = [name.lower() for name in matcher.names_of(listed.concept) if name != listed.text]
    # The stems allow for Latin: "nucleus tractus solitarii (NTS)" is the nucleus of the solitary tract.
    stems = [word[:4].lower() for word in words[-count:] if word.lower() not in _SMALL_WORDS]
    return bool(count and known) and all(2 * sum(stem in name for stem in stems) < len(stems) for name in known)
