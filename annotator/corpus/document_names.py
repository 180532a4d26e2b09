"""A document's name: a real identifier, or else a name that other documents may have been given too."""

import re

# A shorter number is far more often a count than a PMID from before 1976.
_IDENTIFIER = re.compile(r"\d{7,9}|PMID:? ?\d+|PMC\d+|10\.\d{4,9}/\S+", re.IGNORECASE)
_NUMBER = re.compile(r"(?<=.) \(\d{1,7}\)\Z")
# Leaves room for a number in the 300 characters that a name may have.
_STEM = 290


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name))


def numbered(name: str, number: int) -> str:
    """The second document to be called "Editorial" is "Editorial (2)"."""
    return name if number == 1 else f"{unnumbered(name)} ({number})"


def unnumbered(name: str) -> str:
    while name.endswith(")") and (found := _NUMBER.search(name)):
        name = name[: found.start()]
    return name[:_STEM].rstrip()
