"""The other ways in which a corpus writes a disease's name, and the places where the name means something else."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product

from ml.normalize.names import LETTERS, POSSESSIVE, name_key, usual_order, word_key
from ml.text.folding import Folded, even_separators

NEAR_UNANIMOUS = 0.9
# The primary and secondary forms of a disease count as that disease.
FORM = r"(?i:(?:primary|secondary)(?: (?:and|or|and/or) (?:primary|secondary))?[ -])"
_MAX_SPELLINGS = 200
_HEADS = ("syndrome", "disease")
_ENDING = re.compile(rf"{POSSESSIVE}s?$", re.IGNORECASE)
_WORD = re.compile(LETTERS)
# A Latin adjective, as in "angina pectoris" and "anorexia nervosa".
_EPITHET = re.compile(r"[a-z]{3,}(?:itus|osus|idus|aris|oris|osa)")
_SAME_AS = re.compile(r"\b(?:also|formerly|previously|known|called|termed|renamed)\b|^\W*(?:or)?\W*$")
_AFTER_POSSESSIVE = re.compile(
    r"\s*(?:$|[.,;:?!()\]])|[ -](?:and|or|but|is|are|was|were|has|have|had|can|may|might|in|of|on|at|to|by|for|from"
    r"|with|without|who|which|that|as|than|the|an?|often|also|cause[sd]?|leads?|led|affects?|results?|patients?|cases?"
    r"|associated|related|induced)\b",
    re.IGNORECASE,
)
_AFTER_SURNAME = re.compile(r"(?: patients?|-associated|-related)\b")
_OTHER_BEFORE = re.compile(r"\b(?:anti|non|pseudo)[ ‐‑–-]$|\bno-$", re.IGNORECASE)
_OTHER_AFTER = re.compile(r"[ ‐‑–-]like\b|-\d(?![\d.,]*%)")
_NAMED_AFTER_IT = re.compile(
    r"(?-i:[ -][A-D])\b(?![ -](?:cell|lymph|case))"
    r"|[ -](?:(?:related|specific|associated|type) )?(?:auto)?anti(?:gen|bod)"
    r"|(?:[ -](?:disease|activity|damage|severity|patients?|reported|responder|symptoms?|impact|area|and(?= severity)"
    r"|quality of life|international|collaborative|clinical)){0,4}"
    r" (?:index|indices|scale|questionnaire|foundation|alliance|society|registry|project)\b",
    re.IGNORECASE,
)
_SURNAME_BEFORE = re.compile(r"\b(?!Primary|Secondary)[A-Z][a-z]{2,}[‐‑–-]$")


def is_affixed(text: str, start: int, end: int) -> bool:
    """True in "anti-TNF", "non-SS", "lupus-like" and "IL-6", where the affix makes the name another thing."""
    return bool(_OTHER_BEFORE.search(text, max(0, start - 8), start) or _OTHER_AFTER.match(text, end))


def is_named_after(text: str, start: int, end: int) -> bool:
    """An antigen, index or society named after the disease, or another disease that shares a surname with it."""
    second_surname = text[start : start + 2].istitle() and _SURNAME_BEFORE.search(text, max(0, start - 30), start)
    return bool(second_surname or _NAMED_AFTER_IT.match(text, end))


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a bare surname is the disease: "Fisher's is rare", but not "Fisher's exact test" or "Fisher (1956)"."""
    after = _AFTER_POSSESSIVE if _ENDING.search(text[start:end]) else _AFTER_SURNAME
    return not text[start:end].islower() and bool(after.match(text, end))


