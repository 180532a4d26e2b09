"""What a mention's own words leave out: an abbreviation's long form, or the noun that a list shares."""

import re
from collections.abc import Iterator, Sequence

from ml.markup import Mention, Span
from ml.text.minus_signs import MINUS, with_signs

# What PubTator files give as the concept of a mention that has none.
UNKNOWN = ("-", "-1")

_ABBREVIATION = re.compile(r"(?=\S*[A-Z]\S*[A-Z])[^\W_][\w-]{1,8}")
_SIGN = re.compile(rf"[+{MINUS}](?:/[+{MINUS}])?(?!\w)|\([+{MINUS}]\)")
_STRAY_WORD = re.compile(r"(?<=\w)[\s\-–]+(?:is|as|us|vs)$")
_BRACKETED = re.compile(r"[(\[]\s*([\w-]{2,9})\s*[)\];,]")
_ADJECTIVE = re.compile(r"[^\W\d]{2,}(?:al|ic|ary|ar|ory)")
# What follows "pudendal" in "the pudendal, pelvic and hypogastric nerves".
_REST_OF_LIST = re.compile(rf"(?:, {_ADJECTIVE.pattern})*,? (?:and|or) \w+ (nerves|arteries|veins|ganglia|nuclei)\b")


def short_form(words: str) -> str | None:
    """The abbreviation that these words are, in the singular."""
    return words.removesuffix("s") if _ABBREVIATION.fullmatch(words) else None


def definitions_in(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[str, str]]:
    """Each abbreviation in brackets, with the concept or words that stand before it and spell it.

    Imported annotations never pass through ml.text.abbreviations, which needs spaCy and a vocabulary.
    """
    for bracket in _BRACKETED.finditer(text):
        before = text[: bracket.start()].rstrip()
        # "Primary visual cortex (V1)", where the letters do not spell the name but the concepts agree.
        if concept := _shared_concept(mentions, len(before), bracket.span(1)):
            yield short_form(bracket[1]) or bracket[1], concept
        elif short := short_form(bracket[1]):
            marked = [(each.surface(text), each.concept) for each in mentions if each.end == len(before)]
            for words, concept in [*marked, *((each, None) for each in _endings(before, short))]:
                if not short_form(words) and _spells(words, short):
                    yield short, concept or words
                    break


def _shared_concept(mentions: Sequence[Mention], long_end: int, short: Span) -> str | None:
    named = {each.concept for each in mentions if each.end == long_end} - set(UNKNOWN)
    return next((each.concept for each in mentions if each.spans == (short,) and each.concept in named), None)


def _endings(text: str, short: str) -> list[str]:
    """Where to look for a long form (Schwartz and Hearst 2003), but first in as many words as it has letters."""
    words = re.split(r"[,;:.()\[\]]", text)[-1].split()[-min(len(short) + 5, 2 * len(short)) :]
    endings = [words[start:] for start in reversed(range(len(words)))]
    endings.sort(key=lambda ending: "".join(word[0] for word in ending).lower() != short.lower())
    return [" ".join(ending) for ending in endings]


def _spells(words: str, short: str) -> bool:
    letters = iter(words.lower())
    return words[0].lower() == short[0].lower() and all(each in letters for each in short.lower() if each.isalnum())


def without_stray_word(mention: Mention, words: str) -> str:
    """For "nerve is", which a vocabulary's "nerve I" was once taken to be the singular of: "nerve"."""
    return _STRAY_WORD.sub("", words) if mention.concept and not mention.edited else words


def full_mention_text(text: str, mention: Mention) -> str:
    words = " ".join(without_stray_word(mention, mention.surface(text)).split())
    # A mention often stops short of its sign, but CD4- cells are not CD4+ cells.
    if text[mention.end : mention.end + 1].strip() and (sign := _SIGN.match(with_signs(text), mention.end)):
        words += text[sign.start() : sign.end()]
    shared = _ADJECTIVE.fullmatch(words) and _REST_OF_LIST.match(text, mention.end)
    return f"{words} {shared[1]}" if shared else words
