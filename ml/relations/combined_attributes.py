"""The attributes of a combined suggestion, taken from its sources.

They are not voted on: many sources never give attributes, so leaving one out is no evidence against it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ml.markup import Attributes, Relation
from ml.relations.scorer import PartialScores
from ml.relations.scores import Scores


def with_sources_attributes(combined: PartialScores, sources: Sequence[Scores]) -> PartialScores:
    """Where two sources give an attribute different values, the later one wins, other things being equal."""
    on_mentions: defaultdict[int, dict[str, Attributes]] = defaultdict(dict)
    for source in sources:
        for index, by_id in source.mention_attributes.items():
            for name, attributes in by_id.items():
                on_mentions[index][name] = on_mentions[index].get(name, {}) | attributes
    rows = {row for source in sources for row in source.attributes if combined.related[row]}
    on_pairs = {row: _pair_attributes(combined, sources, row) for row in rows}
    return replace(combined, attributes=on_pairs, mention_attributes=dict(on_mentions))


def _pair_attributes(combined: Scores, sources: Sequence[Scores], row: int) -> Attributes:
    """A source that gave the combined label wins, and then one that negates: a denial must not be shown as asserted."""
    chosen = combined.classes[combined.decided[row]].label

    def precedence(source: Scores) -> tuple[bool, bool]:
        stated = Relation("", "", source.classes[source.decided[row]].label, attributes=source.attributes[row])
        return stated.label == chosen, combined.schema.is_negated(stated)

    stating = sorted((source for source in sources if row in source.attributes), key=precedence)
    return {name: value for source in stating for name, value in source.attributes[row].items()}
