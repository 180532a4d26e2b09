"""A mention's text as a node name, with what its span leaves out: a sign, or the noun that a list shares."""

import re

from ml.markup import Mention
from ml.text.minus_signs import MINUS, with_signs

_SIGN = re.compile(rf"[+{MINUS}](?:/[+{MINUS}])?(?!\w)|\([+{MINUS}]\)")
_STRAY_WORD = re.compile(r"(?<=\w)[\s\-–]+(?:is|as|us|vs)$")
_ADJECTIVE = re.compile(r"[^\W\d]{2,}(?:al|ic|ary|ar|ory)")
# What follows "pudendal" in "the pudendal, pelvic and hypogastric nerves".
_REST_OF_LIST = re.compile(rf"(?:, {_ADJECTIVE.pattern})*,? (?:and|or) \w+ (nerves|arteries|veins|ganglia|nuclei)\b")


def without_stray_word(mention: Mention, words: str) -> str:
    """Gives "nerve" for "nerve is", which stored work may have marked as the plural of the term "nerve I"."""
    return _STRAY_WORD.sub("", words) if mention.concept and not mention.edited else words


def full_mention_text(text: str, mention: Mention) -> str:
    words = " ".join(without_stray_word(mention, mention.surface(text)).split())
    # A mention's span often ends before its sign, but CD4- cells are not CD4+ cells.
    if text[mention.end : mention.end + 1].strip() and (sign := _SIGN.match(with_signs(text), mention.end)):
        words += text[sign.start() : sign.end()]
    shared = _ADJECTIVE.fullmatch(words) and _REST_OF_LIST.match(text, mention.end)
    return f"{words} {shared[1]}" if shared else words
