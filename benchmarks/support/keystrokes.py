"""Short key sequences that turn a sentence's starting mentions into its gold mentions and labels."""

import re
import string
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

from ml.markup import Markup, Span, in_text_order
from ml.schema import NO_RELATION

HINTS = [*string.ascii_lowercase, *"1234567890", *(f"Shift+{letter}" for letter in string.ascii_uppercase)]

Keys = list[str]
Pair = tuple[int, int]


def correct_mentions(text: str, start: Sequence[Span], gold: Sequence[Span]) -> tuple[Keys, dict[Span, str], int]:
    """The keys, each gold mention's letter after them, and how many mentions needed a correction."""
    unused = iter(string.ascii_lowercase)
    letters = {span: next(unused) for span in sorted(start)}
    keys: Keys = []
    missing = [span for span in sorted(gold) if span not in letters]
    for wanted in missing:
        under = [span for span in sorted(letters) if span[0] < wanted[1] and wanted[0] < span[1]]
        if under and not set(under) & set(gold):
            letter = letters[under[0]]
            ways = [_draw("Shift+R", text, wanted)]
            if len(under) == 1:
                ways.append([letter, *_nudge(text, under[0], wanted)])
            keys += sorted(ways, key=len)[0]
            letters = {span: each for span, each in letters.items() if span not in under} | {wanted: letter}
        else:
            keys += _draw("Shift+N", text, wanted)
            letters[wanted] = next(unused)
    spurious = [span for span in letters if span not in gold]
    for span in spurious:
        keys += [letters.pop(span), "Delete"]
    return keys, letters, len(missing) + len(spurious)


def _words(text: str) -> list[Span]:
    return [match.span() for match in re.finditer(r"[^\W_]+", text)]


def _draw(command: str, text: str, wanted: Span) -> Keys:
    words = _words(text)
    inside = [at for at, (start, end) in enumerate(words) if start < wanted[1] and wanted[0] < end]
    (first_page, first), (last_page, last) = (divmod(at, len(HINTS)) for at in (inside[0], inside[-1]))
    hints = [*["Space"] * first_page, HINTS[first], *["Space"] * (last_page - first_page), HINTS[last]]
    return [command, *hints, *_nudge(text, (words[inside[0]][0], words[inside[-1]][1]), wanted)]


def _nudge(text: str, span: Span, wanted: Span) -> Keys:
    """Outward moves come first, so that the mention is never empty on the way."""
    moves = []
    for edge, held in ((0, "Shift+"), (1, "")):
        here, there = span[edge], wanted[edge]
        arrow = "ArrowRight" if there > here else "ArrowLeft"
        passed = range(here + 1, there + 1) if there > here else range(there, here)
        stops = [word[edge] for word in _words(text) if word[edge] in passed]
        nearest = min([here, *stops], key=lambda stop: abs(stop - there))
        characters = len(text[min(nearest, there) : max(nearest, there)].replace(" ", ""))
        inward = (there > here) != bool(edge)
        moves.append((inward, [held + arrow] * len(stops) + [f"Alt+{held}{arrow}"] * characters))
    return [key for _, keys in sorted(moves) for key in keys]


def label_pairs(gold: Markup, letters: dict[Span, str], labels: Sequence[str]) -> Keys:
    """The shortest way that takes the related pairs from the top, by arrows, by letters or several in one go."""
    mentions = in_text_order(gold.mentions)
    index = {mention.id: at for at, mention in enumerate(mentions)}
    names = [letters[mention.spans[0]] for mention in mentions]
    pairs = list(combinations(range(len(mentions)), 2))
    digits = {
        _pair(index[each.head], index[each.tail]): str(labels.index(each.label) + 1)
        for each in gold.relations
        if each.label != NO_RELATION
    }

    def moves(pair: Pair, cursor: int, left: frozenset[Pair]) -> Iterator[tuple[Keys, set[Pair]]]:
        steps = pairs.index(pair) - cursor
        yield ["ArrowDown" if steps > 0 else "ArrowUp"] * abs(steps), {pair}
        for anchor, other in (pair, pair[::-1]):
            others = [at for at in range(len(names)) if at != anchor]
            open_ = [at for at in others if _pair(anchor, at) in left or _pair(anchor, at) not in digits]
            alike = [at for at in open_ if digits.get(_pair(anchor, at)) == digits[pair]]
            everyone = {_pair(anchor, at) for at in alike}
            yield [names[anchor], names[other]], {pair}
            yield [names[anchor], *",".join(names[at] for at in alike)], everyone
            if alike == open_:
                yield [names[anchor]], everyone
            if alike == [at for at in others if alike[0] <= at <= alike[-1]]:
                yield [names[anchor], names[alike[0]], "-", names[alike[-1]]], everyone

    @cache
    def shortest(cursor: int, left: frozenset[Pair]) -> Keys:
        if not left:
            return []
        pair = min(left)
        ways = (
            [*keys, digits[pair], *shortest(min(pairs.index(max(done)) + 1, len(pairs) - 1), left - done)]
            for keys, done in moves(pair, cursor, left)
        )
        return min(ways, key=len)

    return shortest(0, frozenset(digits))


def _pair(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)
