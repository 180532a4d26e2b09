"""Documents' names and titles: which of them identify one paper, and which several papers may share."""

import re
from hashlib import blake2s
from unicodedata import normalize

# A shorter number is far more often a count than a PMID from before 1976.
_IDENTIFIER = re.compile(r"\d{7,9}|PMID:? ?\d+|PMC\d+|10\.\d{4,9}/\S+", re.IGNORECASE)
_NUMBER = re.compile(r"(?<=.) \(\d{1,7}\)\Z")
# Leaves room for a number in the 300 characters that a name may have.
_MAX_STEM = 290
_NOT_WORD = re.compile(r"[\W_]+")
# "Editorial" and "Reply to comments" name many papers.
_MIN_TITLE_WORDS = 4
# A longer title with only these words is not distinctive either.
_STOCK_TITLES = """
    a abstract abstracts an and annual article author authors available book books case chief comment commentary
    comments contents correction correspondence corrigendum editor editorial editors erratum for from guest highlights
    in introduction issue letter letters literature meeting message no not note of on preface reply report response
    review reviews section special table the this title to
"""
_STOCK_WORDS = frozenset(["", *_STOCK_TITLES.split()])


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name))


def numbered(name: str, number: int) -> str:
    """The second document to be called "Editorial" is "Editorial (2)"."""
    return name if number == 1 else f"{unnumbered(name)} ({number})"


def unnumbered(name: str) -> str:
    while name.endswith(")") and (found := _NUMBER.search(name)):
        name = name[: found.start()]
    return name[:_MAX_STEM].rstrip()


def name_key(name: str) -> str:
    """A key that is equal for all the names that one document may have been given."""
    return normalize("NFKC", unnumbered(name))


def letters_of(text: str) -> str:
    return _NOT_WORD.sub("", normalize("NFKC", text).casefold())


def is_distinctive_title(title: str) -> bool:
    words = title.split()
    return len(words) >= _MIN_TITLE_WORDS and not all(letters_of(word) in _STOCK_WORDS for word in words)


def titles_differ(first: str, second: str) -> bool:
    """A missing title never differs from another, and nor does a truncated one."""
    if first == second or not (first and second):
        return False
    shorter, longer = sorted((letters_of(first), letters_of(second)), key=len)
    return shorter != longer and not (longer.startswith(shorter) and min(map(is_distinctive_title, (first, second))))


def name_from_text(text: str) -> str:
    """For a text that came with no name. One name keeps its sentences in one split."""
    return f"text-{blake2s(text.encode(), digest_size=6).hexdigest()}"


def is_nameless(name: str) -> bool:
    return not name or bool(re.fullmatch(r"text-[0-9a-f]{12}", name))
