"""The key that joins the spellings of a name, with the standard anatomical variants."""

import re
from functools import cache, lru_cache

import msgspec
from django.conf import settings

from ml.normalize.names import concept_key

MAX_KEY = 400


class Anatomy(msgspec.Struct, frozen=True):
    spellings: dict[str, str]
    narrowing: list[str]
    synonyms: list[list[str]]


@cache
def anatomy_names() -> Anatomy:
    return msgspec.json.decode((settings.ASSETS / "fixtures/names/anatomy.json").read_bytes(), type=Anatomy)


@cache
def variant_pattern() -> re.Pattern[str]:
    return re.compile(
        rf"\b({'|'.join(sorted(anatomy_names().spellings, key=len, reverse=True))})s?\b", re.IGNORECASE | re.ASCII
    )


@lru_cache(maxsize=1 << 16)
def spelling_key(name: str) -> str:
    """`Term.spelling` stores it, so a change to it needs a migration."""
    spaced = re.sub(r"(?<=[a-z]{3})-(?=[a-z]{3})|\s+", " ", name)
    return concept_key(variant_pattern().sub(lambda match: anatomy_names().spellings[match[1].lower()], spaced))


def stored_spelling(text: str, concept: str) -> str:
    """The value of `Term.spelling`."""
    return "" if text == concept else spelling_key(text)[:MAX_KEY]
