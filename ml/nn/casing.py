"""Whether an encoder reads text as it is written, or in lower case. Importable without torch."""

import json
import re
from collections.abc import Callable
from typing import Any

from tokenizers import Tokenizer
from tokenizers.normalizers import BertNormalizer

# About a fifth of a cased vocabulary's entries have a capital. An uncased one has a few strays at most.
CASED_SHARE = 0.01
_PLACEHOLDER = re.compile(r"\[.+\]|<.+>")

# The content of one of the encoder's JSON files, by name. Empty if it has no such file.
ReadJson = Callable[[str], dict[str, Any]]


def stated_casing(read: ReadJson) -> dict[str, bool]:
    """`do_lower_case` and `strip_accents`, each from the first file that states it.

    transformers looks in the first file alone, and otherwise lower-cases. Bio-ELECTRA has only the last.
    """
    normalizer = read("tokenizer.json").get("normalizer") or {}
    built = {"do_lower_case": normalizer.get("lowercase"), "strip_accents": normalizer.get("strip_accents")}
    return {
        name: _flag(name, value)
        for settings in (read("config.json"), built, read("tokenizer_config.json"))
        for name in ("do_lower_case", "strip_accents")
        if (value := settings.get(name)) is not None
    }


def _flag(name: str, value: object) -> bool:
    """Bio-ELECTRA's is the string "false", which Python would take for true."""
    if (word := str(value).lower()) not in ("true", "false", "1", "0"):
        raise ValueError(f"its {name} is {json.dumps(value)}, which is neither true nor false")
    return word in ("true", "1")


def infer_casing(tokenizer: Tokenizer) -> None:
    """For an encoder that states no setting. Lower-casing would never reach the entries that have capitals."""
    if isinstance(normalizer := tokenizer.normalizer, BertNormalizer):
        entries = [entry for entry in tokenizer.get_vocab() if not _PLACEHOLDER.fullmatch(entry)]
        normalizer.lowercase = sum(entry != entry.lower() for entry in entries) <= CASED_SHARE * len(entries)
