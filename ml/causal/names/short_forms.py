"""What each abbreviation means in each document of a corpus. ml/text/abbreviations.py detects the definitions."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from ml.causal.names.disease_names import NEAR_UNANIMOUS
from ml.markup import Example
from ml.text.abbreviations import definitions, short_key

# A word with a capital, and the words that are hyphenated to it.
_COMPOUND = re.compile(r"(?<![\w-])(?=[\w-]*[A-Z])\w+(?:-\w+)*")
_PIECE = re.compile(r"\w+")
_MAX_PIECES = 3
# A definition applies in other documents if there are this many, or one for every five documents that use the form.
_ENOUGH_DEFINITIONS = 3
_USERS_PER_DEFINITION = 5
# Up to this many documents, one definition can be enough. Beyond, one abstract's "PCP" says little about another's.
_SMALL_CORPUS = 50


def possible_short_forms(text: str) -> Iterator[tuple[int, int, str]]:
    """Each candidate's start, end and key. Of those with the same start, the longest comes first."""
    for compound in _COMPOUND.finditer(text):
        pieces = list(_PIECE.finditer(text, *compound.span()))
        for index, first in enumerate(pieces):
            for last in reversed(pieces[index : index + _MAX_PIECES]):
                yield first.start(), last.end(), short_key(text[first.start() : last.end()])


class ShortForms:
    def __init__(self, sentences: Sequence[Example]) -> None:
        # The long form, by document and short form. A document's first definition is used.
        self.defined: dict[tuple[str, str], str] = {}
        # Long forms that apply in the documents that do not define them.
        self._shared: dict[str, str] = {}
        # Short forms that the documents define in different ways.
        self.contested: set[str] = set()
        self._min_definitions = 1 if len({each.document for each in sentences}) <= _SMALL_CORPUS else 2
        self._users: defaultdict[str, set[str]] = defaultdict(set)
        for sentence in sentences:
            for short, long_form in definitions(sentence.text):
                self.defined.setdefault((sentence.document, short_key(short)), " ".join(long_form.split()))
            for _, _, short in possible_short_forms(sentence.text):
                self._users[short].add(sentence.document)

    def share_definitions(self, meaning: Callable[[str, str], str]) -> None:
        """Applies the definitions that the corpus agrees on to every document.

        `meaning` gives the concept of a document's long form, so that two spellings count as agreeing.
        """
        votes: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for (document, short), long_form in self.defined.items():
            votes[short][meaning(document, long_form)].append(self.expanded(document, long_form))
        self._shared, self.contested = {}, set()
        for short, meanings in votes.items():
            best = max(meanings.values(), key=len)
            if len(best) < NEAR_UNANIMOUS * sum(map(len, meanings.values())):
                self.contested.add(short)
            elif len(best) >= self._definitions_needed(short):
                self._shared[short] = Counter(best).most_common(1)[0][0]

    def _definitions_needed(self, short: str) -> float:
        return max(self._min_definitions, min(_ENOUGH_DEFINITIONS, len(self._users[short]) / _USERS_PER_DEFINITION))

    def long_form(self, document: str, short: str) -> str | None:
        return self.defined.get((document, short)) or self._shared.get(short)

    def expanded(self, document: str, words: str, within: tuple[str, ...] = ()) -> str:
        """Replaces short forms with long forms, also inside a long form such as "distal RTA (dRTA)"."""
        pieces, done = [], 0
        for start, end, short in possible_short_forms(words):
            if start >= done and short not in within and (long_form := self.long_form(document, short)):
                inner = self.expanded(document, long_form, (*within, short)) if len(within) < 2 else long_form
                pieces += [words[done:start], inner]
                done = end
        return "".join([*pieces, words[done:]])
