"""What several annotations of one sentence have in common, and whether that is all of them."""

from collections.abc import Collection, Sequence

from ml.markup import Markup, Mention, Relation, Span

# Ids differ between curators, so a mention is known by where it is and what it is.
Place = tuple[tuple[Span, ...], str]
# The label, and for a directed one whether it runs against the order of the text.
Judgement = tuple[str, bool]


def place_of(mention: Mention) -> Place:
    return mention.spans, mention.type


def judgements(markup: Markup, directed: Collection[str]) -> dict[tuple[Place, Place], tuple[Judgement, Relation]]:
    places = {mention.id: place_of(mention) for mention in markup.mentions}
    judged = {}
    for relation in markup.relations:
        head, tail = places[relation.head], places[relation.tail]
        backwards = tail < head
        pair = (tail, head) if backwards else (head, tail)
        judged[pair] = (relation.label, backwards and relation.label in directed), relation
    return judged


def common_ground(markups: Sequence[Markup], directed: Collection[str]) -> Markup:
    """The mentions that all marked, and the pairs that all gave one label, under the first one's ids."""
    first, *others = markups
    mentions = {place_of(mention): mention for mention in first.mentions}
    judged = judgements(first, directed)
    for other in others:
        theirs = {place_of(mention): mention for mention in other.mentions}
        mentions = {
            place: mention if mention.concept or not theirs[place].concept else _linked(mention, theirs[place])
            for place, mention in mentions.items()
            if place in theirs and len({mention.concept, theirs[place].concept} - {None}) < 2
        }
        labels = judgements(other, directed)
        judged = {pair: mine for pair, mine in judged.items() if pair in labels and labels[pair][0] == mine[0]}
    relations = (relation for pair, (_, relation) in judged.items() if pair[0] in mentions and pair[1] in mentions)
    return Markup(tuple(mentions.values()), tuple(relations))


def _linked(mention: Mention, other: Mention) -> Mention:
    # Most formats have no concepts, so a missing one is not a difference of opinion.
    return Mention(mention.id, mention.spans, mention.type, other.concept, mention.edited)


def is_whole(common: Markup, markups: Sequence[Markup]) -> bool:
    size = len(common.mentions), len(common.relations)
    return all((len(markup.mentions), len(markup.relations)) == size for markup in markups)
