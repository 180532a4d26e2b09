"""Which spellings are one name. A missed merge leaves two true nodes; a wrong one makes a false claim.

So every rule is about English, and none is about likeness: one letter tells "ileum" from "ilium".
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from ahocorasick_rs import AhoCorasick

from ml.text.abbreviations import short_key
from ml.text.folding import Folded
from ml.text.spelling import head_last, singular, singulars_of, without_digraphs
from ml.text.vocabulary import term_key

POSSESSIVE = r"['’`´′ʼ]"
LETTERS = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u00ad])*"
# Signs count: "CD4+" is not "CD4-". A hyphen between words does not.
_TOKEN = re.compile(
    rf"(?i:\btype[ -](?:iv|i{{1,3}})\b)|\ba (?=\w)|{LETTERS}(?:{POSSESSIVE}[sS]?(?!\w))?|\d+(?:\.\d+)?"
    r"|(?<=\d)[ -](?=\d)|[-−](?![\w-])|[+<>≤≥/,;:.()\[\]]"
)
_TYPES = {"type i": "type1", "type ii": "type2", "type iii": "type3", "type iv": "type4"}
_IRREGULAR_NOUNS = """bacterium bronchus calculus criterion embolus fetus foot fungus ganglion glomerulus nucleus
    sinus thrombus tooth virus"""
_IRREGULAR = singulars_of(_IRREGULAR_NOUNS.split()) | {
    "phenomena": "phenomenon",
    "women": "woman",
    "men": "man",
    "children": "child",
}
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w{3})our(?=$|al|ig)", "or"),
        (r"(?<=\w{3})is(?=ation$|ed$|ing$)", "iz"),
        (r"(?<=\w\w[bt])re$", "er"),
        (r"oea", "ea"),
        (r"logue$", "log"),
        (r"sulph", "sulf"),
        (r"^leuco", "leuko"),
        # What the plural leaves of "stenoses" and "headaches".
        (r"(?<=\w{4})sis$", "se"),
        (r"ache$", "ach"),
    )
]
_PEOPLE = r"(?:patients?|subjects|individuals|people|persons|cases?|sufferers)"
# Words that leave the thing what it is. A direction ("decreased") or a kind ("chronic", "primary") does not.
_BLEACHED = re.compile(
    r"^(?:(?-i:[Aa]n?|[Tt]he|THE)|this|these|their|its|severe|mild|moderate|marked|profound|serious|significant|overt"
    r"|concomitant|coexisting|underlying|subsequent"
    rf"|{_PEOPLE} (?:with|suffering from|diagnosed with)"
    r"|develops?|(?:development|presence|occurrence|onset|history|episodes?|cases?) of"
    r"|(?:(?:increased|elevated|high|higher|greater) )?(?:risk|probability) (?:of|for)(?: developing)?)"
    r" (?!(?:and|or|to|of)\b)"
    rf"|(?<!\bof)(?<!\bin)[ -]{_PEOPLE}$"
    r"|(?:(?<=oma)|(?<=itis)|(?<=osis)|(?<=cancer)|(?<=disease)|(?<=syndrome)|(?-i:(?<=[A-Z]{2}))) development$",
    re.IGNORECASE,
)
_NOT_ACRONYM = re.compile(r"\d[ -]\d|-$")
_TYPE_LAST = re.compile(r"(.+?),? (type[ -](?:\d|iv|i{1,3}))", re.IGNORECASE)


@lru_cache(maxsize=1 << 17)
def word_key(word: str) -> str:
    if word.lower() == "the":
        return ""
    if word == "a " or not word[0].isalpha():
        # Kept apart from what follows: "a typical" is not "atypical", nor "1 2" "12".
        return word if word.strip(" -") or word == "-" else "-"
    bare = re.sub(rf"{POSSESSIVE}[sS]?$", "", word)
    folded = "".join(map(_spelt_out, Folded(short_key(bare)).text)) if " " not in bare and "-" not in bare else ""
    if not folded:
        return _TYPES.get(Folded(bare).text, "")
    if len(bare) <= 4 and bare[1:] != bare[1:].lower():
        return folded
    folded = singular(folded, _IRREGULAR)
    for pattern, replacement in _RESPELLINGS:
        folded = pattern.sub(replacement, folded)
    return without_digraphs(folded)


def _spelt_out(letter: str) -> str:
    return unicodedata.name(letter).split()[-1].lower() if "α" <= letter <= "ω" else letter


@lru_cache(maxsize=1 << 17)
def name_key(name: str) -> str:
    """With case, hyphens, number, possessives, accents and British spelling evened out. An acronym keeps its case."""
    short = "".join(map(_spelt_out, short_key(name)))
    if short.isalnum() and term_key(short) != term_key(short).lower() and not _NOT_ACRONYM.search(name):
        return short
    return _any_case_key(name) or name


def _any_case_key(name: str) -> str:
    return "".join(map(word_key, _TOKEN.findall(name)))


def tidied(words: str) -> str:
    """Without the punctuation that a phrase picks up at its ends."""
    words = " ".join(words.split())
    tidy = words.strip(' ,;:."“”')
    if tidy.startswith("(") and "(" not in tidy[1:] and ")" not in tidy[:-1]:
        tidy = tidy[1:]
    return (tidy if "(" in tidy else tidy.rstrip(")")) or words


def barer_names(words: str) -> Iterator[str]:
    """The words, and then what is left as each bleached modifier goes."""
    yield words
    while (barer := _BLEACHED.sub("", words, count=1)) and barer != words:
        yield (words := barer)


def usual_order(name: str) -> str:
    """For "loss of weight" and "diabetes type 2": "weight loss" and "type 2 diabetes"."""
    typed = _TYPE_LAST.fullmatch(name)
    return head_last(f"{typed[2]} {typed[1]}" if typed and " of " not in name else name)


class NameFinder:
    """Finds names in text under any spelling that has their key."""

    def __init__(self, names: Iterable[str]) -> None:
        listed = [name for name in names if any(map(str.isalnum, name))]
        self._keys = set(map(name_key, listed))
        self._automaton = AhoCorasick(list(set(map(_any_case_key, listed)) - {""}))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each one's start, end and key. They may overlap."""
        tokens = [token for token in _TOKEN.finditer(text) if word_key(token[0])]
        keys = [word_key(token[0]) for token in tokens]
        boundaries = {offset: index for index, offset in enumerate(accumulate(map(len, keys), initial=0))}
        joined = "".join(keys)
        for _, left, right in self._automaton.find_matches_as_indexes(joined, overlapping=True):
            if left in boundaries and right in boundaries:
                start, end = tokens[boundaries[left]].start(), tokens[boundaries[right] - 1].end()
                # Letters and digits are separate tokens, but "CD4" does not mention "CD".
                if _is_joined(text, start) or _is_joined(text, end):
                    continue
                key = name_key(text[start:end])
                if key in self._keys or (key := joined[left:right]) in self._keys:
                    yield start, end, key


def _is_joined(text: str, offset: int) -> bool:
    return offset > 0 and bool(re.fullmatch(r"[A-Za-z0-9]{2}", text[offset - 1 : offset + 1]))