class DiseaseNames:
    """`full` names always mean the disease. `bare` surnames mean it only where they stand alone."""

    def __init__(self, given: Sequence[str], texts: Sequence[str]) -> None:
        self._text = "\n".join(texts) if given else ""
        self._words = Counter(_WORD.findall(self._text))
        self.full: set[str] = set()
        self.bare: set[str] = set()
        # Names made by swapping "syndrome" and "disease". A vocabulary can overrule them.
        self.guessed: set[str] = set()
        for name in given:
            for variant in {name, *self._variants(name)}:
                self._add(variant)

    def _add(self, name: str) -> None:
        words = even_separators(name).split()
        head = words.pop().lower() if len(words) > 1 and word_key(words[-1]) in _HEADS else ""
        stems = [" ".join(each) for each in islice(product(*map(self._spellings, words)), _MAX_SPELLINGS)]
        eponym = bool(_ENDING.search(words[-1])) or self._is_surname(stems)
        if head or not eponym:
            self.full |= {name, *(f"{stem} {head}".strip() for stem in stems if head or len(words) > 1)}
        if eponym:
            self.bare.update(stems)
            others = [each for each in _HEADS if not head or not self._contrasts_heads(stems)]
            self.guessed |= {f"{stem} {other}" for stem in stems for other in others}

    def _variants(self, name: str) -> Iterator[str]:
        """The name with "type 2" at either end, and with or without its usual Latin adjective ("angina pectoris")."""
        name = usual_order(name)
        *first, last = name.split()
        names = [name]
        if len(first) > 1 and _EPITHET.fullmatch(last.lower()):
            names.append(" ".join(first))
        after = Counter(word.lower() for word in re.findall(rf"(?i){re.escape(last)} (\w+)", self._text))
        epithets = Counter({word: count for word, count in after.items() if _EPITHET.fullmatch(word)})
        for word, count in epithets.items():
            uses = self._words[word] + self._words[word.title()]
            if count >= NEAR_UNANIMOUS * max(uses, epithets.total()):
                names.append(f"{name} {word}")
        yield from names
        yield from (re.sub(r"(?i)^(type[ -]\w+) (.+)", r"\2 \1", each) for each in names)

    def _spellings(self, word: str) -> list[str]:
        """The word, and the corpus's proper names that differ by a lost or spelt-out accent: "Sjgren", "Sjoegren"."""
        key = Folded(_ENDING.sub("", word)).text
        alike = (
            other
            for other, count in self._words.items()
            if other.istitle()
            and Folded(other[0]).text == key[:1]
            and self._words[other.lower()] <= (1 - NEAR_UNANIMOUS) * count
            and _differ_by_accent(key, Folded(other).text)
        )
        return [word, *sorted(alike)]

    def _is_surname(self, stems: list[str]) -> bool:
        keys = {name_key(stem.split()[-1]) for stem in stems}
        owners = re.findall(rf"\b([A-Z]\w+){POSSESSIVE}s? (?i:{'|'.join(_HEADS)})", self._text)
        return any(name_key(owner) in keys for owner in owners)

    def _contrasts_heads(self, stems: list[str]) -> bool:
        """Whether the corpus treats them as two diseases, as in "Cushing's disease causes Cushing's syndrome"."""
        surnames = "|".join(re.escape(_ENDING.sub("", stem.split()[-1])) for stem in stems)
        name = rf"(?:{surnames})\S{{0,2}} ({'|'.join(_HEADS)})"
        heads = Counter(head.lower() for head in re.findall(name, self._text, re.IGNORECASE))
        pairs = re.findall(rf"{name}([^.\n]{{1,80}}?){name}", self._text, re.IGNORECASE)
        contrasts = sum(one.lower() != other.lower() and not _SAME_AS.search(between) for one, between, other in pairs)
        return contrasts > (1 - NEAR_UNANIMOUS) / 2 * min(heads[head] for head in _HEADS)


def _differ_by_accent(one: str, other: str) -> bool:
    for first, second in product({one, one.removesuffix("s")}, {other, other.removesuffix("s")}):
        shorter, longer = sorted((first, second), key=len)
        if len(longer) >= 5 and shorter in _with_accents_lost(longer):
            return True
    return False


def _with_accents_lost(word: str) -> Iterator[str]:
    """The word with one accentable letter dropped, one "oe" or the like dropped, or two "e"s, as in "Ménière"."""
    for index in range(1, len(word)):
        before, after = word[:index], word[index + 1 :]
        if word[index] in ("aeioucn" if after else "e"):
            yield before + after
        if word[index] in "aou" and after.startswith("e"):
            yield before + after[1:]
        if word[index] == "e":
            yield from (before + after[:at] + after[at + 1 :] for at, letter in enumerate(after) if letter == "e")
