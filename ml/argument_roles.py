"""Which end of a relation is its head, where a file names the ends' roles."""

import re

_HEADS = ("arg1", "head", "subject", "source", "from", "cause", "agent")
_TAILS = ("arg2", "tail", "object", "target", "to", "effect", "theme", "patient")
# Where something happens to a theme. The theme is then the head.
_PLACES = ("site", "toloc", "atloc", "fromloc")
# "X caused_by Y" runs from the effect to the cause.
_PASSIVE = re.compile(r"(?:[\W_](?:by|of|from)|By|Of|From|[dD]ue.?[tT]o)$")


class RoleOrder:
    """For one file. Roles that say nothing of direction keep the order in which the file first gives them."""

    def __init__(self) -> None:
        self._heads: dict[tuple[str, frozenset[str]], str] = {}

    def is_reversed(self, label: str, first_role: str, second_role: str, *, is_event: bool = False) -> bool:
        first, second = first_role.lower(), second_role.lower()
        if first == second:
            return False
        if is_event or not (_PASSIVE.search(label) and {first, second} & {"cause", "effect", "agent"}):
            # PropBank's Arg0 comes before its Arg1.
            if first.rstrip("0123456789") == second.rstrip("0123456789"):
                return second < first
            if (first in _PLACES) != (second in _PLACES):
                return first in _PLACES
            if lean := (first in _TAILS) + (second in _HEADS) - (first in _HEADS) - (second in _TAILS):
                return lean > 0
        return self._heads.setdefault((label, frozenset((first, second))), first) != first
