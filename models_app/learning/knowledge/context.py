"""What a mention's own words leave out: an abbreviation's long form, or the noun that a list shares."""

import re
from collections.abc import Iterator, Sequence

from ml.markup import Mention

_ABBREVIATION = re.compile(r"(?=\S*[A-Z]\S*[A-Z])[^\W_][\w-]{1,8}")
_BRACKETED = re.compile(r"\s*[(\[]\s*([\w-]{2,9})\s*[)\];,]")
_ADJECTIVE = re.compile(r"[^\W\d]{2,}(?:al|ic|ary|ar|ory)")
# What follows "pudendal" in "the pudendal, pelvic and hypogastric nerves".
_REST_OF_LIST = re.compile(rf"(?:, {_ADJECTIVE.pattern})*,? (?:and|or) \w+ (nerves|arteries|veins|ganglia|nuclei)\b")


def short_form(words: str) -> str | None:
    """The abbreviation that these words are, in the singular."""
    return words.removesuffix("s") if _ABBREVIATION.fullmatch(words) else None


def definitions_in(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[str, str]]:
    """Each abbreviation in brackets straight after a mention that spells it, with that mention's concept or words.

    Imported annotations never pass through ml.text.abbreviations, which needs spaCy and a vocabulary.
    """
    for mention in mentions:
        if (bracket := _BRACKETED.match(text, mention.end)) and (short := short_form(bracket[1])):
            words = mention.surface(text)
            if not short_form(words) and _spells(words, short):
                yield short, mention.concept or words


def _spells(words: str, short: str) -> bool:
    letters = iter(words.lower())
    return words[0].lower() == short[0].lower() and all(each in letters for each in short.lower() if each.isalnum())


def completed(text: str, mention: Mention) -> str:
    words = " ".join(mention.surface(text).split())
    shared = _ADJECTIVE.fullmatch(words) and _REST_OF_LIST.match(text, mention.end)
    return f"{words} {shared[1]}" if shared else words
