"""What several annotations of one sentence have in common, and whether they agree in everything."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from ml.markup import Markup, Mention, Place, Relation, place_of

# The label, and for a directed one whether it runs against the order of the text.
Judgement = tuple[str, bool]


def judgements(markup: Markup, directed: Collection[str]) -> dict[tuple[Place, Place], tuple[Judgement, Relation]]:
    places = {mention.id: place_of(mention) for mention in markup.mentions}
    judged = {}
    for relation in markup.relations:
        head, tail = places[relation.head], places[relation.tail]
        backwards = tail < head
        pair = (tail, head) if backwards else (head, tail)
        judged[pair] = (relation.label, backwards and relation.label in directed), relation
    return judged


def agreed_markup(markups: Sequence[Markup], directed: Collection[str]) -> Markup:
    """The mentions that all marked, and the pairs that all gave one label, under the first annotation's ids."""
    first, *others = markups
    marked = [{place_of(mention): mention for mention in markup.mentions} for markup in markups]
    shared = [place for place in marked[0] if all(place in theirs for theirs in marked)]
    judged = judgements(first, directed)
    for other in others:
        labels = judgements(other, directed)
        judged = {pair: mine for pair, mine in judged.items() if pair in labels and labels[pair][0] == mine[0]}
    mentions = (_with_agreed_concept([theirs[place] for theirs in marked]) for place in shared)
    return Markup(tuple(mentions), tuple(relation for _, relation in judged.values()))


def _with_agreed_concept(alike: Sequence[Mention]) -> Mention:
    """Most formats have no concepts, so a missing one is not a difference of opinion. Two different ones leave none."""
    concepts = {mention.concept for mention in alike} - {None}
    concept = concepts.pop() if len(concepts) == 1 else None
    return alike[0] if concept == alike[0].concept else replace(alike[0], concept=concept)


def is_unanimous(common: Markup, markups: Sequence[Markup]) -> bool:
    """Whether `common`, from `agreed_markup`, is the whole of each annotation."""
    size = len(common.mentions), len(common.relations)
    if any((len(markup.mentions), len(markup.relations)) != size for markup in markups):
        return False
    concepts = {place_of(mention): mention.concept for mention in common.mentions}
    return all(each.concept in (None, concepts[place_of(each)]) for markup in markups for each in markup.mentions)
