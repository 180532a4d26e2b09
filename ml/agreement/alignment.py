"""Which of several curators' mentions are the same mention."""

from collections.abc import Sequence

from ml.markup import Mention

# For each curator, the number of the group that each mention id falls in. Groups are numbered in text order.
Groups = list[dict[str, int]]


def align(marked: Sequence[Sequence[Mention]]) -> Groups:
    """One to one, on exact offsets: a group holds at most one mention of each curator."""
    groups: dict[tuple[object, ...], list[tuple[int, str]]] = {}
    for curator, mentions in enumerate(marked):
        seen: dict[object, int] = {}
        for mention in sorted(mentions, key=lambda mention: mention.type):
            # One curator may give one stretch two types.
            seen[mention.spans] = seen.get(mention.spans, 0) + 1
            groups.setdefault((mention.spans, seen[mention.spans]), []).append((curator, mention.id))
    aligned: Groups = [{} for _ in marked]
    for number, key in enumerate(sorted(groups)):
        for curator, name in groups[key]:
            aligned[curator][name] = number
    return aligned
