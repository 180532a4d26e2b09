"""Near-duplicate sentences, which papers repeat and which teach a model nothing the second time."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ml.markup import Example

# Dice's coefficient on word trigrams. One word changed in ten leaves 0.75.
MIN_DICE = 0.6
# Letters only: copies often differ in their citations and figures.
WORD = re.compile(r"[^\W\d_]+")

Trigram = tuple[str, str, str]


def _trigrams(text: str) -> set[Trigram]:
    words = ["", "", *WORD.findall(text.lower()), "", ""]
    return set(zip(words, words[1:], words[2:], strict=False))


def count_copies(order: Iterable[int], examples: Sequence[Example], limit: int) -> dict[int, int]:
    """For each index in order, how many near-duplicates came before it. Stops at `limit` originals."""
    originals: dict[int, int] = {}  # Each with its count of trigrams.
    containing: defaultdict[Trigram, list[int]] = defaultdict(list)
    copies: Counter[int] = Counter()
    earlier_copies: dict[int, int] = {}
    for index in order:
        if len(originals) >= limit:
            break
        trigrams = _trigrams(examples[index].text)
        shared = Counter(original for trigram in trigrams for original in containing.get(trigram, ()))
        near = (other for other, count in shared.items() if 2 * count >= MIN_DICE * (len(trigrams) + originals[other]))
        original = min(near, default=index)
        earlier_copies[index] = copies[original]
        copies[original] += 1
        if original == index:
            originals[index] = len(trigrams)
            for trigram in trigrams:
                containing[trigram].append(index)
    return earlier_copies
