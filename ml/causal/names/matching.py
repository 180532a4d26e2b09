"""Strips a name to its core, and finds known names in text under any spelling."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ahocorasick_rs import AhoCorasick

from ml.normalize.names import any_case_key, keyed_words, name_key

_PEOPLE = r"(?:patients?|subjects|individuals|people|persons|cases?|sufferers)"
# Modifiers that do not change the concept, such as "risk of". "Decreased", "chronic" and "severe" do change it.
_GENERIC_MODIFIER = re.compile(
    r"^(?:(?-i:an?|An|A(?= [a-z])(?! (?:alpha|beta|delta|fib|type\b|antigen|allele|wave))|[Tt]he|THE)"
    r"|this|these|their|its|marked|significant|concomitant|coexisting|underlying|subsequent"
    rf"|{_PEOPLE} (?:with|suffering from|diagnosed with)"
    r"|develops?|(?:development|presence|occurrence|onset|history|episodes?|cases?) of"
    r"|(?:(?:increased|elevated|high|higher|greater) )?(?:risk|probability) (?:of|for)(?: developing)?)"
    r" (?!(?:and|or|to|of)\b)"
    rf"|(?<!\bof)(?<!\bin)[ -]{_PEOPLE}$"
    r"|(?:(?<=oma)|(?<=itis)|(?<=osis)|(?<=cancer)|(?<=disease)|(?<=syndrome)|(?-i:(?<=[A-Z]{2}))) development$",
    re.IGNORECASE,
)


def strip_punctuation(words: str) -> str:
    """Drops the punctuation that a tagged phrase picks up at its ends."""
    words = " ".join(words.split())
    tidy = words.strip(' ,;:."“”')
    if tidy.startswith("(") and "(" not in tidy[1:] and ")" not in tidy[:-1]:
        tidy = tidy[1:]
    return (tidy if "(" in tidy else tidy.rstrip(")")) or words


def without_generic_modifiers(words: str) -> Iterator[str]:
    """Yields `words`, and then what is left as each generic modifier is removed in turn."""
    yield words
    while (shorter := _GENERIC_MODIFIER.sub("", words, count=1)) and shorter != words:
        yield (words := shorter)


class NameFinder:
    """Finds the given names in text, under any spelling with the same `name_key`."""

    def __init__(self, names: Iterable[str]) -> None:
        listed = [name for name in names if any(map(str.isalnum, name))]
        self._keys = set(map(name_key, listed))
        self._automaton = AhoCorasick(list(set(map(any_case_key, listed)) - {""}))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each match's start, end and key. Matches may overlap."""
        words = list(keyed_words(text))
        keys = [key for _, _, key in words]
        boundaries = {offset: index for index, offset in enumerate(accumulate(map(len, keys), initial=0))}
        joined = "".join(keys)
        for _, left, right in self._automaton.find_matches_as_indexes(joined, overlapping=True):
            if left in boundaries and right in boundaries:
                start, end = words[boundaries[left]][0], words[boundaries[right] - 1][1]
                # Letters and digits are separate tokens, but "CD4" does not mention "CD".
                if _is_joined(text, start) or _is_joined(text, end):
                    continue
                key = name_key(text[start:end])
                if key in self._keys or (key := joined[left:right]) in self._keys:
                    yield start, end, key


def _is_joined(text: str, offset: int) -> bool:
    return offset > 0 and bool(re.fullmatch(r"[A-Za-z0-9]{2}", text[offset - 1 : offset + 1]))
